// SPDX-License-Identifier: GPL-2.0-only
/* Which counter of its block each slot gets. */
#include "counters/internal.h"

#define EVEN_COUNTERS	0x5555

static void assign(struct gpmu_program *program, unsigned int id, const struct gpmu_select *select)
{
	unsigned int counter = __ffs(~program->used[id] & (select->even ? EVEN_COUNTERS : ~0));

	program->used[id] |= GENMASK(counter + gpmu_select_width(select) - 1, counter);
	program->selectors[id][counter] = select->selector;
	if (select->accumulator) {
		program->levels[id] |= BIT(counter);
		program->selectors[id][counter + 1] = select->accumulator;
	}
}

/* Pairs go first, then selects that need an even counter. The rest fill the gaps in order. */
void gpmu_program_assign(struct gpmu_program *program, const struct gpmu_slots *slots)
{
	const struct gpmu_slot *slot;
	unsigned int id, difficulty;

	memset(program, 0, sizeof(*program));
	for (id = 0; id < GPMU_NR_BLOCKS; id++)
		for (difficulty = 3; difficulty; difficulty--)
			for_each_slot(slot, &slots->blocks[id])
				if (gpmu_select_width(&slot->select) + slot->select.even == difficulty)
					assign(program, id, &slot->select);
}

int gpmu_program_counter(const struct gpmu_program *program, unsigned int block,
			 const struct gpmu_select *select)
{
	const u16 *selectors = program->selectors[block];
	unsigned long levels = program->levels[block];
	/* A witness is not kept from overflowing, so it serves no event. */
	unsigned long others = levels | levels << 1 | program->witnesses[block];
	unsigned long starts = select->accumulator ? levels : program->used[block] & ~others;
	unsigned int counter;

	for_each_set_bit(counter, &starts, GPMU_MAX_COUNTERS)
		if (selectors[counter] == select->selector &&
		    (!select->accumulator || selectors[counter + 1] == select->accumulator))
			return counter + gpmu_select_width(select) - 1;
	return -ENOENT;
}

/* Does @program count every select that has a user? */
bool gpmu_program_serves(const struct gpmu_program *program, const struct gpmu_slots *slots)
{
	const struct gpmu_slot *slot;
	unsigned int id;

	for (id = 0; id < GPMU_NR_BLOCKS; id++)
		for_each_slot(slot, &slots->blocks[id])
			if (slot->users && gpmu_program_counter(program, id, &slot->select) < 0)
				return false;
	return true;
}
