// SPDX-License-Identifier: GPL-2.0-only
/*
 * A spare counter counts the GPU's cycles, and is read before and after each latch. It bounds
 * what a narrow counter can have gained. It also reveals another profiler that has restarted the
 * counters with the same selects as ours and latched them: no other register would differ, but
 * LO no longer shows what we latched.
 */
#include "hw/internal.h"

static u32 read_cycles(struct gpmu_hw *hw)
{
	return gpmu_hw_get(hw, gpmu_hw_die_offset(hw) + hw->cycles.reg);
}

/* The counters are about to be cleared, and to count @program. */
void gpmu_cycles_restart(struct gpmu_hw *hw, const struct gpmu_program *program)
{
	const struct gpmu_block *block = hw->blocks[hw->traits.cycles_block];

	hw->cycles = (struct gpmu_cycles){
		.reg = program->counts_cycles ? block->regs->sets[program->cycles_counter].lo : 0,
	};
}

/* Before the current die is latched, under broadcast. */
enum gpmu_fault gpmu_cycles_check(struct gpmu_hw *hw)
{
	struct gpmu_cycles *cycles = &hw->cycles;
	u32 ours = cycles->shown[hw->xcc];

	if (!cycles->reg || !hw->traits.latch_holds)
		return 0;
	cycles->shown[hw->xcc] = read_cycles(hw);
	if (test_bit(hw->xcc, &cycles->final) && cycles->shown[hw->xcc] != ours)
		return GPMU_FAULT_REPROGRAMMED;
	return 0;
}

/* After the latch. If LO has not changed, the latch may be late, and may change it yet. */
void gpmu_cycles_note(struct gpmu_hw *hw)
{
	struct gpmu_cycles *cycles = &hw->cycles;
	u32 before = cycles->shown[hw->xcc];

	if (!cycles->reg)
		return;
	cycles->shown[hw->xcc] = read_cycles(hw);
	__assign_bit(hw->xcc, &cycles->final, cycles->shown[hw->xcc] != before);
}

/* The sequence has failed, so its reads may have gone astray. */
void gpmu_cycles_forget(struct gpmu_hw *hw)
{
	hw->cycles.final = 0;
}

bool gpmu_hw_cycles(const struct gpmu_hw *hw, u32 *cycles)
{
	*cycles = hw->cycles.shown[__ffs(hw->xcc_mask)];
	return hw->cycles.reg;
}

int gpmu_hw_cycles_block(const struct gpmu_hw *hw)
{
	return hw->traits.has_cycles ? hw->traits.cycles_block : -1;
}
