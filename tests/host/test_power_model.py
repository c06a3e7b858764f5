# SPDX-License-Identifier: MIT
"""The model's fuses, GFXOFF, perfmon clock and RLC safe mode, with no QEMU."""

import pytest

from host.test_model import BROADCAST, LATCH, RESET, START, edit, named, replay

POLL = ["R 2a600"] * 3
ENTER, LEAVE = "W 2a600 3", "W 2a600 1"
SET_CLOCK = "W 3b120 480"
UNGATE = [ENTER, *POLL, SET_CLOCK, LEAVE]
GFX10_CLOCK = "W 37390 1"
DOWN, UP = "power gfxoff 1", "power gfxoff 0"

# GRBM's first counter needs no index and no stage on any chip.
COUNT = [RESET, "W 36100 2", START, "add GRBM 2 7"]
READ = [LATCH, "R 34100"]


def values(script, gpu):
    done = replay(script, gpu)
    assert (done.returncode, done.stderr) == (0, "")
    return [int(line.split()[-1]) for line in done.stdout.splitlines()]


def array(se, sh, address):
    return [f"W 30800 {0x40000000 | se << 16 | sh << 8:x}", f"R {address}",
            BROADCAST]


@named({
    "CUs": ("hawaii,se2_absent_cus=0x5",
            array(2, 0, "89bc") + array(1, 0, "89bc") + array(2, 0, "89c0"),
            [0xf8050000, 0xf8000000, 0]),
    "CUs of an eighth engine": ("mi100,se7_absent_cus=0x8000",
                                array(7, 0, "89bc"), [0x80000000]),
    "CUs of one XCC": ("mi300x,xcc2_absent_cus=0x1", ["R 889bc", "R 89bc"],
                       [0xfc010000, 0xfc000000]),
    "WGPs": ("navi10,se1_sh1_absent_wgps=0x10",
             array(1, 1, "89bc") + array(1, 0, "89bc"),
             [0xfff00000, 0xffe00000]),
    "an absent array's WGPs are a neighbour's": (
        "navi31,absent_ses=0x20,se0_absent_wgps=0x2", array(5, 1, "89bc"),
        [0xfff20000]),
    "arrays": ("navi21,absent_ses=0x2,se3_absent_sas=0x2",
               ["R 8924", "R 8928"], [0x8c00, 0]),
    "arrays of a sixth engine": ("navi31,absent_ses=0x20",
                                 ["R 8924", "R 3ee48"], [0xc0000, 0]),
    "backends of an array": ("vega10,se1_absent_rbs=0x9",
                             array(1, 0, "98f4"), [0xf90000]),
    "backends of a chip": ("navi31,se5_sh1_absent_rbs=0x2", ["R 98f4"],
                           [1 << 27]),
    "L2 channels on gfx9": ("vega10,absent_tccs=0x3", ["R 3c00c"], [0x30000]),
    "L2 channels on gfx10.1": ("navi10,absent_tccs=0xf000", ["R 3c028"],
                               [0xf0000000]),
    "L2 channels from 16 on": ("navi31,absent_tccs=0xf00001", ["R 3c018"],
                               [0x1f000]),
    "a virtual function": ("vega10,vf=1,bare=1", ["R 3794"], [1]),
})
def test_fuses_name_what_is_absent(case):
    gpu, script, expected = case
    assert values(script, gpu) == expected


@named({
    "gfx7 has no gate": ("hawaii", [], 7),
    "gfx10 starts gated": ("navi21", [], 0),
    "gfx10": ("navi21", [GFX10_CLOCK], 7),
    "gfx10, inverted": ("navi21,clock_inverted=1", [GFX10_CLOCK], 0),
    "gfx10, inverted and left alone": ("navi21,clock_inverted=1", [], 7),
    "gfx11 starts gated": ("navi31", [], 0),
    "gfx12 starts gated": ("navi48", [], 0),
    "gfx11": ("navi31,bare=1", UNGATE, 7),
    "gfx12": ("navi48,bare=1", UNGATE, 7),
    "gated again": ("navi31,bare=1",
                    UNGATE + edit(UNGATE, SET_CLOCK, "W 3b120 80"), 0),
    "on from the start": ("navi31,clock_on=1", [], 7),
    "the bit is stuck": ("navi31,clock_stuck=1", UNGATE, 0),
    "the bit is not enough": ("navi31,clock_needs_profile=1", UNGATE, 0),
    "but a profiling level is": ("navi31,clock_needs_profile=1",
                                 [*UNGATE, "power ungated 1"], 7),
    "the bit outlasts GFXOFF": ("navi31", [*UNGATE, DOWN, UP], 7),
    "gfx10's too": ("navi21", [GFX10_CLOCK, DOWN, UP], 7),
})
def test_counters_need_their_clock(case):
    gpu, script, count = case
    assert values([*script, *COUNT, *READ], gpu)[-1] == count


def test_gfxoff_loses_the_counters():
    gpu = "navi31,clock_on=1"
    assert values([*COUNT, *READ, DOWN, UP, "R 36020", *READ], gpu) == \
        [7, 0, 0]


@pytest.mark.parametrize("gpu, address", [
    ("navi10", "3b014"), ("navi21", "3b280"), ("navi48", "2a600")])
def test_safe_mode_is_a_handshake(gpu, address):
    def safe_mode(script):
        return "safe_mode 1\n" in replay([*script, "power"], gpu).stdout

    enter, polls = [f"W {address} 3"], [f"R {address}"] * 3
    assert [value & 1 for value in values(enter + polls, gpu)] == [1, 1, 0]
    assert not safe_mode(enter + polls[:2])
    assert safe_mode(enter + polls)
    assert not safe_mode([*enter, *polls, f"W {address} 1"])


@named({
    "fuse written": ("vega10", ["W 89c0 10000"], "harvesting register"),
    "fuse of an absent XCC": ("mi300x,absent_xccs=0x2", ["R 489bc"], "absent"),
    "fuse of another generation": ("navi10", ["R 8924"], "no register"),
    "read during GFXOFF": ("raven", [DOWN, "R 34100"], "during GFXOFF"),
    "write during GFXOFF": ("navi31", [DOWN, BROADCAST], "during GFXOFF"),
    "index left before GFXOFF": ("vega12", ["W 30800 0", DOWN], "left at"),
    "no safe mode": ("navi31", [SET_CLOCK], "outside RLC safe mode"),
    "no wait for safe mode": ("navi31", [ENTER, SET_CLOCK, *POLL, LEAVE],
                              "outside RLC safe mode"),
    "after safe mode": ("navi48", [*UNGATE, "W 3b120 80"],
                        "outside RLC safe mode"),
    "no read first": ("navi31", edit(UNGATE, SET_CLOCK, "W 3b120 400"),
                      "unrelated bits"),
    "a stale value": ("navi31", ["power ungated 1", *UNGATE],
                      "unrelated bits"),
    "gfx11's bit on gfx10": ("navi21", [SET_CLOCK], "unrelated bits"),
    "nested": ("navi31", [ENTER, *POLL, ENTER], "does not nest"),
    "left twice": ("navi31", [*UNGATE, LEAVE], "before it began"),
    "unknown request": ("navi31", ["W 2a600 2"], "no RLC safe mode request"),
})
def test_violation(case):
    gpu, script, message = case
    first, = replay(script, f"{gpu},bare=1").stderr.splitlines()
    assert message in first


@pytest.mark.parametrize("gpu, has", [
    ("polaris10", False), ("vega10", False), ("vega12", True),
    ("vega20", False), ("renoir", True), ("mi300a", False), ("navi10", True),
    ("navi48", True), ("navi48,no_gfxoff=1", False)])
def test_which_chips_have_gfxoff(gpu, has):
    assert ("has no GFXOFF" not in replay([DOWN], gpu).stdout) == has


@pytest.mark.parametrize("gpu, message", [
    ("navi31,gc_version=11.0", "needs three numbers"),
    ("navi31,gc_version=11.0.0.0", "needs three numbers"),
    ("navi31,gc_version", "needs three numbers"),
    ("fiji,gc_version=9.0.1", "begin with gfx9"),
    ("navi31,clock_inverted=1", "navi31 has no option"),
])
def test_bad_option(gpu, message):
    done = replay([], gpu)
    assert done.returncode == 2 and message in done.stderr
