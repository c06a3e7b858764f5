# SPDX-License-Identifier: MIT
"""Which GPUs Debian's real amdgpu binds to, and with which module options."""

from dataclasses import dataclass

# The model has no PSP, SMU, SDMA or display.
OPTIONS = ("fw_load_type=0 dc=0 dpm=0 gartsize=32 ip_block_mask=0xf "
           "num_kcq=0 ras_enable=0 runpm=0 vm_update_mode=3")

CHIPS = {"6.1": {"vega10", "vega12"}, "6.12": {"vega10", "vega12"}}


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
