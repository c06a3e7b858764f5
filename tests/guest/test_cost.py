# SPDX-License-Identifier: MIT
"""The targets of Documentation/cost.rst that do not depend on time."""

import pytest

from rig.cost import (CHIPS, GRBM, MACHINE, SQ, TA, TCC, TCP, TD, floor,
                      measure, mesa_query)
from rig.guest import shared
from rig.sysfs import PMUS

pytestmark = pytest.mark.xdist_group("cost")
each_chip = pytest.mark.parametrize("chip", CHIPS, ids=lambda chip: chip.name)
guest = shared(*MACHINE)
VEGA10, _, MI300X = CHIPS


def samples(chip):
    return [GRBM << 16], [chip.hit], [SQ << 16 | 4], chip.twelve


def witnesses(chip, events):
    """Reads of busy witnesses: GRBM's, or GRBMSE's if the events have that."""
    blocks = {event >> 16 for event in events}
    if blocks == {GRBM}:
        return 0
    return chip.dies * (chip.engines if GRBM in blocks else 1)


def checks(chip, events):
    """On each die: the index at each move, the selects, and six reads more.

    Those are the index and the state at the latch, the cycles before and after
    it, and the index on the way from latching to reading, twice.
    """
    moves = floor(chip, events).index_writes + witnesses(chip, events)
    return moves + chip.dies * (len(events) + 6 + chip.rdna)


@each_chip
@pytest.mark.parametrize("recent", [False, True], ids=["lo-and-hi", "lo"])
def test_a_read_takes_the_counters_and_the_checks(guest, chip, recent):
    for events in samples(chip):
        reads = measure(guest, chip, "read", events, recent=recent).reads
        instances = chip.instances(events)
        assert instances < reads - witnesses(chip, events) <= \
            (2 - recent) * instances + checks(chip, events)


@each_chip
def test_one_index_write_serves_the_blocks_of_a_cu(guest, chip):
    """And one a die puts the index back, which Mesa's figure leaves out."""
    cost = measure(guest, chip, "read", chip.textures)
    assert cost.index_writes == \
        mesa_query(chip, chip.textures).index_writes / 3 + chip.dies


@each_chip
def test_a_context_switch_is_two_sweeps_of_the_tasks_events(guest, chip):
    """With on_cpu, as the budget allows. Then the timer adds none."""
    sweep = measure(guest, chip, "read", [chip.hit])
    assert measure(guest, chip, "switch", [chip.hit], 3) == sweep.times(2)
    assert not sweep.select_writes


def test_events_by_channel_cost_what_their_sum_does(guest):
    channels = [f"{VEGA10.hit}/{1 << n}" for n in range(16)]
    assert measure(guest, VEGA10, "read", channels) == \
        measure(guest, VEGA10, "read", [VEGA10.hit])


def test_only_the_units_and_dies_that_are_wanted_are_read(guest):
    one = measure(guest, MI300X, "read", [f"{MI300X.hit | 4 << 44}/2"])
    assert one.reads <= 2 + 1 + 7 and one.index_writes == 2


def test_starting_and_stopping_grows_with_the_events(guest):
    sweep = measure(guest, VEGA10, "read", [f"{VEGA10.hit}/1"])
    assert measure(guest, VEGA10, "restart", [f"{VEGA10.hit}/1"], 40) == \
        sweep.times(2 * 40)


@each_chip
def test_a_rotation_takes_under_a_fiftieth_of_its_interval(guest, chip):
    """With the largest blocks full, as far as the limit on reads allows."""
    events = [block << 16 | 1 + n for block, counters in
              ((TCP, 4), *[(TA, 2), (TD, 2)] * (chip is not MI300X))
              for n in range(counters)]
    interval = int(guest.run(
        f"cat {PMUS}/amdgpu{chip.number}/perf_event_mux_interval_ms"))
    cost = measure(guest, chip, "rotate", events)
    assert chip.instances(events) < cost.reads < 0.02 * interval * 1000


def test_groups_beyond_the_limit_on_reads_are_multiplexed(guest):
    """A sweep of TCP takes 960 reads, and one of TCC 384."""
    def running(*groups):
        steps, leaders = [], []
        for group in groups:
            leaders.append(len(steps))
            steps += [f"open amdgpu2 {event} read_format=3 " +
                      (f"group={leaders[-1]}" if n else "disabled=1")
                      for n, event in enumerate(group)]
        lines = guest.events(*steps, *(f"enable {n}" for n in leaders),
                             "sh sleep 1", *(f"read {n}" for n in leaders))
        return [enabled == ran for _, enabled, ran in lines]

    tcp, ta, td, tcc = ([block << 16 | 1 + n for n in range(counters)]
                        for block, counters in
                        ((TCP, 2), (TA, 1), (TD, 2), (TCC, 1)))
    assert running(tcp + ta, tcc) == [True, True]
    assert running(tcp + ta, td) == [False, False]
    assert running(tcp + ta + td) == [True]


def test_nobody_reading_costs_a_poll_in_ten_seconds(guest):
    """And a look at the busy witnesses each second, which fits the margin."""
    reads = measure(guest, VEGA10, "idle", VEGA10.twelve).reads
    assert 0 < reads <= 2 * (3 * VEGA10.instances(VEGA10.twelve) + 20)
