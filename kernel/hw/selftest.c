// SPDX-License-Identifier: GPL-2.0-only
/*
 * The self-test finds out what no public source says: whether the counters obey the host, how
 * soon a latch shows, and whether each unit answers to the index that we expect.
 */
#include <linux/minmax.h>
#include <linux/string.h>

#include "hw/internal.h"

#define MAX_LATCH_READS	64

/* Selector 0 of each counts cycles. Either may stand still while the GPU is idle. */
static const u8 clocks[] = { AMDGPU_PERF_BLOCK_CPC, AMDGPU_PERF_BLOCK_GRBM };

static const struct gpmu_program count_cycles = {
	.stages	= GPMU_ALL_STAGES,
	.used	= { [AMDGPU_PERF_BLOCK_CPC] = BIT(0), [AMDGPU_PERF_BLOCK_GRBM] = BIT(0) },
};

/* Returns how many reads after a latch still showed the old count, or -1 if all did. */
static int time_latch(struct gpmu_hw *hw, const struct gpmu_bank *bank)
{
	u32 before = bank_read(bank, bank->sets->lo);
	int reads;

	if (gpmu_perfmon_latch(bank, hw->controls->perfmon_cntl, false))
		return -1;
	gpmu_hw_after_sample(hw);
	for (reads = 0; reads < MAX_LATCH_READS; reads++)
		if (bank_read(bank, bank->sets->lo) != before)
			return reads;
	return -1;
}

static void note_traits(struct gpmu_hw *hw, const struct gpmu_bank *bank, unsigned int latch_reads)
{
	struct gpmu_traits *traits = &hw->traits;
	u32 cycles = bank_read(bank, bank->sets->lo);

	/* Twice as many, for the blocks that lie further away. */
	traits->latch_reads = max(traits->latch_reads, 2 * latch_reads);
	traits->sample_sticks = bank_read(bank, hw->controls->perfmon_cntl) & GPMU_PERFMON_SAMPLE;
	traits->latch_holds = bank_read(bank, bank->sets->lo) == cycles;
	traits->has_cycles = true;
	traits->cycles_block = bank->block->id;
}

static enum gpmu_fault test_die(struct gpmu_hw *hw, unsigned int xcc)
{
	unsigned int i;

	for (i = 0; i < ARRAY_SIZE(clocks); i++) {
		struct gpmu_bank bank = gpmu_hw_address_unit(hw, gpmu_hw_first_unit(hw, clocks[i], xcc));
		int reads;

		/* The first latch proves nothing: LO held whatever was there before. */
		time_latch(hw, &bank);
		reads = time_latch(hw, &bank);
		if (reads >= 0 && !hw->fault) {
			note_traits(hw, &bank, reads);
			return 0;
		}
	}
	return GPMU_FAULT_SELF_TEST;
}

/* Whether a fused-off unit comes before a live one of the same scope. */
static bool has_holes(const struct gpmu_hw *hw, unsigned int id)
{
	const struct gpmu_unit *units = hw->units[id].unit;
	unsigned int i, next = 0;

	for (i = 0; i < hw->units[id].count; i++) {
		if (i && !gpmu_same_scope(&units[i - 1], &units[i]))
			next = 0;
		if (!gpmu_hw_is_absent(hw, &units[i]) && units[i].instance != next++)
			return true;
	}
	return false;
}

/*
 * Writes a different select to each live instance of a block, and reads them back. With @zeros,
 * some but not all instances of a die may read as 0, and are noted there.
 */
static bool probe_instances(struct gpmu_hw *hw, unsigned int id, u32 *zeros)
{
	const struct gpmu_unit *unit, *end = hw->units[id].unit + hw->units[id].count;
	u16 used[GPMU_NR_BLOCKS] = {};
	struct gpmu_bank bank;
	unsigned long answered = 0;

	used[id] = BIT(0);
	if (gpmu_hw_save(hw, used))
		return false;
	for (unit = hw->units[id].unit; unit < end; unit++) {
		if (gpmu_hw_is_absent(hw, unit))
			continue;
		bank = gpmu_hw_address_unit(hw, unit);
		bank_write(&bank, bank.sets->select, unit->instance + 1);
	}
	for (unit = hw->units[id].unit; unit < end; unit++) {
		u32 select;

		if (gpmu_hw_is_absent(hw, unit))
			continue;
		bank = gpmu_hw_address_unit(hw, unit);
		select = bank_read(&bank, bank.sets->select);
		if (!select && zeros)
			zeros[unit->xcc] |= BIT(unit->instance);
		else if ((select & bank_selector_mask(&bank)) == unit->instance + 1)
			__set_bit(unit->xcc, &answered);
		else
			return false;
	}
	return answered == hw->xcc_mask;
}

/*
 * AMD's profilers address CUs by their physical numbers. If that fails we try no
 * other way, which would address some that are absent, and might hang the GPU.
 */
static bool probe_cus(struct gpmu_hw *hw)
{
	return !has_holes(hw, AMDGPU_PERF_BLOCK_TA) || probe_instances(hw, AMDGPU_PERF_BLOCK_TA, NULL);
}

/*
 * An L2 channel that reads as 0 is absent although no fuse says so, and does no harm. But if
 * some are known to be fused off, it may instead mean that the index numbers only the live ones.
 * We would then miss a live channel.
 */
static bool probe_channels(struct gpmu_hw *hw)
{
	unsigned int id = hw->blocks[AMDGPU_PERF_BLOCK_TCC] ? AMDGPU_PERF_BLOCK_TCC :
							      AMDGPU_PERF_BLOCK_GL2C;
	u32 *zeros = hw->traits.zero_channels;

	memset(zeros, 0, sizeof(hw->traits.zero_channels));
	return probe_instances(hw, id, has_holes(hw, id) ? NULL : zeros);
}

enum gpmu_fault gpmu_hw_self_test(struct gpmu_hw *hw)
{
	struct gpmu_traits *traits = &hw->traits;
	unsigned int xcc;
	enum gpmu_fault fault = gpmu_hw_begin(hw);

	if (fault)
		return fault;
	if (gpmu_hw_save(hw, count_cycles.used))
		return gpmu_hw_end(hw);
	gpmu_hw_program(hw, &count_cycles);
	for_each_set_bit(xcc, &hw->xcc_mask, GPMU_MAX_XCCS)
		fault = fault ?: test_die(hw, xcc);
	gpmu_hw_reset(hw);
	/* No sweep will follow to check the clock, so do it here: it may be the cause. */
	if (fault)
		gpmu_hw_clock_runs(hw);

	/* Another profiler may have disturbed a probe, so only a good result is final. */
	if (!fault && !traits->all_reachable) {
		traits->cus_unreachable = !probe_cus(hw);
		traits->channels_unreachable = !probe_channels(hw);
	}
	fault = gpmu_hw_end(hw) ?: fault;
	traits->all_reachable |= !fault && !traits->cus_unreachable && !traits->channels_unreachable;
	return fault;
}

bool gpmu_hw_reaches(const struct gpmu_hw *hw, unsigned int id)
{
	enum gpmu_instances instances = hw->blocks[id]->instances;

	if (instances == GPMU_CUS || instances == GPMU_WGP_CUS || instances == GPMU_WGPS)
		return !hw->traits.cus_unreachable;
	return instances != GPMU_TCCS || !hw->traits.channels_unreachable;
}
