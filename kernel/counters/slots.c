// SPDX-License-Identifier: GPL-2.0-only
/*
 * Reprogramming blinds every user of the GPU for a moment, so a counter keeps
 * its selector after its last user leaves, and is taken from it last.
 */
#include <linux/errno.h>

#include "counters/slots.h"

static int choose(const struct gpmu_slots *slots, const struct gpmu_claim *claim)
{
	const struct gpmu_program *program = &slots->program;
	int counter, idle = -EBUSY;

	/* Counters come into use in register order, so none is in use past a free one. */
	for (counter = 0; counter < claim->counters; counter++) {
		if (!(program->used[claim->block] & BIT(counter)) ||
		    program->selectors[claim->block][counter] == claim->selector)
			return counter;
		if (idle < 0 && !slots->users[claim->block][counter])
			idle = counter;
	}
	return idle;
}

/* Returns the counter, or -EBUSY and changes nothing. */
int gpmu_slots_take(struct gpmu_slots *slots, const struct gpmu_claim *claim)
{
	struct gpmu_program *program = &slots->program;
	int counter = choose(slots, claim);

	if (counter < 0 || (claim->stages && slots->stage_users && claim->stages != program->stages))
		return -EBUSY;

	if (!slots->stage_users)
		program->stages = claim->stages ?: GPMU_ALL_STAGES;
	slots->stage_users += !!claim->stages;

	program->used[claim->block] |= BIT(counter);
	program->selectors[claim->block][counter] = claim->selector;
	slots->users[claim->block][counter]++;
	return counter;
}

void gpmu_slots_drop(struct gpmu_slots *slots, const struct gpmu_claim *claim,
		     unsigned int counter)
{
	slots->users[claim->block][counter]--;
	slots->stage_users -= !!claim->stages;
	/* The filter may reach more blocks than is known, so it lasts only while asked for. */
	if (!slots->stage_users)
		slots->program.stages = GPMU_ALL_STAGES;
}
