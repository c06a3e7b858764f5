// SPDX-License-Identifier: GPL-2.0-only
/*
 * What the registers held before we wrote them. Other profilers rely on some that they never
 * write, such as VMID_EN, so all are put back when we leave.
 *
 * Each is read once, before its first write. We write by broadcast, so one unit of each die
 * stands for all. The saved values outlast a GPU reset: the registers may have kept our values,
 * and reading them again would save those.
 */
#include <linux/slab.h>
#include <linux/string.h>

#include "hw/internal.h"

static unsigned int count_settings(const struct gpmu_setting *setting)
{
	unsigned int count = 0;

	while (setting && setting[count].reg)
		count++;
	return count;
}

/* The most registers that one die may need saved. */
static unsigned int count_registers(const struct gpmu_hw *hw, unsigned int xcc)
{
	/* The clock and CP_PERFMON_CNTL */
	unsigned int i, count = 2;

	for (i = 0; i < GPMU_STAGE_CNTLS; i++)
		count += 1 + count_settings(hw->controls->settings[i]);
	for (i = 0; i < hw->nr_units; i++) {
		const struct gpmu_unit *unit = hw->sweep_order[i];
		const struct gpmu_block *block = hw->blocks[unit->block];

		if (unit->xcc == xcc && unit->leads_bank)
			count += 2 * block->counters + 1 + count_settings(block->settings);
	}
	return count;
}

int gpmu_saved_init(struct gpmu_hw *hw)
{
	unsigned int xcc;

	for_each_set_bit(xcc, &hw->xcc_mask, GPMU_MAX_XCCS) {
		struct gpmu_saved *saved = &hw->saved[xcc];

		saved->regs = kcalloc(count_registers(hw, xcc), sizeof(*saved->regs), GFP_KERNEL);
		if (!saved->regs)
			return -ENOMEM;
	}
	return 0;
}

/* @unit is on the current die, and @reg is in its bank, or 0. */
static void save(struct gpmu_hw *hw, const struct gpmu_unit *unit, u32 reg)
{
	struct gpmu_saved *saved = &hw->saved[unit->xcc];
	u32 address = gpmu_hw_bank(hw, unit).offset + reg;
	unsigned int i;
	u32 value;

	if (!reg)
		return;
	for (i = 0; i < saved->count; i++)
		if (saved->regs[i].reg == address)
			return;
	gpmu_hw_address_unit(hw, unit);
	value = gpmu_hw_get(hw, address);
	if (!hw->fault)
		saved->regs[saved->count++] = (struct gpmu_setting){ address, value };
}

static void save_settings(struct gpmu_hw *hw, const struct gpmu_unit *unit,
			  const struct gpmu_setting *setting)
{
	for (; setting && setting->reg; setting++)
		save(hw, unit, setting->reg);
}

/* The control comes first, so that it is put back after the selects. */
static void save_counters(struct gpmu_hw *hw, const struct gpmu_unit *unit, unsigned long counters)
{
	const struct gpmu_block *block = hw->blocks[unit->block];
	const struct gpmu_reg_set *sets = gpmu_hw_bank(hw, unit).sets;
	unsigned int counter;

	save(hw, unit, block->regs->control);
	save_settings(hw, unit, block->settings);
	for_each_set_bit(counter, &counters, GPMU_MAX_COUNTERS) {
		save(hw, unit, sets[counter].select);
		save(hw, unit, sets[counter].select1);
	}
}

/* What was read since the last call is kept only if the index has stayed where we put it. */
static enum gpmu_fault confirm(struct gpmu_hw *hw)
{
	struct gpmu_saved *saved = &hw->saved[hw->xcc];
	enum gpmu_fault fault = gpmu_hw_check_index(hw);

	if (fault)
		saved->count = saved->confirmed;
	saved->confirmed = saved->count;
	return fault;
}

static enum gpmu_fault save_die(struct gpmu_hw *hw, unsigned int xcc, const u16 *used)
{
	static const u8 staged[GPMU_STAGE_CNTLS] = { AMDGPU_PERF_BLOCK_SQ, AMDGPU_PERF_BLOCK_SQG };
	const struct gpmu_unit *grbm = gpmu_hw_first_unit(hw, AMDGPU_PERF_BLOCK_GRBM, xcc);
	const struct gpmu_controls *controls = hw->controls;
	struct gpmu_bank bank = gpmu_hw_address_unit(hw, grbm);
	unsigned int id, i;

	/* Whether the others can be read without their clock is unknown. */
	if (controls->clock_cntl) {
		save(hw, grbm, controls->clock_cntl);
		if (confirm(hw))
			return hw->fault;
		bank_write(&bank, controls->clock_cntl, GPMU_CLOCK_ON);
	}
	save(hw, grbm, controls->perfmon_cntl);
	for (i = 0; i < GPMU_STAGE_CNTLS && controls->stage_cntls[i]; i++) {
		const struct gpmu_unit *unit = gpmu_hw_first_unit(hw, staged[i], xcc);

		save(hw, unit, controls->stage_cntls[i]);
		save_settings(hw, unit, controls->settings[i]);
	}
	for (id = 0; id < GPMU_NR_BLOCKS; id++) {
		u16 counters = used[id] & ~hw->touched[id];

		for (i = 0; counters && i < hw->units[id].count; i++) {
			const struct gpmu_unit *unit = &hw->units[id].unit[i];

			if (unit->xcc == xcc && !gpmu_hw_reads_as_zero(hw, unit))
				save_counters(hw, unit, counters);
		}
	}
	return confirm(hw);
}

/*
 * Saves the registers of the counters in @used, which has a mask for each block. If this fails,
 * they must not be written. It makes no access unless one of the counters is new.
 */
enum gpmu_fault gpmu_hw_save(struct gpmu_hw *hw, const u16 *used)
{
	bool needed = false;
	unsigned int xcc, id;
	enum gpmu_fault fault;

	for (id = 0; id < GPMU_NR_BLOCKS; id++)
		needed |= used[id] & ~hw->touched[id];
	if (!needed)
		return 0;

	hw->has_saved = true;
	for_each_set_bit(xcc, &hw->xcc_mask, GPMU_MAX_XCCS) {
		fault = gpmu_hw_read_fuses(hw, xcc) ?: save_die(hw, xcc, used);
		if (fault)
			return fault;
	}
	for (id = 0; id < GPMU_NR_BLOCKS; id++)
		hw->touched[id] |= used[id];
	return 0;
}

/*
 * The stop state can disable gfx10's SQ, and streaming would write to a buffer that may be gone.
 * So the reset state is put back in place of either.
 */
static u32 harmless_state(u32 cntl)
{
	if ((cntl & GPMU_PERFMON_STATE) != GPMU_PERFMON_COUNT)
		cntl &= ~GPMU_PERFMON_STATE;
	return cntl & ~GPMU_PERFMON_SPM_STATE;
}

/* On the current die, under broadcast and in the reset state. The clock goes last. */
void gpmu_hw_restore(struct gpmu_hw *hw)
{
	u32 perfmon_cntl = gpmu_hw_die_offset(hw) + hw->controls->perfmon_cntl;
	const struct gpmu_saved *saved = &hw->saved[hw->xcc];
	unsigned int i = saved->count;

	while (i--) {
		u32 reg = saved->regs[i].reg, value = saved->regs[i].value;

		/* All ones was either a failed read, or a mask that was as open as we leave it. */
		if (value != U32_MAX)
			gpmu_hw_set(hw, reg, reg == perfmon_cntl ? harmless_state(value) : value);
	}
}

void gpmu_saved_forget(struct gpmu_hw *hw)
{
	unsigned int xcc;

	for (xcc = 0; xcc < GPMU_MAX_XCCS; xcc++) {
		hw->saved[xcc].count = 0;
		hw->saved[xcc].confirmed = 0;
	}
	memset(hw->touched, 0, sizeof(hw->touched));
	hw->has_saved = false;
}
