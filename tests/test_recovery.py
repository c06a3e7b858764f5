# SPDX-License-Identifier: MIT
"""The module beside a GPU, an amdgpu or a kernel that is in trouble.

The model judges too: an access during GFXOFF is a violation.
"""

import pytest

from harness import PMUS, Guest
from steps import (DEVICE, DRI, END, GFXOFF_USAGE, OPEN, PAUSED, PM_USAGE,
                   THREADS, add, stall)

pytestmark = [pytest.mark.kernels("6.12", "debug"),
              pytest.mark.usually("6.12")]

# The second has a perfmon clock. GFXOFF must not erase what is compared.
GPUS = ["vega12,gfxoff_state=kept", "navi31,gfxoff_state=kept"]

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


def await_idle(idle):
    """Wait until the module holds what it held with no event open."""
    return [NO_THREAD, f"until {DEVICE}/power/runtime_usage {idle[1]}",
            f"until {DRI}/gfx_off_req_count {idle[2]}"]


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
    other = "put /sys/kernel/debug/dri/1/sequence"
    guest.events(f"put {DEVICE}/power/autosuspend_delay_ms 0",
                 f"put {DEVICE}/power/control auto",
                 f"until {DEVICE}/power/runtime_status suspended",
                 f"put {DRI}/resume_forks 1")
    try:
        assert guest.events(
            "alarm 200", "open software 1 pid=2 cpu=-1",
            f"{other} kthreadd 600000", OPEN,
            f"cat {DEVICE}/power/runtime_status", f"{other} end",
            "settle 1", add(1), "read 1") == ["resuming", 0, 1]
    finally:
        guest.events(f"{other} end", f"put {DRI}/resume_forks 0",
                     f"put {DEVICE}/power/control on")
