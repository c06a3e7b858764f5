# SPDX-License-Identifier: MIT
"""The loads of exercise: their failures, and their totals against perf's."""

import json
import re

import pytest

from rig.guest import shared

pytestmark = pytest.mark.xdist_group("exercise")

# amdgpu cannot drive all these at once.
OLDER = ["vega10", "bonaire", "polaris10", "mi300x"]
NEWER = ["mi200", "navi21", "navi31", "navi48"]
MIB = 1 << 20
# The module would multiplex more than these on an MI300.
FEW = ["sq_waves", "sq_insts_valu", "tcc_req", "tcc_hit", "tcc_miss"]
STATE = ("gpusim window; cat /sys/kernel/debug/dri/0/clients "
         "/sys/class/drm/card0/device/mem_info_gtt_used")

guest = shared("6.12", OLDER, "--driver=amdgpu")


@pytest.mark.parametrize("line, message", [
    ("mv /dev/dri /dev/away; trap 'mv /dev/away /dev/dri' EXIT; {} alu",
     "cannot open /dev/dri/renderD128, the render node of GPU 0: No such"),
    ("chmod 600 /dev/dri/renderD128; "
     "start-stop-daemon -S -c user -x /bin/amdgpu-perf -- exercise alu",
     "Permission denied; join its group"),
    ("{} write --bytes 1073741824", "refused a buffer for GPU 0: Cannot"),
    ("refusing 22 {} alu", "refused a submission for GPU 0: Invalid argument"),
    ("refusing 125 {} alu", "GPU 0 was reset"),
    ("gpusim fault corrupt; {} alu --waves 1", "alu load's output is wrong"),
    ("gpusim fault corrupt; {} read --bytes 1024", "output is wrong on GPU 0"),
    ("gpusim fault corrupt; {} write --bytes 1024", "output is wrong"),
    # On a busy host, amdgpu may notice first.
    ("gpusim fault hang; {} alu --waves 1", "GPU 0 (did not finish|.* hung)"),
], ids=["no node", "forbidden", "no memory", "refused", "cancelled",
        "corrupt alu", "corrupt read", "corrupt write", "hang"])
def test_a_failure_is_told_and_leaves_the_gpu_as_it_was(guest, line, message):
    guest.run(f"({STATE}) >/tmp/before")
    status, output = guest.attempt(line.format("amdgpu-perf exercise"))
    assert status == 1 and re.fullmatch(f".*{message}.*\n", output)
    # amdgpu frees a job's memory in the background.
    guest.run(f"for i in $(seq 300); do ({STATE}) | cmp -s /tmp/before && "
              f"exit; sleep 0.1; done; ({STATE}) | diff /tmp/before -")
    guest.run("gpusim fault off; amdgpu-perf exercise alu --waves 1")


def test_the_window_is_left_alone(guest):
    before = guest.run("gpusim window")
    assert "enable_writes 0" in before
    guest.run("amdgpu-perf exercise alu --waves 1")
    assert guest.run("gpusim window") == before


@pytest.mark.parametrize("waves", [1, 32769])
def test_one_wave_and_more_than_a_submission_has(guest, waves):
    assert guest.perf_stat(["amdgpu/sq_waves/"], "amdgpu-perf exercise alu "
                           f"--waves {waves}", "-a") == [waves]


# Each size takes two dispatches or more, the last of them short.
@pytest.mark.parametrize("load, option, size, total", [
    ("alu", "--waves", 4099, "waves"),
    ("read", "--bytes", 5 * MIB + 3072, "bytes_read"),
    ("write", "--bytes", 5 * MIB + 3072, "bytes_written"),
], ids=["alu", "read", "write"])
@pytest.mark.parametrize("chip", OLDER + NEWER, scope="module")
def test_perf_counts_the_totals(boot, chip, load, option, size, total):
    chips = OLDER if chip in OLDER else NEWER
    guest, gpu = boot("6.12", chips, "--driver=amdgpu"), chips.index(chip)
    command = f"amdgpu-perf exercise {load} {option} {size} --gpu {gpu}"
    totals = json.loads(guest.run(f"{command} --json"))
    events = totals["events"]
    assert (totals["chip"], totals[total]) == (chip, size)
    assert events["sq_waves"] == {"block": "sq", "value": totals["waves"],
                                  "tolerance": 0}
    assert set(FEW) < set(events)

    names = FEW if chip == "mi300x" else list(events)
    encoded = guest.run("amdgpu-perf encode " + " ".join(
        f"{name}:gpu={gpu}" for name in names))
    counts = guest.perf_stat([encoded.strip()], command, "-a")
    # The model's caches serve nothing else, so it needs next to no tolerance.
    assert dict(zip(names, counts)) == {
        name: pytest.approx(events[name]["value"],
                            abs=events[name]["tolerance"] // 100)
        for name in names}
