/* SPDX-License-Identifier: GPL-2.0-only */
/* From an event's config to what it counts on one GPU. */
#ifndef GPMU_DECODE_H
#define GPMU_DECODE_H

#include "counters/program.h"

struct gpmu_spec {
	struct gpmu_claim claim;
	struct gpmu_unit_set units;
};

int gpmu_decode(const struct gpmu_hw *hw, u64 config, u64 config1, struct gpmu_spec *spec);
bool gpmu_spec_is_empty(const struct gpmu_hw *hw, const struct gpmu_spec *spec);

static inline bool gpmu_spec_covers(const struct gpmu_spec *spec, const struct gpmu_unit *unit)
{
	return gpmu_unit_set_has(&spec->units, unit->numbers);
}

#endif
