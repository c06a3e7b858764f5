# SPDX-License-Identifier: MIT
"""Register accesses: what the module takes, what Mesa would, and the floor.

The references come from the chips' topologies, not from the module.
"""

from collections import Counter
from dataclasses import dataclass
from typing import NamedTuple

from rig.sysfs import PARAMETERS

SQ, TA, TD, TCP, TCC, GRBM, GL2C = 0x06, 0x08, 0x09, 0x0a, 0x0b, 0x11, 0x26


@dataclass
class Chip:
    number: int
    name: str
    dies: int
    engines: int
    cus: int
    channels: int
    rdna: bool = False

    def places(self, block):
        """Each value of a die's index at which the block has an instance."""
        cus = range(self.cus)
        return {
            TA: cus, TD: cus, TCP: cus, GRBM: ["broadcast"],
            # A WGP has the index of its first CU.
            SQ: cus[::2] if self.rdna else
            [f"engine {n}" for n in range(self.engines)],
        }.get(block, [f"channel {n}" for n in range(self.channels)])

    def instances(self, events):
        return self.dies * sum(len(self.places(e >> 16)) for e in events)

    @property
    def hit(self):
        return GL2C << 16 | 42 if self.rdna else TCC << 16 | 15

    @property
    def textures(self):
        return [block << 16 | 1 for block in (TA, TD, TCP)]

    @property
    def twelve(self):
        l2 = self.hit >> 16
        return [block << 16 | selector for block, selectors in {
            l2: (1, 2, 3, 15), SQ: (2, 3, 4, 15), GRBM: (0, 2), TA: (1,),
            TCP: (1,)}.items() for selector in selectors]


CHIPS = [Chip(0, "vega10", 1, 4, 64, 16),
         Chip(1, "navi31", 1, 6, 96, 24, rdna=True),
         Chip(2, "mi300x", 8, 4, 40, 16)]
MACHINE = "6.12", [chip.name for chip in CHIPS], "--driver=standin"


class Cost(NamedTuple):
    reads: int
    writes: int
    index_writes: int = 0
    select_writes: int = 0

    def times(self, factor):
        return Cost(*(factor * figure for figure in self))

    def plus(self, other):
        return Cost(*map(sum, zip(self, other)))

    @property
    def accesses(self):
        return self.reads + self.writes


def floor(chip, events):
    """A latch, an index write for each place, a read for each instance."""
    places = len({place for e in events for place in chip.places(e >> 16)})
    return Cost(chip.instances(events), chip.dies * (1 + places),
                chip.dies * places)


def mesa_start(chip, events):
    """Reset, each select, the stages, start."""
    return Cost(0, 3 + len(events), 0, len(events)).times(chip.dies)


def mesa_query(chip, events):
    """That, a sample and a stop, then each block by itself, LO and HI."""
    blocks = Counter(event >> 16 for event in events)
    moves = chip.dies * sum(len(chip.places(block)) for block in blocks)
    return mesa_start(chip, events).plus(
        Cost(2 * chip.instances(events), moves + 3 * chip.dies, moves))


def measure(guest, chip, operation, events, users=1, recent=False):
    """Time in the guest means nothing, so say whether readings are recent."""
    output = guest.run(
        f"echo {10**9 * recent} >{PARAMETERS}/wrap_us; "
        f"cost {chip.number} {users} {operation} {' '.join(map(str, events))}")
    return Cost(*map(int, output.split()))
