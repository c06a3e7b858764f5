# SPDX-License-Identifier: MIT
"""Builds the product and the model, and packs the guest's root."""

import os
import shutil
import time
from collections.abc import Sequence
from dataclasses import dataclass
from pathlib import Path

from . import BUILD, TOP, Failure, locked, perfs, run, say, userspace
from .driver import Driver
from .kernels import BUILT, Kernel
from .root import Root

STANDIN_BTF = "lib/amdgpu.btf"


@dataclass
class Job:
    """All that one run adds to the snapshot."""

    gpus: list[str]
    driver: Driver
    command: str | None     # None asks for a shell on our terminal
    timeout: float
    copies: Sequence[Path] = ()
    perfs: Sequence[str] = ()
    load: bool = False
    kmemleak: bool = False
    trace: Path | None = None
    disk: Path | None = None


def modules_of(kernel: Kernel) -> Path:
    return BUILD / f"linux-{kernel.name}"


def build(kernel: Kernel, *targets: str, profile: bool = False) -> None:
    """Bring Makefile targets up to date; the caller holds the build lock."""
    if not modules_of(kernel).exists():
        say(f"building for Linux {kernel.release}")
    # Not a sub-make: variables given to an outer one are not for this kernel.
    run("env", "-u", "MAKEFLAGS", *(["GCOV_PROFILE=y"] if profile else []),
        "make", "-C", TOP, f"-j{os.cpu_count()}",
        f"KDIR={kernel.kdir}", f"KOUT={modules_of(kernel)}", *targets)


def system(kernel: Kernel, driver: Driver, scratch: Path) -> Root:
    """Return what the guest boots with: Debian's files, and our init."""
    root = Root(scratch / "root", userspace.PACKAGES)
    root.add_program("init", TOP / "tools/vm/init")
    userspace.add_debian(root)
    root.place("usr/bin").symlink_to("../bin")
    root.place("etc/passwd").write_text("root:x:0:0::/root:/bin/sh\n"
                                        "user:x:1000:1000::/tmp:/bin/sh\n")
    root.place("etc/group").write_text("root:x:0:\nuser:x:1000:\n")

    unused = [] if driver.real else ["amdgpu.ko"]
    shutil.copytree(kernel.files, root.path, dirs_exist_ok=True,
                    ignore=shutil.ignore_patterns(*unused))
    if driver.real:
        root.place("etc/modprobe.d/amdgpu.conf").write_text(
            f"options amdgpu {driver.options}\n")
    run("/sbin/depmod", "--basedir", root.path, kernel.release)
    return root


def _add_product(root: Root, kernel: Kernel, driver: Driver) -> None:
    modules = f"lib/modules/{kernel.release}"
    built = modules_of(kernel)

    build(kernel, "machine", *userspace.TARGETS, profile=kernel.debug)
    userspace.add_product(root)
    root.add_program("bin/gpusim", BUILD / "gpusim")
    root.add(f"{modules}/amdgpu_perf.ko", built / "kernel/amdgpu_perf.ko")
    if not driver.real:
        build(kernel, "standin")
        root.add(f"{modules}/amdgpu.ko", built / "standin/amdgpu.ko")
        root.add(f"{modules}/iommu.ko", built / "standin/iommu.ko")
        root.add(STANDIN_BTF, built / "standin/amdgpu.btf")
    if kernel.debug:
        # This kernel has no /sys/kernel/btf.
        rule = root.place("etc/modprobe.d/amdgpu-perf.conf")
        rule.write_text(rule.read_text().replace(
            "perf load", f"perf load --btf /{STANDIN_BTF}"))


def _add_firmware(root: Root, gpus: list[str], scratch: Path) -> None:
    """The model writes it. The run keeps a copy of the model to itself."""
    model = shutil.copy(BUILD / "gpusim-host", scratch)
    firmware = root.place("lib/firmware/amdgpu")
    firmware.mkdir()
    try:
        run(model, "--firmware", firmware, "--", *gpus)
    except Failure as failure:
        raise Failure("--gpu:" + str(failure).split("gpusim-host:")[-1])


def payload(root: Root, kernel: Kernel, job: Job, scratch: Path) -> bytes:
    """Add the job's files to the system, and return an archive of those."""
    # depmod writes its indexes anew.
    present = {path for path in root.path.rglob("*")
               if not path.name.startswith("modules.")}
    with locked(BUILD / "lock"):
        if job.gpus:
            _add_product(root, kernel, job.driver)
            _add_firmware(root, job.gpus, scratch)
        if kernel.name in BUILT:
            build(kernel, "kunit")
            root.add(f"lib/modules/{kernel.release}/amdgpu_perf_kunit.ko",
                     modules_of(kernel) / "kernel/tests/amdgpu_perf_kunit.ko")
    run("/sbin/depmod", "--basedir", root.path, kernel.release)

    perfs.add(root, job.perfs)
    for copy in job.copies:
        root.add_program(f"usr/local/bin/{copy.name}", copy)
    root.add("etc/run-vm/resumed", TOP / "tools/vm/resumed")
    root.place("etc/run-vm/settings").write_text(
        f"now={int(time.time())} gpus={len(job.gpus)} load={job.load:d} "
        f"kmemleak={job.kmemleak:d}\n")
    if job.command is not None:
        root.place("etc/run-vm/command").write_bytes(os.fsencode(job.command))
    root.pack(scratch / "payload", present)
    return (scratch / "payload").read_bytes()
