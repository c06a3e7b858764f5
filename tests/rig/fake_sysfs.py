# SPDX-License-Identifier: MIT
"""A sysfs tree with our PMUs in it, for SYSFS_PATH, as the ABI page has it."""

STAGES = ["ps", "vs", "gs", "es", "hs", "ls", "cs"]
FORMATS = {
    "selector": "config:0-15", "block": "config:16-23",
    "se_mask": "config:24-39", "sh_mask": "config:40-43",
    "xcc_mask": "config:44-55", "instance_mask": "config1:0-63",
    **{f"stage_{stage}": f"config:{56 + n}" for n, stage in enumerate(STAGES)}}


def write(directory, files):
    for name, text in files.items():
        (directory / name).parent.mkdir(parents=True, exist_ok=True)
        (directory / name).write_text(f"{text}\n")


def add_gpu(root, number, chip, files=None, bound=True):
    write(root / f"bus/event_source/devices/amdgpu{number}", {
        "type": 100 + number, "cpumask": 0, "chip": chip,
        "pci_address": f"0000:{number + 3:02x}:00.0",
        **{f"format/{name}": bits for name, bits in FORMATS.items() if bound},
        **(files or {})})
