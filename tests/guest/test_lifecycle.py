# SPDX-License-Identifier: MIT
"""All that can happen to a GPU while events are open.

Debian's amdgpu does what it can on Bonaire, and the stand-in the rest, on the
debug kernel.
"""

import shlex

import pytest

from rig.cost import WRAP_US
from rig.harness import FIRST, PMUS, TCC_HIT, Guest, run_vm
from rig.steps import (BIND, DEVICE, DRI, END, GFXOFF_USAGE, HEALTH, OPEN,
                       PAUSED, SEQUENCE, TASK, THREADS, UNBIND, add,
                       at_every_access, callbacks, causes, count_through,
                       stall, suspend)

real = pytest.mark.kernels("6.1", "6.12")
standin = pytest.mark.kernels("debug")

BONAIRE_HIT = 10
STATUS = f"{DEVICE}/power/runtime_status"
ASLEEP = f"until {STATUS} suspended"
REMOVE = f"put {DEVICE}/remove 1"
RESCAN = "put /sys/bus/pci/rescan 1"


@pytest.fixture(scope="session")
def bonaire(kernel):
    """Its reset needs no firmware, and so really clears the model."""
    guest = Guest(kernel, ["bonaire", "polaris10", "vega20"])
    # The stand-in is out of tree, which taints the kernel.
    assert guest.run("cat /sys/module/amdgpu/taint") == "\n"
    yield guest
    guest.close()


def await_ring_tests(guest):
    guest.run(f"cd {DEVICE}/drm; : </dev/dri/$(echo renderD*)")


@real
def test_amdgpus_reset(bonaire):
    bonaire.run("dmesg -c")
    count_through(bonaire, "resets", f"cat {DRI}/amdgpu_gpu_recover",
                  selector=BONAIRE_HIT)
    assert "PCI CONFIG reset" in bonaire.run("dmesg")


@real
def test_amdgpus_suspend(bonaire):
    """6.1's amdgpu warns when it has no display to stop and start polling.

    So warnings are kept from run-vm for the while, and judged here.
    """
    bonaire.run("dmesg -c; sysctl kernel.panic_on_warn=0 kernel.printk=1")
    try:
        count_through(bonaire, "interruptions", *suspend(),
                      selector=BONAIRE_HIT)
    finally:
        log = bonaire.run("sysctl kernel.panic_on_warn=1 kernel.printk=5; "
                          "dmesg")
    assert "PM: suspend exit" in log
    assert [line for line in log.splitlines()
            if ("WARNING:" in line or "BUG:" in line) and not (
                bonaire.kernel == "6.1" and "drm_kms_helper_poll_" in line)
            ] == []


@real
def test_amdgpus_rebind(bonaire):
    assert count_through(bonaire, "interruptions", UNBIND, "read 0", OPEN,
                         THREADS, BIND, selector=BONAIRE_HIT) == \
        [1, "ENODEV", 0]
    await_ring_tests(bonaire)


@pytest.mark.kernels("6.12")
def test_a_rebind_while_the_system_prepares_to_hibernate(bonaire):
    """It does so for as long as /dev/snapshot is open."""
    assert count_through(
        bonaire, "interruptions", "keep /dev/snapshot", THREADS, UNBIND, BIND,
        f"open amdgpu0 {0x0b0000 | BONAIRE_HIT}", THREADS, "close 2", THREADS,
        selector=BONAIRE_HIT) == [0, 0, 1]
    await_ring_tests(bonaire)


@real
@pytest.mark.usually("6.1")
def test_one_name_serves_all_chips_beside_the_in_tree_pmu(bonaire):
    bonaire.run(f"test -e {PMUS}/amdgpu_2/type")      # after DRM's card2
    work = " + ".join(f"-g {gpu} add TCC {selector} {10 ** power}"
                      for gpu in range(3)
                      for power, selector in enumerate([10, 18, 20]))
    counts = bonaire.perf_stat(["amdgpu/tcc_hit/"], f"gpusim {work}",
                               "--no-merge")
    assert sorted(counts) == [4 * 1, 8 * 10, 16 * 100]


@standin
@pytest.mark.parametrize("sequence", ["reset", "soft_recovery", "queue_reset"])
def test_reset(guest, sequence):
    count_through(guest, "resets", f"{SEQUENCE} {sequence}")


@standin
def test_a_reset_that_amdgpu_does_not_know_of(guest):
    """As through the device's reset file, for which amdgpu has no hook."""
    count_through(guest, "foreign_writes", "sim after 0 return", "read 0")


@standin
def test_a_pci_error_is_waited_out_without_an_access(guest):
    """Not even a last sweep: each read could wait for a timeout."""
    assert count_through(
        guest, "resets", "disable 1", "mark", stall("pci_error"),
        *callbacks(0), "accesses", END, "enable 1", also=["dead_reads"],
        losers=[0]) == [1, 0]


@standin
def test_a_reset_that_never_ends_holds_nobody_up(guest):
    """amdgpu keeps the semaphore for good if a PCI error's recovery fails."""
    before = guest.health()
    assert guest.events(
        stall("pci_error"), OPEN, "read 0", "close 0", OPEN, UNBIND, BIND,
        "settle 1", add(1), "read 1", "close 1", GFXOFF_USAGE) == [0, 0, 1, 0]
    assert guest.health()["missed_callbacks"] > before["missed_callbacks"]


@standin
def test_suspend(guest):
    count_through(guest, "interruptions", *suspend())


@standin
def test_suspend_by_a_task_that_is_killed_meanwhile(guest):
    # A CPU that calibrated its delays on a busy host may wait far too little.
    doomed = shlex.join(["events", "alarm 2", *suspend(6)])
    count_through(guest, "interruptions",
                  f"sh exec 2>/dev/null; {doomed}; [ $? = 142 ]")


@standin
def test_rebind(guest):
    assert count_through(guest, "interruptions", UNBIND, *callbacks(0),
                         *callbacks(1), OPEN, BIND) == [1, 1, "ENODEV"]


@pytest.fixture
def sleepy(guest):
    """GPU 0 sleeps whenever it can."""
    guest.events(f"put {DEVICE}/power/autosuspend_delay_ms 0",
                 f"put {DEVICE}/power/control auto", ASLEEP)
    yield guest
    guest.events(f"put {DEVICE}/power/control on")


@standin
@pytest.mark.parametrize("target", ["", TASK], ids=["cpu", "task"])
def test_a_sleeping_gpu_is_awake_for_as_long_as_an_event_is_open(sleepy,
                                                                 target):
    slept = f"cat {DEVICE}/power/runtime_suspended_time"
    status, before, _, count, after = sleepy.events(
        f"{OPEN} {target}", f"cat {STATUS}", slept, "settle 0", add(1),
        "disable 0", "sh sleep 0.2", "enable 0", add(10), "read 0", slept,
        "close 0", ASLEEP)
    assert (status, count, after) == ("active", 11, before)


@standin
def test_a_paused_gpu_sleeps(sleepy):
    count_through(sleepy, "pauses", f"put {PAUSED} 1", ASLEEP,
                  f"put {PAUSED} 0")


@standin
def test_a_refused_event_wakes_nothing(sleepy):
    awake = f"cat {DEVICE}/power/runtime_active_time"
    before, error, after = sleepy.events(awake, f"{OPEN} period=1", awake)
    assert (error, after) == ("EOPNOTSUPP", before)


@standin
def test_a_gpu_that_will_not_wake_is_only_not_supported(sleepy):
    """perf would give up on all GPUs if it were told the driver's EIO."""
    assert sleepy.events(f"put {DRI}/resume_errno 5", OPEN, THREADS, REMOVE,
                         RESCAN, OPEN, "settle 1", add(1), "read 1") == \
        ["ENXIO", 0, 0, 1]
    assert f"{FIRST}: the GPU did not wake" in sleepy.run("dmesg")


@standin
def test_a_resume_that_fails_leaves_the_pause_switch_as_it_was(sleepy):
    """Runtime PM remembers the error until the device is removed."""
    refused = f"sh ! echo 0 2>/dev/null >{PAUSED}"
    assert sleepy.events(
        OPEN, f"put {PAUSED} 1", ASLEEP, f"put {DRI}/resume_errno 5", refused,
        f"cat {PAUSED}", UNBIND, f"put {PAUSED} 0", BIND, refused,
        f"cat {PAUSED}", REMOVE, RESCAN, "settle 0", add(1), "read 0"
    ) == [1, 0, 0, 1]


@standin
def test_all_ones_is_never_counted_wherever_a_sweep_is_cut_short(guest):
    dead = f"cat {HEALTH}/dead_reads"
    cut_short = set()
    for _, first, before, second, third, after in at_every_access(
            guest, "vanish",
            [f"open amdgpu0 {TCC_HIT} config1=3", "settle 0", add(1), "read 0",
             dead, add(10)], "read 0",
            ["sim after 0 vanish", "read 0", dead, "close 0",
             "sim after 0 return"]):
        assert first == 2 and third == second and after > before
        cut_short.add(second)
    assert cut_short == {2, 22}


@standin
@pytest.mark.parametrize("access", [3, 10, 40, 70])
@pytest.mark.parametrize("before, step", [
    ([], f"open amdgpu0 {TCC_HIT}"),
    ([f"put {WRAP_US} 1000000000", "open amdgpu0 0x0a0001", "settle 0"],
     "read 0")], ids=["self-test", "lo-alone"])
def test_a_sequence_ends_within_a_few_accesses_of_a_death(guest, before, step,
                                                          access):
    """Each later try to start again is one read, after ever longer waits."""
    guest.run("rmmod amdgpu_perf; modprobe amdgpu_perf")
    output = guest.events(
        *before, f"sim after {access} vanish", "mark", step, "accesses",
        "sim after 0 return", f"put {WRAP_US} 1100")
    assert access < output[-1] <= access + 3 + 10


@standin
def test_surprise_removal(guest):
    before = guest.health()
    assert guest.events(
        OPEN, f"{OPEN} {TASK}", "settle 0", add(1), "read 0", "read 1",
        "sim after 4 vanish", "read 0", "read 1", REMOVE, "read 0", "read 1",
        THREADS, "sim after 0 return", RESCAN, "settle 0", add(10),
        "settle 0", "settle 1") == [0, *[1] * 6, 0, 1, 11, 11]
    assert causes(guest, before) == {"dead_reads", "interruptions"}


@standin
def test_a_missing_gpu_never_stops_perf_stat_on_the_others(guest):
    """Not one that is running, nor a new one, be the GPU removed or dead."""
    def counts(work):
        return sorted(guest.perf_stat(
            ["amdgpu/tcc_hit/"],
            f"{work} gpusim -g 1 add TCC 20 10 + -g 2 add TCC 20 100",
            "--no-merge"), key=str)

    try:
        assert counts(f"gpusim after 0 vanish; echo 1 >{DEVICE}/remove;") == \
            [160, 1600, "<not counted>"]
        guest.events("sim -g 1 after 0 vanish")
        assert counts("") == [1600, "<not supported>"]
    finally:
        guest.events("sim after 0 return + -g 1 after 0 return", RESCAN)


@standin
def test_a_late_gpu_takes_the_next_number_and_disturbs_nobody(guest):
    guest.events("sh rmmod amdgpu_perf", REMOVE, "sh modprobe amdgpu_perf")
    try:
        before = guest.health()
        assert guest.events(
            OPEN, "sim -g 1 add TCC 20 1", RESCAN,
            f"cat {PMUS}/amdgpu2/pci_address",
            f"open amdgpu2 {TCC_HIT} config1=1", add(10), "read 0", "read 1"
        ) == [FIRST, 1, 10]
        assert guest.health() == before
    finally:
        guest.events("sh rmmod amdgpu_perf", RESCAN, "sh modprobe amdgpu_perf")


@pytest.mark.kernels("6.1", "debug")
def test_rmmod_is_refused_until_the_last_event_closes(guest):
    refused = "sh rmmod {} 2>&1 | grep -c 'in use'".format
    assert guest.events(
        OPEN, f"{OPEN} {TASK}", add(1), "close 0", refused("amdgpu_perf"),
        refused("amdgpu"), OPEN, "read 1", "close 1", refused("amdgpu_perf"),
        "close 2", "sh rmmod amdgpu_perf; modprobe amdgpu_perf >/dev/null 2>&1"
    ) == [1, 1, 1, 1]


@standin
def test_an_rmmod_that_waits_has_let_go_of_every_gpu_and_allows_suspend(guest):
    assert guest.events(
        "open software 0", f"{OPEN} group=0", "close 1",
        "sh dmesg -c >/dev/null; rmmod amdgpu_perf & "
        "until dmesg | grep -q 'waiting for the other'; do sleep 0.1; done",
        f"sh cd {PMUS}/amdgpu1 && ls events | wc -l", *suspend(),
        "close 0", "sh while [ -e /sys/module/amdgpu_perf ]; do sleep 0.1; "
        "done; modprobe amdgpu_perf >/dev/null 2>&1") == [0]


@pytest.mark.kernels("6.12")
def test_shutdown(kernel):
    """The stand-in warns if the lease or a reference outlasts it."""
    done = run_vm("--kernel", kernel, "--driver=standin", "--",
                  "perf stat -e amdgpu/tcc_hit/ reboot -f")
    assert "the guest fell silent" in done.stderr, done.stderr
    assert "Restarting system" in done.stderr
    assert "violation" not in done.stderr
