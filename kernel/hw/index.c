// SPDX-License-Identifier: GPL-2.0-only
/*
 * The register accesses of a sequence, and GRBM_GFX_INDEX ("the index"), which decides the unit
 * that they reach. Each die of an MI300 has its own. We work on one die at a time, and leave its
 * index broadcast.
 *
 * The first fault ends a sequence: its further reads give all ones and its further writes are
 * dropped, with no access. Each read of a GPU that has died may wait for a PCIe timeout, and
 * whoever has moved the index is relying on it.
 */
#include <linux/ktime.h>

#include "hw/internal.h"

/* Whoever points the index at a unit is done in microseconds, or has abandoned it there. */
#define ABANDONED_NS	(10 * NSEC_PER_MSEC)
/* If we have not looked for this long, the same value may well be a new user's. */
#define UNWATCHED_NS	NSEC_PER_SEC

static u32 index_address(const struct gpmu_hw *hw)
{
	return gpmu_hw_die_offset(hw) + hw->controls->gfx_index;
}

static u32 fetch(struct gpmu_hw *hw, u32 address)
{
	u32 value = U32_MAX;

	if (hw->fault)
		return value;
	hw->reads++;
	if (!gpmu_device_read(hw->gdev, address, &value))
		hw->fault = GPMU_FAULT_ACCESS;
	return value;
}

/* Returns whether the die's index has had this value, which is not ours, for long. */
static bool is_abandoned_index(struct gpmu_hw *hw, u32 index)
{
	struct gpmu_foreign_index *foreign = &hw->foreign[hw->xcc];
	u64 now = ktime_get_mono_fast_ns();

	if (!__test_and_set_bit(hw->xcc, &hw->foreign_xccs) || foreign->index != index ||
	    now - foreign->seen_ns > UNWATCHED_NS)
		*foreign = (struct gpmu_foreign_index){ index, now };
	foreign->seen_ns = now;
	return now - foreign->since_ns >= ABANDONED_NS;
}

/* A few writers of the index take no lock. Check for them before our next write hides theirs. */
enum gpmu_fault gpmu_hw_check_index(struct gpmu_hw *hw)
{
	u32 index;

	if (hw->fault || !hw->index_unchecked)
		return hw->fault;
	hw->index_unchecked = false;
	index = fetch(hw, index_address(hw));
	if (index == U32_MAX) {
		hw->fault = hw->fault ?: GPMU_FAULT_DEAD;
	} else if (index != hw->index) {
		hw->fault = GPMU_FAULT_INDEX_MOVED;
		if (index != GPMU_INDEX_BROADCAST)
			is_abandoned_index(hw, index);
	}
	return hw->fault;
}

/* All ones may be a full counter, an open mask, or a dead GPU. Reading the index tells which. */
u32 gpmu_hw_get(struct gpmu_hw *hw, u32 address)
{
	u32 value = fetch(hw, address);

	if (value == U32_MAX) {
		hw->index_unchecked = true;
		gpmu_hw_check_index(hw);
		hw->index_unchecked = true;
	}
	return value;
}

void gpmu_hw_set(struct gpmu_hw *hw, u32 address, u32 value)
{
	if (!hw->fault && !gpmu_device_write(hw->gdev, address, value))
		hw->fault = GPMU_FAULT_ACCESS;
}

static void move_index(struct gpmu_hw *hw, u32 index)
{
	if (hw->index != index && !gpmu_hw_check_index(hw)) {
		gpmu_hw_set(hw, index_address(hw), index);
		hw->index = index;
	}
	hw->index_unchecked = true;
}

/*
 * An index that is not broadcast means that somebody else is in the middle of a sequence. We
 * cannot go on and put it back afterwards, since they may finish meanwhile, unseen.
 */
static void enter_die(struct gpmu_hw *hw, unsigned int xcc)
{
	u32 index;

	if (hw->fault)
		return;
	hw->xcc = xcc;
	hw->index = GPMU_INDEX_BROADCAST;
	hw->index_unchecked = false;
	index = fetch(hw, index_address(hw));
	if (index == U32_MAX) {
		hw->fault = hw->fault ?: GPMU_FAULT_DEAD;
	} else if (index != GPMU_INDEX_BROADCAST && !is_abandoned_index(hw, index)) {
		hw->fault = GPMU_FAULT_INDEX_MOVED;
	} else {
		hw->index = index;
		__clear_bit(xcc, &hw->foreign_xccs);
	}
}

/* Even a GPU that seems dead gets this write: it is posted, and the GPU may yet come back. */
enum gpmu_fault gpmu_hw_leave_die(struct gpmu_hw *hw)
{
	if (gpmu_hw_check_index(hw) != GPMU_FAULT_INDEX_MOVED && hw->index != GPMU_INDEX_BROADCAST)
		gpmu_device_write(hw->gdev, index_address(hw), GPMU_INDEX_BROADCAST);
	hw->index = GPMU_INDEX_BROADCAST;
	return hw->fault;
}

void gpmu_hw_set_index(struct gpmu_hw *hw, unsigned int xcc, u32 index)
{
	if (hw->xcc != xcc) {
		gpmu_hw_leave_die(hw);
		enter_die(hw, xcc);
	}
	move_index(hw, index);
}

/* The unit is on the current die. */
struct gpmu_bank gpmu_hw_bank(struct gpmu_hw *hw, const struct gpmu_unit *unit)
{
	const struct gpmu_block_regs *regs = hw->blocks[unit->block]->regs;

	return (struct gpmu_bank){
		.hw		= hw,
		.block		= hw->blocks[unit->block],
		.sets		= &regs->sets[unit->first_set],
		.offset		= gpmu_hw_die_offset(hw) +
				  (regs->copies ? regs->copies[unit->instance] : 0),
		.instance	= unit->instance,
	};
}

struct gpmu_bank gpmu_hw_address_unit(struct gpmu_hw *hw, const struct gpmu_unit *unit)
{
	gpmu_hw_set_index(hw, unit->xcc, unit->index);
	return gpmu_hw_bank(hw, unit);
}

enum gpmu_fault gpmu_hw_enter_first_die(struct gpmu_hw *hw, unsigned int xcc)
{
	hw->fault = 0;
	enter_die(hw, xcc);
	return hw->fault;
}

/* A read for each die whose index was last seen to be somebody else's. */
void gpmu_hw_watch_index(struct gpmu_hw *hw)
{
	unsigned long xccs = hw->foreign_xccs;
	unsigned int xcc;

	for_each_set_bit(xcc, &xccs, GPMU_MAX_XCCS) {
		if (gpmu_hw_enter_first_die(hw, xcc) == GPMU_FAULT_DEAD) {
			hw->foreign_xccs = 0;
			return;
		}
		gpmu_hw_leave_die(hw);
	}
}

bool gpmu_hw_has_foreign_index(const struct gpmu_hw *hw)
{
	return hw->foreign_xccs;
}

unsigned long gpmu_hw_reads(const struct gpmu_hw *hw)
{
	return hw->reads;
}
