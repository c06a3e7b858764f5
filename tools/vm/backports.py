# SPDX-License-Identifier: MIT
"""What comes from Debian 13: perf, and the newest kernel with its tools.

The programs need Debian 13's C library, so they are pointed at a copy of it.
"""

import re
import tempfile
from collections.abc import Callable
from pathlib import Path

from . import Failure, cache, run
from .root import LOADER

SUITES = ["trixie", "trixie-backports"]
PROGRAMS = ["usr/bin/x86_64-linux-gnu-gcc-*", "usr/bin/pahole",
            "usr/libexec/gcc/**/*", "usr/lib/linux-kbuild-*/**/*"]
LIBRARIES = "usr/lib/x86_64-linux-gnu"


def _apt(downloads: Path, suite: str) -> Callable[..., str]:
    """Return an apt that prefers this suite, and knows those before it."""
    mirror = cache.archive("hello")[0]      # which has no security updates
    apt = cache.apt_with(downloads, *(
        f"deb {mirror} {known} main"
        for known in SUITES[:SUITES.index(suite) + 1]))
    return lambda program, *words: apt(program, f"--target-release={suite}",
                                       *words)


def _closure(apt: Callable[..., str], package: str) -> list[str]:
    return re.findall(r"^Inst (\S+)", apt(
        "apt-get", "--simulate", "install", package), re.MULTILINE)


def _extract(downloads: Path, root: Path) -> None:
    """With patchelf, which is Debian 12's and so runs here."""
    for package in downloads.glob("*.deb"):
        run("dpkg-deb", "--extract", package, root)
    cache.unpack(["patchelf"], root)


def rehome(root: Path, program: Path, libraries: str) -> None:
    """Make a program take its loader and libraries from this directory."""
    for words in (["--set-interpreter", f"{libraries}/{LOADER}"],
                  ["--force-rpath", "--set-rpath", libraries]):
        run(root / "usr/bin/patchelf", *words, program)


def unpack_program(package: str, suite: str, root: Path) -> None:
    """Unpack a package and the libraries that it needs, for rehome()."""
    with tempfile.TemporaryDirectory(dir=cache.CACHE) as downloads:
        apt = _apt(Path(downloads), suite)
        apt("apt-get", "download", package,
            *(name for name in _closure(apt, package) if "lib" in name))
        _extract(Path(downloads), root)


def _unpack(downloads: Path, root: Path) -> str:
    """Return the kernel's release."""
    apt = _apt(downloads, SUITES[-1])
    found = re.search(r"Depends: linux-headers-(\d\S+)$", apt(
        "apt-cache", "depends", "linux-headers-amd64"), re.MULTILINE)
    if not found:
        raise Failure(f"apt finds no kernel in {SUITES[-1]}")
    release = found[1]
    apt("apt-get", "download", f"linux-binary-{release}",
        f"linux-modules-{release}", *_closure(apt, f"linux-headers-{release}"))
    _extract(downloads, root)
    return release


def _rehome_programs(root: Path) -> None:
    for path in (path for name in PROGRAMS for path in root.glob(name)):
        if path.is_file() and not path.is_symlink() and \
                b"/lib64/ld-linux" in path.read_bytes()[:4096]:
            rehome(root, path, f"{root}/{LIBRARIES}")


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
