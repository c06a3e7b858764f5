# SPDX-License-Identifier: MIT
"""gcov's counts for the module, from each run on the debug kernel."""

import json
import tarfile
import tempfile
from collections import Counter, defaultdict
from pathlib import Path

from . import BUILD, TOP, Failure, run

RUNS = BUILD / "coverage"
OBJECTS = BUILD / "linux-debug/kernel"


def keep(archive: Path) -> None:
    """Take the guest's gcov directory, which mirrors the build's paths."""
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
                copy.with_suffix(".gcno").symlink_to(path.with_suffix(".gcno"))


def merged() -> dict[str, Counter[int]]:
    """Return how often each line of each file ran, in the current build."""
    module = OBJECTS / "amdgpu_perf.ko"
    files: dict[str, Counter[int]] = defaultdict(Counter)
    for home in RUNS.glob("*"):
        counts = list(home.rglob("*.gcda"))
        if not counts or not module.exists() or \
                home.stat().st_mtime < module.stat().st_mtime:
            continue
        reports = run("gcov", "--json-format", "--stdout", *counts)
        for report in map(json.loads, reports.splitlines()):
            for file in report["files"]:
                path = Path(report["current_working_directory"],
                            file["file"]).resolve()
                # Not Linux's inline functions.
                if path.is_relative_to(TOP / "kernel"):
                    for line in file["lines"]:
                        files[str(path.relative_to(TOP))][
                            line["line_number"]] += line["count"]
    if not files:
        raise Failure("the module has not run on the debug kernel since it "
                      "was built")
    return files
