# SPDX-License-Identifier: MIT
"""A guest that stays up for many tests."""

import json
import shlex
import subprocess
import tempfile
from contextlib import ExitStack, suppress

import pytest

from rig import scenario, state
from rig.harness import BUILD, PROGRAMS, started_vm
from rig.sysfs import PMUS

END = "end of command, status"
LIFE_SECONDS = 4 * 3600     # only a guest that has lost pytest gets this old
CLOSE_SECONDS = 600         # to shut down, which may include kmemleak's scans
GRACE_SECONDS = 30          # the same after a failure


def shared(*words, **options):
    """Return a fixture for the Guest of these arguments."""
    return pytest.fixture(lambda boot: boot(*words, **options))


class Guest:
    """Boots at its first command, and again at the first after it has ended.

    The options are run-vm's. "setup" is a command to run after each boot.
    """

    used = set()    # by the test that is running

    def __init__(self, kernel, gpus, *options, setup=":"):
        self.kernel, self.gpus = kernel, gpus
        self.options, self.setup = options, setup
        self.process = None

    def boot(self):
        programs = [BUILD / "l2-hits", *(BUILD / "tests" / source.stem
                                         for source in PROGRAMS.glob("*.c"))]
        self.resources = ExitStack()
        self.errors = self.resources.enter_context(
            tempfile.TemporaryFile("w+"))
        self.process, self.console = self.resources.enter_context(started_vm(
            f"--kernel={self.kernel}", f"--timeout={LIFE_SECONDS}",
            *self.options, *(f"--gpu={gpu}" for gpu in self.gpus),
            *(f"--copy={program}" for program in programs),
            stderr=self.errors))
        self.run(self.setup)
        self.as_booted = state.read(self)

    def end(self, patience):
        """Return run-vm's status, and its errors with the console's end."""
        Guest.used.discard(self)
        if not self.process:
            return 0, ""
        process, self.process = self.process, None
        with self.resources:
            with suppress(subprocess.TimeoutExpired):
                process.communicate(timeout=patience)
            self.errors.seek(0)
            console = self.console.read_text(errors="replace").splitlines() \
                if self.console.exists() else []
            return process.returncode, "\n".join([
                self.errors.read() + "The console:", *console[-100:]])

    def close(self):
        """run-vm's verdict covers kernel warnings and the model's rules."""
        status, report = self.end(CLOSE_SECONDS)
        assert status == 0, report

    def abandon(self):
        """End the guest, even if it hangs, and return what it has to show."""
        return f"$ {self.command}\n{self.output}" + \
            self.end(GRACE_SECONDS if self.answered else 0)[1]

    def restore(self):
        """Undo a test's settings, and fail if it changed anything else."""
        changes = state.restore(self, self.as_booted)
        assert not changes, f"the test left the guest changed: {changes}"
        Guest.used.discard(self)

    def attempt(self, command):
        """Return a command's status, and its output and errors together."""
        if not self.process:
            self.boot()
        Guest.used.add(self)
        self.command, self.output, self.answered = command, "", False
        if self.process.poll() is None:
            print(f"({command}\n) </dev/null 2>&1; echo {END} $?",
                  file=self.process.stdin)
            for line in self.process.stdout:
                text, self.answered, status = line.partition(END)
                self.output += text
                if self.answered:
                    return int(status), self.output
        _, report = self.end(GRACE_SECONDS)
        raise AssertionError(f"the guest has gone: {report}")

    def run(self, command):
        status, output = self.attempt(command)
        assert status == 0, f"{command}\n{output}"
        return output

    def files(self, directory):
        """Return the text of each file in a directory."""
        lines = self.run(f"cd {directory} && grep '' * /dev/null").splitlines()
        return dict(line.split(":", 1) for line in lines)

    def numbers(self, command):
        """Return what a command prints as lines of a name and a number."""
        return {name: int(value, 0) for name, value in
                map(str.split, self.run(command).splitlines())}

    def health(self, gpu=0, directory="health"):
        return {name: int(value) for name, value in
                self.files(f"{PMUS}/amdgpu{gpu}/{directory}").items()}

    def stats(self, gpu=0):
        """Return the model's counts of accesses since the test began."""
        return self.numbers(f"gpusim -g {gpu} stats")

    def perf_stat(self, events, work, options=""):
        """Return what perf counts for each event while the work runs."""
        output = self.run(
            f"perf stat -x ';' -o /tmp/counts {options} "
            f"-e {shlex.quote(','.join(events))} -- "
            f"sh -ec {shlex.quote(work)} >/tmp/truth && cat /tmp/counts")
        return [scenario.parse(line.split(";")[0])
                for line in output.splitlines() if ";" in line]

    def stat(self, words, work):
        """Return amdgpu-perf stat's rows. The work sees them in "out"."""
        return list(map(json.loads, self.run(
            f"cd /tmp; amdgpu-perf stat --json -o out {words} -- "
            f"sh -ec {shlex.quote(work)} >truth && cat out").splitlines()))

    def truth(self):
        """Return the totals that "gpusim run" printed in the last work."""
        return self.numbers("cat /tmp/truth")

    def library(self, *steps):
        """As events(), with guest/programs/library.c."""
        return scenario.play(self, steps, "library")

    def events(self, *steps):
        """Play a scenario, and return what its unchecked steps print."""
        return scenario.play(self, steps)

    def expect(self, *steps):
        """Play a scenario whose unchecked steps must print nothing."""
        scenario.play(self, [step if isinstance(step, tuple) else (step,)
                             for step in steps])
