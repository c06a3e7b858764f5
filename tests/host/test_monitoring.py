# SPDX-License-Identifier: MIT
"""top and export, with fake_perf.c for the kernel."""

import os
import re
import socket
import subprocess
import time
from urllib.request import ProxyHandler, build_opener

import pytest

from rig import fake_sysfs
from rig.exporter import value
from rig.fake_host import REFUSAL
from rig.fake_sysfs import PMU, gpu_files
from rig.harness import BUILD, eventually


class Terminal:
    """top under tmux, with fake_perf.c for the kernel."""

    def __init__(self, root, gpus, variables):
        self.root = root
        for number in range(gpus):
            fake_sysfs.add_gpu(root, number, "vega10", gpu_files())
        self.tmux(
            "new-session", "-d", "-x80", "-y24",
            f"{variables} SYSFS_PATH={root} FAKE_END_MS={10**12} "
            f"LD_PRELOAD={BUILD}/tests/fake_perf.so {BUILD}/amdgpu-perf top "
            f"-I 100; echo status $?; sleep 600")

    def tmux(self, *words):
        return subprocess.run(
            ["tmux", "-u", "-f/dev/null", f"-S{self.root}/socket", *words],
            check=True, capture_output=True, encoding="utf-8").stdout

    def showing(self, pattern, *options):
        def look():
            screen = self.tmux("capture-pane", "-p", *options)
            return re.search(pattern, screen, re.M | re.S) and screen
        return eventually(look)


@pytest.fixture
def terminal(tmp_path):
    started = []

    def start(gpus=1, variables="LC_ALL=C.UTF-8"):
        started.append(Terminal(tmp_path, gpus, variables))
        return started[0]

    yield start
    started[0].tmux("kill-server")


def test_top_fits_eight_gpus_in_80_by_24_and_takes_keys(terminal):
    top = terminal(8)
    screen = top.showing(r"^> GPU 0 .*^CU ")
    assert "GPU 7" in screen and "write_bandwidth" in screen
    top.tmux("send-keys", "j", "Down", "k")
    top.showing(r"^> GPU 1 ")
    top.tmux("send-keys", "q")
    top.showing("status 0")


def test_top_follows_a_resize(terminal):
    top = terminal()
    top.showing(r"^ +l2_hit_rate[^\n]{65}$")
    top.tmux("resize-window", "-x120", "-y40")
    top.showing(r"^ +l2_hit_rate[^\n]{105}$")
    top.tmux("resize-window", "-x5", "-y2")
    top.showing(r"^amdgp$")


@pytest.mark.parametrize("variables, coloured, unicode", [
    ("LC_ALL=C.UTF-8", True, True), ("LC_ALL=C NO_COLOR=1", False, False)])
def test_top_heeds_the_locale_and_no_color(terminal, variables, coloured,
                                           unicode):
    screen = terminal(1, variables).showing("CU ", "-e")
    assert bool(re.search(r"\x1b\[3[123]m", screen)) == coloured
    assert screen.isascii() != unicode


def test_top_gives_a_late_gpu_no_history_of_anothers(host):
    fake_sysfs.add_gpu(host.root, 1, "vega10", gpu_files())
    bound = host.root / f"{PMU}0/format/selector"
    bound.unlink()
    frame = host.text("top -n 6 -I 100", script=[(350, f": >{bound}")]) \
        .rpartition("amdgpu-perf top")[2]
    histories = re.findall(r"l2_hit_rate .* (\S+)$", frame, re.M)
    assert list(map(len, histories)) == [2, 6]


def test_top_gives_the_reason(host):
    host.add_gpu_that_fails_its_self_test()
    status, frame, errors = host.run("top -n 1 -I 100")
    assert status == 0 and re.search(r"GPU 1 .* refused +no value", frame)
    assert errors.split()[1:] == frame.rpartition("refused")[2].split()


def test_export_flags_a_refusal_until_it_ends(host):
    def scrape():
        with build_opener(ProxyHandler({})).open(
                f"http://{address}/metrics", timeout=60) as answer:
            return answer.read().decode()

    host.add_gpu_that_fails_its_self_test()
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

            (host.root / f"{PMU}1/fails_self_test").unlink()
            eventually(lambda: value(scrape(), "gpu_refused", gpu=1) == 0)
            assert eventually(lambda: value(scrape(), "events_total", gpu=1,
                                            event="tcc_hit")) > 0
        finally:
            export.kill()
