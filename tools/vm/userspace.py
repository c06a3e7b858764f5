# SPDX-License-Identifier: MIT
"""The guest's programs: Debian's, and the product's own."""

from . import BUILD, TOP
from .root import Root

# Unpacked in Root.debian, with all that they need.
PACKAGES = ["busybox", "kmod", "linux-perf", "libbpf1"]

# What the Makefile must build before add_product().
TARGETS = ["build/amdgpu-perf"]

MODPROBE_RULE = TOP / "userspace/amdgpu-perf.conf"


def add_debian(root: Root) -> None:
    """These go into the snapshot, and so cost a run nothing."""
    root.add_program("bin/busybox", root.debian / "bin/busybox")
    root.add_program("bin/perf", root.debian / "usr/bin/perf")
    # Not busybox's modprobe, which knows no install rules.
    root.add_program("sbin/kmod", root.debian / "bin/kmod")
    for name in "insmod", "lsmod", "modinfo", "modprobe", "rmmod":
        root.place(f"sbin/{name}").symlink_to("kmod")


def add_product(root: Root) -> None:
    """These are sent at every run. A path of the snapshot's is not."""
    root.add_program("bin/amdgpu-perf", BUILD / "amdgpu-perf")
    root.add("etc/modprobe.d/amdgpu-perf.conf", MODPROBE_RULE)
