# SPDX-License-Identifier: MIT
"""The loads: their words against LLVM's, and their totals against perf's."""

import json
import os
import re
import struct
import subprocess

import pytest

from rig.fake_sysfs import add_gpu
from rig.harness import BUILD, TOP, Guest

SUBMIT = TOP / "userspace/lib/submit"
LOADS = ["alu", "read", "write"]
# Every target of a supported chip, under the encoding that it takes.
TARGETS = {
    "gfx7": "700 701 702 703 704 705",
    "gfx8": "801 802 803 805 810 900 902 904 906 908 909 90a 90c 942 950",
    "gfx10": "1010 1011 1012 1013 1030 1031 1032 1033 1034 1035 1036",
    "gfx11": "1100 1101 1102 1103 1150 1151 1152 1153",
    "gfx12": "1200 1201",
}


def assembled(target, directory):
    """Return the words of each load."""
    subprocess.run(["llvm-mc-22", "-triple=amdgcn-amd-amdhsa", "-filetype=obj",
                    f"-mcpu=gfx{target}", "--fatal-warnings", "-o", "all.o",
                    SUBMIT / "shaders.s"], cwd=directory, check=True)
    subprocess.run(["llvm-objcopy-22", "all.o",
                    *(f"--dump-section=.text.{load}={load}"
                      for load in LOADS)], cwd=directory, check=True)
    return {load: [word for word, in struct.iter_unpack(
        "<I", (directory / load).read_bytes())] for load in LOADS}


@pytest.mark.parametrize("encoding", TARGETS)
def test_the_words_are_those_of_llvm_mc(encoding, tmp_path):
    text = re.sub(r"/\*.*?\*/", "", (SUBMIT / "shaders.c").read_text())
    kept = {load: [int(word, 16) for word in re.findall(r"\w+", body)]
            for load, body in re.findall(
                rf" {encoding}_(\w+)\[\] = {{(.*?)}}", text, re.S)}
    for target in TARGETS[encoding].split():
        assert kept == assembled(target, tmp_path), target


def on_the_host(sysfs, words):
    done = subprocess.run([BUILD / "amdgpu-perf", "exercise", *words.split()],
                          env=os.environ | {"SYSFS_PATH": str(sysfs)},
                          text=True, capture_output=True)
    assert (done.stdout, done.stderr.count("\n")) == ("", 1)
    return done.returncode, done.stderr


@pytest.mark.parametrize("words, message", [
    ("", "alu, read or write"),
    ("copy", "alu, read or write"),
    ("alu read", "alu, read or write"),
    ("alu --waves 0", "from 1 to 1048576"),
    ("alu --waves 1048577", "from 1 to 1048576"),
    ("alu --waves 1e3", "from 1 to 1048576"),
    ("alu --bytes 4096", "a number of waves"),
    ("read --waves 4", "a number of bytes"),
    ("read --bytes 0", "from 1024 to 1073741824"),
    ("write --bytes 1073742848", "from 1024 to 1073741824"),
    ("write --bytes 5000", "a multiple of 1024"),
    ("alu --gpu -1", "--gpu takes"),
    ("alu --hold", "unrecognized option"),
])
def test_bad_usage(tmp_path, words, message):
    status, error = on_the_host(tmp_path, words)
    assert status == 2 and message in error


@pytest.mark.parametrize("words, message", [
    ("alu", "GPU 1 has no render node"),
    ("alu --gpu 0", "amdgpu is not bound to GPU 0"),
    ("alu --gpu 2", "there is no GPU 2"),
])
def test_a_gpu_that_cannot_run_it(tmp_path, words, message):
    add_gpu(tmp_path, 0, "vega10", bound=False)
    add_gpu(tmp_path, 1, "vega10")
    status, error = on_the_host(tmp_path, words)
    assert status == 1 and message in error


# amdgpu cannot drive all these at once.
OLDER = ["vega10", "bonaire", "polaris10", "mi300x"]
NEWER = ["mi200", "navi21", "navi31", "navi48"]
MIB = 1 << 20
# The module would multiplex more than these on an MI300.
FEW = ["sq_waves", "sq_insts_valu", "tcc_req", "tcc_hit", "tcc_miss"]
STATE = ("gpusim window; cat /sys/kernel/debug/dri/0/clients "
         "/sys/class/drm/card0/device/mem_info_gtt_used")

in_a_guest = pytest.mark.xdist_group("exercise")


@pytest.fixture(scope="module")
def having():
    """Finds the guest that has a chip, and its number. One runs at a time."""
    running = {}

    def close():
        while running:
            running.popitem()[1].close()

    def find(chip):
        chips = tuple(OLDER if chip in OLDER else NEWER)
        if chips not in running:
            close()
            running[chips] = Guest("6.12", chips, "--driver=amdgpu")
        return running[chips], chips.index(chip)

    yield find
    close()


@in_a_guest
@pytest.mark.parametrize("line, message", [
    ("mv /dev/dri /dev/away; trap 'mv /dev/away /dev/dri' EXIT; {} alu",
     "cannot open /dev/dri/renderD128, the render node of GPU 0: No such"),
    ("chmod 600 /dev/dri/renderD128; "
     "start-stop-daemon -S -c user -x /bin/amdgpu-perf -- exercise alu",
     "Permission denied; join its group"),
    ("{} write --bytes 1073741824", "refused a buffer for GPU 0: Cannot"),
    ("refusing 22 {} alu", "refused a submission for GPU 0: Invalid argument"),
    ("refusing 125 {} alu", "GPU 0 was reset"),
    ("gpusim fault corrupt; {} alu --waves 1", "alu load's output is wrong"),
    ("gpusim fault corrupt; {} read --bytes 1024", "output is wrong on GPU 0"),
    ("gpusim fault corrupt; {} write --bytes 1024", "output is wrong"),
    # On a busy host, amdgpu may notice first.
    ("gpusim fault hang; {} alu --waves 1", "GPU 0 (did not finish|.* hung)"),
], ids=["no node", "forbidden", "no memory", "refused", "cancelled",
        "corrupt alu", "corrupt read", "corrupt write", "hang"])
def test_a_failure_is_told_and_leaves_the_gpu_as_it_was(having, line, message):
    guest, _ = having("vega10")
    guest.run(f"({STATE}) >/tmp/before")
    status, output = guest.attempt(line.format("amdgpu-perf exercise"))
    assert status == 1 and re.fullmatch(f".*{message}.*\n", output)
    # amdgpu frees a job's memory in the background.
    guest.run(f"for i in $(seq 300); do ({STATE}) | cmp -s /tmp/before && "
              f"exit; sleep 0.1; done; ({STATE}) | diff /tmp/before -")
    guest.run("gpusim fault off; amdgpu-perf exercise alu --waves 1")


@in_a_guest
def test_the_window_is_left_alone(having):
    guest, _ = having("vega10")
    before = guest.run("gpusim window")
    assert "enable_writes 0" in before
    guest.run("amdgpu-perf exercise alu --waves 1")
    assert guest.run("gpusim window") == before


@in_a_guest
@pytest.mark.parametrize("waves", [1, 32769])
def test_one_wave_and_more_than_a_submission_has(having, waves):
    guest, _ = having("vega10")
    assert guest.perf_stat(["amdgpu/sq_waves/"], "amdgpu-perf exercise alu "
                           f"--waves {waves}", "-a") == [waves]


# Each size takes two dispatches or more, the last of them short.
@in_a_guest
@pytest.mark.parametrize("load, option, size, total", [
    ("alu", "--waves", 4099, "waves"),
    ("read", "--bytes", 5 * MIB + 3072, "bytes_read"),
    ("write", "--bytes", 5 * MIB + 3072, "bytes_written"),
], ids=LOADS)
@pytest.mark.parametrize("chip", OLDER + NEWER, scope="module")
def test_perf_counts_the_totals(having, chip, load, option, size, total):
    guest, gpu = having(chip)
    command = f"amdgpu-perf exercise {load} {option} {size} --gpu {gpu}"
    totals = json.loads(guest.run(f"{command} --json"))
    events = totals["events"]
    assert (totals["chip"], totals[total]) == (chip, size)
    assert events["sq_waves"] == {"block": "sq", "value": totals["waves"],
                                  "tolerance": 0}
    assert set(FEW) < set(events)

    names = FEW if chip == "mi300x" else list(events)
    encoded = guest.run("amdgpu-perf encode " + " ".join(
        f"{name}:gpu={gpu}" for name in names))
    counts = guest.perf_stat([encoded.strip()], command, "-a")
    # The model's caches serve nothing else, so it needs next to no tolerance.
    assert dict(zip(names, counts)) == {
        name: pytest.approx(events[name]["value"],
                            abs=events[name]["tolerance"] // 100)
        for name in names}
