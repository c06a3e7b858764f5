// SPDX-License-Identifier: GPL-2.0-only
/*
 * Reprogramming blinds every user of the GPU for a moment, so a counter keeps
 * its selector after its last user leaves, and is taken from it last.
 */
#include <linux/errno.h>

#include "counters/slots.h"

int gpmu_claim_counter(const struct gpmu_program *program, const struct gpmu_claim *claim)
{
	int counter;

	for (counter = 0; program->used[claim->block] >> counter; counter++)
		if (program->selectors[claim->block][counter] == claim->selector)
			return counter;
	return -ENOENT;
}

enum price { UNUSED, IDLE, AWAITED, BUSY };

static enum price price_of(const struct gpmu_slots *slots, unsigned int block, unsigned int counter)
{
	if (slots->users[block][counter])
		return BUSY;
	if (slots->awaited[block] & BIT(counter))
		return AWAITED;
	return slots->program.used[block] & BIT(counter) ? IDLE : UNUSED;
}

/* The first of the cheapest, so counters come into use in register order. */
static int choose(const struct gpmu_slots *slots, const struct gpmu_claim *claim)
{
	enum price price, lowest = BUSY;
	int counter, best = -EBUSY;

	for (counter = 0; counter < claim->counters; counter++) {
		price = price_of(slots, claim->block, counter);
		if (price < lowest) {
			lowest = price;
			best = counter;
		}
	}
	return best;
}

/* Returns the counter, or -EBUSY and changes nothing. */
int gpmu_slots_take(struct gpmu_slots *slots, const struct gpmu_claim *claim, u64 tenant)
{
	struct gpmu_program *program = &slots->program;
	int counter = gpmu_claim_counter(program, claim);

	if (counter < 0)
		counter = choose(slots, claim);
	if (counter < 0 || (slots->all_users && tenant != slots->tenant) ||
	    (claim->stages && slots->stage_users && claim->stages != program->stages))
		return -EBUSY;

	slots->tenant = tenant;
	slots->all_users++;
	slots->stage_users += !!claim->stages;
	slots->users[claim->block][counter]++;

	program->stages = claim->stages ?: program->stages;
	program->used[claim->block] |= BIT(counter);
	program->selectors[claim->block][counter] = claim->selector;
	return counter;
}

void gpmu_slots_drop(struct gpmu_slots *slots, const struct gpmu_claim *claim)
{
	slots->all_users--;
	slots->stage_users -= !!claim->stages;
	slots->users[claim->block][gpmu_claim_counter(&slots->program, claim)]--;
}
