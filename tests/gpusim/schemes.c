// SPDX-License-Identifier: MIT
/*
 * Blocks with enable and clear bits of their own, as PAL programs them. They
 * need no perfmon clock and have no latch: a result can move between two reads.
 */
#include "scheme.h"

/* HI's upper half holds other fields. */
#define HI_JUNK			(0xa5c3ULL << 48)

#define CFG_SELECTOR		0xffU
#define CFG_ENABLE		BIT(28)
#define CFG_CLEAR		BIT(29)
#define RSLT_SHOWN		0xfU
#define RSLT_ENABLE		BIT(24)
#define RSLT_CLEAR		BIT(25)
#define RSLT_STOP_ON_SATURATE	BIT(26)

#define SDMA_ENABLE		BIT(0)
#define SDMA_CLEAR		BIT(1)

#define MC_CLEAR		(2U << 30)
#define MC_PAUSE		BIT(0)

#define UMC_SELECTOR		0xffU
#define UMC_ENABLE		BIT(31)
#define UMC_RESET_MASK		0x1ffU		/* the clock counter, then the others */
#define UMC_RESET		BIT(24)
#define UMC_ENABLE_ALL		BIT(25)

#define for_each_counter(n, bank) \
	for (unsigned int (n) = 0; (n) < (bank)->nr_counters; (n)++)

static void check_bits(struct gpu *gpu, const struct reg *reg, uint32_t value, uint32_t allowed)
{
	if (value & ~allowed)
		violation(gpu, "%s: %#x written to %#x: a mode is set, or PERF_SEL overflows",
			  reg->bank->block->name, value, reg->address);
}

static uint64_t live_result(struct gpu *gpu, const struct reg *reg, struct unit *unit)
{
	rates_settle(gpu);
	return unit->counters[reg->n].live | HI_JUNK;
}

/* CFG style: a CFG register for each counter, and one LO and HI for all. */

static void cfg_count(struct gpu *gpu, const struct work *work, struct unit *unit)
{
	for_each_counter(n, work->bank)
		if (unit->counters[n].select == (CFG_ENABLE | work->selector) &&
		    (unit->controls[0] & (RSLT_ENABLE | RSLT_CLEAR)) == RSLT_ENABLE)
			counter_advance(gpu, work->bank->block, &unit->counters[n], work->count);
}

static uint64_t cfg_result(struct gpu *gpu, const struct reg *reg, struct unit *unit)
{
	const struct reg shown = { .n = unit->controls[0] & RSLT_SHOWN };

	if (shown.n < reg->bank->nr_counters)
		return live_result(gpu, &shown, unit);
	violation(gpu, "%s has no counter %u", reg->bank->block->name, shown.n);
	return 0;
}

static void cfg_check(struct gpu *gpu, const struct reg *reg, const struct unit *unit,
		      uint32_t value)
{
	check_bits(gpu, reg, value, reg->kind == SELECT ? CFG_SELECTOR | CFG_ENABLE | CFG_CLEAR :
		   RSLT_SHOWN | RSLT_ENABLE | RSLT_CLEAR | RSLT_STOP_ON_SATURATE);
}

/* Nobody knows whether a clear bit drops by itself. Here it holds the counter at 0. */
static void cfg_written(struct gpu *gpu, const struct reg *reg, struct unit *unit, uint32_t value)
{
	if (reg->kind == SELECT && (value & CFG_CLEAR))
		unit->counters[reg->n].live = 0;
	if (reg->kind == CONTROL && (value & RSLT_CLEAR))
		unit_clear(unit);
}

const struct scheme_ops cfg_ops = { cfg_count, cfg_result, cfg_check, cfg_written };

/* SDMA: one register has enable, clear and selector for each of two counters. */

static unsigned int sdma_field_bits(const struct block *block)
{
	return 2 + block->bits[0];
}

static uint32_t sdma_field(const struct block *block, const struct unit *unit, unsigned int n)
{
	return unit->controls[0] >> n * sdma_field_bits(block) & (BIT(sdma_field_bits(block)) - 1);
}

/* PAL leaves the clear bit set while it counts. */
static void sdma_count(struct gpu *gpu, const struct work *work, struct unit *unit)
{
	const struct block *block = work->bank->block;

	for_each_counter(n, work->bank)
		if ((sdma_field(block, unit, n) & ~SDMA_CLEAR) ==
		    (work->selector << 2 | SDMA_ENABLE))
			counter_advance(gpu, block, &unit->counters[n], work->count);
}

static void sdma_check(struct gpu *gpu, const struct reg *reg, const struct unit *unit,
		       uint32_t value)
{
	check_bits(gpu, reg, value, BIT(2 * sdma_field_bits(reg->bank->block)) - 1);
}

static void sdma_written(struct gpu *gpu, const struct reg *reg, struct unit *unit, uint32_t value)
{
	for_each_counter(n, reg->bank)
		if (sdma_field(reg->bank->block, unit, n) & SDMA_CLEAR)
			unit->counters[n].live = 0;
}

const struct scheme_ops sdma_ops = { sdma_count, live_result, sdma_check, sdma_written };

/* MC: a tile's two channels share two registers, for eight selectors of 4 + 1 bits. */

static void mc_count(struct gpu *gpu, const struct work *work, struct unit *unit)
{
	const uint32_t *controls = unit->controls;

	if (!unit->in_use || controls[MC_CNTL] || (controls[MC_SELECTS_HIGH] & MC_PAUSE))
		return;
	for_each_counter(n, work->bank) {
		unsigned int field = 4 * (unit->at.instance % 2) + n;

		if (work->selector == ((controls[MC_SELECTS] >> 4 * field & 0xf) |
				       (controls[MC_SELECTS_HIGH] >> (8 + field) & 1) << 4))
			counter_advance(gpu, work->bank->block, &unit->counters[n], work->count);
	}
}

static void mc_check(struct gpu *gpu, const struct reg *reg, const struct unit *unit,
		     uint32_t value)
{
	static const uint32_t allowed[] = {
		[MC_CNTL] = MC_CLEAR, [MC_SELECTS] = ~0U, [MC_SELECTS_HIGH] = 0xff00 | MC_PAUSE,
	};

	check_bits(gpu, reg, value, allowed[reg->n]);
}

static void mc_written(struct gpu *gpu, const struct reg *reg, struct unit *unit, uint32_t value)
{
	if (reg->n != MC_CNTL)
		return;
	unit->in_use = true;
	if (value == MC_CLEAR)
		unit_clear(unit);
}

const struct scheme_ops mc_ops = { mc_count, live_result, mc_check, mc_written };

/* UMC: a control for each counter, under one for the channel. */

static void umc_count(struct gpu *gpu, const struct work *work, struct unit *unit)
{
	for_each_counter(n, work->bank)
		if (unit->counters[n].select == (UMC_ENABLE | work->selector) &&
		    (unit->controls[0] & (UMC_ENABLE_ALL | UMC_RESET)) == UMC_ENABLE_ALL)
			counter_advance(gpu, work->bank->block, &unit->counters[n], work->count);
}

static void umc_check(struct gpu *gpu, const struct reg *reg, const struct unit *unit,
		      uint32_t value)
{
	check_bits(gpu, reg, value, reg->kind == SELECT ? UMC_SELECTOR | UMC_ENABLE :
		   UMC_RESET_MASK | UMC_RESET | UMC_ENABLE_ALL);
}

static void umc_written(struct gpu *gpu, const struct reg *reg, struct unit *unit, uint32_t value)
{
	for_each_counter(n, reg->bank)
		if (reg->kind == CONTROL && (value & UMC_RESET) && (value & BIT(n + 1)))
			unit->counters[n].live = 0;
}

const struct scheme_ops umc_ops = { umc_count, live_result, umc_check, umc_written };
