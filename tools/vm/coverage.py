# SPDX-License-Identifier: MIT
"""Keeps gcov's counts from each run on the debug kernel."""

import tarfile
import tempfile
from pathlib import Path

from . import BUILD

RUNS = BUILD / "coverage"
OBJECTS = BUILD / "linux-debug/kernel"


def keep(archive: Path) -> None:
    """Take the guest's gcov directory, which mirrors the paths of the build."""
    RUNS.mkdir(exist_ok=True)
    home = Path(tempfile.mkdtemp(dir=RUNS))
    with tarfile.open(archive) as tar:
        for member in tar:
            path = Path("/", member.name)
            if path.suffix == ".gcda" and path.is_relative_to(OBJECTS) and \
                    (counts := tar.extractfile(member)):
                copy = home / path.relative_to(OBJECTS)
                copy.parent.mkdir(parents=True, exist_ok=True)
                copy.write_bytes(counts.read())
