# SPDX-License-Identifier: MIT
"""Plays steps with events.c or library.c, and names the first wrong one.

A step is a string, or a tuple of that string and the lines that it must print:
("read 0", 16). An open that succeeds prints nothing.
"""

import re
import shlex

import pytest


def parse(line):
    """A number is an int, and several are a tuple."""
    if not re.fullmatch(r"\d+( \d+)*", line):
        return line
    return tuple(map(int, line.split())) if " " in line else int(line)


def play(guest, steps, program="events"):
    """Return the lines of the steps that are only strings."""
    texts = [step[0] if isinstance(step, tuple) else step for step in steps]
    status, output = guest.attempt(shlex.join([program, "-f", *texts]))
    results = [[parse(line) for line in part.splitlines() if line != "ok"]
               for part in output.split("\f")]
    unchecked, report, wrong = [], [], []
    for number, (step, text, lines) in enumerate(zip(steps, texts, results),
                                                 1):
        report.append(f"{number:3}  {text}" + f"  -> {lines}" * bool(lines))
        if status and number == len(results):
            wrong.append(f"step {number}, {text}, failed: {lines}")
        elif not isinstance(step, tuple):
            unchecked += lines
        elif lines != list(step[1:]):
            wrong.append(f"step {number}, {text}, printed {lines}, "
                         f"not {list(step[1:])}")
    # pytest shows this with any failure of the test.
    print(*report, sep="\n")
    if wrong:
        pytest.fail(wrong[0])
    return unchecked
