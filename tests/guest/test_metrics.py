# SPDX-License-Identifier: MIT
"""The built-in metrics of the model's workloads."""

import pytest

GIB = 2**30
GENERATIONS = ["hawaii", "polaris10", "vega20,absent_cus=0x5", "mi100",
               "mi200", "mi300x", "mi350", "navi10", "navi21,absent_ses=0x2",
               "navi31", "strix_halo", "navi48"]


def test_stat_reports_the_workloads_on_every_generation(boot):
    guest = boot("6.12", GENERATIONS, "--driver=standin")

    def stat(metrics, workload, gpus=range(len(GENERATIONS))):
        work = " + ".join(f"-g {gpu} run {workload}" for gpu in gpus)
        rows = guest.stat(f"--gpu {','.join(map(str, gpus))} -M {metrics}",
                          f"gpusim {work}")
        return [[row["value"] for row in rows if row["name"] == name]
                for name in metrics.split(",")]

    def all_of(value, count=len(GENERATIONS)):
        return pytest.approx([value] * count, rel=0.02)

    read, busy, valu = stat("read_bytes,gpu_busy,valu_busy",
                            f"stream --bytes {GIB}")
    assert read == all_of(GIB) and busy == all_of(100)
    assert all(0 < share <= 50 for share in valu)
    assert stat("write_bytes", f"fill --bytes {GIB}") == [all_of(GIB)]
    assert stat("l2_hit_rate", "reuse --bytes 262144") == [all_of(75)]
    assert stat("matrix_busy", "matmul", [4, 5, 6, 11]) == [all_of(50, 4)]
