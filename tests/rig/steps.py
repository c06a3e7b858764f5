# SPDX-License-Identifier: MIT
"""Steps for guest/programs/events.c that several files use, all for GPU 0."""

import itertools

from rig.harness import FIRST, PMUS, TCC_HIT, TIMES

DRI = "/sys/kernel/debug/dri/0"
DRIVER = "/sys/bus/pci/drivers/amdgpu"
DEVICE = f"/sys/bus/pci/devices/{FIRST}"
HEALTH = f"{PMUS}/amdgpu0/health"
PAUSED = f"{PMUS}/amdgpu0/paused"

INDEX = 0x30800
BROADCAST = 0xe0000000
TASK = "pid=0 cpu=-1"

# One L2 channel, so that a count is what add() was given.
OPEN = f"open amdgpu0 {TCC_HIT} config1=1"
THREADS = ("sh cat /proc/[0-9]*/comm 2>/dev/null | "
           "grep -c ^amdgpu_perf/ || true")
PM_USAGE = f"cat {DEVICE}/power/runtime_usage"
GFXOFF_USAGE = f"cat {DRI}/gfx_off_req_count"
REGS2 = f"regs2 {DRI}/amdgpu_regs2"
UNBIND = f"put {DRIVER}/unbind {FIRST}"
BIND = f"put {DRIVER}/bind {FIRST}"
SEQUENCE = f"put {DRI}/sequence"
END = f"{SEQUENCE} end"

# What follows from any loss, and names no cause.
EFFECTS = {"missed_callbacks", "reprograms", "blind_ns"}


def add(count, selector=20):
    return f"sim add TCC {selector} {count}"


def stall(name, function=""):
    """Stop one of the stand-in's sequences in the middle, until END."""
    return f"{SEQUENCE} {name} 600000 {function}"


def suspend(seconds=0):
    return [f"put /sys/module/suspend/parameters/pm_test_delay {seconds}",
            "put /sys/power/pm_test devices", "put /sys/power/state freeze"]


def callbacks(event):
    """A read, a stop and a start. The read prints."""
    return [f"read {event}", f"disable {event}", f"enable {event}"]


def at_every_access(guest, action, before, step, after, gpu=0):
    """Force the model's action after each register access of a step in turn.

    Yields each round's output. In the last round the step ends first.
    """
    sim = f"sim -g {gpu} after"
    for access in itertools.count(1):
        output = guest.events(*before, f"{sim} {access} {action}", step, sim,
                              f"{sim} off", *after)
        yield [line for line in output
               if not str(line).startswith(("pending ", "fired "))]
        if "pending 1" in output:
            return


def added(guest, before):
    """Return what has moved in health/."""
    return {name: value - before[name]
            for name, value in guest.health().items() if value != before[name]}


def causes(guest, before):
    return added(guest, before).keys() - EFFECTS


def count_through(guest, cause, *steps, selector=20, also=(), losers=(0, 1)):
    """Count on a CPU and in a task across the steps, and return their output.

    Both must go on from 1 by themselves. health/ must give the cause, and
    the losers' times must show a loss, and none before or after it.
    """
    before = guest.health()
    event = f"open amdgpu0 {0x0b0000 | selector} config1=1 {TIMES}"
    output = guest.events(
        event, f"{event} {TASK}", "settle 0", add(1, selector), "read 0",
        "read 1", *steps, f"until {HEALTH}/{cause} {before[cause] + 1}",
        "settle 0", "settle 1", "read 0", "read 1", add(10, selector),
        "settle 0", "settle 1", "read 0", "read 1")
    lost = [int(enabled) - int(running) for _, enabled, running in
            (output[n].split() for n in (1, 2, -6, -5, -2, -1))]
    assert lost[:2] == [0, 0] and lost[2:4] == lost[4:], lost
    assert all(lost[2 + n] > 0 for n in losers), lost
    del output[-6:-4], output[-2:]
    # Reads have the times too, by which settle knows that an event runs.
    output = [int(line.split()[0]) if " " in str(line) else line
              for line in output]
    assert output[:3] + output[-4:] == [0, 1, 1, 1, 1, 11, 11]
    assert causes(guest, before) == {cause, *also}
    return output[3:-4]
