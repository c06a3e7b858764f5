# SPDX-License-Identifier: MIT
"""Tests that fail on purpose, and those after them. test_rig.py runs them."""

import pytest

from rig.guest import shared
from rig.steps import OPEN, add
from rig.sysfs import PAUSED

guest = shared("6.12", ["vega10"], "--driver=standin")


def test_settings(guest):
    guest.run(f"echo 1 >{PAUSED}; gpusim drip TCC 20 1; : >/tmp/file; "
              ": >/same-guest; rmmod amdgpu_perf")


def test_restored(guest):
    guest.run("[ -e /same-guest ] && [ ! -e /tmp/file ]")
    guest.expect(OPEN, add(1), ("read 0", 1))
    guest.run("echo '<3>last words' >/dev/kmsg")


@pytest.mark.timeout(5, func_only=True)
def test_hang(guest):
    guest.run("sleep 9999")


def test_leftover(guest):
    guest.run("[ ! -e /same-guest ]")
    guest.run("sleep 8888 &")


def test_wrong_step(guest):
    guest.expect(OPEN, add(1), ("read 0", 1), ("read 0", 2), ("read 0", 3))
