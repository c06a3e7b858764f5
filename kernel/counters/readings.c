// SPDX-License-Identifier: GPL-2.0-only
/*
 * Readings: what each programmed counter of each unit showed when it was last read,
 * and which of them the next sweep is to read. They only grow, until the counters are
 * reprogrammed. A vcounter is the difference between two sums of readings, so vcounters
 * share a hardware counter whichever units they choose.
 */
#include <linux/slab.h>

#include "counters/internal.h"

static struct gpmu_reading *readings_of(struct gpmu_counters *c, unsigned int id,
					unsigned int counter)
{
	return &c->readings[id][counter * c->units[id].count];
}

struct gpmu_reading *gpmu_reading_at(struct gpmu_counters *c, const struct gpmu_unit *unit,
				     unsigned int counter)
{
	return &readings_of(c, unit->block, counter)[unit - c->units[unit->block].unit];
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
	const struct gpmu_units *units = &c->units[spec->claim.block];
	struct gpmu_total total = { .until_ns = c->seen_ns };
	int counter = counter_for(c, &spec->claim);
	unsigned int i;

	total.running = c->running && counter >= 0;
	for (i = 0; counter >= 0 && i < units->count; i++) {
		const struct gpmu_reading *r = &readings_of(c, spec->claim.block, counter)[i];

		if (gpmu_unit_set_has(&spec->units, units->unit[i].numbers)) {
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
	const struct gpmu_units *units = &c->units[id];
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
		       c->units[id].count * sizeof(struct gpmu_reading));
}

static void mark(struct gpmu_counters *c, const struct gpmu_unit *unit, u16 counters)
{
	c->marks[unit->position] |= counters;
	__set_bit(unit->position, c->marked);
}

/* Witnesses only join a sweep: they add no die to its targets, and their selects are not checked. */
void gpmu_mark_witnesses(struct gpmu_counters *c, unsigned int id, u16 counters,
			 unsigned long xccs)
{
	const struct gpmu_units *units = &c->units[id];
	const struct gpmu_unit *unit;

	for (unit = units->unit; unit < units->unit + units->count; unit++)
		if (xccs & BIT(unit->xcc))
			mark(c, unit, counters);
}

/* Marks the counter in the units that @spec chooses, or in all if that is NULL. */
void gpmu_mark_counter(struct gpmu_counters *c, struct gpmu_sweep *sweep, unsigned int id,
		       unsigned int counter, const struct gpmu_spec *spec)
{
	const struct gpmu_units *units = &c->units[id];
	const struct gpmu_unit *unit;

	for (unit = units->unit; unit < units->unit + units->count; unit++) {
		if (spec && !gpmu_unit_set_has(&spec->units, unit->numbers))
			continue;
		mark(c, unit, BIT(counter));
		__set_bit(unit->xcc, &sweep->targets.xccs);
	}
	__set_bit(id, sweep->targets.blocks);
	sweep->to_check[id] |= BIT(counter);
	if (spec && spec->claim.windowed)
		__set_bit(id, sweep->windowed);
}

bool gpmu_mark_spec(struct gpmu_counters *c, struct gpmu_sweep *sweep,
		    const struct gpmu_spec *spec)
{
	int counter = counter_for(c, &spec->claim);

	/* Such an event was opened before the self-test could run and refuse it. */
	if (!gpmu_hw_reaches(c->hw, spec->claim.block) || gpmu_spec_is_empty(c, spec)) {
		gpmu_fault_report(c, GPMU_FAULT_UNREACHABLE);
		return false;
	}
	if (c->running && counter >= 0)
		gpmu_mark_counter(c, sweep, spec->claim.block, counter, spec);
	return true;
}

int gpmu_readings_init(struct gpmu_counters *c)
{
	unsigned int id;

	c->units = gpmu_hw_units(c->hw);
	c->sweep_order = gpmu_hw_sweep_order(c->hw, &c->nr_units);
	for (id = 0; id < GPMU_NR_BLOCKS; id++) {
		size_t count = gpmu_block_counters(c->chip, id) * c->units[id].count;

		c->readings[id] = kvcalloc(count, sizeof(struct gpmu_reading), GFP_KERNEL);
		if (!c->readings[id])
			return -ENOMEM;
	}
	c->marks = kcalloc(c->nr_units, sizeof(*c->marks), GFP_KERNEL);
	c->marked = bitmap_zalloc(c->nr_units, GFP_KERNEL);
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
