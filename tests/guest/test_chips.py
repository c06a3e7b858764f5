# SPDX-License-Identifier: MIT
"""Every block of every chip counts exactly, on whole and harvested parts."""

import functools
import re

import pytest

from rig.harness import PMUS, SQ_WAVES, TYPICAL, Guest, in_machines

# Harvesting that each size of die can have. First and last units go too.
SMALL = "absent_cus=0x1"
ONE_SE = "absent_cus=0x11,absent_rbs=0x1"
TWO_SES = "se0_absent_cus=0x1,se1_absent_cus=0x14,se1_absent_rbs=0x2"
FOUR_SES = "absent_ses=0x2,absent_cus=0x1,se3_absent_cus=0x14,absent_rbs=0x1"
EIGHT_SES = "absent_ses=0x21,absent_cus=0x8002,se6_absent_cus=0x1"
XCCS = "absent_xccs=0x12,absent_cus=0x4,xcc0_se0_absent_cus=0x1," \
       "xcc5_se3_absent_cus=0x300"
NAVI1 = "absent_wgps=0x2,se0_sh0_absent_wgps=0x9,absent_tccs=0x30"
WGPS = "se0_sh0_absent_wgps=0x1"
ARRAYS = "se0_absent_sas=0x1,absent_wgps=0x2"
ENGINES = "absent_ses=0x2,se0_absent_sas=0x2,se2_absent_wgps=0x9"
CHANNELS = ",absent_tccs=0x9"     # amdgpu knows of these on gfx10 and gfx11
MORE_CHANNELS = ",absent_tccs=0x80010001"

COMMON = "CPC CPF GRBM RLC SPI SQ SX TA TCP TD MCVML2 "
GCN = COMMON + "CB CPG DB GDS GRBMSE IA PA_SC PA_SU TCA TCC VGT WD ATC RPB " \
               "DMA "
CDNA = COMMON + "GDS GRBMSE TCA TCC ATCL2 EA "
RDNA = COMMON + "CB CPG DB PA_SC PA_SU GE GL1A GL1C GL2A GL2C CHA CHC GCR " \
                "UTCL1 EA DMA "
NAVI = RDNA + "GDS GRBMSE PA_PH RMI "

# For each family: tcc_hit's selector, and the blocks that all its chips have.
# For each chip: its L2 channels, its CUs, and how to harvest it.
FAMILIES = [
    (10, GCN + "SRBM", {
        "kaveri": (4, 8, ONE_SE), "kabini": (2, 2, SMALL),
        "mullins": (2, 2, SMALL), "bonaire": (4, 14, TWO_SES),
        "hawaii": (16, 44, FOUR_SES + CHANNELS)}),
    (18, GCN + "SRBM", {
        "carrizo": (2, 8, ONE_SE), "stoney": (2, 3, SMALL),
        "iceland": (2, 6, ONE_SE), "tonga": (8, 32, FOUR_SES),
        "fiji": (16, 64, FOUR_SES + CHANNELS),
        "polaris10": (8, 36, FOUR_SES),
        "polaris11": (4, 16, TWO_SES), "polaris12": (4, 10, TWO_SES),
        "vegam": (8, 24, FOUR_SES)}),
    (20, GCN + "RMI ATCL2 EA", {
        "vega10": (16, 64, FOUR_SES + CHANNELS),
        "vega12": (8, 20, FOUR_SES),
        "vega20": (16, 64, FOUR_SES), "raven": (4, 11, ONE_SE),
        "raven2": (2, 3, SMALL), "renoir": (4, 8, ONE_SE)}),
    (17, CDNA, {
        "mi100": (32, 128, EIGHT_SES + CHANNELS),
        "mi200": (32, 128, EIGHT_SES + MORE_CHANNELS),
        "mi300a": (96, 240, XCCS),
        "mi300x": (128, 320, XCCS + ",xcc3_absent_tccs=0x9"),
        "mi300": (128, 320, XCCS)}),
    (21, CDNA, {"mi350": (128, 288, XCCS.replace("0x300", "0x180"))}),
    (34, NAVI + "CHCG GUS ATC ATCL2 RPB", {
        "navi10": (16, 40, NAVI1), "navi12": (16, 40, NAVI1),
        "navi14": (8, 24, NAVI1), "cyan_skillfish": (16, 40, NAVI1)}),
    (42, NAVI + "GEDIST GESE ATC RPB", {
        "navi21": (16, 80, ENGINES + CHANNELS),
        "navi22": (12, 40, ARRAYS + CHANNELS), "navi23": (8, 32, ARRAYS),
        "navi24": (8, 16, ARRAYS), "vangogh": (4, 8, WGPS),
        "rembrandt": (4, 12, ARRAYS), "raphael": (2, 2, "absent_tccs=0x1"),
        "mendocino": (2, 2, "absent_tccs=0x2")}),
    (42, NAVI + "GEDIST GESE SQG", {
        "navi31": (24, 96, ENGINES + CHANNELS),
        "navi32": (16, 60, ENGINES), "navi33": (8, 32, ARRAYS + CHANNELS),
        "phoenix1": (4, 12, ARRAYS), "phoenix2": (4, 4, WGPS),
        "strix": (4, 16, ARRAYS), "strix_halo": (8, 40, ARRAYS),
        "krackan": (4, 8, WGPS)}),
    (41, RDNA + "GEDIST GESE SQG PC GL1XA GL1XC WGS EA_SE GRBMH UTCL2 RPB", {
        "navi44": (16, 32, ARRAYS),
        "navi48": (32, 64, ENGINES + MORE_CHANNELS)}),
]
CHIPS = {chip: (hit, set(blocks.split()), *row)
         for hit, blocks, chips in FAMILIES for chip, row in chips.items()}

# What the model has and the module leaves out, for want of a sure source.
LEFT_OUT = {
    "MC": "kaveri kabini mullins carrizo stoney tonga vegam",
    "TCS": "hawaii",
    "RPB": "renoir phoenix1 phoenix2 strix strix_halo krackan",
    "ATCL2": "vangogh rembrandt raphael mendocino phoenix1 phoenix2",
    "GL2A": "cyan_skillfish vangogh krackan navi44",
    **dict.fromkeys(["TA", "TD", "TCP", "CHCG", "GUS"], "cyan_skillfish"),
}
# Sources differ on where the second counter's fields are.
ONE_COUNTER = {"carrizo": "DMA", "stoney": "DMA"}

# These also need every mask opened, and hang if an absent unit is addressed.
HARVESTED = [f"{chip},{harvest},starts_closed=1,absent_unit=hangs"
             for chip, (*_, harvest) in CHIPS.items()]
MACHINES = {f"{kind}{n}": machine for kind, parts in [
    ("harvested", HARVESTED), ("typical", TYPICAL),
    ("whole", [chip for chip in CHIPS if chip not in TYPICAL]),
] for n, machine in enumerate(in_machines(parts))}
MACHINES["node"] = ["mi300x"] * 8 + [
    "mi300a", "mi300x,absent_xccs=0xfb", "navi31", "navi31,sq_sticks=1"]


class Machine(Guest):
    def __init__(self, name):
        self.parts = MACHINES[name]
        # Or GFXOFF, soon after the last close, would erase what is compared.
        super().__init__("6.12", [f"{part},gfxoff_state=kept"
                                  for part in self.parts], "--driver=standin")

    @functools.cached_property
    def hits(self):
        """What one perf run counts as amdgpu/tcc_hit/ on each GPU, and should.

        Each has its own selector and amount, and work beside that selector.
        """
        work, totals = [], []
        for gpu, part in enumerate(self.parts):
            hit = CHIPS[part.split(",")[0]][0]
            work += [f"-g {gpu} add TCC {hit} {1000 + gpu}",
                     f"add TCC {hit - 1} 1", f"add TCC {hit + 1} 1"]
            totals += [f"-g {gpu} total TCC {hit}"]
        total = "gpusim " + " + ".join(totals)
        lines = self.run(
            f"{total}; perf stat -a --no-merge -x ';' -e amdgpu/tcc_hit/ -- "
            f"gpusim {' + '.join(work)}; {total}").splitlines()
        counts = {int(re.search(r"amdgpu(\d+)", line)[1]): line.split(";")[0]
                  for line in lines if ";" in line}
        return [(int(counts[gpu]), int(after) - int(before))
                for gpu, (before, after) in
                enumerate(zip(lines, lines[-len(self.parts):]))]


@pytest.fixture(scope="module")
def boot():
    """Returns a machine by name. One runs at a time."""
    running = {}

    def machine(name):
        if name not in running:
            while running:
                running.popitem()[1].close()
            running[name] = Machine(name)
        return running[name]

    yield machine
    while running:
        running.popitem()[1].close()


def on(machine):
    return pytest.mark.xdist_group(f"chips-{machine}")


def sweep(guest, gpu, one_counter=""):
    """Return programs/sweep.c's rows by block, and some of sysfs.

    Having used every block, the module must leave each register as it was.
    """
    lines, changes, files = guest.run(
        f"gpusim -g {gpu} settings save; sweep {gpu} {one_counter}; echo;"
        f"gpusim -g {gpu} settings compare; echo; cd {PMUS}/amdgpu{gpu};"
        "grep '' chip events/tcc_hit counters/*").split("\n\n")
    assert changes == "changed 0"
    return ({name: (int(counters), int(units), verdict)
             for name, counters, units, verdict in
             (line.split(" ", 3) for line in lines.splitlines())},
            dict(line.split(":") for line in files.splitlines()))


def failures(rows):
    return {name: row[2] for name, row in rows.items() if row[2] != "exact"}


def test_every_block_on_each_kernel(guest):
    """Under the real amdgpu, and under the debug kernel's checks."""
    rows, _ = sweep(guest, 2)
    assert failures(rows) == {} and rows["TA"] == (2, 46, "exact")


@pytest.mark.parametrize("machine, gpu", [
    pytest.param(machine, gpu,
                 id=part.split(",")[0] + "-harvested" * ("," in part),
                 marks=[on(machine),
                        *[pytest.mark.exhaustive] * ("whole" in machine)])
    for machine, parts in MACHINES.items() if machine != "node"
    for gpu, part in enumerate(parts)])
def test_every_block(boot, machine, gpu):
    chip, _, harvest = MACHINES[machine][gpu].partition(",")
    hit, blocks, channels, cus, _ = CHIPS[chip]
    if "typical" in machine:
        boot(machine).run(f"gpusim -g {gpu} settings scramble")
    rows, files = sweep(boot(machine), gpu, ONE_COUNTER.get(chip, ""))
    left_out = [name for name in LEFT_OUT if chip in LEFT_OUT[name].split()]
    l2, l2_id = ("GL2C", 0x26) if "GL2C" in blocks else ("TCC", 0x0b)

    assert failures(rows) == dict.fromkeys(left_out, "not offered")
    assert blocks <= set(rows)
    assert ((rows[l2][1], rows["TA"][1]) == (channels, cus)) == (not harvest)

    assert boot(machine).hits[gpu] == (rows[l2][1] * (1000 + gpu),) * 2

    assert files.pop("chip") == chip
    assert files.pop("events/tcc_hit") == \
        f"block={l2_id:#04x},selector={hit:#04x}"
    assert files == {f"counters/{name.lower()}": str(row[0])
                     for name, row in rows.items() if name not in left_out}
    assert boot(machine).stats(gpu)["violations"] == 0


@on("node")
def test_eight_mi300x_count_independently(boot):
    assert boot("node").hits[:8] == [(128 * n, 128 * n)
                                     for n in range(1000, 1008)]


@on("node")
@pytest.mark.parametrize("gpu, xccs", [(9, [2]), (8, range(6)), (0, range(8))])
def test_xccs_add_up(boot, gpu, xccs):
    """The last also has work of its own, which shows nowhere else."""
    work = " + ".join(f"add TCC 17 {1000 + xcc} --xcc {xcc}" for xcc in xccs)
    events = [f"amdgpu{gpu}/{name}{mask}/" for name in ("tcc_hit", "sq_waves")
              for mask in ("", *(f",xcc_mask={1 << xcc}" for xcc in xccs))]
    hits = [16 * (1000 + xcc) for xcc in xccs]
    waves = [4 * 7 * (xcc == xccs[-1]) for xcc in xccs]
    assert boot("node").perf_stat(
        events, f"gpusim -g {gpu} {work} + add SQ 4 7 --xcc {xccs[-1]}"
    ) == [sum(hits), *hits, sum(waves), *waves]


@on("node")
def test_absent_xcc_is_refused(boot):
    assert boot("node").events(
        f"open amdgpu9 {SQ_WAVES | 1 << 44}",
        f"open amdgpu8 {SQ_WAVES | 1 << 50}") == ["EINVAL", "EINVAL"]


@on("node")
def test_32_bit_counters_keep_up_unread(boot):
    """One WGP counts once a cycle, to ten times its range."""
    guest, gpus, rate = boot("node"), (10, 11), 2_500_000_000

    def each(command):
        return "gpusim " + " + ".join(f"-g {gpu} {command}" for gpu in gpus)

    def state():
        truths = guest.run(each("total SQ 4")).split()
        return [{"truth": int(truth), **{
            name: int(value) for name, value in
            guest.files(f"{PMUS}/amdgpu{gpu}/health").items()}}
            for gpu, truth in zip(gpus, truths)]

    before = state()
    counts = guest.perf_stat(
        [f"amdgpu{gpu}/sq_waves/" for gpu in gpus],
        each(f"rate SQ 4 {rate} --se 5 --sh 1 --instance 3") +
        f"; sleep {10 * 2**32 // rate + 1}; " + each("rate off"))
    for count, old, new in zip(counts, before, state()):
        change = {name: new[name] - old[name] for name in new}
        assert change["truth"] > 10 * 2**32
        assert 0 <= change["truth"] - count <= \
            change["blind_ns"] * rate // 10**9, change
        assert count > 0.9 * change["truth"], change
