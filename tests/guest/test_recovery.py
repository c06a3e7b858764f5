# SPDX-License-Identifier: MIT
"""The module beside a GPU, an amdgpu or a kernel that is in trouble.

The model judges too: an access during GFXOFF is a violation.
"""

import pytest

from host.test_model import START, replay
from rig.harness import PMUS, Guest
from rig.steps import (BIND, DEVICE, DRI, END, GFXOFF_USAGE, HEALTH, OPEN,
                       PAUSED, PM_USAGE, TASK, THREADS, UNBIND, add, callbacks,
                       stall, suspend)

pytestmark = [pytest.mark.kernels("6.12", "debug"),
              pytest.mark.usually("6.12")]

# Both have GFXOFF, which must not erase what is compared.
GPUS = ["vega12,gfxoff_state=kept", "navi31,gfxoff_state=kept"]

# The second has a perfmon clock too.
OPEN_RDNA = f"open amdgpu1 {0x260000 | 42} config1=1"
RDNA_SEQUENCE = "put /sys/kernel/debug/dri/1/sequence"

SAVE = "sh gpusim settings save"
CHANGED = "sh gpusim settings compare | tail -1 | cut -d' ' -f2"

HELD = [THREADS, PM_USAGE, GFXOFF_USAGE]
# A thread may take a moment to exit.
NO_THREAD = ("sh while cat /proc/[0-9]*/comm 2>/dev/null | "
             "grep -q ^amdgpu_perf/; do sleep 0.05; done")


@pytest.fixture(scope="session")
def machine(kernel):
    guest = Guest(kernel, GPUS, "--driver=standin")
    yield guest
    guest.close()


@pytest.fixture
def guest(machine):
    """A test that fails must not leave the next one a stalled GPU."""
    yield machine
    machine.run("for dri in /sys/kernel/debug/dri/*; do "
                "echo end >$dri/sequence; done; "
                f"for pmu in {PMUS}/amdgpu?; do echo 0 >$pmu/paused; done")
    machine.check_model()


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
    bit = "sh gpusim -g 1 power | sed -n 's/^clock_bit //p'"
    _, before, after, *bits = guest.events(
        OPEN_RDNA, "settle 0 amdgpu1", f"{RDNA_SEQUENCE} {trouble} 600000",
        "miss 0 amdgpu1", accesses_of(1), "close 0", accesses_of(1), bit,
        f"{RDNA_SEQUENCE} end", NO_THREAD, bit)
    assert after == before and bits == [1, 0]


@pytest.mark.parametrize("meanwhile", [[], [OPEN, "close 1"]],
                         ids=["alone", "reopened"])
def test_what_is_owed_outlasts_a_short_lived_event(guest, meanwhile):
    idle = guest.events(*HELD)
    assert guest.events(
        SAVE, OPEN, "settle 0", stall("srbm"), "close 0", *meanwhile, END,
        *await_idle(idle), CHANGED) == [0, 0]


def test_an_event_that_opens_meanwhile_counts(guest):
    assert guest.events(
        SAVE, OPEN, "settle 0", add(1), stall("soft_recovery"), "close 0",
        OPEN, END, "settle 1", add(10), "read 1", "close 1", NO_THREAD,
        CHANGED) == [0, 0, 10, 0]


@pytest.mark.parametrize("away", [[UNBIND, THREADS, BIND], suspend()],
                         ids=["unbind", "suspend"])
def test_what_is_owed_does_not_keep_the_gpu_up(guest, away):
    """The stand-in warns of a reference that outlasts the GPU."""
    idle = guest.events(*HELD)
    assert guest.events(
        OPEN, "settle 0", stall("soft_recovery"), "close 0", *away,
        *await_idle(idle), OPEN, "settle 1", add(1), "read 1")[-2:] == [0, 1]


def test_a_pause_waits_for_a_hung_job(guest):
    """The shell's wait gives the status of the write."""
    assert guest.events(
        SAVE, OPEN, "settle 0", stall("soft_recovery"),
        f"""sh echo 1 >{PAUSED} &
            events 'until {PAUSED} 1' '{END}'; wait $!""",
        CHANGED, f"cat {PAUSED}") == [0, 0, 1]


@pytest.mark.parametrize("last", [[], ["close 0"]], ids=["open", "closed"])
def test_a_pause_that_cannot_stop_the_counters_fails(guest, last):
    """It changes nothing, and succeeds once amdgpu has let go."""
    idle = guest.events(*HELD)
    _, error, *rest = guest.events(
        SAVE, OPEN, "settle 0", stall("srbm"), *last,
        f"sh ! echo 1 2>&1 >{PAUSED}", f"cat {PAUSED}", END,
        OPEN, "settle 1", add(1), "read 1", f"put {PAUSED} 1", CHANGED,
        *HELD[1:])
    assert "Device or resource busy" in error
    assert rest == [0, 0, 1, 0, *idle[1:]]


@pytest.fixture
def stuck(guest):
    """The firmware refuses to leave GFXOFF."""
    guest.events("sh until gpusim power | grep -q 'gfxoff 1'; do :; done",
                 f"put {DRI}/gfx_off_refusals 0", f"put {DRI}/gfx_off_stuck 1")
    yield guest
    guest.events(f"put {DRI}/gfx_off_stuck 0")


def test_a_refusal_to_leave_gfxoff_is_flagged_and_retried(stuck):
    missed = f"cat {HEALTH}/missed_callbacks"
    before, count, after, *rest = stuck.events(
        missed, "mark", OPEN, *callbacks(0), missed, "accesses",
        f"put {DRI}/gfx_off_stuck 0", "settle 0", add(1), "read 0",
        GFXOFF_USAGE, "close 0", GFXOFF_USAGE)
    assert after > before and [count, *rest] == [0, 0, 0, 1, 1, 0]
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
    assert guest.events(
        *without_kthreadd(OPEN, THREADS, "read 1"),
        "settle 1", add(1), "read 1") == [0, 0, 0, 1]


def test_nor_does_it_wait_behind_somebody_who_does(guest):
    """Here, whoever ends a pause. All then close before the thread exists."""
    idle = guest.events(*HELD)
    assert guest.events(
        f"put {PAUSED} 1", *without_kthreadd(
            OPEN, f"sh echo 0 >{PAUSED} &", f"until {PAUSED} 0", OPEN,
            "close 1", "close 2", THREADS),
        *await_idle(idle), OPEN, "settle 3", add(1), "read 3") == [0, 0, 1]


def test_nor_for_a_wake_up_that_does(guest):
    """GPU 1 has the stall, which would keep GPU 0 awake."""
    guest.events(f"put {DEVICE}/power/autosuspend_delay_ms 0",
                 f"put {DEVICE}/power/control auto",
                 f"until {DEVICE}/power/runtime_status suspended",
                 f"put {DRI}/resume_forks 1")
    try:
        assert guest.events(
            "alarm 200", "open software 1 pid=2 cpu=-1",
            f"{RDNA_SEQUENCE} kthreadd 600000", OPEN,
            f"cat {DEVICE}/power/runtime_status", f"{RDNA_SEQUENCE} end",
            "settle 1", add(1), "read 1") == ["resuming", 0, 1]
    finally:
        guest.events(f"{RDNA_SEQUENCE} end", f"put {DRI}/resume_forks 0",
                     f"put {DEVICE}/power/control on")


@pytest.mark.kernels("6.12")
def test_the_real_amdgpu_resets_a_gpu_that_is_counting(kernel):
    """It ends clock gating first, in a register that the model guards."""
    gpus = ["vega10", "navi10", "navi31"]
    real = Guest(kernel, gpus, "--driver=amdgpu")
    try:
        for gpu in range(len(gpus)):
            health = f"{PMUS}/amdgpu{gpu}/health"
            real.events(
                f"open amdgpu{gpu} 0x110000", f"settle 0 amdgpu{gpu}",
                f"cat /sys/kernel/debug/dri/{gpu}/amdgpu_gpu_recover",
                f"until {health}/resets 1", f"settle 0 amdgpu{gpu}")
    finally:
        real.close()


GFX9_SAFE, GFX11_SAFE = ["W 3b014 3"], ["W 2a600 3", *["R 2a600"] * 3]


@pytest.mark.parametrize("gpu, script, allowed", [
    ("vega10", [*GFX9_SAFE, "W 3b120 67"], True),
    ("vega10", [*GFX9_SAFE, "W 3b014 1", "W 3b120 67"], False),
    ("mi300x", ["W 7b014 3", "W 7b120 66"], True),
    ("mi300x", [*GFX9_SAFE, "W 7b120 66"], False),
    ("navi31", [*GFX11_SAFE, "W 3b120 a6"], True),
    ("navi31", [*GFX11_SAFE, "W 3b120 4a6"], False),
    ("navi31", ["W 3b120 a6"], False),
    ("navi31,bare=1", [*GFX11_SAFE, "W 3b120 a6"], False),
])
def test_the_model_lets_only_amdgpu_change_its_gating(gpu, script, allowed):
    errors = replay([START, *script], gpu).stderr
    assert not errors if allowed else "unrelated bits" in errors
