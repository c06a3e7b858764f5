# SPDX-License-Identifier: MIT
"""Builds the product and the model, and packs the guest's root."""

import os
import re
import shutil
import time
from collections.abc import Set
from pathlib import Path

from . import BUILD, TOP, Failure, cache, locked, run, say
from .kernels import Kernel

PACKAGES = ["busybox", "kmod", "linux-perf", "libbpf1"]
LIBRARIES = "lib/x86_64-linux-gnu"
LOADER = "ld-linux-x86-64.so.2"

# The model has no PSP, SMU, SDMA or display.
AMDGPU_OPTIONS = ("fw_load_type=0 dc=0 dpm=0 gartsize=32 ip_block_mask=0xf "
                  "num_kcq=0 ras_enable=0 runpm=0 vm_update_mode=3")
STANDIN_BTF = "lib/amdgpu.btf"


def modules_of(kernel: Kernel) -> Path:
    return BUILD / f"linux-{kernel.name}"


def build(kernel: Kernel, *targets: str) -> None:
    """Bring Makefile targets up to date; the caller holds the build lock."""
    if not modules_of(kernel).exists():
        say(f"building for Linux {kernel.release}")
    # Not a sub-make: variables given to an outer one are not for this kernel.
    run("env", "-u", "MAKEFLAGS", "make", "-C", TOP, f"-j{os.cpu_count()}",
        f"KDIR={kernel.kdir}", f"KOUT={modules_of(kernel)}", *targets)


class Root:
    """The guest's root directory."""

    def __init__(self, path: Path) -> None:
        self.path = path
        self.debian = cache.entry(
            "programs", "fetching Debian's perf and busybox",
            lambda home: cache.unpack(cache.closure(*PACKAGES), home),
            " ".join(PACKAGES))
        for name in "dev", "proc", "root", "run", "sys", "tmp":
            (path / name).mkdir(parents=True)
        path.chmod(0o755)
        (path / "tmp").chmod(0o1777)

    def place(self, name: str) -> Path:
        (self.path / name).parent.mkdir(parents=True, exist_ok=True)
        return self.path / name

    def add(self, name: str, source: Path) -> None:
        shutil.copy(source, self.place(name))

    def add_program(self, name: str, source: Path) -> None:
        """Add a file and its libraries: Debian's, or else the host's."""
        self.add(name, source)
        self.place(name).chmod(0o755)
        if b"/lib64/" + LOADER.encode() not in source.read_bytes()[:4096]:
            return
        search = f"{self.debian}/{LIBRARIES}:{self.debian}/usr/{LIBRARIES}"
        listing = run(self.debian / LIBRARIES / LOADER, "--library-path",
                      search, "--list", source.resolve())
        for soname, found in re.findall(r"^\s(\S+) => (.+) \(", listing, re.M):
            self.add(f"{LIBRARIES}/{Path(soname).name}", Path(found))

    def pack(self, archive: Path, less: Set[Path] = frozenset()) -> None:
        names = (f"{path.relative_to(self.path)}\0"
                 for path in sorted(self.path.rglob("*")) if path not in less)
        run("cpio", "--create", "--null", "--format=newc", "--owner=0:0",
            "-O", archive, cwd=self.path, feed="".join(names))


def system(kernel: Kernel, scratch: Path) -> Root:
    """Return what the guest boots with: Debian's files, and our init."""
    root = Root(scratch / "root")
    root.add_program("init", TOP / "tools/vm/init")
    root.add(f"lib64/{LOADER}", root.debian / LIBRARIES / LOADER)
    root.add_program("bin/busybox", root.debian / "bin/busybox")
    root.add_program("bin/perf", root.debian / "usr/bin/perf")
    # Not busybox's modprobe, which knows no install rules.
    root.add_program("sbin/kmod", root.debian / "bin/kmod")
    for name in "insmod", "lsmod", "modinfo", "modprobe", "rmmod":
        root.place(f"sbin/{name}").symlink_to("kmod")
    root.place("usr/bin").symlink_to("../bin")
    root.place("etc/passwd").write_text("root:x:0:0::/root:/bin/sh\n"
                                        "user:x:1000:1000::/tmp:/bin/sh\n")
    root.place("etc/group").write_text("root:x:0:\nuser:x:1000:\n")

    shutil.copytree(kernel.files, root.path, dirs_exist_ok=True)
    if kernel.has_amdgpu:
        root.place("etc/modprobe.d/amdgpu.conf").write_text(
            f"options amdgpu {AMDGPU_OPTIONS}\n")
    run("/sbin/depmod", "--basedir", root.path, kernel.release)
    return root


def _add_product(root: Root, kernel: Kernel) -> None:
    modules = f"lib/modules/{kernel.release}"
    built = modules_of(kernel)
    rule = (TOP / "userspace/amdgpu-perf.conf").read_text()

    root.add_program("bin/amdgpu-perf", BUILD / "amdgpu-perf")
    root.add_program("bin/gpusim", BUILD / "gpusim")
    root.add(f"{modules}/amdgpu_perf.ko", built / "kernel/amdgpu_perf.ko")
    if not kernel.has_amdgpu:
        root.add(f"{modules}/amdgpu.ko", built / "standin/amdgpu.ko")
        root.add(STANDIN_BTF, built / "standin/amdgpu.btf")
        root.add(f"{modules}/amdgpu_perf_kunit.ko",
                 built / "kernel/tests/amdgpu_perf_kunit.ko")
        rule = rule.replace("perf load", f"perf load --btf /{STANDIN_BTF}")
    root.place("etc/modprobe.d/amdgpu-perf.conf").write_text(rule)
    run("/sbin/depmod", "--basedir", root.path, kernel.release)


def payload(root: Root, kernel: Kernel, gpus: list[str], copies: list[Path],
            load: bool, command: str | None) -> Path:
    """Add this run's files to the system, and return an archive of those."""
    scratch = root.path.parent
    # depmod writes its indexes anew.
    present = {path for path in root.path.rglob("*")
               if not path.name.startswith("modules.")}
    with locked(BUILD / "lock"):
        build(kernel, "machine",
              *(() if kernel.has_amdgpu else ("standin", "kunit")))
        _add_product(root, kernel)
        shutil.copy(BUILD / "gpusim-host", scratch)

    firmware = root.place("lib/firmware/amdgpu")
    firmware.mkdir()
    try:
        run(scratch / "gpusim-host", "--firmware", firmware, "--", *gpus)
    except Failure as failure:
        raise Failure("--gpu:" + str(failure).split("gpusim-host:")[-1])

    for copy in copies:
        root.add_program(f"usr/local/bin/{copy.name}", copy)
    root.place("etc/run-vm/date").write_text(f"@{int(time.time())}")
    if load:
        root.place("etc/run-vm/load").touch()
    if command is not None:
        root.place("etc/run-vm/command").write_bytes(os.fsencode(command))
    root.pack(scratch / "payload", present)
    return scratch / "payload"
