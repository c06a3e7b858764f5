# SPDX-License-Identifier: MIT
"""Units that amdgpu lists, but that are fused off, and the other way round.

The model fails a run in which an absent unit is addressed. After a reload,
the module has only amdgpu's word for the units.
"""

import pytest

from rig.steps import BIND, RELOAD, UNBIND
from rig.sweep import sweep
from rig.sysfs import PMUS

pytestmark = pytest.mark.xdist_group("fuses")

CB, DB, SQG, L2 = 0x0e0001, 0x0d0001, 0x400001, 0x260003
FIRST_CB = f"{CB | 1 << 24 | 1 << 40} config1=1"

# Engine 1 is gone, and array 1 of engine 2. Engines 0 and 3 lack a backend.
HOLES = "absent_ses=0x2,se2_absent_sas=0x2,se0_sh0_absent_rbs=0x1," \
        "se3_sh1_absent_rbs=0x2"
RBS = "0x2 0x3 0x0 0x0 0x3 0x0 0x3 0x1"


def masks(guest, gpu, name):
    return guest.run(f"cat {PMUS}/amdgpu{gpu}/topology/{name}_masks").strip()


class TestGfx12:
    """Linux 6.12's amdgpu lists every backend of an array that has CUs."""

    @pytest.fixture
    def guest(self, boot):
        return boot("6.12", [f"navi48,{HOLES},absent_tccs=0x2",
                             "navi44,absent_rbs=0x1", "navi44,absent_sas=0x1"],
                    "--driver=amdgpu")

    def test_absent_backends_are_left_out(self, guest):
        guest.run(RELOAD)
        assert masks(guest, 0, "rb") == "0x3 0x3 0x0 0x0 0x3 0x0 0x3 0x3"
        sweep(guest, 0)
        assert masks(guest, 0, "rb") == RBS
        assert guest.run(f"cd {PMUS}/amdgpu0; cat units/db topology/l2_mask") \
            .splitlines() == ["0 0 0 0x2", "0 0 1 0x3", "0 2 0 0x3",
                              "0 3 0 0x3", "0 3 1 0x1", "0xfffffffd"]

    @pytest.mark.parametrize("event", [FIRST_CB, f"{L2} config1=2"],
                             ids=["backend", "channel"])
    def test_an_event_of_absent_units_is_refused(self, guest, event):
        """The first open reads the fuses, and the second knows them."""
        guest.run(RELOAD)
        guest.expect(*[(f"open amdgpu0 {event}", "EINVAL")] * 2)

    def test_or_flagged_if_it_was_opened_too_early(self, guest):
        guest.run(f"{RELOAD} self_test=N")
        guest.expect(f"open amdgpu0 {FIRST_CB}", "sim add CB 1 7",
                     ("read 0", 0))
        assert guest.health()["failed_self_tests"]

    def test_the_command_knows_the_units_at_its_first_run(self, guest):
        guest.run(RELOAD)
        guest.run("amdgpu-perf stat --gpu 0 --no-hold --per instance "
                  "-e gl2c_hit -- true")

    def test_backends_are_refused_if_the_fuse_has_two_meanings(self, guest):
        """Every engine gives one answer, which may be the first's alone."""
        guest.expect((f"open amdgpu1 {CB}", "EINVAL"),
                     (f"open amdgpu1 {DB}", "EINVAL"), f"open amdgpu1 {SQG}")

    def test_but_not_if_both_come_to_the_same(self, guest):
        sweep(guest, 2)


def test_an_array_without_backends_is_no_phantom(boot):
    """On gfx11, Linux 6.1's amdgpu lists CUs in an absent array."""
    guest = boot("6.1", ["navi33,se0_absent_sas=0x1,se1_sh1_absent_rbs=0x3"],
                 "--driver=amdgpu")
    assert masks(guest, 0, "cu") == "0x0 0xff 0xff 0x0"
    sweep(guest, 0)
    assert masks(guest, 0, "cu") == "0x0 0xff 0xff 0xff"


@pytest.mark.parametrize("mistake, harvest, rbs", [
    pytest.param(1, HOLES, RBS + " 0x3" * 4, id="6.2"),
    pytest.param(1, "absent_ses=0x39,se0_absent_rbs=0x3",
                 "0x0 0x0" + " 0x3" * 4 + " 0x0" * 6, id="6.2-no-backends"),
    pytest.param(2, "absent_ses=0x31,se1_sh1_absent_rbs=0x2",
                 "0x0 0x0 0x3 0x1" + " 0x3" * 4 + " 0x0" * 4, id="6.3-to-6.6"),
    pytest.param(0, "absent_ses=0x38,absent_rbs=0x2",
                 "0x1 " * 6 + "0x0" + " 0x0" * 5, id="no-second-backend")])
def test_gfx11_under_other_versions(boot, mistake, harvest, rbs):
    """The stand-in for 6.1 lists phantom CUs, and makes their mistakes too."""
    guest = boot("6.1", [f"navi31,{harvest},gfxoff_state=kept"],
                 "--driver=standin")
    guest.events(f"put /sys/module/amdgpu/parameters/rb_mistake {mistake}",
                 "sh rmmod amdgpu_perf", UNBIND, BIND,
                 "sh modprobe amdgpu_perf")
    sweep(guest, 0)
    assert masks(guest, 0, "rb") == rbs
