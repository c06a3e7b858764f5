// SPDX-License-Identifier: GPL-2.0-only
/*
 * The register sequences. Nobody has reported driving these counters by MMIO
 * alone, so they keep to what AMD's aqlprofile does on silicon: selects are
 * written only in the reset state, a sample is a write to CP_PERFMON_CNTL,
 * and every mask is open. They depart from it twice. The stop state is never
 * used, since on gfx10 it can disable SQ's counters until the next boot; and
 * no command stream opens the counting window (see FORCE_EN in the tables).
 */
#include <linux/bitmap.h>
#include <linux/errno.h>
#include <linux/limits.h>
#include <linux/string.h>

#include "hw/hw.h"

/* CP_PERFMON_CNTL */
#define PERFMON_STATE		GENMASK(3, 0)
#define PERFMON_RESET		0
#define PERFMON_COUNT		1
#define PERFMON_SAMPLE		BIT(10)

#define CLOCK_ON		1

static u32 get(struct gpmu_hw *hw, u32 reg)
{
	return gpmu_link_read(hw->link, reg);
}

static void set(struct gpmu_hw *hw, u32 reg, u32 value)
{
	gpmu_link_write(hw->link, reg, value);
}

/* A few writers of the index take no lock. Look before our next write hides theirs. */
static void check_index(struct gpmu_hw *hw)
{
	u32 index;

	if (!hw->index_unchecked)
		return;
	hw->index_unchecked = false;
	index = get(hw, hw->family->gfx_index);
	if (index != hw->index)
		hw->index_err = index == U32_MAX ? -ENODEV : -EAGAIN;
	hw->index = index;
}

static void set_index(struct gpmu_hw *hw, u32 index)
{
	if (hw->index != index) {
		check_index(hw);
		set(hw, hw->family->gfx_index, index);
	}
	hw->index = index;
	hw->index_unchecked = true;
}

int gpmu_hw_begin(struct gpmu_hw *hw)
{
	hw->index_found = get(hw, hw->family->gfx_index);
	hw->index = hw->index_found;
	hw->index_unchecked = false;
	hw->index_err = 0;
	return hw->index == U32_MAX ? -ENODEV : 0;
}

/* Whatever happened, whoever comes next relies on the index that we found. */
int gpmu_hw_end(struct gpmu_hw *hw)
{
	check_index(hw);
	set_index(hw, hw->index_found);
	return hw->index_err;
}

static void apply(struct gpmu_hw *hw, const struct gpmu_setting *setting, bool on)
{
	for (; setting && setting->reg; setting++)
		set(hw, setting->reg, on ? setting->on : setting->off);
}

static void program_counter(struct gpmu_hw *hw, unsigned int id, unsigned int counter,
			    u16 selector)
{
	const struct gpmu_block *block = &hw->family->blocks[id];
	const struct gpmu_units *units = &hw->units[id];
	unsigned long sets = 0;
	unsigned int i;

	/* One broadcast reaches all the units that use the same registers. */
	for (i = 0; i < units->count; i++)
		sets |= BIT(units->unit[i].first_set + counter);

	for_each_set_bit(i, &sets, GPMU_MAX_SETS) {
		const struct gpmu_reg_set *regs = &block->regs->sets[i];

		set(hw, regs->select, selector | block->select_or);
		if (regs->select1)
			set(hw, regs->select1, 0);
		if (block->flags & GPMU_ZERO_RESULTS) {
			set(hw, regs->lo, 0);
			set(hw, regs->hi, 0);
		}
	}
}

/* Afterwards every counter of @program counts up from zero. */
void gpmu_hw_program(struct gpmu_hw *hw, const struct gpmu_program *program)
{
	const struct gpmu_family *family = hw->family;
	unsigned int id, counter;

	set_index(hw, GPMU_INDEX_BROADCAST);
	if (!hw->clock_held)
		hw->clock_found = get(hw, family->clock_cntl) & CLOCK_ON;
	hw->clock_held = true;
	set(hw, family->clock_cntl, CLOCK_ON);
	set(hw, family->perfmon_cntl, PERFMON_RESET);

	for (id = 0; id < GPMU_NR_BLOCKS; id++) {
		unsigned long used = program->used[id];

		for_each_set_bit(counter, &used, GPMU_MAX_COUNTERS)
			program_counter(hw, id, counter, program->selectors[id][counter]);
		if (used)
			apply(hw, family->blocks[id].settings, true);
		hw->touched[id] |= used;
	}

	/* aqlprofile resets again here, and PAL wants the stages written after a reset. */
	set(hw, family->perfmon_cntl, PERFMON_RESET);
	/* Whatever the block: aqlprofile opens the stages for the L2 as well. */
	set(hw, family->stage_cntl, program->stages | family->stage_or);
	apply(hw, family->settings, true);
	set(hw, family->perfmon_cntl, PERFMON_COUNT);
}

/* Copy every counter to its LO and HI, at one instant; they keep counting. */
int gpmu_hw_latch(struct gpmu_hw *hw)
{
	u32 reg = hw->family->perfmon_cntl, cntl;

	set_index(hw, GPMU_INDEX_BROADCAST);
	/* Look first: our write would restart them, and hide that they had stopped. */
	cntl = get(hw, reg);
	if ((cntl & PERFMON_STATE) != PERFMON_COUNT)
		return cntl == U32_MAX ? -ENODEV : -ESTALE;

	/* Whether the bit acts when written or when it rises is unknown, so do both. */
	if (cntl & PERFMON_SAMPLE)
		set(hw, reg, PERFMON_COUNT);
	set(hw, reg, PERFMON_COUNT | PERFMON_SAMPLE);
	return 0;
}

/* Another profiler that restarts the counters leaves no other trace than its selects. */
int gpmu_hw_check_select(struct gpmu_hw *hw, unsigned int id, unsigned int counter,
			 const struct gpmu_unit *unit, u16 selector)
{
	const struct gpmu_block_regs *regs = hw->family->blocks[id].regs;
	u32 select;

	set_index(hw, unit->index);
	select = get(hw, regs->sets[unit->first_set + counter].select);
	if (select == U32_MAX)
		return -ENODEV;
	return (select & GENMASK(regs->selector_bits - 1, 0)) == selector ? 0 : -ESTALE;
}

int gpmu_hw_read(struct gpmu_hw *hw, unsigned int id, unsigned int counter,
		 const struct gpmu_unit *unit, u64 *value)
{
	const struct gpmu_block *block = &hw->family->blocks[id];
	const struct gpmu_reg_set *regs = &block->regs->sets[unit->first_set + counter];
	u32 lo, hi;

	set_index(hw, unit->index);
	lo = get(hw, regs->lo);
	hi = get(hw, regs->hi);
	*value = ((u64)hi << 32 | lo) & GENMASK_ULL(block->regs->width - 1, 0);
	/* No counter is left running for long enough to fill HI. */
	return hi == U32_MAX ? -ENODEV : 0;
}

/* Leave nothing behind that costs power, or changes another profiler's results. */
void gpmu_hw_stop(struct gpmu_hw *hw)
{
	const struct gpmu_family *family = hw->family;
	unsigned int id;

	set_index(hw, GPMU_INDEX_BROADCAST);
	set(hw, family->perfmon_cntl, PERFMON_RESET);
	for (id = 0; id < GPMU_NR_BLOCKS; id++)
		if (hw->touched[id])
			apply(hw, family->blocks[id].settings, false);
	memset(hw->touched, 0, sizeof(hw->touched));
	apply(hw, family->settings, false);
	set(hw, family->stage_cntl, 0);
	set(hw, family->clock_cntl, hw->clock_found);
	hw->clock_held = false;
}
