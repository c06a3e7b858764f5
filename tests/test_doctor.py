# SPDX-License-Identifier: MIT
"""amdgpu-perf doctor, on healthy models and on those with a fault."""

import re

import pytest

from harness import PMUS, Guest

pytestmark = pytest.mark.xdist_group("doctor")

GPUS = ["vega10,absent_cus=0x5", "bonaire", "navi31", "mi300a",
        "vega10,window_closed=1", "vega10,latch_ignored=1",
        "navi31,clock_needs_profile=1"]


@pytest.fixture(scope="module")
def machine():
    guest = Guest("6.12", GPUS, "--driver=standin")
    yield guest
    guest.close()


def doctor(guest, spec, more=""):
    number = GPUS.index(spec)
    return guest.attempt(f"amdgpu-perf doctor --gpu {number} -- sh -c "
                         f"'gpusim -g {number} run reuse {more} >/dev/null'")


def failures(output):
    return re.findall(r"^FAIL +(?:GPU \d+: )?(.*)", output, re.M)


@pytest.mark.parametrize("spec", GPUS[:4])
def test_a_healthy_gpu_passes(guest, spec):
    status, output = doctor(guest, spec)
    assert (status, failures(output)) == (0, []), output
    assert output.count("sum to the whole") == 3
    assert "yes   the window is open" in output
    assert "yes   every CU" in output
    assert float(re.search(r"takes about (\S+) us", output)[1]) > 0
    assert "0000:" not in output and "gpusim" not in output


@pytest.mark.parametrize("spec, fault, unknown", [
    ("vega10,window_closed=1", "closed window", "the window is open"),
    ("vega10,latch_ignored=1", "ignored latch", "the host can start"),
    ("navi31,clock_needs_profile=1", "gated clock", "RDNA's clock runs"),
])
def test_a_fault_is_named(guest, spec, fault, unknown):
    status, output = doctor(guest, spec)
    failure, = failures(output)
    assert status == 1 and failure.startswith(fault) and "remedy" in output
    assert re.findall(r"^no +(.*)", output, re.M)[0].startswith(unknown)


def test_the_remedy_for_a_gated_clock_works(guest):
    spec = "navi31,clock_needs_profile=1"
    guest.run(f"cd /sys/bus/pci/devices/$(cat {PMUS}/amdgpu{GPUS.index(spec)}"
              "/pci_address); "
              "echo profile_standard >power_dpm_force_performance_level")
    assert doctor(guest, spec)[0] == 0


@pytest.mark.parametrize("more, law", [
    ("+ add TCC 20 100000", "L2 hits plus misses"),
    ("+ add GRBM 2 100000000", "busy cycles"),
    ("+ add GRBM 0 1000000000000", "cycles are at most what the time"),
    ("+ add SPI 52 100000", "SPI launched"),
])
def test_a_broken_law_is_named(guest, more, law):
    status, output = doctor(guest, GPUS[0], more)
    failure, = failures(output)
    assert status == 1 and failure.startswith(law)


def test_the_set_up(guest):
    status, output = guest.attempt("amdgpu-perf doctor --gpu 1")
    assert status == 0 and "no counter was tested" in output

    status, output = guest.attempt("amdgpu-perf doctor --gpu 1 -- false")
    assert status == 1 and "the load ended with status 1" in output

    _, output = guest.attempt("events user 'sh amdgpu-perf doctor --gpu 1'")
    assert failures(output) == ["an event does not open"]
    assert "perf_event_paranoid" in output

    assert guest.attempt("amdgpu-perf doctor --gpu x")[0] == 2


def test_what_keeps_the_module_out(guest):
    """Last. A real lockdown would shut the mailbox, so it is only shown."""
    guest.run("rmmod amdgpu_perf")
    status, output = guest.attempt("amdgpu-perf doctor")
    assert (status, failures(output)) == (
        1, ["the module amdgpu_perf is not loaded"])

    status, output = guest.attempt(
        "mount -t tmpfs none /sys/kernel/btf; "
        "mount -t tmpfs none /sys/kernel/security; echo 'none [integrity] "
        "confidentiality' >/sys/kernel/security/lockdown; amdgpu-perf doctor")
    assert [failure[:22] for failure in failures(output)] == [
        "the kernel is locked d", "amdgpu has no BTF in /",
        "the module amdgpu_perf"]
    assert output.count("remedy") == 3
