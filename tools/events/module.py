# SPDX-License-Identifier: MIT
"""What the module offers on each chip. It compiles kernel/chips, and asks."""

import ctypes
import subprocess
import tempfile
from itertools import count, takewhile
from pathlib import Path
from typing import NamedTuple

from .tables import TOP, block_ids

# So that Python need not know the layout of any structure.
ACCESSORS = b"""
#include "chips/chips.h"
const char *chip_name(const struct gpmu_chip *chip) { return chip->name; }
const char *axis_name(unsigned int axis) { return gpmu_axes[axis].name; }
"""


class ChipBlock(NamedTuple):
    counters: int
    selectors: int              # the highest valid one, plus one
    axes: list[str]
    absence: str                # why the block is not offered, if it is not


class Module:
    def __init__(self, generated: Path = TOP) -> None:
        """The generated headers are taken from this tree."""
        with tempfile.TemporaryDirectory() as directory:
            if subprocess.run(
                    ["cc", "-shared", "-fPIC", "-Wl,--no-undefined",
                     f"-I{generated}/kernel", f"-I{TOP}/kernel",
                     f"-I{TOP}/include", *TOP.glob("kernel/chips/*.c"),
                     "-xc", "-", "-o", f"{directory}/chips.so"],
                    input=ACCESSORS).returncode:
                raise ValueError("kernel/chips does not compile")
            self.c = c = ctypes.CDLL(f"{directory}/chips.so")
        c.gpmu_chip_at.restype = ctypes.POINTER(ctypes.c_char)
        c.gpmu_selector_valid.restype = ctypes.c_bool
        for function in c.chip_name, c.axis_name, c.gpmu_block_absence:
            function.restype = ctypes.c_char_p
        self.ids = block_ids()
        chips = takewhile(bool, map(c.gpmu_chip_at, count()))
        self.chips = {c.chip_name(chip).decode(): chip for chip in chips}

    def block(self, chip: str, block: str) -> ChipBlock:
        args = self.chips[chip], self.ids[block]
        mask = self.c.gpmu_block_axes(*args)
        axes = [self.c.axis_name(axis).decode()
                for axis in range(mask.bit_length()) if mask >> axis & 1]
        if self.c.gpmu_block_stages(*args):
            axes.append("stage")
        return ChipBlock(self.c.gpmu_block_counters(*args),
                         self.c.gpmu_block_selectors(*args), axes,
                         (self.c.gpmu_block_absence(*args) or b"").decode())

    def is_valid(self, chip: str, block: str, selector: int) -> bool:
        return bool(self.c.gpmu_selector_valid(self.chips[chip],
                                               self.ids[block], selector))
