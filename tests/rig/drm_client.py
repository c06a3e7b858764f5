# SPDX-License-Identifier: MIT
"""Submissions for guest/programs/drm-client.c, after libdrm's own tests."""

import functools
import re
import shlex
import struct
import subprocess

GFX, COMPUTE, SDMA = range(3)

# LLVM's names
TARGETS = {
    "bonaire": "gfx704", "polaris10": "gfx803", "vega10": "gfx900",
    "raven": "gfx902", "mi100": "gfx908", "mi200": "gfx90a",
    "mi300x": "gfx942", "navi10": "gfx1010", "navi21": "gfx1030",
    "navi31": "gfx1100", "strix_halo": "gfx1151", "navi48": "gfx1201",
}

# Registers, as SET_SH_REG numbers them
START_X, NUM_THREAD_X, PERFCOUNT_ENABLE, PGM_LO = 0x204, 0x207, 0x20b, 0x20c
RSRC1, RSRC2, USER_DATA = 0x212, 0x213, 0x240
SHADER_EN, FORCE_START_AT_000, W32_EN = 1, 4, 1 << 15

# The buffers of a Job
IB, CODE, SOURCE, RESULT = range(4)


def major(chip):
    return int(TARGETS[chip][3:-2])


def wave_sizes(chip):
    return [64] if major(chip) < 10 else [32, 64]


def rings(chip):
    return [COMPUTE] if chip.startswith("mi") else [GFX, COMPUTE]


@functools.cache
def assemble(chip, text, lanes=64):
    """Return the words of instructions that semicolons separate."""
    wave = [f"-mattr=+wavefrontsize{lanes}"] * (major(chip) >= 10)
    listing = subprocess.run(
        ["llvm-mc-22", "-triple=amdgcn", f"-mcpu={TARGETS[chip]}", *wave,
         "-show-encoding"], input=text.replace(";", "\n"), text=True,
        stdout=subprocess.PIPE, check=True).stdout
    code = bytes(int(byte, 16) for line in
                 re.findall(r"encoding: \[(.*)\]", listing)
                 for byte in line.split(","))
    return list(struct.unpack(f"<{len(code) // 4}I", code))


def wait_loads(chip, left=0):
    return f"s_wait_loadcnt {left}" if major(chip) == 12 else \
        f"s_waitcnt vmcnt({left})"


def add(chip, operands):
    """Before gfx9 every addition has a carry."""
    return add_carry(chip, operands) if major(chip) < 9 else \
        f"v_add_u32 {operands}" if major(chip) == 9 else \
        f"v_add_nc_u32 {operands}"


def add_carry(chip, operands, lanes=64):
    name = {7: "v_add_i32", 8: "v_add_u32"}.get(major(chip), "v_add_co_u32")
    carry = "vcc" if lanes == 64 else "vcc_lo"
    return f"{name} " + operands.replace(",", f", {carry},", 1)


def packet(opcode, *words):
    return [3 << 30 | len(words) - 1 << 16 | opcode << 8 | 2, *words]


def set_sh(register, *values):
    return packet(0x76, register, *values)


def address(buffer, offset=0):
    return [f"{buffer}:0:{offset}", f"{buffer}:32:0"]


def descriptor(chip, buffer, size, offset=0):
    """Of a buffer of bytes, as Mesa's ac_build_raw_buffer_descriptor()."""
    last = 0x27fac if major(chip) < 10 else 0x31016fac if major(chip) == 10 \
        else 0x30016fac
    return [*address(buffer, offset), size, last]


def put(buffer, words, at=0):
    return f"put {buffer} {at} " + " ".join(map(str, words))


class Job:
    """One process's buffers and submissions.

    Shaders find descriptors of SOURCE in s[0:3] and of RESULT in s[4:7], and
    then the workgroup's place.
    """

    def __init__(self, chip, ring=COMPUTE, size=0x4000, flags="", code="rx",
                 result="rw"):
        self.chip, self.ring, self.size = chip, ring, size
        self.steps = [f"buffer 8192 r{flags}", f"buffer 4096 {code}{flags}",
                      f"buffer {size} r{flags}",
                      f"buffer {size} {result}{flags}"]

    def then(self, *steps):
        self.steps += steps
        return self

    def submit(self, words, wait=60000):
        padding = 0 if self.ring == SDMA else 0xffff1000
        words = words + [padding] * (-len(words) % 8)
        return self.then(put(IB, words),
                         f"submit {self.ring} 0 {IB} {len(words)}",
                         f"wait {wait}")

    def dispatch(self, shader, groups=(1, 1, 1), threads=(64, 1, 1), lanes=64,
                 registers=(), initiator=SHADER_EN | FORCE_START_AT_000,
                 wait=60000):
        """The shader is text or words. The registers are set last."""
        if isinstance(shader, str):
            shader = assemble(self.chip, shader, lanes)
        return self.then(put(CODE, shader)).submit([
            *(packet(0x28, 1 << 31, 1 << 31) if self.ring == GFX else []),
            *set_sh(PGM_LO, f"{CODE}:8:0", f"{CODE}:40:0"),
            *set_sh(RSRC1, 0xc00c3, 0x1390),
            *set_sh(START_X, 0, 0, 0),
            *set_sh(NUM_THREAD_X, *threads),
            *set_sh(USER_DATA, *descriptor(self.chip, SOURCE, self.size),
                    *descriptor(self.chip, RESULT, self.size)),
            *registers,
            *packet(0x15, *groups, initiator | W32_EN * (lanes == 32))], wait)

    def show(self, count, at=0):
        return self.then(f"print {RESULT} {at} {count}")

    def command(self, gpu):
        node = f"/sys/bus/pci/devices/0000:00:{4 + gpu:02x}.0/drm"
        return f"(cd {node} && drm-client /dev/dri/$(echo render*) " \
            f"{shlex.join(self.steps)})"
