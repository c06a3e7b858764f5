// SPDX-License-Identifier: GPL-2.0-only
/*
 * Reprogramming blinds every user of the GPU for a moment, so a source keeps its
 * slot after its last user leaves, until another needs the room. It also clears
 * every counter, so sources are given their places anew each time: whether a set
 * of them fits depends neither on their order nor on what went before.
 */
#include <linux/errno.h>
#include <linux/minmax.h>
#include <linux/string.h>

#include "counters/slots.h"

#define EVEN_COUNTERS	0x5555

static unsigned int width_of(const struct gpmu_source *source)
{
	return source->accumulator ? 2 : 1;
}

/* Beside the slots that have users, or beside them all. */
static bool has_room(const struct gpmu_block_slots *block, const struct gpmu_claim *claim, bool all)
{
	unsigned int width = width_of(&claim->source), evens = claim->source.even;
	const struct gpmu_slot *slot;

	for_each_slot(slot, block) {
		if (all || slot->users) {
			width += width_of(&slot->source);
			evens += slot->source.even;
		}
	}
	return width <= claim->counters && 2 * evens <= claim->counters + 1;
}

void gpmu_slots_evict(struct gpmu_slots *slots, unsigned int id, struct gpmu_slot *idle)
{
	struct gpmu_block_slots *block = &slots->blocks[id];

	slots->reads -= idle->reads;
	block->count--;
	memmove(idle, idle + 1, (block->slot + block->count - idle) * sizeof(*idle));
}

/* Gives up the first idle slot of the blocks from @first to @last. There is one. */
static void evict_one(struct gpmu_slots *slots, unsigned int first, unsigned int last)
{
	struct gpmu_slot *slot;
	unsigned int id;

	for (id = first; id <= last; id++) {
		for_each_slot(slot, &slots->blocks[id]) {
			if (!slot->users) {
				gpmu_slots_evict(slots, id, slot);
				return;
			}
		}
	}
}

struct gpmu_slot *gpmu_slots_find(struct gpmu_slots *slots, const struct gpmu_claim *claim)
{
	struct gpmu_slot *slot;

	for_each_slot(slot, &slots->blocks[claim->block])
		if (slot->source.selector == claim->source.selector &&
		    slot->source.accumulator == claim->source.accumulator)
			return slot;
	return NULL;
}

/* Returns 0, or -EBUSY and changes nothing. */
int gpmu_slots_take(struct gpmu_slots *slots, const struct gpmu_claim *claim,
		    struct gpmu_tenant tenant)
{
	struct gpmu_block_slots *block = &slots->blocks[claim->block];
	struct gpmu_slot *slot = gpmu_slots_find(slots, claim);
	bool alone = !slots->all_users || (tenant.group && tenant.group == slots->tenant.group);
	unsigned int reads = slot && slot->users ? 0 : claim->reads;

	if ((!slot && !has_room(block, claim, false)) ||
	    (claim->stages && slots->stage_users && claim->stages != slots->stages))
		return -EBUSY;
	if (!alone && (tenant.exclusive || slots->tenant.exclusive ||
		       (reads && slots->busy_reads + reads > slots->max_reads)))
		return -EBUSY;

	if (!slot) {
		while (!has_room(block, claim, true))
			evict_one(slots, claim->block, claim->block);
		slot = &block->slot[block->count++];
		*slot = (struct gpmu_slot){ claim->source, .reads = claim->reads };
		slots->reads += reads;
	}
	slot->users++;
	slots->all_users++;
	slots->stage_users += !!claim->stages;
	slots->stages = claim->stages ?: slots->stages;
	slots->tenant = alone ? tenant : (struct gpmu_tenant){};
	slots->busy_reads += reads;

	/* Idle counters are polled, so the limit holds for them too. */
	while (slots->reads > max(slots->max_reads, slots->busy_reads))
		evict_one(slots, 0, GPMU_NR_BLOCKS - 1);
	return 0;
}

void gpmu_slots_drop(struct gpmu_slots *slots, const struct gpmu_claim *claim)
{
	if (!--gpmu_slots_find(slots, claim)->users)
		slots->busy_reads -= claim->reads;
	slots->all_users--;
	slots->stage_users -= !!claim->stages;
}

static void place(struct gpmu_program *program, unsigned int id, const struct gpmu_source *source)
{
	unsigned int counter = __ffs(~program->used[id] & (source->even ? EVEN_COUNTERS : ~0));

	program->used[id] |= GENMASK(counter + width_of(source) - 1, counter);
	program->selectors[id][counter] = source->selector;
	if (source->accumulator) {
		program->levels[id] |= BIT(counter);
		program->selectors[id][counter + 1] = source->accumulator;
	}
}

/* The hardest to place go first, and the others fill the gaps, in register order. */
void gpmu_slots_lay_out(const struct gpmu_slots *slots, struct gpmu_program *program)
{
	const struct gpmu_slot *slot;
	unsigned int id, difficulty;

	memset(program, 0, sizeof(*program));
	for (id = 0; id < GPMU_NR_BLOCKS; id++)
		for (difficulty = 3; difficulty; difficulty--)
			for_each_slot(slot, &slots->blocks[id])
				if (width_of(&slot->source) + slot->source.even == difficulty)
					place(program, id, &slot->source);
}

int gpmu_source_counter(const struct gpmu_program *program, unsigned int block,
			const struct gpmu_source *source)
{
	const u16 *selectors = program->selectors[block];
	unsigned long levels = program->levels[block];
	/* A witness is not kept from overflowing, so it serves no event. */
	unsigned long others = levels | levels << 1 | program->witnesses[block];
	unsigned long starts = source->accumulator ? levels : program->used[block] & ~others;
	unsigned int counter;

	for_each_set_bit(counter, &starts, GPMU_MAX_COUNTERS)
		if (selectors[counter] == source->selector &&
		    (!source->accumulator || selectors[counter + 1] == source->accumulator))
			return counter + width_of(source) - 1;
	return -ENOENT;
}

/* Does @program count every source that has a user? */
bool gpmu_slots_served(const struct gpmu_slots *slots, const struct gpmu_program *program)
{
	const struct gpmu_slot *slot;
	unsigned int id;

	for (id = 0; id < GPMU_NR_BLOCKS; id++)
		for_each_slot(slot, &slots->blocks[id])
			if (slot->users && gpmu_source_counter(program, id, &slot->source) < 0)
				return false;
	return true;
}
