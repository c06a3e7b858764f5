// SPDX-License-Identifier: MIT
/*
 * The counters. They count only what a correct sequence would make the
 * hardware count; Documentation/testing.rst lists the rules.
 */
#include "gpu.h"

#define CP_PERFMON_CNTL		0x36020
#define RLC_PERFMON_CLK_CNTL	0x372fc
#define RLC_PERFMON_CNTL	0x37300

/* In this range a register that the model lacks is one that the chip lacks. */
#define PERF_FIRST		0x34000
#define PERF_LAST		0x37fff

enum { STATE_RESET, STATE_COUNT, STATE_HOLD };
#define STATE(cntl)		((cntl) & 0xf)
#define SAMPLE_ENABLE		BIT(10)

#define INDEX_RESERVED		0x1f000000U
#define SQ_SELECT_MASKS		0x0f0ff000U	/* banks, clients, SIMDs */
#define RMI_ENABLES		0x15U
#define RMI_SOFT_RESET		BIT(25)

#define CFG_ENABLE		BIT(28)
#define CFG_CLEAR		BIT(29)
#define RSLT_SHOWN(cntl)	((cntl) & 0xf)
#define RSLT_ENABLE		BIT(24)
#define RSLT_CLEAR		BIT(25)
#define COMPARE_JUNK		0xa5c30000U

/* Filters and windows, which exist but change nothing here. */
static const uint32_t inert[] = { 0x36028, 0x3602c, 0x36250, 0x36628, 0x37000, 0x372f8 };

#define for_each_counter(n, block) \
	for (unsigned int (n) = 0; (n) < MAX_COUNTERS && (block)->counters[n].select; (n)++)

static uint32_t selector_mask(const struct block *block, unsigned int n)
{
	return BIT(block->counters[n].selector_bits) - 1;
}

/* Nothing starts out usable: every mask is closed, every select is junk. */
void counters_reset(struct gpu *gpu)
{
	for (int xcc = 0; xcc < MAX_XCCS; xcc++)
		gpu->xccs[xcc].index = INDEX_DEFAULT;
	gpu->xccs[0].cp_cntl = 0;
	gpu->xccs[0].rlc_cntl = 0;
	gpu->xccs[0].clock = 0;
	for_each_block(block, gpu) {
		for_each_unit(unit, gpu, block, EVERYWHERE) {
			*unit = (struct unit){ unit->at };
			for_each_counter(n, block)
				unit->counters[n].select = selector_mask(block, n);
		}
	}
}

bool counters_running(const struct gpu *gpu)
{
	return STATE(gpu->xccs[0].cp_cntl) != STATE_RESET;
}

static unsigned int state_of(const struct gpu *gpu, const struct block *block)
{
	return STATE(block->scheme == BY_RLC ? gpu->xccs[0].rlc_cntl : gpu->xccs[0].cp_cntl);
}

static bool gate_is_open(struct gpu *gpu, const struct work *work, struct place at,
			 const struct unit *unit, const struct counter *counter)
{
	const struct unit *sq;

	if (work->block->gate == UNGATED)
		return true;
	if (work->block->gate == OWN_ENABLES)
		return (unit->controls[RMI_CNTL] & (RMI_ENABLES | RMI_SOFT_RESET)) == RMI_ENABLES;

	sq = unit_next(gpu, chip_block(gpu->chip, "SQ"), (struct place){ .se = at.se }, NULL);
	if (!(sq->controls[SQ_STAGES] & BIT(work->stage)))
		return false;
	return work->block->gate == STAGES ||
	       ((counter->select & SQ_SELECT_MASKS) == SQ_SELECT_MASKS &&
		!(live_cus(gpu, 0, at.se, 0) & ~sq->controls[SQ_CU_MASK]));
}

static void tick(struct gpu *gpu, const struct work *work, struct place at,
		 struct unit *unit, unsigned int n)
{
	const struct block *block = work->block;
	struct counter *counter = &unit->counters[n];

	if ((counter->select & selector_mask(block, n)) != work->selector)
		return;
	if (block->scheme == BY_CFG) {
		if (!(counter->select & CFG_ENABLE) || !(unit->controls[RSLT_CNTL] & RSLT_ENABLE))
			return;
	} else if (!power_clock_runs(gpu, at.xcc) || state_of(gpu, block) != STATE_COUNT ||
		   !gate_is_open(gpu, work, at, unit, counter)) {
		return;
	}
	if (block->halves)
		counter->live += n < 2 ? work->count - work->count / 2 : work->count / 2;
	else
		counter->live += work->count;
	if (block->narrow)
		counter->live &= (1ULL << 48) - 1;
}

/* Returns the number of units in which the work happened. */
unsigned int counters_add(struct gpu *gpu, const struct work *work)
{
	const struct block *block = work->block;
	unsigned int units = 0;

	if (block->counter_per_se) {
		struct place at = {};

		for_each_counter(n, block) {
			if (!live_shs(gpu, 0, (int)n) ||
			    (work->where.se != ANY && work->where.se != (int)n))
				continue;
			tick(gpu, work, at, unit_next(gpu, block, at, NULL), n);
			units++;
		}
	} else {
		for_each_unit(unit, gpu, block, work->where) {
			for_each_counter(n, block)
				tick(gpu, work, unit->at, unit, n);
			units++;
		}
	}
	bank_of(gpu, block)->truth[work->selector] += units * work->count;
	return units;
}

static void clear(struct unit *unit)
{
	for (unsigned int n = 0; n < MAX_COUNTERS; n++) {
		unit->counters[n].live = 0;
		unit->counters[n].shown = 0;
	}
}

static void set_state(struct gpu *gpu, enum scheme scheme, uint32_t cntl)
{
	if ((cntl & ~SAMPLE_ENABLE) > STATE_HOLD)
		violation(gpu, "bad state or mode %#x in a PERFMON_CNTL", cntl);

	for_each_block(block, gpu) {
		if (block->scheme != scheme)
			continue;
		for_each_unit(unit, gpu, block, EVERYWHERE) {
			if (STATE(cntl) == STATE_RESET)
				clear(unit);
			if (cntl & SAMPLE_ENABLE)
				for_each_counter(n, block)
					unit->counters[n].shown = unit->counters[n].live;
		}
	}
}

/* The registers of which a GPU has one. */
static bool global_access(struct gpu *gpu, bool write, uint32_t address, uint32_t *value)
{
	struct place where;
	uint32_t *reg;

	switch (address) {
	case GRBM_GFX_INDEX:
		reg = &gpu->xccs[0].index;
		break;
	case CP_PERFMON_CNTL:
		reg = &gpu->xccs[0].cp_cntl;
		break;
	case RLC_PERFMON_CNTL:
		reg = &gpu->xccs[0].rlc_cntl;
		break;
	case RLC_PERFMON_CLK_CNTL:
		reg = &gpu->xccs[0].clock;
		break;
	default:
		return false;
	}

	if (reg != &gpu->xccs[0].index &&
	    !index_reaches(gpu, 0, chip_block(gpu->chip, "GRBM"), write, address, &where))
		return true;
	if (!write) {
		*value = *reg;
		return true;
	}

	if (reg == &gpu->xccs[0].cp_cntl || reg == &gpu->xccs[0].rlc_cntl)
		set_state(gpu, reg == &gpu->xccs[0].cp_cntl ? BY_CP : BY_RLC, *value);
	else if (*value & (reg == &gpu->xccs[0].index ? INDEX_RESERVED : ~1U))
		violation(gpu, "reserved bits in %#x, written to %#x", *value, address);
	if (reg == &gpu->xccs[0].index && *reg == INDEX_DEFAULT)
		gpu->xccs[0].index_moved = time(NULL);
	*reg = *value;
	return true;
}

/* One register of a block: which kind, and of which counter or control. */
struct reg {
	enum { SELECT, SELECT1, LO, HI, CONTROL } kind;
	const struct block *block;
	unsigned int n;
};

static bool find_reg(const struct gpu *gpu, uint32_t address, struct reg *reg)
{
	for_each_block(block, gpu) {
		for (unsigned int n = 0; address && n < MAX_COUNTERS; n++) {
			const struct counter_regs *regs = &block->counters[n];
			const uint32_t addresses[] = {
				regs->select, regs->select1, regs->lo, regs->hi,
				n < MAX_CONTROLS ? block->controls[n] : 0,
			};

			for (unsigned int kind = SELECT; kind <= CONTROL; kind++) {
				*reg = (struct reg){ kind, block, n };
				if (addresses[kind] == address)
					return true;
			}
		}
	}
	return false;
}

static uint32_t read_unit(struct gpu *gpu, struct reg reg, const struct unit *unit)
{
	const struct counter *counter = &unit->counters[reg.n];
	uint64_t result = counter->shown;

	if (reg.kind == CONTROL)
		return unit->controls[reg.n];
	if (reg.kind == SELECT || reg.kind == SELECT1)
		return reg.kind == SELECT ? counter->select : counter->select1;

	/* These share one LO and HI, and have no latch. */
	if (reg.block->scheme == BY_CFG) {
		unsigned int n = RSLT_SHOWN(unit->controls[RSLT_CNTL]);

		if (n >= MAX_COUNTERS || !reg.block->counters[n].select) {
			violation(gpu, "%s has no counter %u", reg.block->name, n);
			return 0;
		}
		rates_settle(gpu);
		result = unit->counters[n].live | (uint64_t)COMPARE_JUNK << 32;
	}
	return reg.kind == HI ? result >> 32 : result;
}

static void write_unit(struct reg reg, struct unit *unit, uint32_t value)
{
	struct counter *counter = &unit->counters[reg.n];
	uint64_t kept = reg.kind == LO ? ~0ULL << 32 : ~0U;

	switch (reg.kind) {
	case SELECT:
		counter->select = value;
		if (reg.block->scheme == BY_CFG && (value & CFG_CLEAR))
			counter->live = 0;
		break;
	case SELECT1:
		counter->select1 = value;
		break;
	case CONTROL:
		unit->controls[reg.n] = value;
		if ((reg.block->scheme == BY_CFG && (value & RSLT_CLEAR)) ||
		    (reg.block->gate == OWN_ENABLES && (value & RMI_SOFT_RESET)))
			clear(unit);
		break;
	default:
		counter->live &= kept;
		counter->shown &= kept;
	}
}

static void check_write(struct gpu *gpu, struct reg reg, uint32_t value)
{
	const struct block *block = reg.block;
	uint32_t allowed = 0;

	if (reg.kind == CONTROL)
		return;
	if (reg.kind == LO || reg.kind == HI) {
		if (!block->writable_results || value)
			violation(gpu, "%s: result %u written", block->name, reg.n);
		return;
	}

	gpu->stats.select_writes++;
	if (reg.kind == SELECT)
		allowed = selector_mask(block, reg.n);
	if (block->gate == STAGES_AND_MASKS)
		allowed |= SQ_SELECT_MASKS;
	if (block->scheme == BY_CFG)
		allowed |= CFG_ENABLE | CFG_CLEAR;
	else if (state_of(gpu, block) != STATE_RESET)
		violation(gpu, "%s: select %u written outside the reset state", block->name, reg.n);
	if (value & ~allowed)
		violation(gpu, "%s: select %u is %#x: a mode is set, or PERF_SEL overflows",
			  block->name, reg.n, value);
}

bool counters_access(struct gpu *gpu, bool write, uint32_t address, uint32_t *value)
{
	struct place where;
	struct reg reg;

	if (!gpu->chip->blocks->name && address != GRBM_GFX_INDEX)
		return false;
	if (global_access(gpu, write, address, value))
		return true;

	if (!find_reg(gpu, address, &reg)) {
		for (size_t i = 0; i < ARRAY_SIZE(inert); i++)
			if (address == inert[i])
				return true;
		if (address < PERF_FIRST || address > PERF_LAST)
			return false;
		violation(gpu, "no counter register at %#x", address);
		return true;
	}

	if (reg.block->counter_per_se && !live_shs(gpu, 0, (int)reg.n)) {
		violation(gpu, "%s: access to absent engine %u", reg.block->name, reg.n);
		return true;
	}
	if (!index_reaches(gpu, 0, reg.block, write, address, &where))
		return true;
	if (write)
		check_write(gpu, reg, *value);
	for_each_unit(unit, gpu, reg.block, where) {
		if (write)
			write_unit(reg, unit, *value);
		else
			*value = read_unit(gpu, reg, unit);
	}
	return true;
}
