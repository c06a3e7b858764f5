// SPDX-License-Identifier: GPL-2.0-only OR MIT
/* The supported chips, known by the version of their graphics block. */
#include "chips/chips.h"

/*
 * From AMD's PAL, with which its profilers agree. Linux's vega10_enum.h gives
 * other L2 numbers, which no profiler uses on this chip.
 */
static const struct gpmu_alias vega_aliases[] = {
	{ "grbm_count",		AMDGPU_PERF_BLOCK_GRBM,	0 },
	{ "grbm_gui_active",	AMDGPU_PERF_BLOCK_GRBM,	2 },
	{ "sq_waves",		AMDGPU_PERF_BLOCK_SQ,	4 },
	{ "tcc_hit",		AMDGPU_PERF_BLOCK_TCC,	20 },
	{ "tcc_miss",		AMDGPU_PERF_BLOCK_TCC,	22 },
};

static const struct gpmu_events vega_events = {
	.aliases = vega_aliases, .nr_aliases = ARRAY_SIZE(vega_aliases),
};

static const struct gpmu_chip chips[] = {
	{ "vega10", GPMU_GC_VERSION(9, 0, 1), &gpmu_gfx9, &vega_events },
};

const struct gpmu_chip *gpmu_chip_at(unsigned int n)
{
	return n < ARRAY_SIZE(chips) ? &chips[n] : NULL;
}

const struct gpmu_chip *gpmu_chip_named(const char *name)
{
	const struct gpmu_chip *chip;

	for (chip = chips; chip < chips + ARRAY_SIZE(chips); chip++)
		if (!strcasecmp(chip->name, name))
			return chip;
	return NULL;
}

const struct gpmu_chip *gpmu_chip_find(u32 gc_version)
{
	const struct gpmu_chip *chip;

	for (chip = chips; chip < chips + ARRAY_SIZE(chips); chip++)
		if (chip->gc_version == gc_version)
			return chip;
	return NULL;
}
