# SPDX-License-Identifier: MIT
"""Counts are exact, through Debian's perf and through perf_event_open."""

import pytest

from rig.steps import GROUP, SQ_WAVES, TCC_HIT, TCC_MISS, TIMES
from rig.sysfs import PMUS

pytestmark = pytest.mark.usually("6.12")
always = pytest.mark.usually("6.1", "6.12", "debug")
on_debians = pytest.mark.usually("6.1", "6.12")

# From PAL: id, counters, selectors.
BLOCKS = {
    "CPF": (0x00, 2, 32),
    "IA": (0x01, 4, 32),
    "VGT": (0x02, 4, 148),
    "PA_SU": (0x03, 4, 292),
    "PA_SC": (0x04, 8, 491),
    "SPI": (0x05, 6, 196),
    "SQ": (0x06, 8, 374),
    "SX": (0x07, 4, 208),
    "TA": (0x08, 2, 119),
    "TD": (0x09, 2, 57),
    "TCP": (0x0a, 4, 85),
    "TCC": (0x0b, 4, 256),
    "TCA": (0x0c, 4, 35),
    "DB": (0x0d, 4, 328),
    "CB": (0x0e, 4, 438),
    "GDS": (0x0f, 4, 121),
    "GRBM": (0x11, 2, 38),
    "GRBMSE": (0x12, 1, 16),
    "CPG": (0x16, 2, 60),
    "CPC": (0x17, 2, 35),
    "WD": (0x18, 4, 58),
    "RMI": (0x1f, 2, 257),   # two for each half of a unit
}


@always
@pytest.mark.parametrize("selector, count", [(20, 16000), (17, 0)])
def test_tcc_hit(guest, selector, count):
    assert guest.perf_stat(["amdgpu/tcc_hit/"],
                           f"gpusim add TCC {selector} 1000") == [count]


def test_aliases_match_a_workload(guest):
    names = ["tcc_hit", "tcc_miss", "sq_waves", "grbm_count",
             "grbm_gui_active"]
    counts = guest.perf_stat([f"amdgpu0/{name}/" for name in names],
                             "gpusim run reuse + add GRBM 0 5")
    truth = guest.truth()
    assert counts == [truth[name] + 5 * (name == "grbm_count")
                      for name in names]
    assert all(counts)


@on_debians
def test_masks_and_raw_events_above_32_bits(guest):
    big = 2**32 + 1
    tcp = "amdgpu0/block=0x0a,selector=30"
    assert guest.perf_stat(
        ["amdgpu0/block=0x0b,selector=20/",
         "amdgpu0/tcc_hit,instance_mask=0x8/",
         "amdgpu0/tcc_hit,instance_mask=0x8001/",
         "amdgpu0/sq_waves,se_mask=0x4/", "amdgpu0/sq_waves,se_mask=0xb/",
         f"{tcp}/", f"{tcp},se_mask=0x2,sh_mask=0x1,instance_mask=0x8000/",
         f"{tcp},instance_mask=0x8000/", f"{tcp},se_mask=0x1/"],
        f"gpusim add TCC 20 {big}; gpusim add TCC 20 5 --instance 3;"
        f"gpusim add SQ 4 1; gpusim add SQ 4 {big} --se 2;"
        f"gpusim add TCP 30 1; gpusim add TCP 30 {big} --se 1 --instance 15"
    ) == [16 * big + 5, big + 5, 2 * big, big + 1, 3,
          64 + big, big + 1, big + 4, 16]


def test_a_selector_past_the_last_is_refused(guest):
    guest.expect(*((f"open amdgpu0 {block << 16 | selectors}", "EINVAL")
                   for block, _, selectors in BLOCKS.values()))


def test_sysfs_gives_each_blocks_counters(guest):
    assert guest.files(f"{PMUS}/amdgpu0/counters").items() >= {
        name.lower(): str(row[1]) for name, row in BLOCKS.items()}.items()


def test_harvested_units_keep_their_physical_numbers(guest):
    assert guest.perf_stat(
        ["amdgpu1/block=0x08,selector=1,instance_mask=0x2/",
         "amdgpu1/block=0x08,selector=1,instance_mask=0x8/",
         "amdgpu1/block=0x08,selector=1,instance_mask=0x4/",
         "amdgpu2/block=0x12,selector=1,se_mask=0x4/",
         "amdgpu2/sq_waves,se_mask=0x2/"],
        "gpusim -g 1 add TA 1 10 --instance 1;"
        "gpusim -g 1 add TA 1 1000 --instance 3;"
        "gpusim -g 2 add GRBMSE 1 1; gpusim -g 2 add GRBMSE 1 70 --se 2"
    ) == [40, 4000, "<not supported>", 71, "<not supported>"]


@on_debians
def test_gpus_count_apart_and_together(guest):
    assert guest.perf_stat(
        [*(f"amdgpu{n}/tcc_hit/" for n in range(3)), "amdgpu/tcc_miss/"],
        "for g in 0 1 2; do gpusim -g $g add TCC 20 1$g;"
        "gpusim -g $g add TCC 22 1; done") == [160, 176, 192, 48]


def test_intervals_add_up(guest):
    counts = guest.perf_stat(
        ["amdgpu0/tcc_hit/"],
        "for i in 1 2 3 4 5; do gpusim add TCC 20 1000; sleep 0.25; done",
        "-I 100 --summary --no-csv-summary")
    intervals = [int(line.split(";")[1]) for line in
                 guest.run("grep '^ .*;' /tmp/counts").splitlines()]
    assert sum(intervals) == counts[-1] == 80000
    assert intervals.count(16000) >= 2 and 0 in intervals


def test_c_example(guest):
    assert guest.run("l2-hits gpusim run reuse").splitlines()[-1] == \
        "49152 L2 hits, 16384 misses"


@always
def test_another_event_loses_nothing_counted(guest):
    guest.expect(
        f"open amdgpu0 {TCC_HIT}", "sh gpusim add TCC 20 1",
        f"open amdgpu0 {TCC_MISS}", "sh gpusim add TCC 20 10", "close 1",
        "sh gpusim add TCC 20 100", ("read 0", 1776))


@always
def test_a_sweep_sees_one_instant(guest):
    """Work goes on at every register access, yet all channels agree."""
    channels = [f"open amdgpu0 {TCC_HIT} config1={1 << n} group=0"
                for n in (0, 7, 15)]
    (_, total, *parts), = guest.events(
        f"open amdgpu0 {TCC_HIT} {GROUP} disabled=1", *channels, "enable 0",
        "sh gpusim drip TCC 20 1", "spin 0 1", "sh gpusim drip TCC 20 0")
    assert total > 0 and parts == [total / 16] * 3


@always
def test_no_work_is_lost_while_others_come_and_go(guest):
    """The core removes and re-adds the first event for each of the others."""
    truth = "sh gpusim total TCC 20"
    before, after, counted = guest.events(
        f"open amdgpu0 {TCC_HIT}", truth, "sh gpusim drip TCC 20 1",
        f"open amdgpu0 {TCC_HIT} config1=1", "disable 1", "enable 1",
        "close 1", "sh gpusim drip TCC 20 0", truth, "read 0")
    assert counted == after - before > 0


def test_stage_filter(guest):
    work = "gpusim add SQ 4 1 --stage ps; gpusim add SQ 4 10 --stage cs"
    for terms, count in ("", 44), (",stage_cs", 40), (",stage_ps,stage_vs", 4):
        assert guest.perf_stat([f"amdgpu0/sq_waves{terms}/"], work) == [count]


@always
def test_two_stage_filters_are_multiplexed(guest):
    lines = guest.events(f"open amdgpu0 {SQ_WAVES} {TIMES}",
                         f"open amdgpu0 {SQ_WAVES | 1 << 62} {TIMES}",
                         "sh sleep 1", "disable 0", "disable 1",
                         "read 0", "read 1")
    for _, enabled, running in lines:
        assert 0 < running < 0.9 * enabled


@always
def test_an_oversubscribed_block_is_multiplexed(guest):
    """Nothing leaks to the next event that gets the same counter."""
    lines = guest.events(
        *(f"open amdgpu0 {0x0b0000 | n} {TIMES}" for n in range(5)),
        "sh gpusim drip TCC 4 1; sleep 1; gpusim drip TCC 4 0",
        *(f"read {n}" for n in range(5)))
    counts, enabled, running = zip(*lines)
    assert counts[:4] == (0, 0, 0, 0) and counts[4] > 0
    assert all(0 < part < whole for part, whole in zip(running, enabled))


@always
def test_totals_pass_the_width_of_the_hardware(guest):
    big = 2**46 + 1
    guest.expect("open amdgpu0 0x030008", *(
        step for n in range(1, 10)
        for step in (f"sh gpusim add PA_SU 8 {big}", ("read 0", 4 * n * big))))
