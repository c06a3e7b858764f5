# SPDX-License-Identifier: MIT
"""top and export on the model."""

import json
import re
import socket
import subprocess
import threading
from contextlib import suppress
from http.server import BaseHTTPRequestHandler, HTTPServer
from urllib.parse import urlencode
from urllib.request import ProxyHandler, build_opener

import pytest

from rig.exporter import value
from rig.guest import shared
from rig.harness import TOP, eventually
from rig.sysfs import DRIVER, FIRST, device
from vm import cache

pytestmark = pytest.mark.xdist_group("monitoring")

SCRAPE = "wget -qO- http://127.0.0.1:9410/metrics"

guest = shared("6.12", ["vega10", "mi300x"], "--driver=standin",
               setup="ip link set lo up; "
                     f"echo DPX >{device(1)}/current_compute_partition")


def test_top_shows_a_bad_stride_and_an_idle_engine(guest):
    busy = " + ".join(f"rate TA 15 1000000 --se {se}" for se in (0, 1, 3))
    frame = guest.run(
        f"gpusim rate TCC 3 1000000 --instance 5 + rate GRBM 0 1000000 + "
        f"{busy}; amdgpu-perf top --gpu 0 -n 1")
    assert re.search(r"^L2  \.{20}@{4}\.{40}$", frame, re.M), frame
    assert re.search(r"^CU  [#@]{16} [#@]{16} \.{16} [#@]{16}$", frame, re.M)


def test_top_outlasts_a_gpu(guest):
    frames = guest.run(f"""
        cd /tmp; amdgpu-perf top --gpu 0 -I 300 >frames &
        until grep -q CU frames; do sleep 0.2; done
        echo {FIRST} >{DRIVER}/unbind
        until grep -q gone frames; do sleep 0.2; done
        echo {FIRST} >{DRIVER}/bind
        while grep GPU frames | tail -n 1 | grep -q gone; do sleep 0.2; done
        kill $!; wait $! && cat frames""")
    assert "no value" in frames


@pytest.fixture
def exporter(guest):
    def start(command="amdgpu-perf export"):
        guest.run(f"{command} >/tmp/export.log 2>&1 & echo $! >/tmp/export.pid"
                  f"; until {SCRAPE} >/dev/null 2>&1; do "
                  "kill -0 $! || exit; sleep 0.2; done")

    yield start
    if guest.process:
        guest.run("kill $(cat /tmp/export.pid)")


@pytest.fixture(scope="module")
def prometheus():
    return cache.entry("prometheus", "fetching Debian's Prometheus",
                       lambda home: cache.unpack(["prometheus"], home)
                       ) / "usr/bin"


def check_metrics(prometheus, text):
    done = subprocess.run([prometheus / "promtool", "check", "metrics"],
                          input=text, capture_output=True, text=True)
    assert (done.returncode, done.stdout + done.stderr) == (0, "")


def test_export_counts_by_partition_beside_another_user(guest, exporter,
                                                        prometheus):
    exporter()
    assert guest.perf_stat(
        ["amdgpu0/tcc_req/", "amdgpu0/tcc_read/", "amdgpu0/tcc_hit/"],
        "gpusim add TCC 20 3 + add TCC 22 1 + add TCC 3 4 + add TCC 15 2 + "
        "-g 1 add TCC 17 10 --xcc 6") == [64, 32, 48]
    text = guest.run(SCRAPE)
    check_metrics(prometheus, text)
    assert value(text, "events_total", event="tcc_hit", chip="vega10",
                 pci_address=FIRST, partition="all") == 48
    assert value(text, "metric", metric="l2_hit_rate", gpu=0) == 75
    assert [value(text, "events_total", event="tcc_hit", chip="mi300x",
                  partition=n) for n in (0, 1)] == [0, 160]
    assert "127.0.0.1:9410 " in guest.run("netstat -ltn")


def test_export_outlasts_resets_and_rebinds_in_constant_memory(guest,
                                                               exporter):
    exporter("amdgpu-perf export --gpu 0")
    usage = ("pid=$(cat /tmp/export.pid); grep VmData /proc/$pid/status; "
             "ls /proc/$pid/fd | wc -l")
    usages = []
    for done in range(1, 5):
        guest.run(f"echo {FIRST} >{DRIVER}/unbind")
        assert value(guest.run(SCRAPE), "gpu_up") == 0
        guest.run(f"echo {FIRST} >{DRIVER}/bind; {SCRAPE}; "
                  "cat /sys/kernel/debug/dri/0/amdgpu_gpu_recover; sleep 0.3; "
                  f"gpusim add TCC 20 1; for i in 1 2 3; do {SCRAPE}; done")
        text = guest.run(SCRAPE)
        assert value(text, "events_total", event="tcc_hit") == 16 * done
        usages.append(guest.run(usage))
    assert value(text, "health_total", cause="resets") >= 4
    assert usages[1] == usages[-1]


def test_the_manuals_pause_gives_no_zeros(guest, exporter, prometheus):
    """The other profiler is here each of our own ways to count."""
    manual = (TOP / "Documentation/monitoring.rst").read_text()
    lend = re.search(r"^  echo 1 >.*\n(  .*\n)+", manual, re.M)[0]
    exporter("amdgpu-perf export --gpu 0")
    guest.run(f"""
        cd /tmp; gpusim add TCC 20 1; {SCRAPE}
        echo '{SCRAPE} >/dev/null; gpusim add TCC 20 100; {SCRAPE} >scraped
              amdgpu-perf stat --gpu 0 -e tcc_hit -- true >stat
              amdgpu-perf top --gpu 0 -n 1 -I 50 >top
              region true tcc_hit >region 2>&1; true' >other-profiler
        chmod +x other-profiler
        {lend}""")
    text = guest.run("cat /tmp/scraped")
    check_metrics(prometheus, text)
    assert value(text, "gpu_paused") == value(text, "gpu_up") == 1
    assert value(text, "counted_ratio", event="tcc_hit") == 0
    assert not re.search(r"^amdgpu_perf_(events_total|metric){", text, re.M)
    assert re.search("tcc_hit +not counted", guest.run("cat /tmp/stat"))
    assert re.search(r"paused\s+gpu_busy +no value", guest.run("cat /tmp/top"))
    assert "may be inexact" in guest.run("cat /tmp/region")

    def counts_again():
        text = guest.run(f"{SCRAPE} >/dev/null; gpusim add TCC 22 1; {SCRAPE}")
        return value(text, "events_total", event="tcc_miss") and text

    text = eventually(counts_again)
    assert value(text, "events_total", event="tcc_hit") == 16
    assert value(text, "gpu_paused") == 0


def test_export_keeps_users_text_in_labels(guest, exporter, prometheus):
    guest.run(r"""printf '[mine]\nunit = a"b\\c\nformula = 1 + tcc_hit\n' """
              ">/tmp/mine")
    exporter("amdgpu-perf export --gpu 0 --metrics-file /tmp/mine "
             "-M mine,mine -e tcc_hit:instance=1")
    text = guest.run(SCRAPE)
    check_metrics(prometheus, text)
    assert value(text, "metric", metric="mine", unit=r'a\"b\\c') == 1


@pytest.mark.parametrize("address, status, message", [
    ("127.0.0.1:9410", 1, "Address already in use"),
    ("localhost:9410", 2, "numeric address"), ("9410", 2, "numeric address"),
    ("127.0.0.1:70000", 2, "from 1 to 65535"),
])
def test_export_names_a_bad_address(guest, exporter, address, status, message):
    exporter("amdgpu-perf export --gpu 0")
    got, output = guest.attempt(f"amdgpu-perf export --listen {address}")
    assert (got, output.count("\n")) == (status, 1) and message in output


@pytest.mark.parametrize("names", ["-e tcc_hit,tcc_hti", "-M l2_hti_rate"])
def test_export_refuses_a_name_that_no_gpu_has(guest, names):
    status, output = guest.attempt(f"timeout 60 amdgpu-perf export {names}")
    assert (status, output.count("\n")) == (1, 1) and "_hti" in output


def test_prometheus_answers_the_recipe_and_the_dashboard(guest, exporter,
                                                         prometheus, tmp_path):
    """The guest has no network, so a relay passes each scrape into it."""
    class Relay(BaseHTTPRequestHandler):
        def do_GET(self):
            text = guest.run(SCRAPE).encode()
            self.send_response(200)
            self.end_headers()
            self.wfile.write(text)

    def ask(query):
        query = urlencode({"query": query.replace("$__rate_interval", "1m")})
        with suppress(OSError), build_opener(ProxyHandler({})).open(
                f"http://127.0.0.1:{port}/api/v1/query?{query}") as answer:
            return {(row["metric"].get("gpu"), row["metric"].get("partition")):
                    float(row["value"][1])
                    for row in json.load(answer)["data"]["result"]}
        return {}

    recipe = (TOP / "Documentation/recipes.rst").read_text()
    command, busy = re.search(r"^  (amdgpu-perf export .*)\n(?:.|\n)*?::\n\n"
                              r"((?:  .*\n)+)", recipe, re.M).groups()
    guest.run("gpusim rate GRBM 0 4000000 + rate GRBM 2 1000000 + "
              "rate TCC 20 3000 + rate TCC 22 1000")
    exporter(command)
    relay = HTTPServer(("127.0.0.1", 0), Relay)
    thread = threading.Thread(target=relay.serve_forever)
    thread.start()
    with socket.create_server(("127.0.0.1", 0)) as spare:
        port = spare.getsockname()[1]
    (tmp_path / "prometheus.yml").write_text(json.dumps({"scrape_configs": [{
        "job_name": "gpu", "scrape_interval": "3s", "static_configs": [
            {"targets": [f"127.0.0.1:{relay.server_port}"]}]}]}))
    server = subprocess.Popen(
        [prometheus / "prometheus", "--config.file=prometheus.yml",
         "--storage.tsdb.path=data", f"--web.listen-address=127.0.0.1:{port}"],
        cwd=tmp_path)
    try:
        eventually(lambda: ask("count_over_time(amdgpu_perf_gpu_up[1m]) > 5"))
        assert ask(busy)["0", "all"] == pytest.approx(0.25, rel=0.001)
        # Scrapes take a varying time here, which Prometheus cannot know.
        assert ask('rate(amdgpu_perf_events_total{event="tcc_hit"}[15s])')[
            "0", "all"] == pytest.approx(16 * 3000, rel=0.25)

        dashboard = json.loads(
            (TOP / "userspace/monitoring/grafana.json").read_text())
        answers = {panel["title"]:
                   ask(panel["targets"][0]["expr"].removesuffix(" > 0"))
                   for panel in dashboard["panels"]}
        assert all(answers.values()), answers
        assert answers["L2 hit rate"]["0", "all"] == pytest.approx(0.75, 0.001)
    finally:
        server.terminate()
        server.wait()
        relay.shutdown()
        thread.join()
