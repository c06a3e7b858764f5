// SPDX-License-Identifier: GPL-2.0-only
/*
 * What nobody knows of the hardware, but it can be asked: whether its counters
 * obey the host, how soon a latch shows, and how the index numbers its units.
 */
#include <linux/minmax.h>
#include <linux/string.h>

#include "hw/scheme.h"

#define MAX_LATCH_READS	64

/* Selector 0 of each counts cycles. Either may stand still while the GPU is idle. */
static const u8 clocks[] = { AMDGPU_PERF_BLOCK_CPC, AMDGPU_PERF_BLOCK_GRBM };

static const struct gpmu_program count_cycles = {
	.stages	= GPMU_ALL_STAGES,
	.used	= { [AMDGPU_PERF_BLOCK_CPC] = BIT(0), [AMDGPU_PERF_BLOCK_GRBM] = BIT(0) },
};

/* Returns how many reads after a latch still showed the old count, or -ENXIO if all did. */
static int time_latch(const struct gpmu_bank *bank, u32 cntl)
{
	u32 before = bank_read(bank, bank->sets->lo);
	int reads;

	if (gpmu_perfmon_latch(bank, cntl, false))
		return -ENXIO;
	for (reads = 0; reads < MAX_LATCH_READS; reads++)
		if (bank_read(bank, bank->sets->lo) != before)
			return reads;
	return -ENXIO;
}

/* Both blocks have one unit on each die. */
static int test_die(struct gpmu_hw *hw, unsigned int die)
{
	u32 cntl = hw->controls->perfmon_cntl;
	unsigned int i;

	for (i = 0; i < ARRAY_SIZE(clocks); i++) {
		struct gpmu_bank bank = gpmu_hw_visit(hw, &hw->units[clocks[i]].unit[die]);
		int reads;

		/* The first latch proves nothing: LO held whatever was there before. */
		time_latch(&bank, cntl);
		reads = time_latch(&bank, cntl);
		if (reads >= 0) {
			/* Twice as many, for the blocks that lie further away. */
			hw->traits.latch_reads = max(hw->traits.latch_reads, 2U * reads);
			hw->traits.sample_sticks = bank_read(&bank, cntl) & GPMU_PERFMON_SAMPLE;
			return 0;
		}
	}
	return -ENXIO;
}

/*
 * Give each instance of a block a select of its own, and see who remembers it.
 * Returns how many do, or 0 if one shows another's. @silent gets those that show 0.
 */
static unsigned int roll_call(struct gpmu_hw *hw, unsigned int id, u32 silent[GPMU_MAX_XCCS])
{
	const struct gpmu_unit *unit, *end = hw->units[id].unit + hw->units[id].count;
	unsigned int present = 0;
	struct gpmu_bank bank;

	memset(silent, 0, GPMU_MAX_XCCS * sizeof(*silent));
	for (unit = hw->units[id].unit; unit < end; unit++) {
		bank = gpmu_hw_visit(hw, unit);
		bank_write(&bank, bank.sets->select, unit->instance + 1);
	}
	for (unit = hw->units[id].unit; unit < end; unit++) {
		u32 select;

		bank = gpmu_hw_visit(hw, unit);
		select = bank_read(&bank, bank.sets->select);
		if (!select)
			silent[unit->xcc] |= BIT(unit->instance);
		else if ((select & bank_selector_mask(&bank)) == unit->instance + 1)
			present++;
		else
			return 0;
	}
	return present;
}

static bool all_cus_answer(struct gpmu_hw *hw)
{
	u32 silent[GPMU_MAX_XCCS];

	return roll_call(hw, AMDGPU_PERF_BLOCK_TA, silent) == hw->units[AMDGPU_PERF_BLOCK_TA].count;
}

/* The two numberings differ only where an array has holes. */
static bool find_cus(struct gpmu_hw *hw)
{
	if (!gpmu_hw_number_cus(hw, false) || all_cus_answer(hw))
		return true;
	gpmu_hw_number_cus(hw, true);
	return all_cus_answer(hw);
}

/* amdgpu ignores most chips' L2 fuses. An absent channel that reads 0 does no harm. */
static bool find_channels(struct gpmu_hw *hw)
{
	unsigned int id = hw->blocks[AMDGPU_PERF_BLOCK_TCC] ? AMDGPU_PERF_BLOCK_TCC :
							      AMDGPU_PERF_BLOCK_GL2C;

	return roll_call(hw, id, hw->traits.silent_channels);
}

int gpmu_hw_self_test(struct gpmu_hw *hw)
{
	struct gpmu_traits *traits = &hw->traits;
	unsigned int die;
	int err = gpmu_hw_begin(hw);

	if (err)
		return err;
	gpmu_hw_program(hw, &count_cycles);
	for (die = 0; !err && die < hweight_long(hw->xcc_mask); die++)
		err = test_die(hw, die);
	gpmu_hw_reset(hw);
	/* No sweep will follow to look. If the clock is to blame, the link now starts it. */
	if (err)
		gpmu_link_clock_runs(hw->link, true);

	/* A profiler may have spoilt a roll call, so only a good answer is final. */
	if (!err && !traits->all_found) {
		traits->cus_lost = !find_cus(hw);
		traits->channels_lost = !find_channels(hw);
	}
	err = gpmu_hw_end(hw) ?: err;
	traits->all_found |= !err && !traits->cus_lost && !traits->channels_lost;
	return err;
}

bool gpmu_hw_reaches(const struct gpmu_hw *hw, unsigned int id)
{
	if (gpmu_block_is_in_cus(hw->blocks[id]))
		return !hw->traits.cus_lost;
	return hw->blocks[id]->instances != GPMU_TCCS || !hw->traits.channels_lost;
}

bool gpmu_hw_is_silent(const struct gpmu_hw *hw, const struct gpmu_unit *unit)
{
	return hw->blocks[unit->block]->instances == GPMU_TCCS &&
	       (hw->traits.silent_channels[unit->xcc] & BIT(unit->instance));
}
