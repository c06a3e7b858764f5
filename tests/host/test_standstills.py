# SPDX-License-Identifier: MIT
"""A GPU that is paused or fails its self-test is never shown as idle.

On the host, as test_stat.py is. There too a paused GPU's events seem to run.
"""

import os
import re
import socket
import subprocess
import time
from urllib.request import ProxyHandler, build_opener

import pytest

from guest.test_monitoring import eventually, value
from host.test_stat import PMU, Host, column, counter, gpu_files
from rig import fake_sysfs
from rig.harness import BUILD

PAUSE = f"echo 1 >{PMU}0/paused; echo 1 >{PMU}0/health/pauses"
RESUME = f"echo 0 >{PMU}0/paused"
REFUSAL = r"amdgpu-perf: GPU 1 \(0000:04:00.0\) failed .*self-test.*log.*\n"


@pytest.fixture
def host(tmp_path):
    return Host(tmp_path)


@pytest.fixture
def second_is_mute(host):
    fake_sysfs.add_gpu(host.root, 1, "vega10", {**gpu_files(), "mute": 1})


def test_stat_through_a_pause(host):
    rows = host.stat("-e tcc_hit -I 100 --summary", ms=500,
                     script=[(200, PAUSE), (400, RESUME)])
    assert column(rows, "value") == [
        2_000_000, 2_000_000, None, None, 2_000_000, 6_000_000]
    assert column(rows, "doubts") == [[], *[["pauses"]] * 3, [], ["pauses"]]
    assert column(rows, "exact") == [True, False, False, False, True, False]


def test_stat_and_top_begun_in_a_pause(host):
    subprocess.run(PAUSE, shell=True, cwd=host.root, check=True)
    assert len(re.findall(r" not counted .* 0.00%  in doubt: pauses$",
                          host.text("stat -e tcc_hit -M waves"), re.M)) == 2
    frame = host.text("top -n 1 -I 100")
    assert " paused\n" in frame and frame.count("no value") == 6
    assert re.search(r"^L2  \?+$", frame, re.M)


def test_record_through_a_pause(host):
    host.run("record -e tcc_hit", ms=40, script=[(10, PAUSE)])
    assert counter(host.trace(), "tcc_hit") == [(0, ("count", 200000))]
    assert [event["args"] for event in host.trace() if event["ph"] == "X"] == [
        {"doubts": ["pauses"], "no_value": lacking}
        for lacking in ([], *[["tcc_hit"]] * 3)]


@pytest.mark.parametrize("words", ["stat --gpu 0,1", "record --gpu 1"])
def test_a_refusal_of_a_chosen_gpu_is_a_failure(host, second_is_mute, words):
    status, output, errors = host.run(words)
    assert (status, output) == (1, "") and re.fullmatch(REFUSAL, errors)


def test_a_refusal_of_the_only_gpu_is_a_failure(host):
    fake_sysfs.write(host.root / f"{PMU}0", {"mute": 1})
    status, output, errors = host.run("stat")
    assert (status, output) == (1, "") and "self-test" in errors


def test_stat_goes_on_with_the_others_and_tries_again(host, second_is_mute):
    status, output, errors = host.run(
        "stat -e tcc_hit -I 5000", ms=15000, script=[(1, f"rm {PMU}1/mute")])
    assert status == 0 and re.fullmatch(REFUSAL, errors)
    lines = re.findall(r" ([01])  tcc_hit +(.*?) +([\d.]+)%", output)
    assert lines[::2] == [("0", "100,000,000", "100.00")] * 3 + \
        [("0", "300,000,000", "100.00")]
    assert lines[1::2] == [("1", "not counted", "0.00")] * 2 + [
        ("1", "100,000,000", "100.00"), ("1", "100,000,000", "33.33")]


def test_top_gives_the_reason(host, second_is_mute):
    status, frame, errors = host.run("top -n 1 -I 100")
    assert status == 0 and re.search(r"GPU 1 .* refused +no value", frame)
    assert errors.split()[1:] == frame.rpartition("refused")[2].split()


def test_export_flags_a_refusal_until_it_ends(host, second_is_mute):
    def scrape():
        with build_opener(ProxyHandler({})).open(
                f"http://{address}/metrics", timeout=60) as answer:
            return answer.read().decode()

    with socket.create_server(("127.0.0.1", 0)) as spare:
        address = f"127.0.0.1:{spare.getsockname()[1]}"
    with subprocess.Popen(
            [BUILD / "amdgpu-perf", "export", "--listen", address],
            stderr=subprocess.PIPE, text=True, env=os.environ | {
                "SYSFS_PATH": str(host.root), "FAKE_END_MS": str(10**13),
                "LD_PRELOAD": str(BUILD / "tests/fake_perf.so")}) as export:
        try:
            assert re.fullmatch(REFUSAL, export.stderr.readline())
            assert "serving" in export.stderr.readline()
            with socket.create_connection(address.split(":")) as slow:
                time.sleep(0.5)
                slow.sendall(b"HEAD /metrics HTTP/1.0\r\n\r\n")
                assert b" 200 " in slow.recv(100)
            text = scrape()
            assert re.findall(r"gpu_refused{.*} (.)", text) == ["0", "1"]
            assert re.findall(r'_total{gpu="(.)".*tcc_hit', text) == ["0"]

            (host.root / f"{PMU}1/mute").unlink()
            eventually(lambda: value(scrape(), "gpu_refused", gpu=1) == 0)
            assert eventually(lambda: value(scrape(), "events_total", gpu=1,
                                            event="tcc_hit")) > 0
        finally:
            export.kill()
