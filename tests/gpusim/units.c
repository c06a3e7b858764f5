// SPDX-License-Identifier: MIT
/* Which units of a block exist, and which of them GRBM_GFX_INDEX reaches. */
#include "gpu.h"

static uint32_t all(unsigned int count)
{
	return BIT(count) - 1;
}

uint32_t live_cus(const struct gpu *gpu, int se)
{
	if (se >= (int)gpu->chip->ses || (gpu->absent_ses & BIT(se)))
		return 0;
	return all(gpu->chip->cus) & ~gpu->absent_cus[se];
}

uint32_t live_rbs(const struct gpu *gpu, int se)
{
	return live_cus(gpu, se) ? all(gpu->chip->rbs) & ~gpu->absent_rbs : 0;
}

static bool instance_lives(const struct gpu *gpu, const struct block *block,
			   struct place at)
{
	switch (block->instances) {
	case CUS:
		return live_cus(gpu, at.se) & BIT(at.instance);
	case RBS:
		return live_rbs(gpu, at.se) & BIT(at.instance);
	case RB_PAIRS:
		return live_rbs(gpu, at.se) >> 2 * at.instance & 3;
	case SE_PAIRS:
		return !at.instance || at.instance < (int)gpu->chip->ses / 2;
	case TCCS:
		return at.instance < (int)gpu->chip->tccs;
	case TWO:
		return at.instance < 2;
	default:
		return !at.instance;
	}
}

/* NULL if there is no live unit. An axis that the block lacks must be 0. */
struct unit *unit_at(struct gpu *gpu, const struct block *block, struct place at)
{
	if (block->scope == GLOBAL ? at.se : !live_cus(gpu, at.se))
		return NULL;
	if (at.sh >= (block->scope == PER_SH ? (int)gpu->chip->shs : 1))
		return NULL;
	if (at.instance >= MAX_INSTANCES || !instance_lives(gpu, block, at))
		return NULL;
	return &gpu->units[block - gpu->chip->blocks][at.se][at.sh][at.instance];
}

static bool covers(int wanted, int index)
{
	return wanted == ANY || wanted == index;
}

struct unit *unit_next(struct gpu *gpu, const struct block *block,
		       struct place where, struct place *at)
{
	at->instance++;
	for (; at->se < MAX_SES; at->se++, at->sh = 0) {
		for (; at->sh < MAX_SHS; at->sh++, at->instance = 0) {
			for (; at->instance < MAX_INSTANCES; at->instance++) {
				if (covers(where.se, at->se) && covers(where.sh, at->sh) &&
				    covers(where.instance, at->instance) &&
				    unit_at(gpu, block, *at))
					return unit_at(gpu, block, *at);
			}
		}
	}
	return NULL;
}

struct place index_place(const struct gpu *gpu)
{
	uint32_t index = gpu->index;

	return (struct place){
		.se		= index & BIT(31) ? ANY : (int)(index >> 16 & 0xff),
		.sh		= index & BIT(29) ? ANY : (int)(index >> 8 & 0xff),
		.instance	= index & BIT(30) ? ANY : (int)(index & 0xff),
	};
}

/* Where an access to one of @block's registers goes; false on a violation. */
bool index_reaches(struct gpu *gpu, const struct block *block, bool write,
		   uint32_t address, struct place *where)
{
	struct unit *unit;

	*where = index_place(gpu);
	if (!write && ((where->se == ANY && block->scope != GLOBAL) ||
		       (where->sh == ANY && block->scope == PER_SH) ||
		       (where->instance == ANY && block->instances != SINGLE))) {
		violation(gpu, "%s: read of %#x under broadcast (index %#010x)",
			  block->name, address, gpu->index);
		return false;
	}
	for_each_unit(unit, at, gpu, block, *where)
		return true;
	violation(gpu, "%s: access to %#x of an absent unit (index %#010x)",
		  block->name, address, gpu->index);
	return false;
}
