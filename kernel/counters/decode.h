/* SPDX-License-Identifier: GPL-2.0-only */
/* From an event's config to what it counts on one GPU. */
#ifndef GPMU_DECODE_H
#define GPMU_DECODE_H

#include "counters/slots.h"

struct gpmu_spec {
	struct gpmu_claim claim;
	/* Never 0: "all" is all ones here. */
	u64 xcc_mask, se_mask, sh_mask, instance_mask;
};

int gpmu_decode(const struct gpmu_hw *hw, u64 config, u64 config1, struct gpmu_spec *spec);
bool gpmu_spec_is_empty(const struct gpmu_hw *hw, const struct gpmu_spec *spec);

static inline bool gpmu_spec_covers(const struct gpmu_spec *spec, const struct gpmu_unit *unit)
{
	return (spec->xcc_mask >> unit->xcc) & (spec->se_mask >> unit->se) &
	       (spec->sh_mask >> unit->sh) & (spec->instance_mask >> unit->instance) & 1;
}

#endif
