# SPDX-License-Identifier: MIT
"""Where things are, how tests wait, and single runs of tools/run-vm."""

import signal
import subprocess
import tempfile
import time
from contextlib import contextmanager
from pathlib import Path

TOP = Path(__file__).resolve().parents[2]
BUILD = TOP / "build"
PROGRAMS = TOP / "tests/guest/programs"
RUN_VM = TOP / "tools/run-vm"

PERFS = ["6.1", "6.12", "newest"]


def perfs_of(config):
    """Return the versions of perf that this run of pytest uses."""
    return PERFS if config.option.exhaustive else PERFS[:-1]


def eventually(attempt):
    """Return the first true result. The test's timeout bounds the wait."""
    while not (result := attempt()):
        time.sleep(0.1)
    return result


@contextmanager
def untimed():
    """Stop the timer that pytest-timeout has set for the test."""
    left, _ = signal.setitimer(signal.ITIMER_REAL, 0)
    try:
        yield
    finally:
        if left:
            signal.setitimer(signal.ITIMER_REAL, left)


@contextmanager
def started_vm(*words, **options):
    """Yield run-vm's process once QEMU runs, and the file of its console.

    Until then run-vm builds and fills the cache, which no timeout counts.
    """
    streams = dict.fromkeys(["stdin", "stdout", "stderr"], subprocess.PIPE)
    with tempfile.TemporaryDirectory() as scratch:
        console = Path(scratch, "console")
        with subprocess.Popen([RUN_VM, f"--console={console}", *words],
                              text=True, bufsize=1,
                              **streams | options) as process:
            try:
                with untimed():
                    eventually(lambda: console.exists() or
                               process.poll() is not None)
                yield process, console
            finally:
                process.terminate()


def run_vm(*words, input="", **options):
    with started_vm(*words, **options) as (process, _):
        output = process.communicate(input)
    return subprocess.CompletedProcess(words, process.returncode, *output)
