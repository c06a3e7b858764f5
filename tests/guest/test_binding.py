# SPDX-License-Identifier: MIT
"""The module beside Debian's real amdgpu, on every chip that it binds to."""

from itertools import product

import pytest

from rig.chips import CHIPS, TYPICAL, in_machines
from rig.sysfs import DRIVER, PMUS
from vm import amdgpu

pytestmark = pytest.mark.kernels("6.1", "6.12")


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


def machines(typical):
    """From gfx11, amdgpu needs other options, and so a machine of its own."""
    return [pytest.param(chips, id=f"from-{chips[0].name}",
                         marks=[] if typical else pytest.mark.exhaustive)
            for late in (False, True)
            for chips in in_machines([
                chip for chip in CHIPS.values()
                if (chip.name in TYPICAL, chip.gfx >= 11) == (typical, late)])]


@pytest.fixture(scope="session", params=machines(True) + machines(False))
def boards(kernel, request):
    return [Board(chip) for chip in request.param
            if chip.name in amdgpu.CHIPS[kernel]]


@pytest.fixture
def guest(boot, kernel, boards):
    return boot(kernel, [board.spec() for board in boards])


def test_every_chip_that_is_said_to_bind_is_tested(kernel):
    assert set(amdgpu.CHIPS[kernel]) <= set(CHIPS)


def test_the_real_driver_is_bound(guest, boards):
    """The stand-in is out of tree, which taints the kernel."""
    assert guest.run("cat /sys/module/amdgpu/taint") == "\n"
    assert len(guest.run(f"ls -d {DRIVER}/0000:*").split()) == len(boards)
    names = " ".join(f"amdgpu{n}/chip" for n in range(len(boards)))
    assert guest.run(f"cd {PMUS}; cat {names}").split() == [
        board.chip.name for board in boards]


def test_the_topology_is_the_models(guest, boards):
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


def test_l2_hits_are_exact(guest, boards):
    counts = guest.perf_stat(
        [f"amdgpu{n}/tcc_hit/" for n in range(len(boards))],
        "gpusim " + " + ".join(f"-g {n} add TCC {board.chip.hit} {1000 + n}"
                               for n, board in enumerate(boards)))
    assert dict(zip((board.chip.name for board in boards), counts)) == {
        board.chip.name:
            (1000 + n) * board.tccs.bit_count() * board.xccs.bit_count()
        for n, board in enumerate(boards)}
