# SPDX-License-Identifier: MIT
"""All that can happen to a GPU while events are open.

Debian's amdgpu does what it can on Bonaire, and the stand-in the rest, on the
debug kernel.
"""

import shlex
from unittest.mock import ANY

import pytest

from rig.harness import run_vm
from rig.steps import (ALLOW_SLEEP, ASLEEP, BIND, END, GFXOFF_USAGE, OPEN,
                       RELOAD, SEQUENCE, TASK, TCC_HIT, THREADS, UNBIND, add,
                       at_every_access, callbacks, causes, count_through,
                       stall, suspend)
from rig.sysfs import DEVICE, DRI, FIRST, HEALTH, PARAMETERS, PAUSED, PMUS

real = pytest.mark.kernels("6.1", "6.12")
standin = pytest.mark.kernels("debug")

BONAIRE_HIT = 10
REMOVE = f"put {DEVICE}/remove 1"
RESCAN = "put /sys/bus/pci/rescan 1"


@pytest.fixture
def bonaire(boot, kernel):
    """Its reset needs no firmware, and so really clears the model."""
    return boot(kernel, ["bonaire", "polaris10", "vega20"], "--driver=amdgpu")


def await_ring_tests(guest):
    guest.run(f"cd {DEVICE}/drm; : </dev/dri/$(echo renderD*)")


@real
def test_amdgpus_reset(bonaire):
    bonaire.run("dmesg -c")
    count_through(bonaire, "resets", (f"cat {DRI}/amdgpu_gpu_recover", ANY),
                  selector=BONAIRE_HIT)
    assert "PCI CONFIG reset" in bonaire.run("dmesg")


@real
def test_amdgpus_suspend(bonaire):
    """6.1's amdgpu warns when it has no display to stop and start polling.

    So warnings are kept from run-vm for the while, and judged here.
    """
    bonaire.run("dmesg -c; sysctl kernel.panic_on_warn=0 kernel.printk=1")
    count_through(bonaire, "interruptions", *suspend(), selector=BONAIRE_HIT)
    log = bonaire.run("dmesg")
    assert "PM: suspend exit" in log
    assert [line for line in log.splitlines()
            if ("WARNING:" in line or "BUG:" in line) and not (
                bonaire.kernel == "6.1" and "drm_kms_helper_poll_" in line)
            ] == []


@real
def test_amdgpus_rebind(bonaire):
    count_through(bonaire, "interruptions", UNBIND, ("read 0", 1),
                  (OPEN, "ENODEV"), (THREADS, 0), BIND, selector=BONAIRE_HIT)
    await_ring_tests(bonaire)


@pytest.mark.kernels("6.12")
def test_a_rebind_while_the_system_prepares_to_hibernate(bonaire):
    """It does so for as long as /dev/snapshot is open."""
    count_through(
        bonaire, "interruptions", "keep /dev/snapshot", (THREADS, 0), UNBIND,
        BIND, f"open amdgpu0 {0x0b0000 | BONAIRE_HIT}", (THREADS, 0),
        "close 2", (THREADS, 1), selector=BONAIRE_HIT)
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
    count_through(guest, "foreign_writes", "sim after 0 return", ("read 0", 1))


@standin
def test_a_pci_error_is_waited_out_without_an_access(guest):
    """Not even a last sweep: each read could wait for a timeout."""
    count_through(guest, "resets", "disable 1", "mark", stall("pci_error"),
                  *callbacks(0, 1), ("accesses", 0), END, "enable 1",
                  also=["dead_reads"], losers=[0])


@standin
def test_a_reset_that_never_ends_holds_nobody_up(guest):
    """amdgpu keeps the semaphore for good if a PCI error's recovery fails."""
    before = guest.health()
    guest.expect(
        stall("pci_error"), OPEN, ("read 0", 0), "close 0", OPEN, UNBIND, BIND,
        ("settle 1", 0), add(1), ("read 1", 1), "close 1", (GFXOFF_USAGE, 0))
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
    count_through(guest, "interruptions", UNBIND, *callbacks(0, 1),
                  *callbacks(1, 1), (OPEN, "ENODEV"), BIND)


@pytest.fixture
def sleepy(guest):
    """GPU 0 sleeps whenever it can."""
    guest.expect(*ALLOW_SLEEP)
    return guest


@standin
@pytest.mark.parametrize("target", ["", TASK], ids=["cpu", "task"])
def test_a_sleeping_gpu_is_awake_for_as_long_as_an_event_is_open(sleepy,
                                                                 target):
    slept = f"cat {DEVICE}/power/runtime_suspended_time"
    before, after = sleepy.events(
        f"{OPEN} {target}", (f"cat {DEVICE}/power/runtime_status", "active"),
        slept, ("settle 0", 0), add(1), "disable 0", "sh sleep 0.2",
        "enable 0", add(10), ("read 0", 11), slept, "close 0", ASLEEP)
    assert after == before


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
    sleepy.expect(f"put {DRI}/resume_errno 5", (OPEN, "ENXIO"), (THREADS, 0),
                  REMOVE, RESCAN, OPEN, ("settle 1", 0), add(1), ("read 1", 1))
    assert f"{FIRST}: the GPU did not wake" in sleepy.run("dmesg")


@standin
def test_a_resume_that_fails_leaves_the_pause_switch_as_it_was(sleepy):
    """Runtime PM remembers the error until the device is removed."""
    refused = f"sh ! echo 0 2>/dev/null >{PAUSED}"
    sleepy.expect(
        OPEN, f"put {PAUSED} 1", ASLEEP, f"put {DRI}/resume_errno 5", refused,
        (f"cat {PAUSED}", 1), UNBIND, f"put {PAUSED} 0", BIND, refused,
        (f"cat {PAUSED}", 0), REMOVE, RESCAN, ("settle 0", 0), add(1),
        ("read 0", 1))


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
    ([f"put {PARAMETERS}/wrap_us 1000000000", "open amdgpu0 0x0a0001",
      "settle 0"], "read 0")], ids=["self-test", "lo-alone"])
def test_a_sequence_ends_within_a_few_accesses_of_a_death(guest, before, step,
                                                          access):
    """Each later try to start again is one read, after ever longer waits."""
    guest.run(RELOAD)
    output = guest.events(*before, f"sim after {access} vanish", "mark", step,
                          "accesses", "sim after 0 return")
    assert access < output[-1] <= access + 3 + 10


@standin
def test_surprise_removal(guest):
    before = guest.health()
    both = [("read 0", 1), ("read 1", 1)]
    guest.expect(
        OPEN, f"{OPEN} {TASK}", ("settle 0", 0), add(1), *both,
        "sim after 4 vanish", *both, REMOVE, *both, (THREADS, 0),
        "sim after 0 return", RESCAN, ("settle 0", 1), add(10),
        ("settle 0", 11), ("settle 1", 11))
    assert causes(guest, before) == {"dead_reads", "interruptions"}


@standin
def test_a_missing_gpu_never_stops_perf_stat_on_the_others(guest):
    """Not one that is running, nor a new one, be the GPU removed or dead."""
    def counts(work):
        return sorted(guest.perf_stat(
            ["amdgpu/tcc_hit/"],
            f"{work} gpusim -g 1 add TCC 20 10 + -g 2 add TCC 20 100",
            "--no-merge"), key=str)

    assert counts(f"gpusim after 0 vanish; echo 1 >{DEVICE}/remove;") == \
        [160, 1600, "<not counted>"]
    guest.expect("sim -g 1 after 0 vanish")
    assert counts("") == [1600, "<not supported>"]
    guest.expect("sim after 0 return + -g 1 after 0 return", RESCAN)


@standin
def test_a_late_gpu_takes_the_next_number_and_disturbs_nobody(guest):
    guest.events("sh rmmod amdgpu_perf", REMOVE, "sh modprobe amdgpu_perf")
    before = guest.health()
    guest.expect(OPEN, "sim -g 1 add TCC 20 1", RESCAN,
                 (f"cat {PMUS}/amdgpu2/pci_address", FIRST),
                 f"open amdgpu2 {TCC_HIT} config1=1", add(10),
                 ("read 0", 1), ("read 1", 10))
    assert guest.health() == before


@pytest.mark.kernels("6.12")
def test_shutdown(kernel):
    """The stand-in warns if the lease or a reference outlasts it."""
    done = run_vm("--kernel", kernel, "--driver=standin", "--",
                  "perf stat -e amdgpu/tcc_hit/ reboot -f")
    assert "the guest fell silent" in done.stderr, done.stderr
    assert "Restarting system" in done.stderr
    assert "violation" not in done.stderr
