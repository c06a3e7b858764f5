/* SPDX-License-Identifier: GPL-2.0-only OR MIT */
/* A unit is one copy of a block. These are the axes that number the units, and sets of units. */
#ifndef GPMU_AXES_H
#define GPMU_AXES_H

#include <amdgpu-perf/config.h>

#include "chips/portable.h"

/* Outermost first */
enum gpmu_axis {
	GPMU_AXIS_XCC,
	GPMU_AXIS_SE,
	GPMU_AXIS_SH,
	GPMU_AXIS_INSTANCE,
	GPMU_NR_AXES
};

/* The rows of gpmu_axes[], for a table that needs the names at compile time. */
#define GPMU_AXES(A)							\
	A(GPMU_AXIS_XCC,	xcc,		0, AMDGPU_PERF_XCC_MASK)	\
	A(GPMU_AXIS_SE,		se,		0, AMDGPU_PERF_SE_MASK)		\
	A(GPMU_AXIS_SH,		sh,		0, AMDGPU_PERF_SH_MASK)		\
	A(GPMU_AXIS_INSTANCE,	instance,	1, AMDGPU_PERF_INSTANCE_MASK)

struct gpmu_axis_info {
	const char *name;
	unsigned int word;	/* that has the axis's mask: 0 is config, and 1 is config1 */
	u64 field;		/* the mask's bits in that word */
};

extern const struct gpmu_axis_info gpmu_axes[GPMU_NR_AXES];

/* The units whose number on each axis is in that axis's mask. A mask of 0 means all. */
struct gpmu_unit_set {
	u64 masks[GPMU_NR_AXES];
};

struct gpmu_unit_set gpmu_unit_set_decode(u64 config, u64 config1);
/* The set's bits of config (@word 0) or config1 (@word 1). Each mask must fit its field. */
u64 gpmu_unit_set_encode(const struct gpmu_unit_set *set, unsigned int word);
/* BIT(axis) for each axis whose mask is not 0. */
unsigned int gpmu_unit_set_axes(const struct gpmu_unit_set *set);

/* @numbers are one unit's, with 0 on an axis that its block lacks. */
static inline bool gpmu_unit_set_has(const struct gpmu_unit_set *set,
				     const u8 numbers[GPMU_NR_AXES])
{
	unsigned int axis;

	for (axis = 0; axis < GPMU_NR_AXES; axis++)
		if (set->masks[axis] && !(set->masks[axis] >> numbers[axis] & 1))
			return false;
	return true;
}

#endif
