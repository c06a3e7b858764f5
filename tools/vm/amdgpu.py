# SPDX-License-Identifier: MIT
"""Which GPUs Debian's real amdgpu binds to, and with which module options."""

from dataclasses import dataclass

_COMMON = " ".join([
    # The model has no PSP, SMU, display or video engines.
    "fw_load_type=0 dc=0 dpm=0 ras_enable=0 runpm=0",
    # It has one compute ring on each die.
    "num_kcq=1",
    # Each entry of the GART costs a round trip to the model.
    "gartsize=32",
    # No such policy exists, which keeps KFD away. It has no switch of its own,
    # and would make each GPU wait for the ring tests of the one before.
    "sched_policy=3",
])

# The boards of tests/gpusim/bringup_boards.c
_GFX7_AND_8 = """kaveri kabini mullins bonaire hawaii carrizo stoney iceland
    tonga fiji polaris10 polaris11 polaris12 vegam""".split()
_GFX9_AND_10 = """vega10 vega12 vega20 raven raven2 renoir mi100 mi200
    navi10 navi12 navi14 cyan_skillfish navi21 navi22 navi23 navi24
    vangogh rembrandt raphael mendocino""".split()
_MI300 = "mi300a mi300x mi300".split()
_GFX11 = "navi31 navi32 navi33 phoenix1 phoenix2".split()
_LATER = "strix strix_halo krackan navi44 navi48".split()

CHIPS = {"6.1": _GFX7_AND_8 + _GFX9_AND_10 + _GFX11}
CHIPS["6.12"] = CHIPS["6.1"] + _MI300 + _LATER
CHIPS["newest"] = ["bonaire", "vega10"]     # no others have been tried

# amdgpu's options hold for all its GPUs. These are the sets, each with the
# chips that it serves; the first that serves a whole machine is taken.
LOADS = {
    # The first five blocks: common, memory, interrupts, graphics and SDMA.
    f"{_COMMON} ip_block_mask=0x1f cik_support=1":
        _GFX7_AND_8 + _GFX9_AND_10 + _MI300,
    # From gfx11 the ninth is the scheduler. Before gfx9 it is a video engine.
    f"{_COMMON} ip_block_mask=0x11f uni_mes=0":
        _GFX9_AND_10 + _GFX11 + _LATER,
}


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


def _loads(gpus: list[Gpu]) -> list[str]:
    return [load for load, chips in LOADS.items()
            if all(gpu.chip in chips for gpu in gpus)]


def binds(kernel: str, gpus: list[Gpu]) -> bool:
    """Whether one load of amdgpu drives all these GPUs."""
    return bool(_loads(gpus)) and all(
        gpu.chip in CHIPS.get(kernel, ()) and gpu.options.get("vf", "0") == "0"
        for gpu in gpus)


def options(kernel: str, gpus: list[Gpu]) -> str:
    """Return the options of that load, or the first set if there is none.

    It comes before the snapshot is taken, so each distinct answer costs a
    boot, and a snapshot in the cache.
    """
    load = [*_loads(gpus), *LOADS][0]
    # This amdgpu does not load without KFD, so give that its simplest policy.
    return f"{load} sched_policy=2" if kernel == "newest" else load
