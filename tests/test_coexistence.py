# SPDX-License-Identifier: MIT
"""Living beside amdgpu: its index, its locks, its resets and its lifetime."""

import pytest

from harness import FIRST, PMUS, TCC_HIT, run_vm

DRI = "/sys/kernel/debug/dri/0"
DRIVER = "/sys/bus/pci/drivers/amdgpu"
REGS2 = f"regs2 {DRI}/amdgpu_regs2"
THREADS = "cat /proc/[0-9]*/comm 2>/dev/null | grep -c ^amdgpu_perf/ || true"
PM_USAGE = f"cat {DRIVER}/{FIRST}/power/runtime_usage"
OPEN = f"open amdgpu0 {TCC_HIT}"
READS = 160


def added(guest, before):
    return {name: value - before[name]
            for name, value in guest.health().items() if value != before[name]}


def assert_one_gap(guest, before, cause):
    change = added(guest, before)
    assert change.pop("blind_ns") > 0
    assert change == {cause: 1, "reprograms": 1}


def test_counting_beside_an_idle_amdgpu_is_never_inexact(guest):
    before = guest.health()
    assert guest.events(OPEN, "sh gpusim add TCC 20 1", "spin 0 1",
                        "disable 0", "enable 0", "read 0") == [16, 16]
    assert added(guest, before) == {}


def test_amdgpu_reaches_the_instance_that_it_chose(guest):
    """Each channel shows a value of its own, while CPU 0 does only sweeps."""
    load = "; ".join(f"gpusim add TCC 20 {1000 + n} --instance {n}"
                     for n in range(16))
    sweeps = "taskset 1 events 'open amdgpu0 0x0a0001' 'spin 0 600'"
    before = guest.health()
    output = guest.events(
        "open amdgpu0 0x0a0001", OPEN, f"sh {load}", "read 1",
        f"sh {sweeps} >/dev/null & sleep 1; "
        f"taskset 2 {REGS2} grbm 0x34e00 {READS}; kill $!; wait 2>/dev/null",
        "sh sleep 0.1", "read 1")
    total = sum(range(1000, 1016))
    assert output == [total, *(f"{n % 16} {1000 + n % 16}"
                               for n in range(READS)), total]

    change = added(guest, before)
    assert change["missed_callbacks"], "the two never met"
    assert "foreign_writes" not in change


def test_srbm_mutex_is_given_up_and_the_index_is_broadcast(guest):
    lines = guest.events(OPEN, "read 0", f"sh {REGS2} srbm 0x30800 20")
    assert lines[1:] == [f"{n % 16} {0xe0000000}" for n in range(20)]


def test_nothing_runs_without_events(guest):
    usage = int(guest.run(PM_USAGE))
    assert guest.events(f"sh {THREADS}", OPEN, OPEN, f"sh {THREADS}",
                        f"sh {PM_USAGE}", "close 0", f"sh {THREADS}",
                        "close 1", f"sh {THREADS}", f"sh {PM_USAGE}"
                        ) == [0, 1, usage + 1, 1, 0, usage]

    # With the thread gone, a lock still held would block these for good.
    state = guest.run(f"{REGS2} srbm 0x36020 1; {REGS2} srbm 0x372fc 1; "
                      f"{REGS2} grbm 0x30800 1")
    assert state.split()[1::2] == ["0", "0", str(0xa0000000)]

    guest.run(f"gpusim stats --reset; cat {PMUS}/amdgpu0/*/* >/dev/null 2>&1;"
              "sleep 1")
    assert not any(guest.stats().values())


@pytest.mark.parametrize("writes", [
    [(0x36020, 0)], [(0x36020, 0), (0x36e00, 41), (0x36020, 1)],
], ids=["stops", "reprograms"])
def test_another_profiler_is_reported_and_counting_resumes(guest, writes):
    bar = guest.run(f"sed -n 6p {DRIVER}/{FIRST}/resource").split()[0]
    before = guest.health()
    assert guest.events(
        OPEN, "sh gpusim add TCC 20 1", "read 0",
        *(f"sh devmem {int(bar, 16) + reg} 32 {v}" for reg, v in writes),
        "sh gpusim add TCC 41 1000", "read 0",
        "sh gpusim add TCC 20 1", "read 0") == [16, 16, 32]
    assert_one_gap(guest, before, "foreign_writes")


@pytest.mark.kernels("debug")
def test_gfxoff_is_held_off_while_events_are_open(guest):
    count = f"sh cat {DRI}/gfx_off_req_count"
    assert guest.events(count, OPEN, OPEN, count, "close 0", "close 1",
                        count) == [0, 1, 0]


@pytest.mark.kernels("debug")
@pytest.mark.parametrize("command, cause", [
    (f"cat {DRI}/amdgpu_gpu_recover >/dev/null", "resets"),
    ("echo devices >/sys/power/pm_test; echo freeze >/sys/power/state",
     "interruptions"),
], ids=["reset", "suspend"])
def test_counting_resumes(guest, command, cause):
    before = guest.health()
    assert guest.events(OPEN, "sh gpusim add TCC 20 1", f"sh {command}",
                        "sh sleep 0.2; gpusim add TCC 20 10",
                        "read 0") == [176]
    assert_one_gap(guest, before, cause)


@pytest.mark.kernels("debug")
def test_shutdown_with_an_event_open(kernel):
    """The stand-in warns if the lease outlasts it."""
    done = run_vm("--kernel", kernel, "--",
                  "perf stat -e amdgpu/tcc_hit/ reboot -f")
    assert "the guest fell silent" in done.stderr, done.stderr
    assert "Restarting system" in done.stderr
    assert "violation" not in done.stderr


def test_unbind_and_rebind_with_an_event_open(guest):
    before = guest.health()
    others = "perf stat -x, -e amdgpu/tcc_hit/ gpusim -g 1 add TCC 20 2"
    assert guest.events(
        OPEN, "sh gpusim add TCC 20 1", f"sh echo {FIRST} >{DRIVER}/unbind",
        "sh gpusim stats --reset >/dev/null", "read 0", OPEN,
        f"sh {THREADS}", f"sh {others} 2>&1 | cut -d, -f1",
        "sh gpusim stats | head -n 4 | grep -c ' 0$'",
        f"sh echo {FIRST} >{DRIVER}/bind", "sh gpusim add TCC 20 10",
        "read 0") == [16, "ENODEV", 0, 32, 4, 176]
    assert added(guest, before)["interruptions"] == 1
    guest.run("for node in /dev/dri/render*; do [ ! -e $node ] || : <$node; "
              "done")
    assert guest.perf_stat(["amdgpu0/tcc_hit/"],
                           "gpusim add TCC 20 1") == [16]
