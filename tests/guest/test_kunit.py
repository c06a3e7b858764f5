# SPDX-License-Identifier: MIT
"""Runs the KUnit suites on two kernels, and reports each case as a test."""

import functools
import re

import pytest

from rig.harness import TOP, run_vm

CASES = [(path.stem.removesuffix("_test"), case)
         for path in sorted((TOP / "kernel/tests").glob("*_test.c"))
         for case in re.findall(r"KUNIT_CASE\w*\((\w+)", path.read_text())]
ONLY_KCSAN = ("threads", "cpus_run_at_the_same_time")


@functools.cache
def run_suites(kernel, suites="*", parameters=""):
    return run_vm(f"--kernel={kernel}", "--no-load", "--", f"""set -e
        cd /sys/module/kunit/parameters
        echo -n 'amdgpu_perf_{suites}' >filter_glob
        modprobe amdgpu_perf_kunit {parameters}
        grep -H '' /sys/kernel/debug/kunit/*/results""")


def check(kernel, suite, case):
    done = run_suites(kernel)
    assert done.returncode == 0, done.stderr
    results = "".join(re.findall(rf"_{suite}/results:(.*\n)", done.stdout))
    assert re.search(rf"^    ok \d+ {case}$", results, re.M), results


@pytest.mark.kernels("debug")
@pytest.mark.parametrize("suite, case",
                         [each for each in CASES if each != ONLY_KCSAN])
def test_under_kasan_and_lockdep(kernel, suite, case):
    check(kernel, suite, case)


@pytest.mark.xdist_group("kcsan")
@pytest.mark.parametrize("suite, case", CASES)
def test_under_kcsan(suite, case):
    check("kcsan", suite, case)


@pytest.mark.xdist_group("kcsan")
def test_a_data_race_fails_the_run():
    done = run_suites("kcsan", "threads", "race=1")
    assert done.returncode == 125 and re.search(
        r"BUG: KCSAN: data-race in .*gpmu_vcounter_is_current", done.stderr), \
        done.stderr
