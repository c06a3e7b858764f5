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
	u64 unchecked;		/* read by the current sweep */
	u64 latched_ns;		/* of the value; 0 if it has not been read */
	bool swept;		/* @unchecked is set */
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
	return gpmu_program_counter(&c->programmed, claim->block, &claim->select);
}

struct gpmu_total gpmu_readings_total(struct gpmu_counters *c, const struct gpmu_spec *spec)
{
	const struct gpmu_units *units = &c->hw.units[spec->claim.block];
	struct gpmu_total total = { .until_ns = c->seen_ns };
	int counter = counter_for(c, &spec->claim);
	unsigned int i;

	total.running = c->running && counter >= 0;
	for (i = 0; counter >= 0 && i < units->count; i++) {
		const struct gpmu_reading *r = &readings_of(c, spec->claim.block, counter)[i];

		if (gpmu_spec_covers(spec, &units->unit[i])) {
			total.sum += r->value;
			total.until_ns = min(total.until_ns, r->latched_ns);
		}
	}
	total.until_ns = max(total.until_ns, c->programmed_ns);
	return total;
}

struct gpmu_die_readings gpmu_readings_of_die(struct gpmu_counters *c, unsigned int id,
					      unsigned long counters, unsigned int xcc)
{
	const struct gpmu_units *units = &c->hw.units[id];
	struct gpmu_die_readings die = {};
	unsigned int counter, i;

	for_each_set_bit(counter, &counters, GPMU_MAX_COUNTERS) {
		for (i = 0; i < units->count; i++) {
			const struct gpmu_reading *r = &readings_of(c, id, counter)[i];
			u64 value = r->swept ? r->unchecked : r->value;

			if (units->unit[i].xcc != xcc)
				continue;
			die.sum += value;
			die.full |= value == U32_MAX;
		}
	}
	return die;
}

void gpmu_readings_clear(struct gpmu_counters *c)
{
	unsigned int id, counter;

	for_each_counter(id, counter, &c->programmed)
		memset(readings_of(c, id, counter), 0,
		       c->hw.units[id].count * sizeof(struct gpmu_reading));
}

static void mark(struct gpmu_counters *c, const struct gpmu_unit *unit, u16 counters)
{
	c->marks[unit->position] |= counters;
	__set_bit(unit->position, c->marked);
}

/* Witnesses only join a sweep: they add no die to its plan, and no select to its checks. */
void gpmu_mark_witnesses(struct gpmu_counters *c, unsigned int id, u16 counters,
			 unsigned long xccs)
{
	const struct gpmu_units *units = &c->hw.units[id];
	const struct gpmu_unit *unit;

	for (unit = units->unit; unit < units->unit + units->count; unit++)
		if (xccs & BIT(unit->xcc))
			mark(c, unit, counters);
}

/* Mark the units that @spec covers, or all. */
void gpmu_mark_counter(struct gpmu_counters *c, struct gpmu_sweep *sweep, unsigned int id,
		       unsigned int counter, const struct gpmu_spec *spec)
{
	const struct gpmu_units *units = &c->hw.units[id];
	const struct gpmu_unit *unit;

	for (unit = units->unit; unit < units->unit + units->count; unit++) {
		if (spec && !gpmu_spec_covers(spec, unit))
			continue;
		mark(c, unit, BIT(counter));
		__set_bit(unit->xcc, &sweep->plan.xccs);
	}
	__set_bit(id, sweep->plan.blocks);
	sweep->to_check[id] |= BIT(counter);
	if (spec && spec->claim.windowed)
		__set_bit(id, sweep->windowed);
}

bool gpmu_mark_spec(struct gpmu_counters *c, struct gpmu_sweep *sweep,
		    const struct gpmu_spec *spec)
{
	int counter = counter_for(c, &spec->claim);

	/* It was opened before the self-test could run. */
	if (!gpmu_hw_reaches(&c->hw, spec->claim.block) || gpmu_spec_is_empty(&c->hw, spec)) {
		gpmu_fault_report(c, -ENOLINK);
		return false;
	}
	if (c->running && counter >= 0)
		gpmu_mark_counter(c, sweep, spec->claim.block, counter, spec);
	return true;
}

static bool is_recent(const struct gpmu_counters *c, u64 then, u64 now)
{
	return then && now - then < (u64)READ_ONCE(c->tuning->wrap_us) * NSEC_PER_USEC;
}

static struct gpmu_reading *reading_at(struct gpmu_counters *c, const struct gpmu_unit *unit,
				       unsigned int counter)
{
	return &readings_of(c, unit->block, counter)[unit - c->hw.units[unit->block].unit];
}

/* @now is after the latch, and the readings' times are before theirs. */
static int read_unit(struct gpmu_counters *c, struct gpmu_sweep *sweep,
		     const struct gpmu_unit *unit, u64 now)
{
	unsigned long counters = c->marks[unit->position];
	unsigned int counter, id = unit->block;
	int err = 0;

	/* Another profiler may have taken one partition only. */
	if (unit->xcc != c->hw.xcc)
		memset(sweep->checked, 0, sizeof(sweep->checked));
	for_each_set_bit(counter, &counters, GPMU_MAX_COUNTERS) {
		struct gpmu_reading *r = reading_at(c, unit, counter);
		/* It has only to show that it moves, which LO does, and it may fill. */
		bool witness = c->programmed.witnesses[id] & BIT(counter);

		if (r->swept)
			continue;
		if ((sweep->to_check[id] & ~sweep->checked[id] & BIT(counter)) &&
		    !gpmu_hw_reads_as_zero(&c->hw, unit)) {
			err = gpmu_hw_check_select(&c->hw, unit, counter,
						   c->programmed.selectors[id][counter]);
			sweep->checked[id] |= BIT(counter);
		}
		r->unchecked = r->value;
		r->swept = true;
		err = err ?: gpmu_hw_read(&c->hw, unit, counter,
					  witness || is_recent(c, r->latched_ns, now), &r->unchecked);
		if (!err && !witness)
			err = gpmu_overflow_note(c, sweep, id, r->value, r->unchecked);
		if (err)
			break;
	}
	return err;
}

/* Those that this sweep has not read yet. */
static int read_marked(struct gpmu_counters *c, struct gpmu_sweep *sweep, u64 now)
{
	unsigned int position;
	int err = 0;

	for_each_set_bit(position, c->marked, c->hw.nr_units)
		err = err ?: read_unit(c, sweep, c->hw.sweep_order[position], now);
	return err;
}

static int latch_and_read(struct gpmu_counters *c, struct gpmu_sweep *sweep)
{
	int err = gpmu_hw_begin_plan(&c->hw, &sweep->plan);
	u64 now;

	if (err)
		return err;
	err = gpmu_hw_latch(&c->hw);
	now = ktime_get_mono_fast_ns();
	/* What was counted before it stopped is still good. */
	sweep->clock_lost = !err && !gpmu_hw_clock_runs(&c->hw);
	err = err ?: read_marked(c, sweep, now);
	if (!err && gpmu_windows_mark_windowed(c, sweep))
		err = read_marked(c, sweep, now);
	return gpmu_hw_end(&c->hw) ?: err;
}

static void unmark(struct gpmu_counters *c, const struct gpmu_sweep *sweep, bool valid)
{
	unsigned int position, counter;

	for_each_set_bit(position, c->marked, c->hw.nr_units) {
		unsigned long counters = c->marks[position];

		for_each_set_bit(counter, &counters, GPMU_MAX_COUNTERS) {
			struct gpmu_reading *r = reading_at(c, c->hw.sweep_order[position], counter);

			r->swept = false;
			if (!valid)
				continue;
			r->value = r->unchecked;
			r->latched_ns = sweep->latched_ns;
		}
		c->marks[position] = 0;
	}
	bitmap_zero(c->marked, c->hw.nr_units);
}

/* All or nothing: one doubtful access casts doubt on the others. */
int gpmu_sweep_run(struct gpmu_counters *c, struct gpmu_sweep *sweep)
{
	int err;

	if (!sweep->plan.xccs)
		return 0;
	sweep->latched_ns = ktime_get_mono_fast_ns();
	gpmu_windows_mark_busy(c, sweep);
	err = latch_and_read(c, sweep);
	unmark(c, sweep, !err);
	if (sweep->clock_lost) {
		atomic64_inc(&c->health.clock_losses);
		gpmu_vcounters_doubt(c, NULL, c->seen_ns, sweep->latched_ns);
	}
	if (err) {
		gpmu_counters_fault(c, err);
		return err;
	}
	c->seen_ns = sweep->latched_ns;
	gpmu_overflow_check(c, sweep);
	gpmu_windows_check(c, sweep);
	return 0;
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
	c->marks = kcalloc(c->hw.nr_units, sizeof(*c->marks), GFP_KERNEL);
	c->marked = bitmap_zalloc(c->hw.nr_units, GFP_KERNEL);
	return c->marks && c->marked ? 0 : -ENOMEM;
}

void gpmu_readings_destroy(struct gpmu_counters *c)
{
	unsigned int id;

	for (id = 0; id < GPMU_NR_BLOCKS; id++)
		kvfree(c->readings[id]);
	kfree(c->marks);
	bitmap_free(c->marked);
}
