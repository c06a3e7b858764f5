# SPDX-License-Identifier: MIT
"""RDNA's perfmon clock and GFXOFF, and MI300's partitions.

Only the stand-in has power levels and powers down.
"""

import pytest

from rig.chips import CHIPS
from rig.steps import (BROADCAST, INDEX, RELOAD, await_gfxoff, clock_bit,
                       suspend)
from rig.sysfs import PARAMETERS, PMUS, device, dri

GPUS = {
    "6.1": ["navi23", "navi31"],
    "6.12": ["navi21", "navi23", "navi31", "navi48", "navi31,clock_on=1",
             "navi31,clock_needs_profile=1", "navi31,clock_stuck=1", "mi300x",
             "mi300x,absent_xccs=0x12"],
    "debug": ["navi31", "mi300x"],
}


@pytest.fixture
def guest(boot, kernel):
    return boot(kernel, GPUS[kernel], "--driver=standin")


class Gpu:
    def __init__(self, guest, spec):
        self.guest, self.number = guest, GPUS[guest.kernel].index(spec)
        self.pmu = f"{PMUS}/amdgpu{self.number}"
        self.device, self.dri = device(self.number), dri(self.number)
        self.gpusim = f"gpusim -g {self.number}"
        self.hit = CHIPS[spec.split(",")[0]].hit
        self.open = f"open amdgpu{self.number} {0x260000 | self.hit} config1=1"
        self.bit = clock_bit(self.number)
        self.losses = f"cat {self.pmu}/health/clock_losses"

    def add(self, count):
        return f"sim -g {self.number} add TCC {self.hit} {count}"

    def level(self, name):
        return f"put {self.device}/power_dpm_force_performance_level {name}"

    def sequence(self, words):
        return f"put {self.dri}/sequence {words}"

    def settle(self, count):
        """Wait for the clock, then for the lease, and expect the count."""
        return (f"sh until {self.gpusim} power | grep -q 'clock_bit 1'; do :; "
                "done", (f"settle 0 amdgpu{self.number}", count))

    def power(self):
        return self.guest.numbers(f"{self.gpusim} power")


@pytest.mark.kernels("6.12")
@pytest.mark.parametrize("chip", ["navi21", "navi31", "navi48"])
def test_a_gated_clock_runs_while_events_are_open(guest, chip):
    rdna = Gpu(guest, chip)
    pmu = f"amdgpu{rdna.number}"
    guest.run(await_gfxoff(rdna.number))
    assert not rdna.power()["clock_bit"]
    names = "tcc_hit", "sq_insts_valu", "grbm_count"
    counts = guest.perf_stat([f"{pmu}/{name}/" for name in names],
                             f"{rdna.gpusim} run reuse")
    assert counts == list(map(guest.truth().get, names))
    assert all(counts)

    guest.run(await_gfxoff(rdna.number))
    after = rdna.power()
    assert (after["clock_bit"], after["safe_mode"], after["ungated"]) == \
        (0, 0, 0)


def test_the_clock_is_held_through_changes_of_level(guest):
    gpu = Gpu(guest, "navi31")
    before, profiling, after = guest.events(
        gpu.losses, gpu.open, gpu.add(1),
        gpu.level("profile_standard"), *gpu.settle(1), gpu.add(10),
        gpu.losses, gpu.level("auto"), *gpu.settle(11), gpu.add(100),
        ("read 0", 111), gpu.losses, "close 0", (gpu.bit, 0))
    assert before == profiling < after


@pytest.mark.kernels("6.1", "6.12")
def test_gfx10_clears_the_bit_at_a_profiling_level(guest):
    """And sets it on the way back, so then it is not ours to clear.

    The reset clears it for the next test.
    """
    gpu = Gpu(guest, "navi23")
    guest.expect(
        gpu.open, gpu.level("profile_peak"), *gpu.settle(0), gpu.add(1),
        gpu.level("auto"), *gpu.settle(1), gpu.add(10), ("read 0", 11),
        "close 0", (gpu.bit, 1), gpu.sequence("reset"))


@pytest.mark.kernels("6.12")
def test_gfx10s_bit_is_put_back_at_a_profiling_level(guest):
    gpu = Gpu(guest, "navi23")
    guest.expect(
        gpu.level("profile_peak"), (gpu.bit, 0), gpu.open, (gpu.bit, 1),
        "close 0", (gpu.bit, 0), gpu.level("auto"), gpu.sequence("reset"))


@pytest.mark.parametrize("first", ["level", "event"])
def test_a_profiling_level_keeps_its_clock_and_safe_mode(guest, first):
    gpu = Gpu(guest, "navi31")
    steps = [gpu.level("profile_standard"), gpu.open]
    guest.expect(*steps[::1 if first == "level" else -1], *gpu.settle(0),
                 gpu.add(1), ("read 0", 1))
    state = gpu.power()
    assert (state["clock_bit"], state["safe_mode"]) == (1, 1)


@pytest.mark.kernels("6.12", "debug")
@pytest.mark.parametrize("cause", ["reset", "resume"])
def test_the_clock_is_started_again(guest, cause):
    gpu = Gpu(guest, "navi31")
    steps = {"reset": [gpu.sequence("reset")], "resume": suspend()}
    guest.expect(
        gpu.open, gpu.add(1), ("read 0", 1), *steps[cause], *gpu.settle(1),
        gpu.add(10), ("read 0", 11), "close 0", (gpu.bit, 0))


@pytest.mark.kernels("6.12", "debug")
def test_the_clock_is_started_on_a_gpu_that_was_dead_at_first(guest):
    """No sweep can find it stopped, as the self-test fails first."""
    gpu = Gpu(guest, "navi31")
    guest.expect(
        gpu.open, gpu.add(1), f"put {gpu.pmu}/paused 1",
        f"sim -g {gpu.number} after 0 vanish", f"put {gpu.pmu}/paused 0",
        f"sim -g {gpu.number} after 0 return", *gpu.settle(1), gpu.add(10),
        ("read 0", 11), "close 0", (gpu.bit, 0))


@pytest.mark.kernels("6.12", "debug")
def test_the_clock_waits_while_a_queue_reset_has_safe_mode(guest):
    """amdgpu could leave it at any moment, in the middle of our change."""
    gpu = Gpu(guest, "navi31")
    guest.expect(
        gpu.sequence("queue_reset 600000"), gpu.open, (gpu.bit, 0),
        gpu.sequence("end"), *gpu.settle(0), gpu.add(1), ("read 0", 1),
        "close 0", (gpu.bit, 0))


@pytest.mark.kernels("6.12")
def test_the_index_that_a_queue_reset_leaves_behind_is_taken_back(guest):
    """gfx11 writes it without the mutex. Nothing else would put it back."""
    gpu = Gpu(guest, "navi31")
    guest.expect(
        gpu.open, gpu.add(1), ("read 0", 1),
        gpu.sequence("gfx_queue_reset 600000"), f"miss 0 amdgpu{gpu.number}",
        gpu.sequence("end"), *gpu.settle(1), gpu.add(10), ("read 0", 11),
        (f"regs2 {gpu.dri}/amdgpu_regs2 {INDEX}", BROADCAST),
        gpu.sequence("grbm"))


@pytest.mark.kernels("6.12")
def test_a_clock_that_another_profiler_stops_is_reported_and_started(guest):
    """Mesa does so at the end of a query on gfx10."""
    gpu = Gpu(guest, "navi21")
    bar = int(guest.run(f"sed -n 6p {gpu.device}/resource").split()[0], 16)
    before, after = guest.events(
        gpu.losses, gpu.open, gpu.add(1), ("read 0", 1),
        f"sh devmem {bar + 0x36020} 32 0; devmem {bar + 0x37390} 32 0",
        ("read 0", 1), ("read 0", 1), gpu.losses, *gpu.settle(1), gpu.add(10),
        ("read 0", 11))
    assert after > before


@pytest.mark.kernels("6.12")
def test_a_clock_that_was_running_is_left_alone(guest):
    gpu = Gpu(guest, "navi31,clock_on=1")
    entries = gpu.power()["safe_mode_entries"]
    guest.expect(gpu.open, gpu.add(1), ("read 0", 1), "close 0", (gpu.bit, 1))
    assert gpu.power()["safe_mode_entries"] == entries


@pytest.mark.kernels("6.12")
def test_a_clock_that_will_not_start_is_not_fought(guest):
    """An event is open before any self-test. The waits double from 10 ms."""
    gpu = Gpu(guest, "navi31,clock_stuck=1")
    _, milliseconds = guest.events(
        f"put {gpu.pmu}/paused 1", gpu.open, f"put {gpu.pmu}/paused 0",
        "timed spin 0 2", (gpu.open, "ENXIO"))
    assert 2 <= gpu.power()["safe_mode_entries"] <= 13 + milliseconds / 2000


@pytest.mark.kernels("6.12")
def test_where_the_bit_is_not_enough_a_profiling_level_is(guest):
    gpu = Gpu(guest, "navi31,clock_needs_profile=1")
    guest.expect(gpu.level("profile_standard"), gpu.open, gpu.add(1),
                 ("read 0", 1))


@pytest.mark.kernels("6.12", "debug")
def test_partitions_follow_amdgpu_and_count_apart(guest):
    gpu = Gpu(guest, "mi300x")

    def partitions(mode):
        return [line.split() for line in guest.run(
            f"echo {mode} >{gpu.device}/current_compute_partition; "
            f"cat {gpu.pmu}/topology/partitions").splitlines()]

    # DRM gives each GPU before it one node, and it eight.
    nodes = [f"renderD{128 + gpu.number + n}" for n in range(8)]
    assert partitions("SPX") == [["0xff", nodes[0]]]
    assert partitions("CPX") == [[hex(1 << n), nodes[n]] for n in range(8)]
    masks = [int(mask, 16) for mask, _ in partitions("QPX")]
    assert masks == [0x3, 0xc, 0x30, 0xc0]
    guest.expect(
        *(f"open amdgpu{gpu.number} {0x0b0011 | m << 44}" for m in masks),
        f"sh {gpu.gpusim} add TCC 17 1 --xcc 4 + add TCC 17 10 --xcc 5",
        ("read 0", 0), ("read 1", 0), ("read 2", 176), ("read 3", 0))


@pytest.mark.kernels("6.12")
def test_partitions_name_physical_dies(guest):
    gpu = Gpu(guest, "mi300x,absent_xccs=0x12")
    assert guest.run(f"echo TPX >{gpu.device}/current_compute_partition; "
                     f"cut -d' ' -f1 {gpu.pmu}/topology/partitions"
                     ).split() == ["0x5", "0x28", "0xc0"]


@pytest.mark.kernels("6.12")
def test_partitions_are_not_read_through_a_wrong_layout(guest):
    gpu = Gpu(guest, "mi300x")
    at = guest.files(PARAMETERS)
    show = f"cat {gpu.pmu}/topology/partitions"
    guest.run(f"echo CPX >{gpu.device}/current_compute_partition")
    right = guest.run(show)
    for name, value in [
            ("xcps", int(at["at_xcps"]) + 8), ("xcp_size", 0),
            ("xcp_xccs", at["at_xcp_ddev"]), ("xcp_ddev", 0),
            ("xcp_lock", 2**20), ("xcp_adev", 8), ("minor", 4)]:
        status, output = guest.attempt(
            "rmmod amdgpu_perf; "
            f"amdgpu-perf load at_{name}={value} >/dev/null; {show}")
        assert status and "No data available" in output, name
    guest.run(RELOAD)
    assert guest.run(show) == right


@pytest.mark.kernels("6.12", "debug")
@pytest.mark.parametrize("sequence", ["queue_reset", "reset", "srbm"])
def test_the_layout_passes_whatever_amdgpu_is_doing(guest, sequence):
    """At a profiling level, with its flags set or its locks held."""
    gpu = Gpu(guest, "navi31")
    guest.expect(
        gpu.level("profile_peak"), "sh rmmod amdgpu_perf",
        gpu.sequence(f"{sequence} 600000"),
        "sh modprobe amdgpu_perf >/dev/null 2>&1", gpu.sequence("end"),
        (f"cat {gpu.pmu}/chip", "navi31"))
