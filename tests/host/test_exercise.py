# SPDX-License-Identifier: MIT
"""The loads of exercise: their words against LLVM's, and bad usage."""

import re
import struct
import subprocess

import pytest

from rig import fake_sysfs
from rig.checkout import attempt
from rig.harness import BUILD, TOP

SUBMIT = TOP / "userspace/lib/submit"
LOADS = ["alu", "read", "write"]
# Every target of a supported chip, under the encoding that it takes.
TARGETS = {
    "gfx7": "700 701 702 703 704 705",
    "gfx8": "801 802 803 805 810 900 902 904 906 908 909 90a 90c 942 950",
    "gfx10": "1010 1011 1012 1013 1030 1031 1032 1033 1034 1035 1036",
    "gfx11": "1100 1101 1102 1103 1150 1151 1152 1153",
    "gfx12": "1200 1201",
}


def assembled(target, directory):
    """Return the words of each load."""
    subprocess.run(["llvm-mc-22", "-triple=amdgcn-amd-amdhsa", "-filetype=obj",
                    f"-mcpu=gfx{target}", "--fatal-warnings", "-o", "all.o",
                    SUBMIT / "shaders.s"], cwd=directory, check=True)
    subprocess.run(["llvm-objcopy-22", "all.o",
                    *(f"--dump-section=.text.{load}={load}"
                      for load in LOADS)], cwd=directory, check=True)
    return {load: [word for word, in struct.iter_unpack(
        "<I", (directory / load).read_bytes())] for load in LOADS}


@pytest.mark.parametrize("encoding", TARGETS)
def test_the_words_are_those_of_llvm_mc(encoding, tmp_path):
    text = re.sub(r"/\*.*?\*/", "", (SUBMIT / "shaders.c").read_text())
    kept = {load: [int(word, 16) for word in re.findall(r"\w+", body)]
            for load, body in re.findall(
                rf" {encoding}_(\w+)\[\] = {{(.*?)}}", text, re.S)}
    for target in TARGETS[encoding].split():
        assert kept == assembled(target, tmp_path), target


def on_the_host(sysfs, words):
    done = attempt(BUILD / "amdgpu-perf", "exercise", *words.split(),
                   SYSFS_PATH=sysfs)
    assert (done.stdout, done.stderr.count("\n")) == ("", 1)
    return done.returncode, done.stderr


@pytest.mark.parametrize("words, message", [
    ("", "alu, read or write"),
    ("copy", "alu, read or write"),
    ("alu read", "alu, read or write"),
    ("alu --waves 0", "from 1 to 1048576"),
    ("alu --waves 1048577", "from 1 to 1048576"),
    ("alu --waves 1e3", "from 1 to 1048576"),
    ("alu --bytes 4096", "a number of waves"),
    ("read --waves 4", "a number of bytes"),
    ("read --bytes 0", "from 1024 to 1073741824"),
    ("write --bytes 1073742848", "from 1024 to 1073741824"),
    ("write --bytes 5000", "a multiple of 1024"),
    ("alu --gpu -1", "--gpu takes"),
    ("alu --hold", "unrecognized option"),
])
def test_bad_usage(tmp_path, words, message):
    status, error = on_the_host(tmp_path, words)
    assert status == 2 and message in error


@pytest.mark.parametrize("words, message", [
    ("alu", "GPU 1 has no render node"),
    ("alu --gpu 0", "amdgpu is not bound to GPU 0"),
    ("alu --gpu 2", "there is no GPU 2"),
])
def test_a_gpu_that_cannot_run_it(tmp_path, words, message):
    fake_sysfs.add_gpu(tmp_path, 0, "vega10", bound=False)
    fake_sysfs.add_gpu(tmp_path, 1, "vega10")
    status, error = on_the_host(tmp_path, words)
    assert status == 1 and message in error
