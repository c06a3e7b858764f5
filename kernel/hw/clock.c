// SPDX-License-Identifier: GPL-2.0-only
/* The bit that runs RDNA's perfmon clock. amdgpu/clock.c decides when it is set. */
#include "hw/internal.h"

/* All ones if the access cannot be sent, as from a dead GPU. */
static u32 read_gate(const struct gpmu_hw *hw)
{
	u32 value;

	return gpmu_device_read(hw->gdev, hw->controls->gate_cntl, &value) ? value : U32_MAX;
}

bool gpmu_hw_clock_runs(struct gpmu_hw *hw)
{
	if (hw->fault || !hw->controls->gate_cntl)
		return true;
	hw->reads++;
	if (read_gate(hw) & hw->controls->gate_bit)
		return true;
	gpmu_device_clock_stopped(hw->gdev);
	return false;
}

bool gpmu_hw_set_clock(const struct gpmu_hw *hw, bool on)
{
	u32 value = read_gate(hw), bit = hw->controls->gate_bit;
	bool entered;

	if (value == U32_MAX || !!(value & bit) == on)
		return false;
	entered = gpmu_device_enter_safe_mode(hw->gdev);
	value = read_gate(hw);
	gpmu_device_write(hw->gdev, hw->controls->gate_cntl, on ? value | bit : value & ~bit);
	if (entered)
		gpmu_device_exit_safe_mode(hw->gdev);
	return !!(read_gate(hw) & bit) == on;
}
