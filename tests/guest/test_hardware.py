# SPDX-License-Identifier: MIT
"""The module leaves the registers as it found them, and absent units alone.

test_chips.py checks both with every block of every chip. These are the other
ways to leave, and the alternatives in which aqlprofile's habits matter.
"""

import pytest

from rig.guest import shared
from rig.steps import at_every_access
from rig.sysfs import PMUS

pytestmark = pytest.mark.xdist_group("hardware")

NAVI31, KEPT = "navi31", "navi48,reset_state=kept"
NAVI21 = "navi21,grbm_read=needed,sqc_banks=needed"
BLANK = "vega10,absent_tccs=0x20,l2_fuses=blank,absent_unit="
SKIPPED = "vega10,absent_cus=0x5,cu_numbers=compacted,absent_unit=zero"
GPUS = [NAVI31, KEPT, NAVI21, BLANK + "zero", BLANK + "neighbour", SKIPPED]

WAVES, REQUESTS, TCC_REQUESTS, WAVEFRONTS = 0x060004, 0x260003, 0x0b0003, \
    0x080020
CYCLES = 0x110000

# GFXOFF, soon after the last close, must not erase what is compared.
guest = shared("6.12", [f"{gpu},gfxoff_state=kept" for gpu in GPUS],
               "--driver=standin")


def changes(guest, spec, *steps, before=""):
    """The number of changed registers at each "compare", and at the end."""
    gpu = GPUS.index(spec)
    compare = f"gpusim -g {gpu} settings compare | tail -1"
    guest.run(f"gpusim -g {gpu} {before} settings save")
    lines = guest.events(
        f"open amdgpu{gpu} {WAVES}", f"open amdgpu{gpu} {REQUESTS}",
        *("sh " + (compare if step == "compare" else step.format(
            gpu=gpu, paused=f"{PMUS}/amdgpu{gpu}/paused")) for step in steps))
    return [int(line.split()[1]) for line in [*lines, guest.run(compare)]]


def test_a_pause_puts_back_what_was_found(guest):
    """And what the other profiler leaves is what is found next."""
    counting, *rest = changes(
        guest, NAVI31, "compare", "echo 1 >{paused}", "compare",
        "gpusim -g {gpu} settings scramble + settings save",
        "echo 0 >{paused}")
    assert counting > 0 and rest == [0, 0]
    guest.close()       # nothing unscrambles the registers


@pytest.mark.parametrize("spec", [NAVI21, KEPT])
def test_a_reset_does_not_change_what_was_found(guest, spec):
    reset = "cat /sys/kernel/debug/dri/{gpu}/amdgpu_gpu_recover >/dev/null"
    counting, closed = changes(guest, spec, reset, "sleep 0.2", "compare")
    assert counting > 0 and closed == 0


def test_a_stray_write_to_the_index_does_not_spoil_what_is_put_back(guest):
    """It moves to engine 1, at one access of the last close after another."""
    gpu = GPUS.index(NAVI31)
    sim = f"sim -g {gpu}"
    guest.events(f"{sim} settings save")
    rounds = list(at_every_access(
        guest, "move 0x10000", [f"open amdgpu{gpu} {CYCLES}"], "close 0",
        [f"{sim} after 0 move + after off", f"{sim} settings compare"], gpu))
    assert len(rounds) > 10 and rounds == [["changed 0"]] * len(rounds)


def test_the_stop_state_is_not_put_back(guest):
    """On gfx10 it would end SQ's counting for good."""
    gpu = GPUS.index(NAVI21)
    guest.run(f"gpusim -g {gpu} after 0 vanish + after 0 return")
    assert changes(guest, NAVI21, before="after 0 stop +") == [1]
    assert "0x36020 of XCC 0: 0x400, was 0x402" in \
        guest.run(f"gpusim -g {gpu} settings compare")
    guest.close()       # the stop state would stay in the model


def test_gfx10_counts_where_aqlprofiles_habits_matter(guest):
    gpu = GPUS.index(NAVI21)
    assert guest.perf_stat([f"amdgpu{gpu}/sq_waves/"],
                           f"gpusim -g {gpu} add SQ 4 7") == [4 * 7]


def test_a_channel_that_no_fuse_tells_of_is_harmless_or_refused(guest):
    zero, neighbour = (GPUS.index(BLANK + x) for x in ("zero", "neighbour"))
    assert guest.perf_stat([f"amdgpu{zero}/tcc_req/"],
                           f"gpusim -g {zero} add TCC 3 7") == [15 * 7]
    guest.expect((f"open amdgpu{neighbour} {TCC_REQUESTS}", "ENXIO"))


def test_cus_are_not_looked_for_under_other_numbers(guest):
    gpu = GPUS.index(SKIPPED)
    guest.expect((f"open amdgpu{gpu} {WAVEFRONTS}", "ENXIO"),
                 f"open amdgpu{gpu} {WAVES}")
