// SPDX-License-Identifier: MIT
/* SAMPLE_ENABLE: what LO and HI show of a select-style counter, and from when. */
#include "scheme.h"

/* A stall ends after so many reads of its engine, or in this time. */
#define STALL_READS	3
#define STALL_TIME	1000

/* Whether the host's write latches @block. Graphics blocks may need a PERFCOUNTER_SAMPLE event. */
static bool host_can_latch(const struct gpu *gpu, const struct block *block)
{
	if (gpu->unknowns.latch == LATCH_IGNORED && block->scheme == BY_CP)
		return false;
	return !gpu->unknowns.graphics_need_event || !block_is_graphics(block);
}

static void deliver(const struct gpu *gpu, const struct bank *bank, struct unit *unit)
{
	if (!unit->sample_due || gpu->now < unit->sample_due)
		return;
	unit->sample_due = 0;
	for (unsigned int n = 0; n < bank->nr_counters; n++)
		unit->counters[n].shown = unit->counters[n].sample;
}

/* A sample that is still on its way gives place to the new one. */
static void sample(const struct gpu *gpu, const struct bank *bank, struct unit *unit)
{
	deliver(gpu, bank, unit);
	for (unsigned int n = 0; n < bank->nr_counters; n++)
		unit->counters[n].sample = unit->counters[n].live;
	unit->sample_due = gpu->now + bank->unknowns.latch_delay + 1;

	unit->stale_control = unit->controls[SQ_CTRL];
	unit->stall_reads = STALL_READS;
	unit->stall_end = gpu->now + STALL_TIME;
}

/*
 * On gfx12 an engine's SQG holds up the latch and the writes behind it, but lets
 * reads pass: see WriteSqSync() in PAL. Returns whether this read of @unit does.
 */
bool latch_is_overtaken(struct gpu *gpu, const struct bank *bank, const struct unit *unit)
{
	struct unit *sqg;

	if (gpu->chip->generation != GFX12 || bank->block->gate != SHADER)
		return false;
	sqg = unit_next(gpu->sqg, (struct place){ unit->at.xcc, unit->at.se, ANY, ANY }, NULL);
	if (!sqg->stall_reads || gpu->now >= sqg->stall_end)
		return false;
	sqg->stall_reads--;
	return true;
}

/* The control register is written, with SAMPLE_ENABLE @set or clear. */
void latch_write(const struct gpu *gpu, const struct bank *bank, struct unit *unit, bool set)
{
	const bool samples[] = {
		[LATCH_WRITE]	= set,
		[LATCH_EDGE]	= set && !unit->sampling,
		[LATCH_LIVE]	= set || unit->sampling,
		[LATCH_IGNORED]	= set,
	};

	unit->sampling = set;
	if (samples[gpu->unknowns.latch] && host_can_latch(gpu, bank->block))
		sample(gpu, bank, unit);
}

/* Results that are live but coherent hold HI from the moment that LO is read. */
uint64_t latch_result(struct gpu *gpu, const struct reg *reg, struct unit *unit)
{
	struct counter *counter = &unit->counters[reg->n];
	bool live = gpu->unknowns.latch == LATCH_LIVE && unit->sampling && reg->kind == LO;
	struct xcc *xcc = &gpu->xccs[unit->at.xcc];

	xcc->grbm_unread &= reg->bank != gpu->grbm;
	if (!gpu->unknowns.grbm_read_needed || !xcc->grbm_unread)
		deliver(gpu, reg->bank, unit);
	if ((live || gpu->unknowns.torn) && host_can_latch(gpu, reg->bank->block)) {
		rates_settle(gpu);
		counter->shown = counter->live;
	}
	return counter->shown;
}
