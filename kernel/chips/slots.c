// SPDX-License-Identifier: GPL-2.0-only OR MIT
/*
 * Reprogramming stops every event of the GPU for a moment, so a select keeps its
 * slot after its last user leaves, until another needs the room. Reprogramming also
 * clears every counter, so the counters are assigned anew each time. Whether a set
 * of selects fits therefore depends neither on their order nor on what went before.
 */
#include "chips/slots.h"

struct gpmu_claim gpmu_claim_of(const struct gpmu_chip *chip, unsigned int id,
				unsigned int selector, unsigned int stages, unsigned int nr_units)
{
	unsigned int accumulator = gpmu_selector_accumulator(chip, id, selector);
	unsigned int counters = gpmu_block_counters(chip, id);
	bool any_counter = gpmu_selector_counters(chip, id, selector) == BIT(counters) - 1;

	/* To name all the stages that there are is to name none. */
	if (gpmu_block_filtered(chip, id) && (!stages || stages == chip->family->controls->stages))
		stages = GPMU_ALL_STAGES;
	return (struct gpmu_claim){
		.block		= id,
		.counters	= counters,
		.select		= {
			/* An accumulator would sum whatever came before it, so give it "none". */
			.selector	= selector == accumulator ? 0 : selector,
			.accumulator	= accumulator,
			.even		= accumulator || !any_counter,
		},
		.stages		= stages,
		.reads		= gpmu_block_reads(chip, id, nr_units),
		.windowed	= gpmu_selector_windowed(chip, id, selector),
	};
}

/* Whether a new slot fits beside the slots that have users, or with @all beside every slot. */
static enum gpmu_fit block_fit(const struct gpmu_block_slots *block,
			       const struct gpmu_claim *claim, bool all)
{
	unsigned int width = gpmu_select_width(&claim->select), evens = claim->select.even;
	const struct gpmu_slot *slot;

	for_each_slot(slot, block) {
		if (all || slot->users) {
			width += gpmu_select_width(&slot->select);
			evens += slot->select.even;
		}
	}
	if (width > claim->counters)
		return GPMU_NO_COUNTER;
	return 2 * evens > claim->counters + 1U ? GPMU_NO_EVEN_COUNTER : GPMU_FITS;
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
		if (slot->select.selector == claim->select.selector &&
		    slot->select.accumulator == claim->select.accumulator)
			return slot;
	return NULL;
}

enum gpmu_fit gpmu_slots_take(struct gpmu_slots *slots, const struct gpmu_claim *claim,
			      struct gpmu_owner owner)
{
	struct gpmu_block_slots *block = &slots->blocks[claim->block];
	struct gpmu_slot *slot = gpmu_slots_find(slots, claim);
	bool alone = !slots->all_users || (owner.group && owner.group == slots->owner.group);
	enum gpmu_fit fit = slot ? GPMU_FITS : block_fit(block, claim, false);
	unsigned int reads = slot && slot->users ? 0 : claim->reads;

	if (claim->stages && slots->stage_users && claim->stages != slots->stages)
		return GPMU_OTHER_STAGES;
	if (fit != GPMU_FITS)
		return fit;
	if (!alone && (owner.exclusive || slots->owner.exclusive))
		return GPMU_EXCLUSIVE;
	if (!alone && reads && slots->busy_reads + reads > slots->max_reads)
		return GPMU_OVER_MAX_READS;

	if (!slot) {
		while (block_fit(block, claim, true) != GPMU_FITS)
			evict_one(slots, claim->block, claim->block);
		slot = &block->slot[block->count++];
		*slot = (struct gpmu_slot){ .select = claim->select, .reads = claim->reads };
		slots->reads += reads;
	}
	slot->users++;
	slots->all_users++;
	slots->stage_users += !!claim->stages;
	slots->stages = claim->stages ?: slots->stages;
	slots->owner = alone ? owner : (struct gpmu_owner){};
	slots->busy_reads += reads;

	/* Idle counters are polled, so the limit holds for them too. */
	while (slots->reads > slots->max_reads && slots->reads > slots->busy_reads)
		evict_one(slots, 0, GPMU_NR_BLOCKS - 1);
	return GPMU_FITS;
}

void gpmu_slots_drop(struct gpmu_slots *slots, const struct gpmu_claim *claim)
{
	if (!--gpmu_slots_find(slots, claim)->users)
		slots->busy_reads -= claim->reads;
	slots->all_users--;
	slots->stage_users -= !!claim->stages;
}
