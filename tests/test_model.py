# SPDX-License-Identifier: MIT
"""The model is a judge: a right sequence counts, and each slip is caught."""

import random
import subprocess

import pytest

from harness import BUILD

CLOCK = "W 372fc 1"
RESET, START, HOLD = "W 36020 0", "W 36020 1", "W 36020 2"
LATCH = "W 36020 401"
BROADCAST = "W 30800 e0000000"
STAGES, CU_MASK = "W 36780 7f", "W 36784 ffffffff"
PREAMBLE = [CLOCK, RESET, STAGES, CU_MASK]

TCC = [*PREAMBLE, "W 36e00 14", START, "add TCC 20 7 --instance 3", LATCH,
       "W 30800 a0000003", "R 34e00", BROADCAST]
SQ = [*PREAMBLE, "W 36700 0f0ff004", START, "add SQ 4 7 --se 2 --stage cs",
      LATCH, "W 30800 60020000", "R 34700", BROADCAST]
TCP = [*PREAMBLE, "W 36d00 1e", START, "add TCP 30 7 --se 1 --instance 1",
       LATCH, "W 30800 00010001", "R 34d00", BROADCAST]
RMI = [*PREAMBLE, "W 37400 1", "W 37418 82255", START, "add RMI 1 13", LATCH,
       "W 30800 00000001", "R 35300", BROADCAST]
RLC = [CLOCK, "W 37304 2", "W 37300 1", "add RLC 2 7", "W 37300 401",
       "R 35200"]
CFG = ["W 37534 10000005", "W 37550 1000000", "add MCVML2 5 7", "W 37550 1",
       "R 35420"]


def replay(script, gpu="vega10,absent_cus=0x5,absent_ses=0x8"):
    return subprocess.run([BUILD / "tests/replay", gpu], text=True,
                          input="\n".join(script), capture_output=True)


def edit(script, line, *instead):
    at = script.index(line)
    return [*script[:at], *instead, *script[at + 1:]]


def named(cases):
    return pytest.mark.parametrize("case", cases.values(), ids=cases.keys())


@named({
    "tcc": TCC, "sq": SQ, "tcp": TCP, "rmi": RMI, "rlc": RLC, "cfg": CFG,
    "only the last sample shows": edit(TCC, LATCH, LATCH, "add TCC 20 1"),
    "state 2 holds": edit(TCC, LATCH, HOLD, "add TCC 20 1", "W 36020 402"),
    "a select for one instance": edit(TCC, "W 36e00 14", "W 30800 a0000003",
                                      "W 36e00 14", BROADCAST),
    "its own stage is enough": edit(SQ, STAGES, "W 36780 40"),
})
def test_right_sequence_counts(case):
    done = replay(case)
    assert (done.stdout, done.stderr) == ("7\n", "")


@named({
    "wrong index": edit(TCC, "W 30800 a0000003", "W 30800 a0000004"),
    "wrong engine": edit(SQ, "W 30800 60020000", "W 30800 60010000"),
    "missing latch": edit(TCC, LATCH),
    "missing SQ select masks": edit(SQ, "W 36700 0f0ff004", "W 36700 4"),
    "missing SQ SIMD mask": edit(SQ, "W 36700 0f0ff004", "W 36700 ff004"),
    "missing SQ CU mask": edit(SQ, CU_MASK),
    "missing SQ stage": edit(SQ, STAGES, "W 36780 3f"),
    "closed window": edit(TCP, STAGES),
    "missing clock": edit(TCC, CLOCK),
    "missing select": edit(TCC, "W 36e00 14"),
    "wrong selector": edit(TCC, "W 36e00 14", "W 36e00 11"),
    "select for another instance": edit(TCC, "W 36e00 14", "W 30800 a0000002",
                                        "W 36e00 14", BROADCAST),
    "never started": edit(TCC, START),
    "state 0 clears": edit(TCC, LATCH, RESET, LATCH),
    "missing RMI enables": edit(RMI, "W 37418 82255"),
    "RLC started by CP": edit(RLC, "W 37300 1", START),
    "RLC latched by CP": edit(RLC, "W 37300 401", LATCH),
    "CFG started by CP": edit(CFG, "W 37550 1000000", CLOCK, START),
    "CFG shows another counter": edit(CFG, "W 37550 1", "W 37550 0"),
})
def test_slip_counts_nothing(case):
    done = replay(case)
    assert (done.stdout, done.stderr) == ("0\n", "")


@named({
    "narrow access": (["W 36020 0 2"], "2-byte access"),
    "unaligned access": (["R 36022"], "4-byte access at 0x36022"),
    "ninth SQ counter": (["W 36720 4"], "no counter register at 0x36720"),
    "register of gfx10": (["W 37390 1"], "no counter register at 0x37390"),
    "read under broadcast": (["R 34e00"], "under broadcast"),
    "read under SH broadcast": (["W 30800 20010001", "R 34d00", BROADCAST],
                                "under broadcast"),
    "absent CU": (["W 30800 2", "R 34d00", BROADCAST], "absent unit"),
    "absent engine": (["W 30800 60030000", "R 34700", BROADCAST], "absent"),
    "absent GRBMSE": (["R 3412c"], "absent unit"),
    "channel past the last": (["W 30800 a0000010", "R 34e00", BROADCAST],
                              "absent unit"),
    "control under an index": (["W 30800 60010000", START, BROADCAST],
                               "absent unit"),
    "index left behind": (["W 30800 a0000001"], "left at 0xa0000001"),
    "mode field": (["W 36e00 10000014"], "a mode is set"),
    "selector overflow": (["W 36100 40"], "PERF_SEL overflows"),
    "streaming state": (["W 36020 11"], "bad state or mode"),
    "select while counting": ([START, "W 36e00 14"], "outside the reset"),
    "result written": (["W 34e00 0"], "result 0 written"),
    "SPI_CONFIG_CNTL": ([START, "W 31100 3000001"], "unrelated bits"),
    "RLC_CGTT_MGCG_OVERRIDE": ([START, "W 3b120 400"], "unrelated bits"),
})
def test_violation_is_named(case):
    script, message = case
    errors = replay(script).stderr.splitlines()
    assert len(errors) == 1 and message in errors[0]


def test_bare_gpu_has_no_other_registers():
    assert replay(["R 8010"], "vega10").stderr == ""
    assert "no register at 0x8010" in replay(["R 8010"],
                                             "vega10,bare=1").stderr


def test_widths():
    big = f"{(0xabcd << 48) + (5 << 32)}"
    done = replay([*PREAMBLE, "W 36e00 1", "W 36400 1", START, *CFG[:2],
                   f"add TCC 1 {big}", f"add PA_SU 1 {big}",
                   f"add MCVML2 5 {big}", LATCH, "W 37550 1", "R 35424",
                   "W 30800 a0000000", "R 34e04", "W 30800 60000000",
                   "R 34404", BROADCAST])
    cfg, tcc, pa_su = map(int, done.stdout.split())
    assert (tcc, pa_su, cfg & 0xffff) == (0xabcd0005, 5, 5)
    assert cfg >> 16, "HI has no junk"


def test_stats_count_accesses():
    lines = replay([*TCC, "stats --reset", "stats"]).stdout.splitlines()
    assert lines[1:] == [
        "reads 1", "writes 9", "select_writes 1", "violations 0",
        "reads 0", "writes 0", "select_writes 0", "violations 0"]


def totals(command):
    words = replay([command]).stdout.split()
    return dict(zip(words[::2], map(int, words[1::2])))


@pytest.mark.parametrize("workload", ["stream", "reuse", "stride", "draw"])
def test_workload_agrees_with_itself(workload):
    t = totals(f"run {workload}")
    assert t["tcc_hit"] + t["tcc_miss"] == t["tcc_req"] > 0
    assert t["tcc_read"] + t["tcc_write"] == t["tcc_req"]
    assert t["sq_waves"] == \
        t["spi_csn_wave"] + t["spi_vs_wave"] + t["spi_ps_wave"] > 0
    assert 0 < t["grbm_gui_active"] <= t["grbm_count"]


def test_workloads_have_their_character():
    assert totals("run stream --bytes 1073741824")["tcc_ea_rdreq"] == 2**24
    reuse = totals("run reuse")
    assert reuse["tcc_hit"] == 3 * reuse["tcc_miss"]
    # The same megabyte no longer fits when it all falls in one channel.
    assert totals("run reuse --stride 4096")["tcc_hit"] == 0


@pytest.mark.parametrize("command, message", [
    ("add XYZ 1 1", "no block 'XYZ'"),
    ("add TCC 1024 1", "selector '1024'"),
    ("add TCC 1 -1", "COUNT"),
    ("add TCC 1 18446744073709551616", "COUNT"),
    ("add TCC 1 1 --se 1", "no unit at --se 1"),
    ("add TCP 1 1 --instance 2", "no live unit"),
    ("add SQ 1 1 --stage xs", "no stage 'xs'"),
    ("add SQ 1 1 --se", "needs a value"),
    ("run stream --bytes 100", "multiple of 64"),
    ("run nothing", "the workloads are"),
    ("-g 1 stats", "from 0 to 0"),
    ("stats --hard", "usage"),
])
def test_bad_command_is_explained(command, message):
    done = replay([command])
    assert done.returncode == 2 and message in done.stdout


def test_random_accesses_do_not_break_the_model():
    dice = random.Random(1)
    script = []
    for _ in range(20000):
        address = dice.choice([0x30800, 4 * dice.randrange(0xd000, 0xde00),
                               4 * dice.randrange(0x20010)])
        value = dice.getrandbits(32) & dice.choice([-1, 0xe0030103, 0x401])
        script.append(dice.choice([f"R {address:x}",
                                   f"W {address:x} {value:x}"]))
    done = replay([*script, "run draw"])
    assert done.returncode == 0, done.stderr[-2000:]
