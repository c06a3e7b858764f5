# SPDX-License-Identifier: MIT
"""Which GPUs Debian's real amdgpu binds to, and with which module options."""

from dataclasses import dataclass

# One set serves every chip, so any of them can share a machine.
OPTIONS = " ".join([
    # The model has no PSP, SMU, display or video engines. What is left are
    # the first five blocks: common, memory, interrupts, graphics and SDMA.
    "fw_load_type=0 dc=0 dpm=0 ras_enable=0 runpm=0 ip_block_mask=0x1f",
    # Its engines run only the kernel's rings, and fill no page table.
    "num_kcq=0 async_gfx_ring=0 vm_update_mode=3",
    # Each word of a page table costs a round trip to the model.
    "gartsize=32 vm_size=1",
    # No such policy exists, which keeps KFD away. It has no switch of its own,
    # and would make each GPU wait for the ring tests of the one before.
    "sched_policy=3",
    "cik_support=1",
])

# The boards of tests/gpusim/bringup_boards.c
_BOTH = """
    kaveri kabini mullins bonaire hawaii
    carrizo stoney iceland tonga fiji polaris10 polaris11 polaris12 vegam
    vega10 vega12 vega20 raven raven2 renoir mi100
    navi10 navi12 navi14 cyan_skillfish
    navi21 navi22 navi23 navi24 vangogh rembrandt raphael mendocino
""".split()
CHIPS = {"6.1": _BOTH, "6.12": _BOTH}


@dataclass
class Gpu:
    """One --gpu, in lower case. Only the model judges what it says."""

    chip: str
    options: dict[str, str]

    @classmethod
    def parse(cls, text: str) -> "Gpu":
        chip, *options = text.lower().split(",")
        return cls(chip, dict(option.partition("=")[::2]
                              for option in options))


def binds(kernel: str, gpus: list[Gpu]) -> bool:
    """Whether one load of amdgpu drives all these GPUs."""
    return all(gpu.chip in CHIPS.get(kernel, ()) and
               gpu.options.get("vf", "0") == "0" for gpu in gpus)


def options(kernel: str, gpus: list[Gpu]) -> str:
    """Return the options of that load.

    It comes before the snapshot is taken, so each distinct answer costs a
    boot, and a snapshot in the cache.
    """
    return OPTIONS
