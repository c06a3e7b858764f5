# SPDX-License-Identifier: MIT
"""A test that hangs or changes its guest costs one result, and says why."""

import re
import sys

import pytest

from rig.checkout import attempt
from rig.harness import TOP


@pytest.mark.timeout(3600)      # the other pytest may have to fill the cache
def test_each_failure_costs_one_result():
    report = attempt(sys.executable, "-m", "pytest", "-n0",
                     TOP / "tests/guest/failing.py").stdout
    assert re.findall(r"::test_(\w+) ([A-Z]+) ", report) == [
        ("settings", "PASSED"), ("restored", "PASSED"), ("hang", "FAILED"),
        ("leftover", "PASSED"), ("leftover", "ERROR"),
        ("wrong_step", "FAILED")], report
    for pattern in [r"Timeout.*\$ sleep 9999.*last words",
                    r"left the guest changed: [^\n]*8888",
                    r"step 4, read 0, printed \[1\], not \[2\]"]:
        assert re.search(pattern, report, re.S), report
