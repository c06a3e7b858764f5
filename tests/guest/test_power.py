# SPDX-License-Identifier: MIT
"""RDNA's perfmon clock and GFXOFF, and MI300's partitions.

Only the stand-in has power levels and powers down.
"""

import pytest

from rig.harness import PMUS, Guest
from rig.steps import INDEX, suspend

L2_HIT = {"navi21": 42, "navi23": 42, "navi31": 42, "navi48": 41}   # from PAL
GPUS = {
    "6.1": ["navi23", "navi31"],
    "6.12": ["navi21", "navi23", "navi31", "navi48", "navi31,clock_on=1",
             "navi31,clock_needs_profile=1", "navi31,clock_stuck=1", "mi300x",
             "mi300x,absent_xccs=0x12"],
    "debug": ["navi31", "mi300x"],
}


@pytest.fixture(scope="session")
def machine(kernel):
    guest = Guest(kernel, GPUS[kernel], "--driver=standin")
    yield guest
    guest.close()


class Gpu:
    def __init__(self, guest, spec):
        self.guest, self.number = guest, GPUS[guest.kernel].index(spec)
        self.pmu = f"{PMUS}/amdgpu{self.number}"
        address = guest.run(f"cat {self.pmu}/pci_address").strip()
        self.device = f"/sys/bus/pci/devices/{address}"
        self.dri = f"/sys/kernel/debug/dri/{self.number}"
        self.gpusim = f"gpusim -g {self.number}"
        self.hit = L2_HIT.get(spec.split(",")[0], 17)
        self.open = f"open amdgpu{self.number} {0x260000 | self.hit} config1=1"
        self.bit = f"sh {self.gpusim} power | sed -n 's/^clock_bit //p'"
        self.losses = f"cat {self.pmu}/health/clock_losses"

    def add(self, count):
        return f"sim -g {self.number} add TCC {self.hit} {count}"

    def level(self, name):
        return f"put {self.device}/power_dpm_force_performance_level {name}"

    def settle(self):
        """Wait for the clock, and then for the lease. Prints the count."""
        return (f"sh until {self.gpusim} power | grep -q 'clock_bit 1'; do :; "
                "done", f"settle 0 amdgpu{self.number}")

    def power(self):
        words = self.guest.run(f"{self.gpusim} power").split()
        return dict(zip(words[::2], map(int, words[1::2])))


@pytest.mark.kernels("6.12")
@pytest.mark.parametrize("chip", ["navi21", "navi31", "navi48"])
def test_a_gated_clock_runs_while_events_are_open(guest, chip):
    rdna = Gpu(guest, chip)
    pmu = f"amdgpu{rdna.number}"
    guest.run(f"until {rdna.gpusim} power | grep -q 'gfxoff 1'; do :; done")
    assert not rdna.power()["clock_bit"]
    counts = guest.perf_stat(
        [f"{pmu}/tcc_hit/", f"{pmu}/sq_insts_valu/", f"{pmu}/grbm_count/"],
        f"{rdna.gpusim} run reuse >/tmp/truth")
    truth = dict(map(str.split, guest.run("cat /tmp/truth").splitlines()))
    assert counts == [int(truth[name]) for name in
                      ("tcc_hit", "sq_insts_valu", "grbm_count")]
    assert all(counts)

    guest.run(f"until {rdna.gpusim} power | grep -q 'gfxoff 1'; do :; done")
    after = rdna.power()
    assert (after["clock_bit"], after["safe_mode"], after["ungated"]) == \
        (0, 0, 0)


def test_the_clock_is_held_through_changes_of_level(guest):
    gpu = Gpu(guest, "navi31")
    before, *rest = guest.events(
        gpu.losses, gpu.open, gpu.add(1),
        gpu.level("profile_standard"), *gpu.settle(), gpu.add(10),
        gpu.losses, gpu.level("auto"), *gpu.settle(), gpu.add(100),
        "read 0", gpu.losses, "close 0", gpu.bit)
    assert rest[:4] == [1, before, 11, 111] and rest[4] > before
    assert rest[5] == 0


@pytest.mark.kernels("6.1", "6.12")
def test_gfx10_clears_the_bit_at_a_profiling_level(guest):
    """And sets it on the way back, so then it is not ours to clear."""
    gpu = Gpu(guest, "navi23")      # its own, since the bit stays set
    assert guest.events(
        gpu.open, gpu.level("profile_peak"), *gpu.settle(), gpu.add(1),
        gpu.level("auto"), *gpu.settle(), gpu.add(10), "read 0",
        "close 0", gpu.bit) == [0, 1, 11, 1]


@pytest.mark.kernels("6.12")
def test_gfx10s_bit_is_put_back_at_a_profiling_level(guest):
    gpu = Gpu(guest, "navi23")
    assert guest.events(
        gpu.level("profile_peak"), gpu.bit, gpu.open, gpu.bit, "close 0",
        gpu.bit, gpu.level("auto")) == [0, 1, 0]


@pytest.mark.parametrize("first", ["level", "event"])
def test_a_profiling_level_keeps_its_clock_and_safe_mode(guest, first):
    gpu = Gpu(guest, "navi31")
    steps = [gpu.level("profile_standard"), gpu.open]
    try:
        assert guest.events(*steps[::1 if first == "level" else -1],
                            *gpu.settle(), gpu.add(1), "read 0") == [0, 1]
        state = gpu.power()
        assert (state["clock_bit"], state["safe_mode"]) == (1, 1)
    finally:
        guest.events(gpu.level("auto"))


@pytest.mark.kernels("6.12", "debug")
@pytest.mark.parametrize("cause", ["reset", "resume"])
def test_the_clock_is_started_again(guest, cause):
    gpu = Gpu(guest, "navi31")
    steps = {"reset": [f"put {gpu.dri}/sequence reset"], "resume": suspend()}
    assert guest.events(
        gpu.open, gpu.add(1), "read 0", *steps[cause], *gpu.settle(),
        gpu.add(10), "read 0", "close 0", gpu.bit) == [1, 1, 11, 0]


@pytest.mark.kernels("6.12", "debug")
def test_the_clock_is_started_on_a_gpu_that_was_dead_at_first(guest):
    """No sweep can find it stopped, as the self-test fails first."""
    gpu = Gpu(guest, "navi31")
    assert guest.events(
        gpu.open, gpu.add(1), f"put {gpu.pmu}/paused 1",
        f"sim -g {gpu.number} after 0 vanish", f"put {gpu.pmu}/paused 0",
        f"sim -g {gpu.number} after 0 return", *gpu.settle(), gpu.add(10),
        "read 0", "close 0", gpu.bit) == [1, 11, 0]


@pytest.mark.kernels("6.12", "debug")
def test_the_clock_waits_while_a_queue_reset_has_safe_mode(guest):
    """amdgpu could leave it at any moment, in the middle of our change."""
    gpu = Gpu(guest, "navi31")
    assert guest.events(
        f"put {gpu.dri}/sequence queue_reset 600000", gpu.open, gpu.bit,
        f"put {gpu.dri}/sequence end", *gpu.settle(), gpu.add(1), "read 0",
        "close 0", gpu.bit) == [0, 0, 1, 0]


@pytest.mark.kernels("6.12")
def test_the_index_that_a_queue_reset_leaves_behind_is_taken_back(guest):
    """gfx11 writes it without the mutex. Nothing else would put it back."""
    gpu = Gpu(guest, "navi31")
    pmu = f"amdgpu{gpu.number}"
    assert guest.events(
        gpu.open, gpu.add(1), "read 0",
        f"put {gpu.dri}/sequence gfx_queue_reset 600000",
        f"miss 0 {pmu}", f"put {gpu.dri}/sequence end", *gpu.settle(),
        gpu.add(10), "read 0", f"regs2 {gpu.dri}/amdgpu_regs2 {INDEX}",
        f"put {gpu.dri}/sequence grbm") == [1, 1, 11, 0xe0000000]


@pytest.mark.kernels("6.12")
def test_a_clock_that_another_profiler_stops_is_reported_and_started(guest):
    """Mesa does so at the end of a query on gfx10."""
    gpu = Gpu(guest, "navi21")
    bar = int(guest.run(f"sed -n 6p {gpu.device}/resource").split()[0], 16)
    before, *rest = guest.events(
        gpu.losses, gpu.open, gpu.add(1), "read 0",
        f"sh devmem {bar + 0x36020} 32 0; devmem {bar + 0x37390} 32 0",
        "read 0", "read 0", gpu.losses, *gpu.settle(), gpu.add(10), "read 0")
    assert rest[:3] == [1, 1, 1] and rest[3] > before and rest[4:] == [1, 11]


@pytest.mark.kernels("6.12")
def test_a_clock_that_was_running_is_left_alone(guest):
    gpu = Gpu(guest, "navi31,clock_on=1")
    entries = gpu.power()["safe_mode_entries"]
    assert guest.events(gpu.open, gpu.add(1), "read 0", "close 0",
                        gpu.bit) == [1, 1]
    assert gpu.power()["safe_mode_entries"] == entries


@pytest.mark.kernels("6.12")
def test_a_clock_that_will_not_start_is_not_fought(guest):
    """An event is open before any self-test. The waits double from 10 ms."""
    gpu = Gpu(guest, "navi31,clock_stuck=1")
    _, milliseconds, refusal = guest.events(
        f"put {gpu.pmu}/paused 1", gpu.open, f"put {gpu.pmu}/paused 0",
        "timed spin 0 2", gpu.open)
    assert 2 <= gpu.power()["safe_mode_entries"] <= 13 + milliseconds / 2000
    assert refusal == "ENXIO"


@pytest.mark.kernels("6.12")
def test_where_the_bit_is_not_enough_a_profiling_level_is(guest):
    gpu = Gpu(guest, "navi31,clock_needs_profile=1")
    guest.events(gpu.level("profile_standard"))
    assert guest.events(gpu.open, gpu.add(1), "read 0") == [1]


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
    assert guest.events(
        *(f"open amdgpu{gpu.number} {0x0b0011 | m << 44}" for m in masks),
        f"sh {gpu.gpusim} add TCC 17 1 --xcc 4 + add TCC 17 10 --xcc 5",
        *(f"read {n}" for n in range(4))) == [0, 0, 176, 0]


@pytest.mark.kernels("6.12")
def test_partitions_name_physical_dies(guest):
    gpu = Gpu(guest, "mi300x,absent_xccs=0x12")
    assert guest.run(f"echo TPX >{gpu.device}/current_compute_partition; "
                     f"cut -d' ' -f1 {gpu.pmu}/topology/partitions"
                     ).split() == ["0x5", "0x28", "0xc0"]


@pytest.mark.kernels("6.12")
def test_partitions_are_not_read_through_a_wrong_layout(guest):
    gpu = Gpu(guest, "mi300x")
    at = guest.files("/sys/module/amdgpu_perf/parameters")
    show = f"cat {gpu.pmu}/topology/partitions"
    guest.run(f"echo CPX >{gpu.device}/current_compute_partition")
    right = guest.run(show)
    try:
        for name, value in [
                ("xcps", int(at["at_xcps"]) + 8), ("xcp_size", 0),
                ("xcp_xccs", at["at_xcp_ddev"]), ("xcp_ddev", 0),
                ("xcp_lock", 2**20), ("xcp_adev", 8), ("minor", 4)]:
            status, output = guest.attempt(
                "rmmod amdgpu_perf; "
                f"amdgpu-perf load at_{name}={value} >/dev/null; {show}")
            assert status and "No data available" in output, name
    finally:
        guest.run("rmmod amdgpu_perf; modprobe amdgpu_perf")
    assert guest.run(show) == right


@pytest.mark.kernels("6.12", "debug")
@pytest.mark.parametrize("sequence", ["queue_reset", "reset", "srbm"])
def test_the_layout_passes_whatever_amdgpu_is_doing(guest, sequence):
    """At a profiling level, with its flags set or its locks held."""
    gpu = Gpu(guest, "navi31")
    assert guest.events(
        gpu.level("profile_peak"), "sh rmmod amdgpu_perf",
        f"put {gpu.dri}/sequence {sequence} 600000",
        "sh modprobe amdgpu_perf >/dev/null 2>&1",
        f"put {gpu.dri}/sequence end", gpu.level("auto"),
        f"cat {gpu.pmu}/chip") == ["navi31"]
