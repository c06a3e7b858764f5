// SPDX-License-Identifier: GPL-2.0-only OR MIT
/* What a chip's blocks offer, whatever has been harvested from one GPU. */
#include "chips/chips.h"

const struct gpmu_block *gpmu_block(const struct gpmu_chip *chip, unsigned int id)
{
	if (id >= GPMU_NR_BLOCKS || !chip->family->blocks[id].regs)
		return NULL;
	return &chip->family->blocks[id];
}

const char *gpmu_block_absence(const struct gpmu_chip *chip, unsigned int id)
{
	return gpmu_block(chip, id) ? NULL : "the chip has no such block";
}

unsigned int gpmu_block_counters(const struct gpmu_chip *chip, unsigned int id)
{
	const struct gpmu_block *block = gpmu_block(chip, id);

	return block ? block->counters : 0;
}

/* The highest valid selector, plus one. */
unsigned int gpmu_block_selectors(const struct gpmu_chip *chip, unsigned int id)
{
	const struct gpmu_block *block = gpmu_block(chip, id);
	const struct gpmu_events *events = chip->events;
	unsigned int i, count;

	if (!block)
		return 0;
	count = block->selectors > events->named[id] ? block->selectors : events->named[id];
	for (i = 0; i < events->nr_holes; i++)
		if (events->holes[i].block == id && events->holes[i].last == AMDGPU_PERF_SELECTOR)
			count = events->holes[i].first;
	/* Some of AMD's ranges are wider than the field that takes the selector. */
	return count >> block->regs->selector_bits ? BIT(block->regs->selector_bits) : count;
}

bool gpmu_selector_valid(const struct gpmu_chip *chip, unsigned int id, unsigned int selector)
{
	const struct gpmu_events *events = chip->events;
	unsigned int i;

	for (i = 0; i < events->nr_holes; i++)
		if (events->holes[i].block == id && selector >= events->holes[i].first &&
		    selector <= events->holes[i].last)
			return false;
	return selector < gpmu_block_selectors(chip, id);
}

unsigned int gpmu_block_axes(const struct gpmu_chip *chip, unsigned int id)
{
	const struct gpmu_block *block = gpmu_block(chip, id);

	if (!block)
		return 0;
	return (block->scope != GPMU_PER_GPU ? GPMU_AXIS_SE : 0) |
	       (block->scope == GPMU_PER_SH ? GPMU_AXIS_SH : 0) |
	       (block->instances != GPMU_SINGLE ? GPMU_AXIS_INSTANCE : 0);
}

unsigned int gpmu_block_stages(const struct gpmu_chip *chip, unsigned int id)
{
	const struct gpmu_block *block = gpmu_block(chip, id);

	return block && (block->flags & GPMU_STAGES) ? 0x7f : 0;
}
