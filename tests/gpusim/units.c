// SPDX-License-Identifier: MIT
/* Which units of a block exist, and which of them GRBM_GFX_INDEX reaches. */
#include <err.h>
#include <stdlib.h>

#include "gpu.h"

static bool instance_lives(const struct gpu *gpu, const struct block *block,
			   struct place at)
{
	uint64_t rbs = live_rbs(gpu, at.xcc, at.se, at.sh);

	switch (block->instances) {
	case CUS:
		return (uint64_t)live_cus(gpu, at.xcc, at.se, at.sh) >> at.instance & 1;
	case RBS:
		return rbs >> at.instance & 1;
	case RB_PAIRS:
		return at.instance < 16 && (rbs >> 2 * at.instance & 3);
	case SE_PAIRS:
		return !at.instance || at.instance < (int)gpu->chip->ses / 2;
	case TCCS:
		return (uint64_t)live_tccs(gpu, at.xcc) >> at.instance & 1;
	case TWO:
		return at.instance < 2;
	default:
		return !at.instance;
	}
}

/* An axis that the block lacks must be 0. */
static bool scope_lives(const struct gpu *gpu, const struct block *block, struct place at)
{
	if (block->scope == PER_SH)
		return live_cus(gpu, at.xcc, at.se, at.sh);
	if (block->scope == PER_SE)
		return !at.sh && live_shs(gpu, at.xcc, at.se);
	return !at.sh && !at.se && live_ses(gpu, at.xcc);
}

struct bank *bank_of(struct gpu *gpu, const struct block *block)
{
	return &gpu->banks[block - gpu->chip->blocks];
}

static void add_unit(struct bank *bank, struct place at)
{
	/* Double the room whenever it is full. */
	if (!(bank->nr_units & (bank->nr_units - 1)))
		bank->units = reallocarray(bank->units, 2 * bank->nr_units + 1,
					   sizeof(*bank->units));
	if (!bank->units)
		err(1, "units");
	bank->units[bank->nr_units++] = (struct unit){ at };
}

void units_create(struct gpu *gpu)
{
	for_each_block(block, gpu) {
		for (int i = 0; i < MAX_XCCS * MAX_SES * MAX_SHS; i++) {
			struct place at = {
				i / MAX_SHS / MAX_SES, i / MAX_SHS % MAX_SES, i % MAX_SHS
			};

			if (!scope_lives(gpu, block, at))
				continue;
			for (; at.instance < MAX_INSTANCES; at.instance++)
				if (instance_lives(gpu, block, at))
					add_unit(bank_of(gpu, block), at);
		}
	}
}

/* The first live unit at @where, or the next @after another; NULL at the end. */
struct unit *unit_next(struct gpu *gpu, const struct block *block, struct place where,
		       struct unit *after)
{
	struct bank *bank = bank_of(gpu, block);

	for (size_t i = after ? after - bank->units + 1 : 0; i < bank->nr_units; i++)
		if (covers(where, bank->units[i].at))
			return &bank->units[i];
	return NULL;
}

/* The XCC whose window holds @address, which becomes the offset in it. */
int xcc_of(const struct gpu *gpu, uint32_t *address)
{
	int xcc = gpu->chip->generation == GFX942 ? (int)(*address / XCC_BYTES) : 0;

	*address -= xcc * XCC_BYTES;
	return xcc;
}

struct place index_place(const struct gpu *gpu, int xcc)
{
	uint32_t index = gpu->xccs[xcc].index;

	return (struct place){
		.xcc		= xcc,
		.se		= index & BIT(31) ? ANY : (int)(index >> 16 & 0xff),
		.sh		= index & BIT(29) ? ANY : (int)(index >> 8 & 0xff),
		.instance	= index & BIT(30) ? ANY : (int)(index & 0xff),
	};
}

/* Where an access to one of @block's registers goes; false on a violation. */
bool index_reaches(struct gpu *gpu, int xcc, const struct block *block, bool write,
		   uint32_t address, struct place *where)
{
	*where = index_place(gpu, xcc);
	if (!write && ((where->se == ANY && block->scope != GLOBAL) ||
		       (where->sh == ANY && block->scope == PER_SH) ||
		       (where->instance == ANY && block->instances != SINGLE))) {
		violation(gpu, "%s: read of %#x under broadcast (index %#010x)",
			  block->name, address, gpu->xccs[xcc].index);
		return false;
	}
	if (unit_next(gpu, block, *where, NULL))
		return true;
	violation(gpu, "%s: access to %#x of an absent unit (index %#010x)",
		  block->name, address, gpu->xccs[xcc].index);
	return false;
}
