# SPDX-License-Identifier: MIT
"""A guest's files. Those of one GPU are the first's."""


PMUS = "/sys/bus/event_source/devices"
PARAMETERS = "/sys/module/amdgpu_perf/parameters"
DRIVER = "/sys/bus/pci/drivers/amdgpu"
PARANOID = "/proc/sys/kernel/perf_event_paranoid"
CPU1_ONLINE = "/sys/devices/system/cpu/cpu1/online"


def address(gpu):
    return f"0000:00:{4 + gpu:02x}.0"


def device(gpu):
    return f"/sys/bus/pci/devices/{address(gpu)}"


def dri(gpu):
    return f"/sys/kernel/debug/dri/{gpu}"


FIRST, DEVICE, DRI = address(0), device(0), dri(0)
HEALTH = f"{PMUS}/amdgpu0/health"
PAUSED = f"{PMUS}/amdgpu0/paused"
