// SPDX-License-Identifier: GPL-2.0-only
/*
 * The L2 channels that are absent, on the chips where amdgpu does not look. An
 * access to an absent unit may hang the GPU, so this comes before any to a channel.
 */
#include <linux/bitfield.h>

#include "hw/scheme.h"

#define FUSE_CHANNELS		GENMASK(31, 16)
#define CHANNELS_PER_FUSE	16

/* Once for each die. That takes the lease, so it cannot be done when amdgpu binds. */
int gpmu_hw_read_fuses(struct gpmu_hw *hw, unsigned int xcc)
{
	const struct gpmu_fuse *fuses = hw->controls->l2_fuses;
	struct gpmu_bank bank;
	unsigned int i;
	u32 absent = 0;

	if (!fuses[0].fuse || test_bit(xcc, &hw->fuses.read))
		return 0;
	bank = gpmu_hw_visit(hw, gpmu_hw_first_unit(hw, AMDGPU_PERF_BLOCK_GRBM, xcc));
	for (i = 0; i < GPMU_L2_FUSES && fuses[i].fuse; i++) {
		u32 value = bank_read(&bank, fuses[i].fuse);

		value |= bank_read(&bank, fuses[i].user);
		absent |= FIELD_GET(FUSE_CHANNELS, value) << i * CHANNELS_PER_FUSE;
	}
	if (gpmu_hw_check_index(hw))
		return hw->index_err;

	/* No GPU works without an L2, so fuses that leave it none tell nothing. */
	if (hw->tcc_mask & ~absent)
		hw->fuses.absent_channels[xcc] = hw->tcc_mask & absent;
	__set_bit(xcc, &hw->fuses.read);
	return 0;
}

/* Such a unit is never addressed, and counts nothing. */
bool gpmu_hw_is_absent(const struct gpmu_hw *hw, const struct gpmu_unit *unit)
{
	return hw->blocks[unit->block]->instances == GPMU_TCCS &&
	       (hw->fuses.absent_channels[unit->xcc] & BIT(unit->instance));
}
