// SPDX-License-Identifier: GPL-2.0-only
/* Decoding refuses all that could only count nothing, or something else. */
#include <linux/bitfield.h>
#include <linux/errno.h>
#include <linux/limits.h>

#include "counters/decode.h"

#define VALID_BITS	(AMDGPU_PERF_SELECTOR | AMDGPU_PERF_BLOCK | AMDGPU_PERF_SE_MASK | \
			 AMDGPU_PERF_SH_MASK | AMDGPU_PERF_XCC_MASK | AMDGPU_PERF_STAGES)

static struct gpmu_source source_of(const struct gpmu_chip *chip, unsigned int id, u16 selector)
{
	u16 accumulator = gpmu_selector_accumulator(chip, id, selector);

	/* An accumulator would sum whatever came before it, so give it "none". */
	return (struct gpmu_source){
		.selector	= selector == accumulator ? 0 : selector,
		.accumulator	= accumulator,
		.even		= gpmu_selector_counters(chip, id, selector) !=
				  BIT(gpmu_block_counters(chip, id)) - 1 || accumulator,
	};
}

/* The fuses are read after the first events have been decoded, and may leave one no unit. */
bool gpmu_spec_is_empty(const struct gpmu_hw *hw, const struct gpmu_spec *spec)
{
	const struct gpmu_units *units = &hw->units[spec->claim.block];
	const struct gpmu_unit *unit;

	for (unit = units->unit; unit < units->unit + units->count; unit++)
		if (gpmu_spec_covers(spec, unit) && !gpmu_hw_is_absent(hw, unit))
			return false;
	return true;
}

int gpmu_decode(const struct gpmu_hw *hw, u64 config, u64 config1, struct gpmu_spec *spec)
{
	unsigned int id = FIELD_GET(AMDGPU_PERF_BLOCK, config);
	unsigned int selector = FIELD_GET(AMDGPU_PERF_SELECTOR, config);
	u8 stages = FIELD_GET(AMDGPU_PERF_STAGES, config);
	u64 xccs = FIELD_GET(AMDGPU_PERF_XCC_MASK, config);
	u64 ses = FIELD_GET(AMDGPU_PERF_SE_MASK, config);
	u64 shs = FIELD_GET(AMDGPU_PERF_SH_MASK, config);
	u64 instances = config1 & AMDGPU_PERF_INSTANCE_MASK;
	unsigned int axes = (xccs ? GPMU_AXIS_XCC : 0) | (ses ? GPMU_AXIS_SE : 0) |
			    (shs ? GPMU_AXIS_SH : 0) | (instances ? GPMU_AXIS_INSTANCE : 0);
	const struct gpmu_chip *chip = hw->chip;
	unsigned int i;

	if ((config & ~VALID_BITS) || !gpmu_selector_valid(chip, id, selector) ||
	    !hw->units[id].count || (axes & ~gpmu_block_axes(chip, id)) ||
	    (stages & ~gpmu_block_stages(chip, id)))
		return -EINVAL;

	/* To name all the stages that there are is to name none. */
	if (gpmu_block_filtered(chip, id) && (!stages || stages == hw->controls->stages))
		stages = GPMU_ALL_STAGES;
	*spec = (struct gpmu_spec){
		.claim		= { id, hw->blocks[id]->counters, source_of(chip, id, selector), stages,
				    gpmu_hw_reads(hw, id), gpmu_selector_windowed(chip, id, selector) },
		.xcc_mask	= xccs ?: U64_MAX,
		.se_mask	= ses ?: U64_MAX,
		.sh_mask	= shs ?: U64_MAX,
		.instance_mask	= instances ?: U64_MAX,
	};

	/* Harvesting differs between arrays, so a bit need match only one chosen unit. */
	for (i = 0; i < hw->units[id].count; i++) {
		const struct gpmu_unit *unit = &hw->units[id].unit[i];

		if (gpmu_spec_covers(spec, unit) && !gpmu_hw_is_absent(hw, unit)) {
			xccs &= ~BIT_ULL(unit->xcc);
			ses &= ~BIT_ULL(unit->se);
			shs &= ~BIT_ULL(unit->sh);
			instances &= ~BIT_ULL(unit->instance);
		}
	}
	return xccs || ses || shs || instances || gpmu_spec_is_empty(hw, spec) ? -EINVAL : 0;
}
