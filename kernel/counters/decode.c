// SPDX-License-Identifier: GPL-2.0-only
/* Decoding refuses all that could only count nothing, or something else. */
#include <linux/bitfield.h>
#include <linux/errno.h>

#include "counters/decode.h"

#define EVENT_BITS	(AMDGPU_PERF_SELECTOR | AMDGPU_PERF_BLOCK | AMDGPU_PERF_STAGES)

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
	struct gpmu_unit_set set = gpmu_unit_set_decode(config, config1);
	const struct gpmu_chip *chip = hw->chip;
	unsigned int i, axis;

	if ((config & ~EVENT_BITS) != gpmu_unit_set_encode(&set, 0) ||
	    !gpmu_selector_valid(chip, id, selector) || !hw->units[id].count ||
	    (gpmu_unit_set_axes(&set) & ~gpmu_block_axes(chip, id)) ||
	    (stages & ~gpmu_block_stages(chip, id)))
		return -EINVAL;
	spec->claim = gpmu_claim_of(chip, id, selector, stages, gpmu_hw_whole_units(hw, id));
	spec->units = set;

	/* Harvesting differs between arrays, so a bit need match only one chosen unit. */
	for (i = 0; i < hw->units[id].count; i++) {
		const struct gpmu_unit *unit = &hw->units[id].unit[i];

		if (gpmu_spec_covers(spec, unit) && !gpmu_hw_is_absent(hw, unit))
			for (axis = 0; axis < GPMU_NR_AXES; axis++)
				set.masks[axis] &= ~BIT_ULL(unit->numbers[axis]);
	}
	return gpmu_unit_set_axes(&set) || gpmu_spec_is_empty(hw, spec) ? -EINVAL : 0;
}
