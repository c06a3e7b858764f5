# SPDX-License-Identifier: MIT
"""doctor --exercise and stat under the real amdgpu, however windows behave.

Together they make the second table of Documentation/unknowns.rst.
"""

import functools
import json
import re

import pytest

from rig.guest import shared
from rig.manual_table import check_table
from rig.sysfs import PMUS

pytestmark = pytest.mark.xdist_group("doctor-exercise")

HOLD = "right with hold"
GFX9 = "spi sq ta td tcp tcc"

# Each alternative: its GPU, doctor's name for it, and the verdicts that are
# neither "right" nor "untested".
WINDOWS = {
    "open": ("raven", "open", {}),
    "opened by FORCE_EN": (
        "raven,window=forced", "opened by FORCE_EN", {HOLD: "spi"}),
    "closed": (
        "navi33,window=closed", "needs a hold",
        {HOLD: "spi sq ta gl1c gl2c sqg"}),
    "closed for the L2 alone": (
        "raven,tcc_window=closed", "needs a hold", {HOLD: "tcc"}),
    "closed by state 0 too": (
        "mi100,window=closed,window_state0=closes,absent_ses=0xfc",
        "closed again by a reprogramming", {HOLD: GFX9}),
    "never opens": ("raven,window=never", "never opens", {"silent": GFX9}),
}
FAULTY = "raven,sq_factor=3,td_window=never"
OTHER_PIPE = "mi200,spi_pipe=other,absent_ses=0xfc"
GPUS = [*(spec for spec, _, _ in WINDOWS.values()), FAULTY, OTHER_PIPE]
CLOSED = GPUS.index(WINDOWS["closed"][0])
WAVES = 300

guest = shared("6.12", GPUS, "--driver=amdgpu")


def enables(guest, number):
    """How many rings have the compute enable."""
    return sum(map(int, re.findall(r"_enabled (\d+)",
                                   guest.run(f"gpusim -g {number} window"))))


@functools.cache
def doctor(guest, spec):
    """Its status, its report, and the part of that for the GPU."""
    number = GPUS.index(spec)
    status, output = guest.attempt(
        f"amdgpu-perf doctor --gpu {number} --exercise --json")
    assert enables(guest, number) == 0
    report = json.loads(output)
    return status, report, report["gpus"][0]


def verdicts(gpu):
    found = {}
    for name, block in gpu["exercise"]["blocks"].items():
        found.setdefault(block["verdict"], []).append(name)
    return {verdict: " ".join(names) for verdict, names in found.items()
            if verdict not in ("right", "untested")}


def answers(gpu):
    return {name: unknown["answer"]
            for name, unknown in gpu["unknowns"].items()}


@functools.cache
def stat(guest, spec, option):
    """What became of four events, each of which is right or in doubt."""
    number = GPUS.index(spec)
    requests = f"gpusim -g {number} total TCC 3"
    before, *lines, after = guest.run(
        f"{requests}; amdgpu-perf stat --gpu {number} --json -o /tmp/stat "
        f"{option} -e sq_waves,ta_total_wavefronts,tcc_req -M waves_cs -- "
        f"amdgpu-perf exercise alu --gpu {number} --waves {WAVES} >/dev/null "
        f"&& cat /tmp/stat && {requests}").splitlines()
    rows = {row["name"]: row for row in map(json.loads, lines)}
    assert len(rows) == 4

    # Each wave stores once. The L2 also serves the hold's own packets.
    l2 = int(after) - int(before)
    assert l2 > WAVES
    right = {name for name, row in rows.items() if row["exact"] and (
        0.9 * l2 <= row["value"] <= l2 if name == "tcc_req"
        else row["value"] == WAVES)}
    doubted = {name for name, row in rows.items()
               if not row["exact"] and "closed_window" in row["doubts"]}
    assert right | doubted == set(rows), rows
    if not right or not doubted:
        return "right" if right else "in doubt"
    return "in doubt: " + " ".join(sorted(doubted))


@pytest.mark.parametrize("alternative", WINDOWS)
def test_doctor_names_the_alternative(guest, alternative):
    spec, name, expected = WINDOWS[alternative]
    status, report, gpu = doctor(guest, spec)
    assert (gpu["exercise"]["window"], verdicts(gpu)) == (name, expected)
    assert status == ("silent" in expected)
    assert any(check["text"].startswith(f"window: {name}:")
               for check in report["checks"])
    assert all(block["remedy"] for block in gpu["exercise"]["blocks"].values()
               if block["verdict"] in expected)
    assert answers(gpu)["no_false_alarm"]
    assert answers(gpu)["no_silence_missed"] == (bool(expected) or None)


@pytest.mark.parametrize("alternative", WINDOWS)
def test_a_value_is_right_or_in_doubt(guest, alternative):
    spec, _, expected = WINDOWS[alternative]
    assert stat(guest, spec, "") == (
        "in doubt" if "silent" in expected else "right")
    assert (stat(guest, spec, "--no-hold") == "right") == (not expected)


def test_the_manual_has_the_table(guest):
    check_table("test_doctor_exercise.py", [
        ("Window", "stat", "stat --no-hold", "doctor --exercise"),
        *((alternative, stat(guest, spec, ""), stat(guest, spec, "--no-hold"),
           doctor(guest, spec)[2]["exercise"]["window"])
          for alternative, (spec, _, _) in WINDOWS.items())])


def test_what_one_run_settles(guest):
    settled = answers(doctor(guest, GPUS[CLOSED])[2])
    assert settled.pop("needs_no_hold") is False
    assert {name for name, answer in settled.items() if not answer} <= {
        "memory_side"}
    settled = answers(doctor(guest, WINDOWS["closed by state 0 too"][0])[2])
    assert settled["outlasts_reprogramming"] is False
    assert settled["hold_reaches_graphics"] is None


@pytest.mark.parametrize("alternative, missed", [
    ("open", []), ("closed", ["ROCm"]),
    ("closed by state 0 too", ["ROCm", "Mesa"])])
def test_doctor_says_whose_work_a_hold_misses(guest, alternative, missed):
    """Debian's amdgpu has no profiler lock, and the last GPU is of CDNA."""
    _, report, gpu = doctor(guest, WINDOWS[alternative][0])
    assert gpu["exercise"]["hold_misses"] == missed
    assert re.findall(r"a hold cannot reach (\w+)'s [^\"]*: spi sq",
                      json.dumps(report["checks"])) == missed


def test_the_report(guest):
    _, report, gpu = doctor(guest, GPUS[CLOSED])
    assert re.fullmatch(r"3\.\d+\.\d+", gpu["drm"])
    assert "mec_fw_version" in gpu["firmware"]
    assert gpu["closed_windows"]["sq"] > 0
    assert not re.search("root|0000:", json.dumps(report))

    blocks = gpu["exercise"]["blocks"]
    assert set(blocks) == set(guest.files(f"{PMUS}/amdgpu{CLOSED}/counters"))
    assert blocks["sq"]["rings"] == ["graphics", "compute"]
    assert blocks["cb"] == {"verdict": "untested", "advanced": False}
    assert blocks["tcp"] == {"verdict": "untested", "advanced": True,
                             "window": "needs a hold"}
    assert [(row["window"], row["ring"], row["expected"], row["counted"])
            for row in gpu["exercise"]["comparisons"]
            if (row["load"], row["event"]) == ("alu", "sq_waves")] == [
        ("closed", "graphics", 2048, 0), ("closed", "compute", 2048, 0),
        ("held", "graphics", 2048, 2048), ("held", "compute", 2048, 2048)]


def failures(output):
    return re.findall(r"^FAIL +GPU \d+: (.*)\n +remedy: \w", output, re.M)


def test_a_wrong_and_a_silent_block_fail(guest):
    status, output = guest.attempt(
        f"amdgpu-perf doctor --exercise --gpu {GPUS.index(FAULTY)}")
    assert status == 1
    assert [line.split(": ")[:2] for line in failures(output)] == [
        ["sq", "wrong by a factor of 3"], ["td", "silent"]]
    assert re.findall(r"^ok .*: (\w+): right$", output, re.M) == [
        "spi", "ta", "tcp", "tcc"]
    assert re.findall(r"window: (.*?):.*: (.*)", output) == [
        ("never opens", "td"), ("open", "spi sq ta tcp tcc")]


def test_a_load_on_a_pipe_that_spi_does_not_watch_is_no_failure(guest):
    status, _, gpu = doctor(guest, OTHER_PIPE)
    assert (status, verdicts(gpu), gpu["exercise"]["window"]) == (
        0, {}, "open")
    assert gpu["exercise"]["blocks"]["spi"]["verdict"] == "untested"


def test_other_work_makes_no_block_wrong(guest):
    """It keeps SPI busy, and adds waves at every register access."""
    status, output = guest.attempt(
        "gpusim rate GRBM 11 1000 + drip SQ 4 1000; "
        "amdgpu-perf doctor --gpu 0 --exercise")
    assert (status, failures(output)) == (0, [])
    assert "counts above their totals are not judged" in output
    assert "tcc: right\n" in output


def test_a_hold_that_does_not_last_is_no_cure(guest):
    """A compute ring loses its enable after each job, as at a switch."""
    number = GPUS.index(WINDOWS["closed for the L2 alone"][0])
    status, output = guest.attempt(
        f"gpusim -g {number} fault forget; "
        f"amdgpu-perf doctor --gpu {number} --exercise")
    assert status == 1
    assert [line[:11] for line in failures(output)] == ["tcc: silent"]
    assert re.search("window: out of a hold's reach: on compute .*: tcc\n",
                     output)


def test_another_holders_window_is_left_open(guest):
    output = guest.run(
        "amdgpu-perf hold --gpu 1 -- sh -ec 'amdgpu-perf doctor --gpu 1 "
        "--exercise; gpusim -g 1 window'")
    assert "another program holds the window" in output
    assert "spi: right with hold, and not tried without" in output
    assert "gfx_enabled 1\ncompute_enabled 1" in output


@pytest.mark.parametrize("line, message", [
    ("mount -t tmpfs none /dev/dri; {}; umount /dev/dri", "the render node"),
    ("refusing 22 {}", "refused a submission"),
    ("gpusim -g 1 fault corrupt; {}", "output is wrong"),
    ("{} & until gpusim -g 1 window | grep -q 'gfx_enabled 1'; do sleep 0.1; "
     "done; kill $!; wait", "interrupted"),
    ("gpusim -g 1 fault hang; {}", "did not finish|hung"),
], ids=["no node", "refused", "corrupt", "interrupted", "hang"])
def test_a_load_that_fails_is_named_and_gives_no_verdict(guest, line, message):
    _, output = guest.attempt(
        line.format("amdgpu-perf doctor --gpu 1 --exercise --json") +
        "; gpusim -g 1 fault off")
    report = json.loads(output)
    failure, = [check for check in report["checks"]
                if check["verdict"] == "fail"]
    assert re.search(message, failure["text"]) and "0000:" not in output
    assert "blocks" not in report["gpus"][0]["exercise"]
    assert enables(guest, 1) == 0
