/* SPDX-License-Identifier: GPL-2.0-only */
/* What the fuses say of the units that amdgpu lists. */
#ifndef GPMU_FUSES_H
#define GPMU_FUSES_H

#include "link/link.h"

struct gpmu_hw;
struct gpmu_unit;

struct gpmu_fuses {
	unsigned long read;			/* a bit for each die */
	u32 absent_channels[GPMU_MAX_XCCS];	/* of tcc_mask */
};

int gpmu_hw_read_fuses(struct gpmu_hw *hw, unsigned int xcc);
bool gpmu_hw_is_absent(const struct gpmu_hw *hw, const struct gpmu_unit *unit);

#endif
