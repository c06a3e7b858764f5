# SPDX-License-Identifier: MIT
"""What the PMU shows in sysfs, and what perf_event_open refuses."""

import re

import pytest

from rig.harness import GROUP, PMUS, SAMPLE_READ, SQ_WAVES, TCC_HIT, TOP

PARANOID = "/proc/sys/kernel/perf_event_paranoid"


def test_formats(guest):
    stages = ["ps", "vs", "gs", "es", "hs", "ls", "cs"]
    assert guest.files(f"{PMUS}/amdgpu0/format") == {
        "selector": "config:0-15", "block": "config:16-23",
        "se_mask": "config:24-39", "sh_mask": "config:40-43",
        "xcc_mask": "config:44-55", "instance_mask": "config1:0-63",
        "on_cpu": "config2:0", "ignore_window": "config2:1",
        **{f"stage_{s}": f"config:{56 + n}" for n, s in enumerate(stages)}}


@pytest.mark.usually("6.1", "6.12")
def test_perf_list_shows_the_aliases(guest):
    listing = guest.run("perf list pmu")
    aliases = set(re.findall(r"amdgpu0/(\w+)/", listing))
    assert len(aliases) <= 300 and aliases >= {
        "grbm_count", "grbm_gui_active", "sq_waves", "tcc_hit", "tcc_miss"}


def test_pmus_are_numbered_in_pci_order(guest):
    assert guest.run(f"cd {PMUS} && cat amdgpu*/pci_address amdgpu0/chip") \
        .split() == ["0000:00:04.0", "0000:00:05.0", "0000:00:06.0", "vega10"]


def test_the_gpus_run_on_different_cpus_but_are_opened_on_the_first(guest):
    assert guest.run(f"cd {PMUS} && cat amdgpu*/running_cpu amdgpu*/cpumask") \
        .split() == ["0", "1", "0"] + ["0"] * 3


def test_topology_comes_from_the_device(guest):
    guest.events("open amdgpu2 0x110000")
    assert guest.files(f"{PMUS}/amdgpu2/topology") == {
        "shader_engines": "4", "arrays_per_engine": "1", "l2_mask": "0xffff",
        "cu_masks": "0xffff 0x0 0x7eff 0xffff", "rb_masks": "0x3 0x0 0x3 0x3",
        "xcc_mask": "0x1", "confirmed": "1"}


@pytest.mark.kernels("6.12")
def test_every_file_is_in_the_abi_page(guest):
    page = (TOP / "Documentation/ABI/sysfs-bus-event_source-devices-amdgpu")
    documented = re.findall(r"^What:.*<N>/(\S+)", page.read_text(), re.M)
    files = guest.run(f"cd {PMUS}/amdgpu0 && find * -type f").split()
    perfs_own = r"type|uevent|perf_event_mux_interval_ms|power/.*"
    lists = r"^(closed_windows|counters|events|format|units)/.*"
    assert {re.sub(lists, r"\1/<name>", name)
            for name in files if not re.fullmatch(perfs_own, name)} == \
        set(documented) - {"topology/partitions"}    # MI300's; test_binding.py


@pytest.mark.usually("6.12")
@pytest.mark.kernels("6.1", "6.12")
def test_the_manuals_examples_count(guest):
    text = (TOP / "README.md").read_text() + \
        (TOP / "Documentation/perf.rst").read_text()
    examples = re.findall(r"^ +(perf stat .* --) \./", text, re.M)
    assert len(examples) >= 7
    # perf drops the last interval if the command ends while it is printing.
    work = "sh -c 'gpusim run reuse >/dev/null; sleep 0.5'"
    for example in examples:
        output = guest.run(f"{example} {work}")
        assert "<not" not in output, output
        assert re.search(r" [1-9]\d* +amdgpu", output), output


def test_groups(guest):
    assert guest.events(
        f"open amdgpu0 {SQ_WAVES | 1 << 62}",
        f"open amdgpu0 {SQ_WAVES | 1 << 56} group=0",   # a second filter
        "open amdgpu0 0x080001 group=0",                # windowed by the first
        f"open amdgpu1 {TCC_HIT} group=0",              # another GPU
        f"open amdgpu0 {TCC_HIT} group=0", "open software 0 group=0"
    ) == ["EINVAL"] * 3


@pytest.mark.parametrize("level, errors", [(0, 2), (1, 3), (2, 3)])
def test_ordinary_user(guest, level, errors):
    before = guest.run(f"cat {PARANOID}; echo {level} >{PARANOID}").strip()
    try:
        assert guest.events("user", f"open amdgpu0 {TCC_HIT} pid=0",
                            f"open amdgpu0 {TCC_HIT} exclude_kernel=1",
                            f"open amdgpu0 {TCC_HIT}") == ["EACCES"] * errors
        assert any(guest.stats().values()) == (errors < 3)
    finally:
        guest.run(f"echo {before} >{PARANOID}")


@pytest.mark.kernels("debug")
def test_a_read_from_inside_a_task_counts_lock_does_not_deadlock(guest):
    """A context switch takes that lock without the GPU's."""
    point = int(guest.run("cat /sys/kernel/debug/tracing/events/"
                          "lock/lock_release/id"))
    task = "pid=0 cpu=-1"
    before = guest.health()["missed_callbacks"]
    guest.events(
        f"open tracepoint {point} period=1 disabled=1 {SAMPLE_READ} {GROUP} "
        f"{task}", f"open amdgpu0 {TCC_HIT} group=0 config2=1 {task}",
        'sample 0 name == "&tc->lock"', "enable 0", "sh sleep 0.1",
        "disable 0")
    assert guest.health()["missed_callbacks"] > before


@pytest.mark.kernels("debug")
def test_a_read_from_inside_our_lock_does_not_deadlock(guest):
    """This tracepoint fires with our lock held. Its sample reads the GPU."""
    before = guest.health()["missed_callbacks"]
    point = int(guest.run("cat /sys/kernel/debug/tracing/events/"
                          "lock/lock_release/id"))
    assert guest.events(
        f"open tracepoint {point} period=1 disabled=1 {SAMPLE_READ} {GROUP}",
        f"open amdgpu0 {TCC_HIT} group=0", f"open amdgpu0 {TCC_HIT}",
        "sh gpusim add TCC 20 1", 'sample 0 name == "&c->lock"',
        "enable 0", "read 2", "disable 0") == [16]
    assert guest.health()["missed_callbacks"] > before
