# SPDX-License-Identifier: MIT
"""The guest's versions of perf.

Debian 12's is in the snapshot. The others go with a run's files, each in a
directory with its own libraries, so that one snapshot serves any choice.
"""

import shutil
import tempfile
from collections.abc import Sequence
from pathlib import Path

from . import Failure, backports, cache
from .root import LOADER, Root, libraries_of

DEFAULT = "6.1"
SUITES = dict(zip(["6.12", "newest"], backports.SUITES))
NAMES = [DEFAULT, *SUITES]


def _place(name: str) -> str:
    return f"opt/perf-{name}"


def _fetch(name: str, home: Path) -> None:
    with tempfile.TemporaryDirectory(dir=cache.CACHE) as packages:
        root = Path(packages)
        backports.unpack_program("linux-perf", SUITES[name], root)
        program, libraries = root / "usr/bin/perf", root / backports.LIBRARIES
        needed = libraries_of(program, libraries / LOADER, str(libraries))
        for soname, found in {**needed, LOADER: libraries / LOADER}.items():
            if not found.is_relative_to(root):
                raise Failure(f"perf of {SUITES[name]} came without {soname}")
            shutil.copy(found, home / soname)
        backports.relocate(root, program, f"/{_place(name)}")
        shutil.copy(program, home)


def _get(name: str) -> Path:
    return cache.entry(f"perf-{name}", f"fetching Debian's {name} perf",
                       lambda home: _fetch(name, home), _place(name))


def add(root: Root, names: Sequence[str]) -> None:
    """Add each as perf-NAME, and put the first before the snapshot's perf."""
    for name in dict.fromkeys(names):
        program = "/bin/perf"
        if name != DEFAULT:
            shutil.copytree(_get(name), root.place(_place(name)))
            program = f"/{_place(name)}/perf"
        # By way of a script, as perf takes "perf-WORD" for a subcommand.
        script = root.place(f"bin/perf-{name}")
        script.write_text(f'#!/bin/sh\nexec {program} "$@"\n')
        script.chmod(0o755)
    if names:
        root.add("usr/local/bin/perf", root.path / f"bin/perf-{names[0]}")
