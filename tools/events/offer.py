# SPDX-License-Identifier: MIT
"""What the module offers on each chip, asked of kernel/chips itself."""

import ctypes
import subprocess
import tempfile
from dataclasses import dataclass

from .tables import TOP, block_ids

AXES = {"se": 1, "sh": 2, "instance": 3, "xcc": 0}      # enum gpmu_axis


@dataclass(frozen=True)
class Offer:
    counters: int
    selectors: int              # the highest valid one, plus one
    axes: tuple[str, ...]
    absence: str                # why the block is not offered, if it is not


class Module:
    def __init__(self) -> None:
        self.ids = block_ids()
        with tempfile.TemporaryDirectory() as directory:
            path = f"{directory}/chips.so"
            subprocess.run(["cc", "-shared", "-fPIC", "-Ikernel", "-Iinclude",
                            *TOP.glob("kernel/chips/*.c"), "-o", path],
                           cwd=TOP, check=True)
            self.c = ctypes.CDLL(path)
        # A struct gpmu_chip begins with its name.
        self.c.gpmu_chip_at.restype = ctypes.POINTER(ctypes.c_char_p)
        self.c.gpmu_block_absence.restype = ctypes.c_char_p
        self.c.gpmu_selector_valid.restype = ctypes.c_bool
        self.chips: dict[str, object] = {}
        index = 0
        while chip := self.c.gpmu_chip_at(index):
            self.chips[chip[0].decode()] = chip
            index += 1

    def offer(self, chip: str, block: str) -> Offer:
        args = self.chips[chip], self.ids[block]
        mask = self.c.gpmu_block_axes(*args)
        axes = [axis for axis, bit in AXES.items() if mask >> bit & 1]
        if self.c.gpmu_block_stages(*args):
            axes.append("stage")
        return Offer(self.c.gpmu_block_counters(*args),
                     self.c.gpmu_block_selectors(*args), tuple(axes),
                     (self.c.gpmu_block_absence(*args) or b"").decode())

    def is_valid(self, chip: str, block: str, selector: int) -> bool:
        return bool(self.c.gpmu_selector_valid(self.chips[chip],
                                               self.ids[block], selector))
