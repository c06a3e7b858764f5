# SPDX-License-Identifier: MIT
"""make test-packages: the README and the packages, on real Debian 12 roots."""

import os
import re
import shutil

import pytest

from rig.checkout import clone, output
from rig.harness import TOP
from vm import debian, kernels

pytestmark = pytest.mark.timeout(3 * 3600)

LIBPFM4 = "/usr/lib/x86_64-linux-gnu/amdgpu-perf/libpfm4"
USERS = ["user", "root"]

# What dpkg, apt and DKMS keep for themselves is not ours to remove.
LISTING = ("find / -xdev \\( -path /root -o -path /var/log -o -path /run -o "
           "-path /var/cache -o -path /var/lib/dpkg -o -path /var/lib/apt -o "
           "-path '/var/lib/dkms/mok.*' \\) -prune -o ! -type d -print "
           "-o -path '*amdgpu?perf*' -print | sort")

# The least that DKMS can install under amdgpu's name.
TINY_AMDGPU = {
    "dkms.conf": "PACKAGE_NAME=amdgpu\nPACKAGE_VERSION=1\n"
    "BUILT_MODULE_NAME=amdgpu\nBUILT_MODULE_LOCATION=amd/amdgpu\n"
    "DEST_MODULE_LOCATION=/updates\n",
    "Makefile": "obj-m := amd/amdgpu/\n",
    "amd/amdgpu/Makefile": "obj-m := amdgpu.o\namdgpu-y := main.o\n",
    "amd/amdgpu/main.c": '#include <linux/module.h>\nMODULE_LICENSE("GPL");\n'
    'MODULE_VERSION("1");\n',
    "amd/amdgpu/amdgpu.h": "struct amdgpu_device { int ours; };\n",
    **{f"amd/amdgpu/amdgpu_{name}": ""
       for name in ["reset.h", "gfx.c", "rlc.c"]}}


def readme(first):
    """The block of commands that starts with this one."""
    found = re.search(rf"^\n(    {first}\b.*\n(?:    .*\n)+)",
                      (TOP / "README.md").read_text(), re.M)
    assert found, f"no block of commands in the README starts with {first}"
    return [line.partition("#")[0].strip() for line in found[1].splitlines()]


@pytest.fixture(scope="module")
def session(tmp_path_factory):
    """Gives the output of each step in the guest, if that step succeeded."""
    scratch = tmp_path_factory.mktemp("guest")
    output("make", "deb", f"DEB={scratch}/deb", cwd=TOP)
    manual = (TOP / "Documentation/installing.rst").read_text()
    steps = {
        "before": f"cat /etc/debian_version; {LISTING} >before",
        "install": output("make", "-sn", "install-debs", "DEB=/root", cwd=TOP),
        "dkms": "dkms status; modinfo amdgpu_perf; ls /sys/module/amdgpu_perf",
        **dict(zip(["doctor", "stat", "count"], readme("make setup")[1:],
                   strict=True)),
        "libpfm4": f"{LIBPFM4}/bin/check_events amdgpu0::tcc_hit",
        "unit": "ls /lib/systemd/system/amdgpu*; find /etc -name 'amdgpu*'",
        "remove": "install -D /dev/null /var/lib/amdgpu-perf/made.btf\n" +
        re.search(r"remove it all::\n\n((?:  .*\n)+)", manual)[1],
        "after": f"{LISTING} | diff before -; ! modprobe amdgpu_perf"}
    (scratch / "your-program").write_text(
        "#!/bin/sh\ngpusim add TCC 20 1000 + add TCC 22 7\n")
    (scratch / "steps").write_text("".join(
        f"yes | (set -e\n{step}\n) >log 2>&1; echo \"@@ {name} $? $SECONDS\"\n"
        "cat log\n" for name, step in steps.items()))

    with (scratch / "output").open("w") as log:
        assert debian.boot(
            kernels.get("6.1"), [scratch / "your-program", scratch / "steps",
                                 *scratch.glob("deb/*.deb")],
            "bash steps", 7200, scratch, log) == 0
    results = {name: (status, text) for name, status, text in re.findall(
        r"^@@ (\w+) (\d+) \d+\n(.*?)(?=^@@|\Z)",
        (scratch / "output").read_text(), re.M | re.S)}

    def result(name):
        assert results[name][0] == "0", results[name][1]
        return results[name][1]

    return result


@pytest.mark.xdist_group("guest")
class TestInTheGuest:
    def test_dkms_builds_and_signs_and_modprobe_loads(self, session):
        assert session("before").startswith("12.")
        assert "0000:00:04.0: vega10 is amdgpu0" in session("install")
        for pattern in [r"amdgpu-perf/\S+, 6\.1\S+, x86_64: installed",
                        r"filename: .*/updates/dkms/amdgpu_perf\.ko",
                        r"signer: +DKMS module signing key"]:
            assert re.search(pattern, session("dkms"))

    def test_doctor_passes_and_stat_has_an_overview(self, session):
        assert "Nothing failed" in session("doctor")
        assert "l2_hit_rate" in session("stat")

    def test_perf_counts_exactly(self, session):
        """A Vega10 has 16 channels, and each gains as much."""
        assert re.findall(r"(\d+) +amdgpu/(\w+)/", session("count")) == \
            [("16000", "tcc_hit"), ("112", "tcc_miss")]

    def test_the_private_libpfm4_knows_the_gpu(self, session):
        assert re.search(r"Codes +: 0xb0014\b", session("libpfm4"))

    def test_the_exporter_is_not_enabled(self, session):
        assert session("unit") == \
            "/lib/systemd/system/amdgpu-perf-export.service\n"

    def test_purging_leaves_nothing(self, session):
        assert len(re.findall(r"Removing \S+ \(", session("remove"))) == 5
        assert "amdgpu_perf not found" in session("after")


class Machine:
    """A minimal Debian 12, with a clone in someone's home."""

    def __init__(self, root, user):
        self.root, self.user = root, user
        debian.fresh(root)
        home = "root" if user == "root" else f"home/{user}"
        clone(root / home / "amdgpu-perf")
        output("chroot", root, "chown", "-R", f"{user}:", home)
        if user == "root":
            (root / "usr/bin/sudo").unlink()

    def attempt(self, command):
        return debian.enter(self.root, self.user, f"cd amdgpu-perf; {command}")

    def run(self, command):
        done = self.attempt(command)
        assert done.returncode == 0, done.stdout[-5000:]
        return done.stdout


@pytest.fixture(params=USERS)
def fresh(request, tmp_path):
    yield Machine(tmp_path / "root", request.param)
    shutil.rmtree(tmp_path / "root")


def test_the_readme_with_a_gpu(fresh):
    """All but the loading. It believes that it runs Debian's kernel."""
    release = kernels.get("6.1").release
    uname = fresh.root / "usr/local/bin/uname"
    uname.write_text(f'#!/bin/sh\n/bin/uname "$@" | '
                     f"sed 's/{os.uname().release}/{release}/'\n")
    uname.chmod(0o755)

    done = fresh.attempt(readme("make setup")[0])
    assert "Module amdgpu not found" in done.stdout, done.stdout[-5000:]
    assert done.returncode
    assert f"{release}, x86_64: installed" in fresh.run("/sbin/dkms status")
    assert "perf version" in fresh.run("perf --version")
    assert "tcc_hit" in fresh.run("amdgpu-perf list --chip vega10")
    if fresh.user == "root":
        check_that_btf_finds_what_dkms_installed(fresh, release)


def check_that_btf_finds_what_dkms_installed(fresh, release):
    for name, text in TINY_AMDGPU.items():
        path = fresh.root / "usr/src/amdgpu-1" / name
        path.parent.mkdir(parents=True, exist_ok=True)
        path.write_text(text)
    fresh.run(f"dkms install amdgpu/1 -k {release}")
    checksum = fresh.run(f"modinfo -k {release} -F srcversion amdgpu").strip()
    file = f"/var/lib/amdgpu-perf/{release}-{checksum}.btf"
    assert checksum and fresh.run("amdgpu-perf btf") == f"{file}\n"
    assert " ours;" in fresh.run(f"pahole -F btf -C amdgpu_device {file}")


def test_the_readme_without_a_gpu(fresh):
    """Root's make test is the one that runs everywhere else."""
    demo, test = readme("make demo")
    assert re.search(r"^tcc_hit +8192 +8192$", fresh.run(demo), re.M)
    if fresh.user == "user":
        assert fresh.run(f"TESTS='-n0 -k test_the_manuals_program' {test}") \
            .endswith("\n1 passed, 0 failed\n")
