// SPDX-License-Identifier: GPL-2.0-only
/* From a GPU's topology to the live units of each block. */
#include <linux/bitfield.h>
#include <linux/bitmap.h>
#include <linux/minmax.h>
#include <linux/slab.h>

#include "hw/hw.h"

/* Bit n of the result says whether bit 2n or 2n + 1 is set. */
static u32 pairs(u32 mask)
{
	u32 result = 0, n;

	for (n = 0; mask; n++, mask >>= 2)
		if (mask & 3)
			result |= BIT(n);
	return result;
}

static bool scope_lives(const struct gpmu_topology *topology, enum gpmu_scope scope,
			unsigned int se, unsigned int sh)
{
	if (scope == GPMU_PER_SH)
		return topology->cu_masks[se][sh];
	if (scope == GPMU_PER_SE)
		return !sh && memchr_inv(topology->cu_masks[se], 0, sizeof(topology->cu_masks[se]));
	return !se && !sh;
}

static u32 live_instances(const struct gpmu_topology *topology, const struct gpmu_block *block,
			  unsigned int se, unsigned int sh)
{
	const u32 masks[] = {
		[GPMU_SINGLE]	= 1,
		[GPMU_CUS]	= topology->cu_masks[se][sh],
		[GPMU_RBS]	= topology->rb_masks[se][sh],
		[GPMU_RB_PAIRS]	= pairs(topology->rb_masks[se][sh]),
		[GPMU_SE_PAIRS]	= BIT(max(topology->ses / 2, 1U)) - 1,
		[GPMU_TCCS]	= topology->tcc_mask,
		[GPMU_TWO]	= 3,
	};

	return scope_lives(topology, block->scope, se, sh) ? masks[block->instances] : 0;
}

/* Broadcast on the axes that the block lacks, as AMD's aqlprofile does. */
static u32 index_of(const struct gpmu_block *block, u32 se, u32 sh, u32 instance)
{
	return (block->scope == GPMU_PER_GPU ? GPMU_INDEX_ALL_SES : FIELD_PREP(GPMU_INDEX_SE, se)) |
	       (block->scope != GPMU_PER_SH ? GPMU_INDEX_ALL_SHS : FIELD_PREP(GPMU_INDEX_SH, sh)) |
	       (block->instances == GPMU_SINGLE ? GPMU_INDEX_ALL_INSTANCES :
						  FIELD_PREP(GPMU_INDEX_INSTANCE, instance));
}

static struct gpmu_unit unit_at(const struct gpmu_block *block, u32 se, u32 sh, u32 instance,
				u32 half)
{
	if (block->flags & GPMU_SET_PER_SE)
		return (struct gpmu_unit){ se, sh, instance, se, GPMU_INDEX_BROADCAST };
	return (struct gpmu_unit){ se, sh, instance, half * block->counters,
				   index_of(block, se, sh, instance) };
}

/* Counts the live units, and fills in @units if there is one. */
static unsigned int list_units(const struct gpmu_topology *topology,
			       const struct gpmu_block *block, struct gpmu_unit *units)
{
	unsigned int se, sh, instance, half, count = 0;
	unsigned int halves = block->flags & GPMU_HALVES ? 2 : 1;

	for (se = 0; se < topology->ses; se++) {
		for (sh = 0; sh < topology->shs; sh++) {
			unsigned long live = live_instances(topology, block, se, sh);

			for_each_set_bit(instance, &live, 32) {
				for (half = 0; units && half < halves; half++)
					*units++ = unit_at(block, se, sh, instance, half);
				count += halves;
			}
		}
	}
	return count;
}

int gpmu_hw_init(struct gpmu_hw *hw, struct gpmu_link *link, const struct gpmu_family *family,
		 const struct gpmu_topology *topology)
{
	unsigned int id;

	*hw = (struct gpmu_hw){ .link = link, .family = family };
	for (id = 0; id < GPMU_NR_BLOCKS; id++) {
		const struct gpmu_block *block = &family->blocks[id];
		struct gpmu_units *units = &hw->units[id];

		if (!block->regs)
			continue;
		units->unit = kcalloc(list_units(topology, block, NULL), sizeof(*units->unit),
				      GFP_KERNEL);
		if (!units->unit) {
			gpmu_hw_destroy(hw);
			return -ENOMEM;
		}
		units->count = list_units(topology, block, units->unit);
	}
	return 0;
}

void gpmu_hw_destroy(struct gpmu_hw *hw)
{
	unsigned int id;

	for (id = 0; id < GPMU_NR_BLOCKS; id++)
		kfree(hw->units[id].unit);
}
