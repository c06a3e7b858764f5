// SPDX-License-Identifier: GPL-2.0-only
/* Decoding refuses all that could only count nothing, or something else. */
#include <linux/bitfield.h>
#include <linux/errno.h>
#include <linux/limits.h>

#include "counters/decode.h"

/* AMDGPU_PERF_XCC_MASK is not among them: every supported chip is a single die. */
#define VALID_BITS	(AMDGPU_PERF_SELECTOR | AMDGPU_PERF_BLOCK | AMDGPU_PERF_SE_MASK | \
			 AMDGPU_PERF_SH_MASK | AMDGPU_PERF_STAGES)

int gpmu_decode(const struct gpmu_hw *hw, u64 config, u64 config1, struct gpmu_spec *spec)
{
	unsigned int id = FIELD_GET(AMDGPU_PERF_BLOCK, config);
	unsigned int selector = FIELD_GET(AMDGPU_PERF_SELECTOR, config);
	u8 stages = FIELD_GET(AMDGPU_PERF_STAGES, config);
	u64 ses = FIELD_GET(AMDGPU_PERF_SE_MASK, config);
	u64 shs = FIELD_GET(AMDGPU_PERF_SH_MASK, config);
	u64 instances = config1 & AMDGPU_PERF_INSTANCE_MASK;
	const struct gpmu_block *block;
	unsigned int i;

	if ((config & ~VALID_BITS) || id >= GPMU_NR_BLOCKS || !hw->units[id].count)
		return -EINVAL;
	block = &hw->family->blocks[id];
	if (selector >= block->selectors || selector >> block->regs->selector_bits)
		return -EINVAL;
	if ((ses && block->scope == GPMU_PER_GPU) || (shs && block->scope != GPMU_PER_SH) ||
	    (instances && block->instances == GPMU_SINGLE) ||
	    (stages && !(block->flags & GPMU_STAGES)))
		return -EINVAL;

	if (!stages && (block->flags & GPMU_WINDOWED))
		stages = GPMU_ALL_STAGES;
	*spec = (struct gpmu_spec){
		.claim		= { id, block->counters, selector, stages },
		.se_mask	= ses ?: U64_MAX,
		.sh_mask	= shs ?: U64_MAX,
		.instance_mask	= instances ?: U64_MAX,
	};

	/* Harvesting differs between arrays, so a bit need match only one chosen unit. */
	for (i = 0; i < hw->units[id].count; i++) {
		const struct gpmu_unit *unit = &hw->units[id].unit[i];

		if (gpmu_spec_covers(spec, unit)) {
			ses &= ~BIT_ULL(unit->se);
			shs &= ~BIT_ULL(unit->sh);
			instances &= ~BIT_ULL(unit->instance);
		}
	}
	return ses || shs || instances ? -EINVAL : 0;
}
