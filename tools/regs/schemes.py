# SPDX-License-Identifier: MIT
"""How the headers name the registers of each scheme of kernel/chips/tables.h.

Each function takes a block's prefix in the headers, such as TCC.
"""

from collections.abc import Callable
from dataclasses import dataclass, field, replace
from itertools import count, takewhile

from .headers import Registers

CounterRegisters = tuple[int, int, int, int]    # SELECT, SELECT1, LO, HI


@dataclass
class Block:
    """A struct gpmu_block_regs."""

    scheme: str
    selector_bits: int
    width: int
    sets: list[CounterRegisters]
    control: int = 0
    window: int = 0
    copies: list[int] = field(default_factory=list)


Scheme = Callable[[Registers, str], Block]


def series(regs: Registers, pattern: str, start: int = 0) -> list[int]:
    """The numbers from start on for which the header has such a register."""
    found = list(takewhile(lambda n: pattern.format(n) in regs, count(start)))
    if not found:
        raise ValueError(f"{regs.source.name} has no {pattern.format(start)}")
    return found


def numbered(regs: Registers, scheme: str, select: str, lo: str, hi: str,
             start: int = 0) -> Block:
    """In each register's name, {} stands for the counter's number."""
    numbers = series(regs, select, start)

    def select1(n: int) -> int:
        name = select.format(n) + "1"
        return regs.address(name) if "SELECT" in name and name in regs else 0

    return Block(
        scheme,
        min(regs.low_field_bits(select.format(n)) for n in numbers),
        32 + min(regs.low_field_bits(hi.format(n)) for n in numbers),
        [(regs.address(select.format(n)), select1(n),
          regs.address(lo.format(n)), regs.address(hi.format(n)))
         for n in numbers])


def selects(regs: Registers, prefix: str,
            infix: str = "_PERFCOUNTER{}") -> Block:
    stem = prefix + infix
    return numbered(regs, "SELECTS", f"{stem}_SELECT", f"{stem}_LO",
                    f"{stem}_HI")


def per_engine(regs: Registers, prefix: str) -> Block:
    """Each shader engine has one counter, as in GRBM_SE0_PERFCOUNTER_LO."""
    return selects(regs, prefix, "{}_PERFCOUNTER")


def per_wgp(regs: Registers, prefix: str) -> Block:
    """Counter n is programmed by SELECT number 2n, and has no HI register."""
    stem = prefix + "_PERFCOUNTER{}"
    bits = regs.low_field_bits(f"{stem.format(0)}_SELECT")
    return Block("SELECTS", bits, 32,
                 [(regs.address(f"{stem.format(2 * n)}_SELECT"), 0,
                   regs.address(f"{stem.format(n)}_LO"), 0)
                  for n in series(regs, f"{stem}_LO")])


def own_state(regs: Registers, prefix: str) -> Block:
    return replace(selects(regs, prefix), scheme="OWN_STATE",
                   control=regs.address(f"{prefix}_PERFMON_CNTL"))


def cfg(regs: Registers, prefix: str) -> Block:
    stem = prefix + "_PERFCOUNTER"
    block = numbered(regs, "CFG", stem + "{}_CFG", f"{stem}_LO", f"{stem}_HI")
    return replace(block, control=regs.address(f"{stem}_RSLT_CNTL"))


def packed(regs: Registers, prefix: str) -> Block:
    control = f"{prefix}_PERFMON_CNTL"
    result = prefix + "_PERFCOUNTER{}_RESULT"
    bits = regs.fields[control]["PERF_SEL0"].bit_count()
    # kernel/hw/memory.c relies on this layout.
    if regs.fields[control]["PERF_ENABLE1"] != 4 << bits:
        raise ValueError(f"{control}'s fields are not packed")
    return Block("PACKED", bits, 32,
                 [(0, 0, regs.address(result.format(n)), 0)
                  for n in series(regs, result)], regs.address(control))


def sequencer(regs: Registers, prefix: str) -> Block:
    """Four counters for each of a tile's two channels."""
    return Block("SEQUENCER", 5, 32,
                 [(regs.address(f"{prefix}_PERF_SEQ_CTL"),
                   regs.address(f"{prefix}_PERF_CNTL_1"),
                   regs.address(f"{prefix}_PERF_SEQ_CNT_{x}_I{channel}"), 0)
                  for channel in range(2) for x in "ABCD"],
                 regs.address(f"{prefix}_PERF_CNTL"),
                 regs.address("MC_CONFIG_MCD"))


def umc(regs: Registers, prefix: str) -> Block:
    stem = prefix + "_PerfMon"
    block = numbered(regs, "UMC", stem + "Ctl{}", stem + "Ctr{}_Lo",
                     stem + "Ctr{}_Hi", start=1)
    return replace(block, control=regs.address(f"{stem}CtlClk"))


def merge_copies(blocks: list[Block]) -> Block:
    """Instances with registers of their own become offsets from the first."""
    def addresses(block: Block) -> list[int]:
        return [a for row in [*block.sets, (block.control,)] for a in row if a]

    copies = []
    for block in blocks:
        offset, *others = {a - b for a, b in zip(
            addresses(block), addresses(blocks[0]), strict=True)}
        if others:
            raise ValueError("a block's instances differ in their layout")
        copies.append(offset)
    return replace(blocks[0], copies=copies if len(copies) > 1 else [])
