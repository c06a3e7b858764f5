// SPDX-License-Identifier: GPL-2.0-only
/*
 * The register sequences. Nobody has reported driving these counters by MMIO
 * alone, so they keep to what AMD's aqlprofile does on silicon: selects are
 * written only in the reset state, a sample is a write to CP_PERFMON_CNTL,
 * and every mask is open. They depart from it twice. The stop state is never
 * used, since on gfx10 it can disable SQ's counters until the next boot; and
 * no command stream opens the counting window (see FORCE_EN in the tables).
 *
 * Each die of an MI300 has all the registers, the index among them. We work on
 * one die at a time, and put its index back before we move on.
 */
#include <linux/string.h>

#include "hw/scheme.h"

#define CLOCK_ON	1
#define MAX_FENCE_READS	1000

static const struct gpmu_scheme_ops *const schemes[] = {
	[GPMU_SELECTS]		= &gpmu_selects_ops,
	[GPMU_OWN_STATE]	= &gpmu_own_state_ops,
	[GPMU_CFG]		= &gpmu_cfg_ops,
	[GPMU_PACKED]		= &gpmu_packed_ops,
	[GPMU_SEQUENCER]	= &gpmu_sequencer_ops,
	[GPMU_UMC]		= &gpmu_umc_ops,
};

static const struct gpmu_scheme_ops *scheme_of(const struct gpmu_hw *hw, unsigned int id)
{
	return schemes[hw->blocks[id]->regs->scheme];
}

static u32 die_offset(const struct gpmu_hw *hw)
{
	return hw->xcc * hw->controls->xcc_stride;
}

static u32 get(struct gpmu_hw *hw, u32 reg)
{
	return gpmu_link_read(hw->link, die_offset(hw) + reg);
}

static void set(struct gpmu_hw *hw, u32 reg, u32 value)
{
	gpmu_link_write(hw->link, die_offset(hw) + reg, value);
}

/* A few writers of the index take no lock. Look before our next write hides theirs. */
static void check_index(struct gpmu_hw *hw)
{
	u32 index;

	if (!hw->index_unchecked)
		return;
	hw->index_unchecked = false;
	index = get(hw, hw->controls->gfx_index);
	if (index == U32_MAX) {
		hw->index_err = -ENODEV;
	} else if (index != hw->index) {
		hw->index_err = -EAGAIN;
		/* What we found is out of date: its writer may have finished. */
		hw->index_found[hw->xcc] = index;
	}
	hw->index = index;
}

static void move_index(struct gpmu_hw *hw, u32 index)
{
	if (hw->index != index) {
		if (hw->plan.care == GPMU_WARY)
			check_index(hw);
		set(hw, hw->controls->gfx_index, index);
	}
	hw->index = index;
	hw->index_unchecked = true;
}

static void enter_die(struct gpmu_hw *hw, unsigned int xcc)
{
	bool known = __test_and_set_bit(xcc, &hw->entered) && hw->plan.care != GPMU_WARY;

	hw->xcc = xcc;
	hw->index = known ? hw->index_found[xcc] : get(hw, hw->controls->gfx_index);
	hw->index_found[xcc] = hw->index;
	hw->index_unchecked = false;
	if (hw->index != GPMU_INDEX_BROADCAST) {
		hw->disturbed = true;
		hw->plan.care = GPMU_WARY;
	}
	hw->check_on_leaving = hw->plan.care == GPMU_WARY;
	if (hw->index == U32_MAX) {
		hw->index_err = -ENODEV;
		hw->index_found[xcc] = GPMU_INDEX_BROADCAST;
	}
}

/* Whatever happened, whoever comes next relies on the last index that was not ours. */
static void leave_die(struct gpmu_hw *hw)
{
	if (hw->check_on_leaving)
		check_index(hw);
	move_index(hw, hw->index_found[hw->xcc]);
}

static void set_index(struct gpmu_hw *hw, unsigned int xcc, u32 index)
{
	if (hw->xcc != xcc) {
		leave_die(hw);
		enter_die(hw, xcc);
	}
	move_index(hw, index);
}

int gpmu_hw_begin_plan(struct gpmu_hw *hw, const struct gpmu_plan *plan)
{
	hw->plan = *plan;
	hw->entered = 0;
	hw->index_err = 0;
	enter_die(hw, __ffs(plan->xccs));
	return hw->index_err;
}

/* For a sequence that may go anywhere. */
int gpmu_hw_begin(struct gpmu_hw *hw)
{
	struct gpmu_plan plan = { GPMU_WARY, hw->xcc_mask };

	bitmap_fill(plan.blocks, GPMU_NR_BLOCKS);
	return gpmu_hw_begin_plan(hw, &plan);
}

int gpmu_hw_end(struct gpmu_hw *hw)
{
	leave_die(hw);
	return hw->index_err;
}

/* The unit is on the current die. */
static struct gpmu_bank bank_of(struct gpmu_hw *hw, const struct gpmu_unit *unit)
{
	const struct gpmu_block_regs *regs = hw->blocks[unit->block]->regs;

	return (struct gpmu_bank){
		.link		= hw->link,
		.block		= hw->blocks[unit->block],
		.sets		= &regs->sets[unit->first_set],
		.offset		= die_offset(hw) + (regs->copies ? regs->copies[unit->instance] : 0),
		.instance	= unit->instance,
	};
}

struct gpmu_bank gpmu_hw_visit(struct gpmu_hw *hw, const struct gpmu_unit *unit)
{
	set_index(hw, unit->xcc, unit->index);
	return bank_of(hw, unit);
}

/* One broadcast reaches all the units of a die that use the same registers. */
static bool next_bank(struct gpmu_hw *hw, unsigned int id, unsigned int *i, struct gpmu_bank *bank)
{
	while (*i < hw->units[id].count) {
		const struct gpmu_unit *unit = &hw->units[id].unit[(*i)++];

		if (unit->xcc == hw->xcc && unit->leads_bank) {
			*bank = bank_of(hw, unit);
			return true;
		}
	}
	return false;
}

static void apply(struct gpmu_hw *hw, const struct gpmu_setting *setting, bool on)
{
	for (; setting && setting->reg; setting++)
		set(hw, setting->reg, on ? setting->on : setting->off);
}

static void set_stages(struct gpmu_hw *hw, u32 value)
{
	const struct gpmu_controls *controls = hw->controls;
	unsigned int i;

	for (i = 0; i < ARRAY_SIZE(controls->stage_cntls) && controls->stage_cntls[i]; i++)
		set(hw, controls->stage_cntls[i], value);
	hw->stage_cntl = value;
}

static void program_die(struct gpmu_hw *hw, const struct gpmu_program *program)
{
	const struct gpmu_controls *controls = hw->controls;
	struct gpmu_bank bank;
	unsigned int id, i;

	if (controls->clock_cntl) {
		if (!hw->clock_held)
			__assign_bit(hw->xcc, &hw->clocks_found,
				     get(hw, controls->clock_cntl) & CLOCK_ON);
		set(hw, controls->clock_cntl, CLOCK_ON);
	}
	set(hw, controls->perfmon_cntl, GPMU_PERFMON_RESET);

	for (id = 0; id < GPMU_NR_BLOCKS; id++) {
		if (!program->used[id])
			continue;
		for (i = 0; next_bank(hw, id, &i, &bank);)
			scheme_of(hw, id)->program(&bank, program->used[id],
						   program->selectors[id]);
		apply(hw, hw->blocks[id]->settings, true);
		hw->touched[id] |= program->used[id];
	}

	/* aqlprofile resets again here, and PAL wants the stages written after a reset. */
	set(hw, controls->perfmon_cntl, GPMU_PERFMON_RESET);
	/* Whatever the block: aqlprofile opens the stages for the L2 as well. */
	set_stages(hw, (program->stages & controls->stages) | controls->stage_or);
	apply(hw, controls->settings, true);
	set(hw, controls->perfmon_cntl, GPMU_PERFMON_COUNT);
	/* So that even the first latch can tell if somebody else has restarted them. */
	if (hw->traits.sample_sticks)
		set(hw, controls->perfmon_cntl, GPMU_PERFMON_COUNT | GPMU_PERFMON_SAMPLE);
}

void gpmu_hw_reset(struct gpmu_hw *hw)
{
	unsigned int xcc;

	for_each_set_bit(xcc, &hw->xcc_mask, GPMU_MAX_XCCS) {
		set_index(hw, xcc, GPMU_INDEX_BROADCAST);
		set(hw, hw->controls->perfmon_cntl, GPMU_PERFMON_RESET);
	}
}

/* Afterwards every counter of @program counts up from zero. */
void gpmu_hw_program(struct gpmu_hw *hw, const struct gpmu_program *program)
{
	unsigned int xcc, id;

	for_each_set_bit(xcc, &hw->xcc_mask, GPMU_MAX_XCCS) {
		set_index(hw, xcc, GPMU_INDEX_BROADCAST);
		program_die(hw, program);
	}
	hw->clock_held = true;
	for (id = 0; id < GPMU_NR_BLOCKS; id++)
		__assign_bit(id, hw->own_latches, program->used[id] && scheme_of(hw, id)->latch);
}

/*
 * On gfx12 an engine's SQG may stall the latch, and let reads overtake it. Its
 * writes stay in order, so send another after it and wait for that, as PAL does.
 */
static int fence_sq(struct gpmu_hw *hw)
{
	const struct gpmu_units *engines = &hw->units[AMDGPU_PERF_BLOCK_SQG];
	u32 reg = hw->controls->stage_cntls[1], bit = hw->controls->fence_bit;
	unsigned int i, reads = 0;

	if (!bit || !(test_bit(AMDGPU_PERF_BLOCK_SQ, hw->plan.blocks) ||
		      test_bit(AMDGPU_PERF_BLOCK_SQG, hw->plan.blocks)))
		return 0;
	hw->stage_cntl ^= bit;
	set(hw, reg, hw->stage_cntl);
	for (i = 0; i < engines->count; i++) {
		gpmu_hw_visit(hw, &engines->unit[i]);
		while ((get(hw, reg) ^ hw->stage_cntl) & bit)
			if (++reads == MAX_FENCE_READS)
				return -ETIME;
	}
	move_index(hw, GPMU_INDEX_BROADCAST);
	return 0;
}

/* Copy each of the plan's counters that has a latch to its LO and HI; they keep counting. */
int gpmu_hw_latch(struct gpmu_hw *hw)
{
	struct gpmu_bank bank;
	unsigned int xcc, id, i;
	int err;

	for_each_set_bit(xcc, &hw->plan.xccs, GPMU_MAX_XCCS) {
		set_index(hw, xcc, GPMU_INDEX_BROADCAST);
		bank = (struct gpmu_bank){ .link = hw->link, .offset = die_offset(hw) };
		err = gpmu_perfmon_latch(&bank, hw->controls->perfmon_cntl,
					 hw->traits.sample_sticks);
		for_each_and_bit(id, hw->own_latches, hw->plan.blocks, GPMU_NR_BLOCKS)
			for (i = 0; !err && next_bank(hw, id, &i, &bank);)
				err = scheme_of(hw, id)->latch(&bank);
		if (err)
			return err;
	}
	for (i = 0; i < hw->traits.latch_reads; i++)
		get(hw, hw->controls->perfmon_cntl);
	return fence_sq(hw);
}

/* Another profiler that has restarted and sampled the counters leaves only its selects. */
int gpmu_hw_check_select(struct gpmu_hw *hw, const struct gpmu_unit *unit, unsigned int counter,
			 u16 selector)
{
	struct gpmu_bank bank = gpmu_hw_visit(hw, unit);

	return scheme_of(hw, unit->block)->check(&bank, counter, selector);
}

int gpmu_hw_read(struct gpmu_hw *hw, const struct gpmu_unit *unit, unsigned int counter,
		 bool recent, u64 *value)
{
	struct gpmu_bank bank = gpmu_hw_visit(hw, unit);
	int err;

	bank.recent = recent;
	err = scheme_of(hw, unit->block)->read(&bank, counter, value);
	/* All ones may be a full counter, or a dead GPU. The index tells. */
	hw->check_on_leaving |= hw->plan.care != GPMU_QUICK || (u32)*value == U32_MAX;
	return err;
}

static void stop_die(struct gpmu_hw *hw)
{
	const struct gpmu_controls *controls = hw->controls;
	struct gpmu_bank bank;
	unsigned int id, i;

	set(hw, controls->perfmon_cntl, GPMU_PERFMON_RESET);
	for (id = 0; id < GPMU_NR_BLOCKS; id++) {
		if (!hw->touched[id])
			continue;
		for (i = 0; scheme_of(hw, id)->stop && next_bank(hw, id, &i, &bank);)
			scheme_of(hw, id)->stop(&bank, hw->touched[id]);
		apply(hw, hw->blocks[id]->settings, false);
	}
	apply(hw, controls->settings, false);
	set_stages(hw, 0);
	if (controls->clock_cntl)
		set(hw, controls->clock_cntl, test_bit(hw->xcc, &hw->clocks_found) ? CLOCK_ON : 0);
}

/* Leave nothing behind that costs power, or changes another profiler's results. */
void gpmu_hw_stop(struct gpmu_hw *hw)
{
	unsigned int xcc;

	for_each_set_bit(xcc, &hw->xcc_mask, GPMU_MAX_XCCS) {
		set_index(hw, xcc, GPMU_INDEX_BROADCAST);
		stop_die(hw);
	}
	memset(hw->touched, 0, sizeof(hw->touched));
	hw->clock_held = false;
}
