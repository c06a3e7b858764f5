# SPDX-License-Identifier: MIT
"""The newest kernel of Debian 13's backports, and the tools to build for it.

They need Debian 13's C library, so they are pointed at a copy of it.
"""

import re
import tempfile
from pathlib import Path

from . import Failure, cache, run

SUITES = ["trixie", "trixie-backports"]
PROGRAMS = ["usr/bin/x86_64-linux-gnu-gcc-*", "usr/bin/pahole",
            "usr/libexec/gcc/**/*", "usr/lib/linux-kbuild-*/**/*"]
LIBRARIES = "usr/lib/x86_64-linux-gnu"


def _unpack(downloads: Path, root: Path) -> str:
    """Return the kernel's release."""
    mirror = cache.archive("hello")[0]      # which has no security updates
    apt = cache.apt_with(downloads, *(f"deb {mirror} {suite} main"
                                      for suite in SUITES))
    target = f"--target-release={SUITES[-1]}"
    found = re.search(r"Depends: linux-headers-(\d\S+)$", apt(
        "apt-cache", target, "depends", "linux-headers-amd64"), re.MULTILINE)
    if not found:
        raise Failure(f"apt finds no kernel in {SUITES[-1]}")
    release = found[1]
    plan = apt("apt-get", target, "--simulate", "install",
               f"linux-headers-{release}")
    apt("apt-get", target, "download", f"linux-binary-{release}",
        f"linux-modules-{release}",
        *re.findall(r"^Inst (\S+)", plan, re.MULTILINE))
    for package in downloads.glob("*.deb"):
        run("dpkg-deb", "--extract", package, root)
    return release


def _rehome_programs(root: Path) -> None:
    cache.unpack(["patchelf"], root)
    for path in (path for name in PROGRAMS for path in root.glob(name)):
        if path.is_file() and not path.is_symlink() and \
                b"/lib64/ld-linux" in path.read_bytes()[:4096]:
            for words in (
                    ["--set-interpreter",
                     f"{root}/{LIBRARIES}/ld-linux-x86-64.so.2"],
                    ["--force-rpath", "--set-rpath", f"{root}/{LIBRARIES}"]):
                run(root / "usr/bin/patchelf", *words, path)


def unpack(root: Path) -> str:
    """Lay the files out as Debian 12's are, and return the release."""
    with tempfile.TemporaryDirectory(dir=cache.CACHE) as downloads:
        release = _unpack(Path(downloads), root)
    _rehome_programs(root)
    (root / "lib").symlink_to("usr/lib")
    (root / "boot").mkdir(exist_ok=True)
    (root / f"lib/modules/{release}/vmlinuz").rename(
        root / f"boot/vmlinuz-{release}")
    variables = root / f"usr/src/linux-headers-{release}/.kernelvariables"
    variables.write_text(
        variables.read_text().replace(" $(CROSS_COMPILE)gcc",
                                      f" {root}/usr/bin/$(CROSS_COMPILE)gcc") +
        f"override PAHOLE = {root}/usr/bin/pahole\n")
    return release
