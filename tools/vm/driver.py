# SPDX-License-Identifier: MIT
"""What drives a run's GPUs: Debian's amdgpu, or the stand-in for it."""

import zlib
from dataclasses import dataclass

from . import amdgpu
from .kernels import Kernel

NAMES = ["amdgpu", "standin"]

# GPU options that only the stand-in heeds.
STANDIN_OPTIONS = {"gc_version", "clock_needs_profile", "repartition_clears"}


@dataclass
class Driver:
    real: bool
    options: str = ""

    @property
    def label(self) -> str:
        """Tells apart the drivers that need snapshots of their own."""
        return f"amdgpu-{zlib.crc32(self.options.encode()):08x}" \
            if self.real else "standin"


def choose(name: str | None, kernel: Kernel, specs: list[str]) -> Driver:
    gpus = [amdgpu.Gpu.parse(spec) for spec in specs]
    fits = amdgpu.binds(kernel.name, gpus) and \
        all(STANDIN_OPTIONS.isdisjoint(gpu.options) for gpu in gpus)
    if name == "amdgpu" or not name and fits:
        return Driver(True, amdgpu.options(kernel.name, gpus))
    return Driver(False)
