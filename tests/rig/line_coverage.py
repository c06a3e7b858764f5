# SPDX-License-Identifier: MIT
"""A pytest plugin for the whole suite: it must run most of the module."""

import subprocess

import pytest

from rig.harness import TOP

COVERAGE = TOP / "tools/coverage"
AT_LEAST = "90"


def pytest_sessionstart(session):
    if not hasattr(session.config, "workerinput"):
        subprocess.run([COVERAGE, "--reset"], check=True)


@pytest.hookimpl(trylast=True)
def pytest_sessionfinish(session):
    if hasattr(session.config, "workerinput"):
        return
    print(flush=True)
    if subprocess.call([COVERAGE, "--at-least", AT_LEAST]):
        session.exitstatus = session.exitstatus or pytest.ExitCode.TESTS_FAILED
