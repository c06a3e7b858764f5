# SPDX-License-Identifier: MIT
"""The test machine behind tools/run-vm, and the helpers its parts share."""

import fcntl
import shlex
import subprocess
import sys
from collections.abc import Iterator
from contextlib import contextmanager
from pathlib import Path

TOP = Path(__file__).resolve().parents[2]
BUILD = TOP / "build"


class Failure(Exception):
    """The machine failed, as opposed to the command that ran on it."""

    def __init__(self, cause: str, *evidence: str) -> None:
        super().__init__("\n".join([cause, *evidence]))


def say(message: str) -> None:
    print(f"{Path(sys.argv[0]).name}: {message}", file=sys.stderr, flush=True)


def run(*words: str | Path, cwd: Path | None = None, feed: str = "") -> str:
    """Return a program's output, which the user sees only if it fails."""
    command = [str(word) for word in words]
    done = subprocess.run(command, cwd=cwd, input=feed, capture_output=True,
                          text=True, errors="replace")
    if done.returncode:
        tail = (done.stdout + done.stderr).splitlines()[-40:]
        raise Failure(f"{shlex.join(command)} failed:", *tail)
    return done.stdout


@contextmanager
def locked(path: Path) -> Iterator[None]:
    """Keep runs that go side by side out of each other's way."""
    path.parent.mkdir(parents=True, exist_ok=True)
    with path.open("w") as lock:
        fcntl.flock(lock, fcntl.LOCK_EX)
        yield
