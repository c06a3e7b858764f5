// SPDX-License-Identifier: GPL-2.0-only
/*
 * Readings: what each programmed counter of each unit showed when it was last
 * read. They only grow, until the counters are reprogrammed. A count is the
 * difference between two sums of readings, so counts share a counter whatever
 * their masks.
 */
#include <linux/ktime.h>
#include <linux/slab.h>

#include "counters/internal.h"

struct gpmu_reading {
	u64 value;
	u64 unchecked;			/* read by the current sweep */
	struct gpmu_reading *next;	/* in that sweep; the last points to itself */
};

static struct gpmu_reading *readings_of(struct gpmu_counters *c, unsigned int id,
					unsigned int counter)
{
	return &c->readings[id][counter * c->hw.units[id].count];
}

/* The programmed counter that counts what @claim asks for, or -ENOENT. */
static int counter_for(const struct gpmu_counters *c, const struct gpmu_claim *claim)
{
	if (claim->stages && claim->stages != c->programmed.stages)
		return -ENOENT;
	return gpmu_source_counter(&c->programmed, claim->block, &claim->source);
}

/* 0 for as long as no counter counts it. */
u64 gpmu_readings_sum(struct gpmu_counters *c, const struct gpmu_spec *spec)
{
	const struct gpmu_units *units = &c->hw.units[spec->claim.block];
	int counter = counter_for(c, &spec->claim);
	unsigned int i;
	u64 sum = 0;

	for (i = 0; counter >= 0 && i < units->count; i++)
		if (gpmu_spec_covers(spec, &units->unit[i]))
			sum += readings_of(c, spec->claim.block, counter)[i].value;
	return sum;
}

void gpmu_readings_clear(struct gpmu_counters *c)
{
	unsigned int id, counter;

	for_each_counter(id, counter, &c->programmed)
		memset(readings_of(c, id, counter), 0,
		       c->hw.units[id].count * sizeof(struct gpmu_reading));
}

static int sweep_latch(struct gpmu_counters *c, struct gpmu_sweep *sweep)
{
	int err = gpmu_hw_begin(&c->hw);

	sweep->begun = !err;
	sweep->latched_ns = ktime_get_mono_fast_ns();
	err = err ?: gpmu_hw_latch(&c->hw);
	/* What was counted before it stopped is still good. */
	if (!err && !gpmu_link_clock_runs(c->hw.link))
		atomic64_inc(&c->health.clock_losses);
	return err;
}

static int sweep_unit(struct gpmu_counters *c, struct gpmu_sweep *sweep, unsigned int id,
		      unsigned int counter, const struct gpmu_unit *unit, struct gpmu_reading *r)
{
	int err = sweep->begun ? 0 : sweep_latch(c, sweep);

	if (!err && !(sweep->checked[id] & BIT(counter)))
		err = gpmu_hw_check_select(&c->hw, id, counter, unit,
					   c->programmed.selectors[id][counter]);
	sweep->checked[id] |= BIT(counter);
	err = err ?: gpmu_hw_read(&c->hw, id, counter, unit, &r->unchecked);
	if (err)
		return err;

	r->next = sweep->readings ?: r;
	sweep->readings = r;
	return gpmu_overflow_note(c, sweep, id, r->value, r->unchecked);
}

/* Read the units that @spec covers, or all, unless this sweep has been there. */
void gpmu_sweep_counter(struct gpmu_counters *c, struct gpmu_sweep *sweep, unsigned int id,
			unsigned int counter, const struct gpmu_spec *spec)
{
	const struct gpmu_units *units = &c->hw.units[id];
	struct gpmu_reading *r = readings_of(c, id, counter);
	unsigned int i;

	for (i = 0; i < units->count && !sweep->err; i++, r++)
		if (!r->next && (!spec || gpmu_spec_covers(spec, &units->unit[i])))
			sweep->err = sweep_unit(c, sweep, id, counter, &units->unit[i], r);
}

void gpmu_sweep_spec(struct gpmu_counters *c, struct gpmu_sweep *sweep,
		     const struct gpmu_spec *spec)
{
	int counter = counter_for(c, &spec->claim);

	if (c->running && counter >= 0)
		gpmu_sweep_counter(c, sweep, spec->claim.block, counter, spec);
}

/* All or nothing: one doubtful access casts doubt on the others. */
int gpmu_sweep_end(struct gpmu_counters *c, struct gpmu_sweep *sweep)
{
	int err = (sweep->begun ? gpmu_hw_end(&c->hw) : 0) ?: sweep->err;
	struct gpmu_reading *r, *next;

	for (r = sweep->readings; r; r = next) {
		next = r->next == r ? NULL : r->next;
		r->next = NULL;
		if (!err)
			r->value = r->unchecked;
	}
	if (err) {
		gpmu_counters_fault(c, err);
	} else if (sweep->begun) {
		c->seen_ns = sweep->latched_ns;
		gpmu_overflow_judge(c, sweep);
	}
	return err;
}

int gpmu_readings_init(struct gpmu_counters *c)
{
	unsigned int id;

	for (id = 0; id < GPMU_NR_BLOCKS; id++) {
		size_t count = gpmu_block_counters(c->hw.chip, id) * c->hw.units[id].count;

		c->readings[id] = kvcalloc(count, sizeof(struct gpmu_reading), GFP_KERNEL);
		if (!c->readings[id])
			return -ENOMEM;
	}
	return 0;
}

void gpmu_readings_destroy(struct gpmu_counters *c)
{
	unsigned int id;

	for (id = 0; id < GPMU_NR_BLOCKS; id++)
		kvfree(c->readings[id]);
}
