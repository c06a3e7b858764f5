# SPDX-License-Identifier: MIT
"""The module beside a GPU, an amdgpu or a kernel that is in trouble.

The model judges too: an access during GFXOFF is a violation.
"""

import pytest

from rig.steps import (ALLOW_SLEEP, BIND, END, GFXOFF_USAGE, MISSED, OPEN,
                       PM_USAGE, TASK, THREADS, UNBIND, add, await_gfxoff,
                       callbacks, clock_bit, stall, suspend)
from rig.sysfs import DEVICE, DRI, PAUSED, PMUS, dri

pytestmark = [pytest.mark.kernels("6.12", "debug"),
              pytest.mark.usually("6.12")]

# Both have GFXOFF, which must not erase what is compared.
GPUS = ["vega12,gfxoff_state=kept", "navi31,gfxoff_state=kept"]

# The second has a perfmon clock too.
OPEN_RDNA = f"open amdgpu1 {0x260000 | 42} config1=1"
RDNA_SEQUENCE = f"put {dri(1)}/sequence"

SAVE = "sh gpusim settings save"
CHANGED = "sh gpusim settings compare | tail -1 | cut -d' ' -f2"

HELD = [THREADS, PM_USAGE, GFXOFF_USAGE]
# A thread may take a moment to exit.
NO_THREAD = ("sh while cat /proc/[0-9]*/comm 2>/dev/null | "
             "grep -q ^amdgpu_perf/; do sleep 0.05; done")


@pytest.fixture
def guest(boot, kernel):
    return boot(kernel, GPUS, "--driver=standin")


def accesses_of(gpu):
    return (f"sh gpusim -g {gpu} stats | "
            "awk '/^(reads|writes) / { n += $2 } END { print n }'")


def await_idle(idle):
    """Wait until the module holds what it held with no event open."""
    return [NO_THREAD, f"until {DEVICE}/power/runtime_usage {idle[1]}",
            f"until {DRI}/gfx_off_req_count {idle[2]}"]


def test_a_hung_job_causes_no_access(guest):
    """They are counted from before it hangs.

    So a routine poll may slip in ahead of the hang, but not in every round.
    """
    def accesses():
        return guest.events(
            OPEN, f"{OPEN} {TASK} disabled=1", "settle 0", "mark",
            stall("soft_recovery"), "miss 0", "enable 1", *callbacks(0),
            *callbacks(1), "accesses", END)[-1]

    assert any(accesses() == 0 for _ in range(5))


def test_the_last_close_keeps_out_of_a_hung_job_and_restores_after_it(guest):
    """The job hangs as the close begins, so the lease is still held."""
    def accesses():
        idle = guest.events(*HELD)
        _, count, during, after = guest.events(
            SAVE, OPEN, "settle 0", "disable 0",
            stall("cued_recovery", "gpmu_device_put"), "mark", "close 0",
            "accesses", CHANGED, END, *await_idle(idle), CHANGED)
        assert during > 0 and after == 0
        return count

    assert any(accesses() == 0 for _ in range(5))


@pytest.mark.parametrize("trouble", ["soft_recovery", "queue_reset", "srbm"])
def test_the_clock_is_put_back_once_amdgpu_is_done(guest, trouble):
    _, before, after = guest.events(
        OPEN_RDNA, "settle 0 amdgpu1", f"{RDNA_SEQUENCE} {trouble} 600000",
        "miss 0 amdgpu1", accesses_of(1), "close 0", accesses_of(1),
        (clock_bit(1), 1), f"{RDNA_SEQUENCE} end", NO_THREAD,
        (clock_bit(1), 0))
    assert after == before


@pytest.mark.parametrize("meanwhile", [[], [OPEN, "close 1"]],
                         ids=["alone", "reopened"])
def test_a_deferred_clean_up_outlasts_a_short_lived_event(guest, meanwhile):
    idle = guest.events(*HELD)
    guest.expect(SAVE, OPEN, ("settle 0", 0), stall("srbm"), "close 0",
                 *meanwhile, END, *await_idle(idle), (CHANGED, 0))


def test_an_event_that_opens_meanwhile_counts(guest):
    guest.expect(SAVE, OPEN, ("settle 0", 0), add(1), stall("soft_recovery"),
                 "close 0", OPEN, END, ("settle 1", 0), add(10),
                 ("read 1", 10), "close 1", NO_THREAD, (CHANGED, 0))


@pytest.mark.parametrize("away", [[UNBIND, THREADS, BIND], suspend()],
                         ids=["unbind", "suspend"])
def test_a_deferred_clean_up_does_not_keep_the_gpu_up(guest, away):
    """The stand-in warns of a reference that outlasts the GPU."""
    idle = guest.events(*HELD)
    guest.events(
        OPEN, "settle 0", stall("soft_recovery"), "close 0", *away,
        *await_idle(idle), OPEN, ("settle 1", 0), add(1), ("read 1", 1))


def test_a_pause_waits_for_a_hung_job(guest):
    """The shell's wait gives the status of the write."""
    guest.expect(
        SAVE, OPEN, ("settle 0", 0), stall("soft_recovery"),
        f"""sh echo 1 >{PAUSED} &
            events 'until {PAUSED} 1' '{END}'; wait $!""",
        (CHANGED, 0), (f"cat {PAUSED}", 1))


@pytest.mark.parametrize("last", [[], ["close 0"]], ids=["open", "closed"])
def test_a_pause_that_cannot_stop_the_counters_fails(guest, last):
    """It changes nothing, and succeeds once amdgpu has let go."""
    idle = guest.events(*HELD)
    _, error = guest.events(
        SAVE, OPEN, "settle 0", stall("srbm"), *last,
        f"sh ! echo 1 2>&1 >{PAUSED}", (f"cat {PAUSED}", 0), END,
        OPEN, ("settle 1", 0), add(1), ("read 1", 1), f"put {PAUSED} 1",
        (CHANGED, 0), *zip(HELD[1:], idle[1:]))
    assert "Device or resource busy" in error


@pytest.fixture
def stuck(guest):
    """The firmware refuses to leave GFXOFF."""
    guest.expect(f"sh {await_gfxoff()}", f"put {DRI}/gfx_off_refusals 0",
                 f"put {DRI}/gfx_off_stuck 1")
    return guest


def test_a_refusal_to_leave_gfxoff_is_flagged_and_retried(stuck):
    before, after = stuck.events(
        MISSED, "mark", OPEN, *callbacks(0, 0), MISSED, ("accesses", 0),
        f"put {DRI}/gfx_off_stuck 0", ("settle 0", 0), add(1), ("read 0", 1),
        (GFXOFF_USAGE, 1), "close 0", (GFXOFF_USAGE, 0))
    assert after > before
    assert "did not leave GFXOFF" in stuck.run("dmesg")


def test_a_firmware_that_goes_on_refusing_is_asked_ever_less_often(stuck):
    """The waits double from 10 ms, less a jiffy, to 10 s."""
    refusals = f"{DRI}/gfx_off_refusals"
    open_ms, wait_ms, close_ms, asked, references = stuck.events(
        f"timed {OPEN}",
        f"timed sh timeout 100 sh -c "
        f"'until [ $(cat {refusals}) -ge 5 ]; do sleep 0.1; done'",
        "timed close 0", f"cat {refusals}", GFXOFF_USAGE)
    assert 5 <= asked <= 13 + (open_ms + wait_ms + close_ms) / 10000
    assert references == 0


def without_kthreadd(*steps):
    """It cannot fork while somebody has its context locked, as an open may.

    The alarm ends a wait that would otherwise last for good.
    """
    return ["alarm 200", "open software 1 pid=2 cpu=-1", stall("kthreadd"),
            *steps, END]


def test_an_open_does_not_need_kthreadd(guest):
    guest.expect(*without_kthreadd(OPEN, (THREADS, 0), ("read 1", 0)),
                 ("settle 1", 0), add(1), ("read 1", 1))


def test_an_open_does_not_wait_behind_a_task_that_needs_kthreadd(guest):
    """That task ends a pause. All events close before the thread exists."""
    idle = guest.events(*HELD)
    guest.expect(
        f"put {PAUSED} 1", *without_kthreadd(
            OPEN, f"sh echo 0 >{PAUSED} &", f"until {PAUSED} 0", OPEN,
            "close 1", "close 2", (THREADS, 0)),
        *await_idle(idle), OPEN, ("settle 3", 0), add(1), ("read 3", 1))


def test_an_open_does_not_wait_for_a_resume_that_needs_kthreadd(guest):
    """GPU 1 has the stall, which would keep GPU 0 awake."""
    guest.expect(
        *ALLOW_SLEEP, f"put {DRI}/resume_forks 1", "alarm 200",
        "open software 1 pid=2 cpu=-1", f"{RDNA_SEQUENCE} kthreadd 600000",
        OPEN, (f"cat {DEVICE}/power/runtime_status", "resuming"),
        f"{RDNA_SEQUENCE} end", ("settle 1", 0), add(1), ("read 1", 1))


@pytest.mark.kernels("6.12")
def test_the_real_amdgpu_resets_a_gpu_that_is_counting(boot, kernel):
    """It ends clock gating first, in a register that the model guards."""
    real = boot(kernel, ["vega10", "navi10", "navi31"], "--driver=amdgpu")
    for gpu in range(len(real.gpus)):
        settle = f"settle 0 amdgpu{gpu}"
        real.events(f"open amdgpu{gpu} 0x110000", settle,
                    f"cat {dri(gpu)}/amdgpu_gpu_recover",
                    f"until {PMUS}/amdgpu{gpu}/health/resets 1", settle)
