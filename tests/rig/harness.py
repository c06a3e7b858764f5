# SPDX-License-Identifier: MIT
"""Drives run-vm: once, or as a guest that stays up for many tests."""

import shlex
import subprocess
import tempfile
from pathlib import Path

TOP = Path(__file__).resolve().parents[2]
BUILD = TOP / "build"
PROGRAMS = TOP / "tests/guest/programs"
RUN_VM = TOP / "tools/run-vm"
PMUS = "/sys/bus/event_source/devices"
END = "end of command, status"

# The shared guest
GPUS = ["vega10", "vega10,absent_cus=0x5",
        "vega10,absent_ses=0x2,se2_absent_cus=0x8100,absent_rbs=0xc"]
FIRST = "0000:00:04.0"

# A chip of each family and event table. Some tests keep the rest for test-all.
TYPICAL = """bonaire polaris10 vega20 mi100 mi200 mi300x mi350 navi10 navi21
    navi31 strix navi48""".split()

PERFS = ["6.1", "6.12", "newest"]

TCC_HIT = 0x0b0014
TCC_MISS = 0x0b0016
SQ_WAVES = 0x060004

# Attributes for the "open" step of guest/programs/events.c.
GROUP = "read_format=8"
TIMES = "read_format=3"
SAMPLE_READ = "sample_type=16"


def in_machines(gpus):
    """Share GPUs out evenly over the fewest machines."""
    count = -(-len(gpus) // 16)
    return [gpus[n * len(gpus) // count:(n + 1) * len(gpus) // count]
            for n in range(count)]


def perfs_of(config):
    """Return the versions of perf that this run of pytest uses."""
    return PERFS if config.option.exhaustive else PERFS[:-1]


def run_vm(*words, **options):
    options.setdefault("input", "")
    return subprocess.run([RUN_VM, *words], text=True, capture_output=True,
                          **options)


class Guest:
    def __init__(self, kernel, gpus, *options):
        self.kernel = kernel
        self.nr_gpus = len(gpus)
        self.errors = tempfile.TemporaryFile("w+")
        programs = [BUILD / "l2-hits",
                    *(BUILD / "tests" / source.stem
                      for source in PROGRAMS.glob("*.c"))]
        self.process = subprocess.Popen(
            [RUN_VM, f"--kernel={kernel}", "--timeout=3000", *options,
             *(f"--gpu={gpu}" for gpu in gpus),
             *(f"--copy={program}" for program in programs)],
            stdin=subprocess.PIPE, stdout=subprocess.PIPE, stderr=self.errors,
            text=True, bufsize=1)

    def close(self):
        """run-vm's verdict covers kernel warnings and the model's rules."""
        self.process.communicate()
        self.errors.seek(0)
        assert self.process.returncode == 0, self.errors.read()

    def attempt(self, command):
        """Return a command's status, and its output and errors together."""
        if self.process.poll() is None:
            print(f"({command}\n) </dev/null 2>&1; echo {END} $?",
                  file=self.process.stdin)
            output = ""
            for line in self.process.stdout:
                text, found, status = line.partition(END)
                output += text
                if found:
                    return int(status), output
        self.process.wait()
        self.errors.seek(0)
        raise AssertionError(f"the guest has gone: {self.errors.read()}")

    def run(self, command):
        status, output = self.attempt(command)
        assert status == 0, f"{command}\n{output}"
        return output

    def files(self, directory):
        """Return the text of each file in a directory."""
        lines = self.run(f"cd {directory} && grep '' * /dev/null").splitlines()
        return dict(line.split(":", 1) for line in lines)

    def health(self):
        return {name: int(value) for name, value in
                self.files(f"{PMUS}/amdgpu0/health").items()}

    def stats(self, gpu=0):
        words = self.run(f"gpusim -g {gpu} stats").split()
        return dict(zip(words[::2], map(int, words[1::2])))

    def check_model(self):
        """Assert that there was no violation, and reset the statistics."""
        stats = self.run("; ".join(f"gpusim -g {gpu} stats --reset"
                                   for gpu in range(self.nr_gpus)))
        assert stats.count("violations 0\n") == self.nr_gpus, stats

    def perf_stat(self, events, work, options=""):
        """Return what perf counts for each event while the work runs."""
        output = self.run(
            f"perf stat -x ';' -o /tmp/counts {options} "
            f"-e {shlex.quote(','.join(events))} -- "
            f"sh -ec {shlex.quote(work)} >/dev/null && cat /tmp/counts")
        counts = [line.split(";")[0] for line in output.splitlines()
                  if ";" in line]
        return [int(count) if count.isdigit() else count for count in counts]

    def events(self, *steps):
        """Run guest/programs/events.c. Returns its lines, less each "ok"."""
        lines = self.run(shlex.join(["events", *steps])).splitlines()
        return [int(line) if line.isdigit() else line
                for line in lines if line != "ok"]
