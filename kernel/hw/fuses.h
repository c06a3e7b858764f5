/* SPDX-License-Identifier: GPL-2.0-only */
/* What the fuses say of the units that amdgpu lists. */
#ifndef GPMU_FUSES_H
#define GPMU_FUSES_H

#include "amdgpu/amdgpu.h"

struct gpmu_hw;
struct gpmu_unit;

/* Arrays and backends are numbered through the chip, as the fuses of gfx11 number them. */
struct gpmu_fuses {
	/* Fixed */
	u8 shs, rbs;				/* in an engine, and in an array */
	u32 arrays, backends;			/* those that the topology lists */

	/* Written once under the lease; the masks may be read without it. */
	unsigned long read;			/* a bit for each die */
	u32 absent_channels[GPMU_MAX_XCCS];	/* of tcc_mask */
	u32 absent_arrays, absent_backends;
};

void gpmu_fuses_init(struct gpmu_hw *hw, const struct gpmu_topology *topology);
int gpmu_hw_read_fuses(struct gpmu_hw *hw, unsigned int xcc);
/* Until then, the answers of the next two may change. */
bool gpmu_hw_knows_fuses(const struct gpmu_hw *hw);
bool gpmu_hw_is_absent(const struct gpmu_hw *hw, const struct gpmu_unit *unit);
void gpmu_hw_drop_absent(const struct gpmu_hw *hw, struct gpmu_topology *topology);

/* units.c */
void gpmu_hw_choose_leaders(struct gpmu_hw *hw);

#endif
