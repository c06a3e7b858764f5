# SPDX-License-Identifier: MIT
"""The module beside Debian's real amdgpu, on every chip that it binds to."""

from collections import namedtuple
from itertools import product

import pytest

from rig.harness import PMUS, TYPICAL, Guest, in_machines
from vm import amdgpu

pytestmark = pytest.mark.kernels("6.1", "6.12")

DRIVER = "/sys/bus/pci/drivers/amdgpu"

# The model's whole dies: CUs and backends are an array's. The last column is
# the selector of an L2 hit.
Chip = namedtuple("Chip", "name gfx xccs ses shs cus rbs tccs hit")
CHIPS = [Chip(name, float(gfx), *map(int, numbers))
         for name, gfx, *numbers in map(str.split, """\
kaveri          7    1 1 1  8 2  4 10
kabini          7    1 1 1  2 1  2 10
mullins         7    1 1 1  2 1  2 10
bonaire         7    1 2 1  7 2  4 10
hawaii          7    1 4 1 11 4 16 10
carrizo         8    1 1 1  8 2  2 18
stoney          8    1 1 1  3 1  2 18
iceland         8    1 1 1  6 2  2 18
tonga           8    1 4 1  8 2  8 18
fiji            8    1 4 1 16 4 16 18
polaris10       8    1 4 1  9 2  8 18
polaris11       8    1 2 1  8 2  4 18
polaris12       8    1 2 1  5 2  4 18
vegam           8    1 4 1  6 4  8 18
vega10          9    1 4 1 16 4 16 20
vega12          9    1 4 1  5 2  8 20
vega20          9    1 4 1 16 4 16 20
raven           9    1 1 1 11 2  4 20
raven2          9    1 1 1  3 1  2 20
renoir          9    1 1 1  8 2  4 20
mi100           9.4  1 8 1 16 0 32 17
mi200           9.4  1 8 1 16 0 32 17
mi300a          9.4  6 4 1 10 0 16 17
mi300x          9.4  8 4 1 10 0 16 17
mi300           9.4  8 4 1 10 0 16 17
navi10         10.1  1 2 2 10 4 16 34
navi12         10.1  1 2 2 10 4 16 34
navi14         10.1  1 1 2 12 4  8 34
cyan_skillfish 10.1  1 2 2 10 4 16 34
navi21         10.3  1 4 2 10 2 16 42
navi22         10.3  1 2 2 10 2 12 42
navi23         10.3  1 2 2  8 2  8 42
navi24         10.3  1 1 2  8 1  8 42
vangogh        10.3  1 1 1  8 2  4 42
rembrandt      10.3  1 1 2  6 2  4 42
raphael        10.3  1 1 1  2 1  2 42
mendocino      10.3  1 1 1  2 1  2 42
navi31         11    1 6 2  8 2 24 42
navi32         11    1 3 2 10 2 16 42
navi33         11    1 2 2  8 2  8 42
phoenix1       11    1 1 2  6 2  4 42
phoenix2       11    1 1 1  4 1  4 42
strix          11.5  1 1 2  8 2  4 42
strix_halo     11.5  1 2 2 10 2  8 42
krackan        11.5  1 1 2  4 1  4 42
navi44         12    1 2 2  8 2 16 41
navi48         12    1 4 2  8 2 32 41""".splitlines())]


class Board:
    """A chip that has lost a unit of each kind that amdgpu can report."""

    def __init__(self, chip):
        self.chip, self.options = chip, []
        self.xccs, self.tccs = (1 << chip.xccs) - 1, (1 << chip.tccs) - 1
        self.arrays = list(product(range(chip.ses), range(chip.shs)))
        self.cus = dict.fromkeys(self.arrays, (1 << chip.cus) - 1)
        self.rbs = dict.fromkeys(self.arrays, (1 << chip.rbs) - 1)
        first, last = self.arrays[0], self.arrays[-1]
        width = 2 if chip.gfx >= 10 else 1
        unit = (1 << width) - 1

        if chip.cus > width:
            self.lose(self.cus, "cus", first, unit)
        if chip.cus > 2 * width:
            self.lose(self.cus, "cus", last, unit << chip.cus - 2 * width)
        if chip.rbs > 1 and chip.gfx < 12:
            self.lose(self.rbs, "rbs", first, 1)
        if chip.ses > 2:
            self.options.append("absent_ses=0x2")
            for sh in range(chip.shs):
                self.cus[1, sh] = self.rbs[1, sh] = 0
        if chip.ses > 1 and chip.gfx >= 10.3:
            self.options.append(f"se{chip.ses - 1}_absent_sas=0x1")
            self.cus[chip.ses - 1, 0] = self.rbs[chip.ses - 1, 0] = 0
        if 10 <= chip.gfx < 12:
            absent = 1 << chip.tccs - 2
            self.options.append(f"absent_tccs={absent}")
            self.tccs &= ~absent
        if chip.xccs > 1:
            self.options.append("absent_xccs=0x11")
            self.xccs &= ~0x11

    def lose(self, masks, kind, array, absent):
        self.options.append("se{}_sh{}_".format(*array) +
                            f"absent_{kind}={absent}")
        masks[array] &= ~absent

    def spec(self):
        return ",".join([self.chip.name, *self.options])

    def topology(self):
        """With each XCC, if there are several, a partition of its own."""
        dies = [1 << xcc for xcc in range(8) if self.xccs >> xcc & 1]
        return {
            **({"partitions": dies} if self.chip.xccs > 1 else {}),
            "shader_engines": [self.chip.ses],
            "arrays_per_engine": [self.chip.shs],
            "xcc_mask": [self.xccs], "l2_mask": [self.tccs],
            "cu_masks": [self.cus[array] * (self.xccs >> xcc & 1)
                         for xcc in range(self.xccs.bit_length())
                         for array in self.arrays],
            "rb_masks": [self.rbs[array] for array in self.arrays]}


def racks(typical):
    """From gfx11, amdgpu needs other options, and so a machine of its own."""
    return [pytest.param(rack, id=f"from-{rack[0].name}",
                         marks=[] if typical else pytest.mark.exhaustive)
            for late in (False, True)
            for rack in in_machines([
                chip for chip in CHIPS
                if (chip.name in TYPICAL, chip.gfx >= 11) == (typical, late)])]


@pytest.fixture(scope="session", params=racks(True) + racks(False))
def rack(kernel, request):
    """A guest with many generations in it, and its boards."""
    boards = [Board(chip) for chip in request.param
              if chip.name in amdgpu.CHIPS[kernel]]
    guest = Guest(kernel, [board.spec() for board in boards])
    yield guest, boards
    guest.close()


def assert_real_driver(guest):
    """The stand-in is out of tree, which taints the kernel."""
    assert guest.run("cat /sys/module/amdgpu/taint") == "\n"
    assert len(guest.run(f"ls -d {DRIVER}/0000:*").split()) == guest.nr_gpus


def test_every_chip_that_is_said_to_bind_is_tested(kernel):
    assert set(amdgpu.CHIPS[kernel]) <= {chip.name for chip in CHIPS}


def test_the_real_driver_is_bound(rack):
    guest, boards = rack
    assert_real_driver(guest)
    names = " ".join(f"amdgpu{n}/chip" for n in range(len(boards)))
    assert guest.run(f"cd {PMUS}; cat {names}").split() == [
        board.chip.name for board in boards]


def test_the_topology_is_the_models(rack):
    guest, boards = rack
    guest.run(f"for mode in {DRIVER}/*/current_compute_partition; do "
              "[ ! -e $mode ] || echo CPX >$mode; done")
    files = guest.run(f"cd {PMUS}; grep '' amdgpu*/topology/[!c]* "
                      "amdgpu*/topology/cu_masks")
    found = {board.chip.name: {} for board in boards}
    for line in files.splitlines():
        path, text = line.split(":")
        pmu, _, name = path.split("/")
        board = boards[int(pmu.removeprefix("amdgpu"))]
        found[board.chip.name].setdefault(name, []).extend(
            int(word, 0) for word in text.split() if "renderD" not in word)
    for board in boards:
        assert found[board.chip.name] == board.topology(), board.spec()


def test_l2_hits_are_exact(rack):
    guest, boards = rack
    counts = guest.perf_stat(
        [f"amdgpu{n}/tcc_hit/" for n in range(len(boards))],
        "gpusim " + " + ".join(f"-g {n} add TCC {board.chip.hit} {1000 + n}"
                               for n, board in enumerate(boards)))
    assert dict(zip((board.chip.name for board in boards), counts)) == {
        board.chip.name:
            (1000 + n) * board.tccs.bit_count() * board.xccs.bit_count()
        for n, board in enumerate(boards)}
