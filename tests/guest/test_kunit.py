# SPDX-License-Identifier: MIT
"""Runs the KUnit suites, and reports each case as a test."""

import re

import pytest

from rig.harness import TOP

CASES = [(path.stem.removesuffix("_test"), case)
         for path in sorted((TOP / "kernel/tests").glob("*_test.c"))
         for case in re.findall(r"KUNIT_CASE\w*\((\w+)", path.read_text())]


@pytest.fixture(scope="session")
def results(machine):
    machine.run("modprobe amdgpu_perf_kunit")
    return {suite: machine.run(
        f"cat /sys/kernel/debug/kunit/amdgpu_perf_{suite}/results")
        for suite in {suite for suite, _ in CASES}}


@pytest.mark.kernels("debug")
@pytest.mark.parametrize("suite, case", CASES)
def test_kunit(results, suite, case):
    assert re.search(rf"^    ok \d+ {case}$", results[suite], re.M), \
        results[suite]
