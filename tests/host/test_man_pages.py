# SPDX-License-Identifier: MIT
"""The man pages, as man shows them, against the command and the library."""

import functools
import os
import re
import subprocess

import pytest

from rig.harness import BUILD, TOP

pytestmark = pytest.mark.xdist_group("manual")

SUBCOMMANDS = ["load", "list", "encode", "stat", "record", "top", "export",
               "hold", "exercise", "doctor", "btf"]
PAGES = [*(f"amdgpu-perf-{name}" for name in [*SUBCOMMANDS, "metrics"]),
         "amdgpu-perf", "libamdgpu-perf"]


def output(*words, **variables):
    done = subprocess.run(words, text=True, capture_output=True,
                          env=os.environ | variables)
    assert (done.returncode, done.stderr) == (0, "")
    return done.stdout


def options_in(text):
    return set(re.findall(r"(?<![\w-])(?:--[a-z][a-z-]+|-[A-Za-z]\b)", text))


@functools.cache
def options_of(subcommand):
    text = output(BUILD / "amdgpu-perf", subcommand, "--help")
    found = options_in("\n".join(re.findall(r"^  (-.*?)(?:  |$)", text, re.M)))
    assert found
    return found


@pytest.fixture(scope="module")
def man(tmp_path_factory):
    directory = tmp_path_factory.mktemp("man")
    output(TOP / "tools/gen-man", directory)
    return functools.cache(lambda page: output(
        "man", "--warnings=w", f"--manpath={directory}", page,
        MANWIDTH="80", LC_ALL="C.UTF-8"))


@pytest.mark.parametrize("page", PAGES)
def test_a_page_has_no_warning_and_cites_only_what_exists(man, page):
    text = man(page)
    assert re.search(rf"^NAME\n +{page} - \w", text, re.M)
    assert set(re.findall(r"([\w-]*amdgpu-perf[\w-]*)\(\d\)", text)) <= \
        set(PAGES)
    for file in re.findall(r"\w+\.rst", text):
        assert (TOP / "Documentation" / file).exists()


def test_each_subcommand_has_a_page_with_its_summary(man):
    jobs = dict(re.findall(r"^  (\w+) +(.*)",
                           output(BUILD / "amdgpu-perf", "--help"), re.M))
    assert set(jobs) == set(SUBCOMMANDS)
    for name, job in jobs.items():
        assert f"amdgpu-perf-{name} - {job}\n" in man(f"amdgpu-perf-{name}")


@pytest.mark.parametrize("subcommand", SUBCOMMANDS)
def test_every_option_is_in_its_page(man, subcommand):
    text = man(f"amdgpu-perf-{subcommand}")
    assert options_of(subcommand) <= options_in(text)
    synopsis = re.search(r"^SYNOPSIS\n(.*?)\n\n", text, re.M | re.S)[1]
    assert options_in(synopsis) <= options_of(subcommand)


def test_every_exported_function_is_in_the_librarys_page(man):
    exported = re.findall(r" T (\w+)@@AMDGPU_PERF_\d", output(
        "nm", "-D", "--defined-only", BUILD / "libamdgpu-perf.so.1"))
    declared = re.findall(r"(amdgpu_perf_\w+)\([^()]+\);\n", man(
        "libamdgpu-perf").partition("FUNCTIONS")[2])
    assert sorted(declared) == sorted(exported) and len(exported) >= 36
    assert man("amdgpu_perf_encode") == man("libamdgpu-perf")
