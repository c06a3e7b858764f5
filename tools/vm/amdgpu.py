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
    # An invalid policy is the only way to turn off KFD, which would make each
    # GPU wait for the ring tests of the one before.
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
_OPTION_SETS = {
    # The first five IP blocks: common, memory, interrupts, graphics and SDMA.
    f"{_COMMON} ip_block_mask=0x1f cik_support=1":
        _GFX7_AND_8 + _GFX9_AND_10 + _MI300,
    # Also the ninth: MES from gfx11, but a video engine before gfx9.
    f"{_COMMON} ip_block_mask=0x11f uni_mes=0":
        _GFX9_AND_10 + _GFX11 + _LATER,
}


@dataclass
class Gpu:
    """One --gpu, in lower case. The model checks it, and we do not."""

    chip: str
    options: dict[str, str]

    @classmethod
    def parse(cls, text: str) -> "Gpu":
        chip, *options = text.lower().split(",")
        return cls(chip, dict(option.partition("=")[::2]
                              for option in options))


def _sets_for(gpus: list[Gpu]) -> list[str]:
    return [words for words, chips in _OPTION_SETS.items()
            if all(gpu.chip in chips for gpu in gpus)]


def binds(kernel: str, gpus: list[Gpu]) -> bool:
    """Whether amdgpu drives all these GPUs with one set of options."""
    return kernel in CHIPS and bool(_sets_for(gpus)) and all(
        gpu.chip in CHIPS[kernel] and gpu.options.get("vf", "0") == "0"
        for gpu in gpus)


def options(kernel: str, gpus: list[Gpu]) -> str:
    """Return the set that drives these GPUs, or else the first set.

    amdgpu is loaded before the snapshot is taken, so each set costs a boot.
    """
    words = [*_sets_for(gpus), *_OPTION_SETS][0]
    # This amdgpu does not load without KFD, so give that its simplest policy.
    return f"{words} sched_policy=2" if kernel == "newest" else words
