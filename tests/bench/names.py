# SPDX-License-Identifier: MIT
"""What names cost: the library's first look-up, and perf's reading of aliases.

Both are medians of CPU time, which a busy machine disturbs least.
"""

import json
import os
import re
import subprocess
import sys
import tempfile
from pathlib import Path
from statistics import median

TOP = Path(__file__).resolve().parents[2]
BUILD = TOP / "build"
RUNS = 51
GPUS = 8

sys.path.insert(0, str(TOP / "tests"))
import fake_sysfs  # noqa: E402


def output(*command):
    return subprocess.run(command, capture_output=True, text=True).stdout


def aliases_of(chip):
    ids = {name: number for number, name in re.findall(
        r"B\((0x\w+), \w+,\s+(\w+)\)",
        (TOP / "include/amdgpu-perf/config.h").read_text())}
    events = json.loads(
        output(BUILD / "amdgpu-perf", "list", "--json", f"--chip={chip}"))
    return {f"events/{event['name']}":
            f"block={ids[event['block']]},selector={event['selector']:#04x}"
            for event in events}


def first_lookup(chip):
    runs = [output(BUILD / "bench/first-lookup", BUILD / "libamdgpu-perf.so.1",
                   chip, "tcc_hit").split() for _ in range(RUNS)]
    load, lookup = (median(map(float, times)) for times in zip(*runs))
    print(f"first look-up, {chip}: {lookup / 1000:.2f} ms (target 1 ms), "
          f"after {load / 1000:.2f} ms to load the library")


def perf_ms(sysfs):
    perf = subprocess.Popen(
        ["perf", "stat", "-e", "task-clock", "true"], stderr=subprocess.PIPE,
        env={**os.environ, "SYSFS_PATH": str(sysfs)})
    _, status, usage = os.wait4(perf.pid, 0)
    if status:
        sys.exit(perf.stderr.read().decode())
    return (usage.ru_utime + usage.ru_stime) * 1000


def perf_start(chip, aliases):
    """perf 6.1 reads every PMU's aliases, even for an event of another."""
    with tempfile.TemporaryDirectory() as scratch:
        trees = Path(scratch, "with"), Path(scratch, "without")
        for tree, files in zip(trees, (aliases, {})):
            for number in range(GPUS):
                fake_sysfs.add_gpu(tree, number, chip, files)
            (tree / "devices").mkdir()
            (tree / "devices/system").symlink_to("/sys/devices/system")
        added = median(perf_ms(trees[0]) - perf_ms(trees[1])
                       for _ in range(RUNS))
    print(f"{output('perf', '--version').strip()}, {len(aliases)} aliases of "
          f"{chip}: {added / GPUS:.1f} ms a GPU (target 15 ms)")


def main():
    chips = subprocess.run([BUILD / "amdgpu-perf", "list", "--chip=?"],
                           capture_output=True, text=True).stderr
    aliases = {chip: aliases_of(chip)
               for chip in chips.split("the chips are")[1].split()}
    chip = max(aliases, key=lambda name: len(aliases[name]))
    first_lookup(chip)
    perf_start(chip, aliases[chip])


main()
