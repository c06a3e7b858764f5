// SPDX-License-Identifier: GPL-2.0-only OR MIT
/* Between an event's config and the set of units that it counts. */
#include "chips/axes.h"

#define AXIS_ROW(axis, name, word, field) \
	[axis] = { #name, word, field },
const struct gpmu_axis_info gpmu_axes[GPMU_NR_AXES] = {
	GPMU_AXES(AXIS_ROW)
};

struct gpmu_unit_set gpmu_unit_set_decode(u64 config, u64 config1)
{
	const u64 words[] = { config, config1 };
	struct gpmu_unit_set set;
	unsigned int axis;

	for (axis = 0; axis < GPMU_NR_AXES; axis++) {
		u64 field = gpmu_axes[axis].field;

		set.masks[axis] = (words[gpmu_axes[axis].word] & field) >> __builtin_ctzll(field);
	}
	return set;
}

u64 gpmu_unit_set_encode(const struct gpmu_unit_set *set, unsigned int word)
{
	unsigned int axis;
	u64 bits = 0;

	for (axis = 0; axis < GPMU_NR_AXES; axis++)
		if (gpmu_axes[axis].word == word)
			bits |= AMDGPU_PERF_FIELD(gpmu_axes[axis].field, set->masks[axis]);
	return bits;
}

unsigned int gpmu_unit_set_axes(const struct gpmu_unit_set *set)
{
	unsigned int axis, axes = 0;

	for (axis = 0; axis < GPMU_NR_AXES; axis++)
		if (set->masks[axis])
			axes |= BIT(axis);
	return axes;
}
