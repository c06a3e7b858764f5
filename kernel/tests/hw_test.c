// SPDX-License-Identifier: GPL-2.0-only
/* The register sequences, access by access. Addresses are from Mesa's database. */
#include "sequence.h"

/* What comes before and after the selects, whichever they are. */
#define RESET		W(CLOCK_CNTL, 1), W(PERFMON_CNTL, 0)
#define START(stages)	W(PERFMON_CNTL, 0), W(0x36780, 0xffff0000 | (stages)), \
			W(0x36784, 0xffffffff), W(0x36788, 1), W(PERFMON_CNTL, 1)

static void selects_are_written_in_the_reset_state(struct kunit *test)
{
	program(test, AMDGPU_PERF_BLOCK_TCC, 3, 0x7f);
	EXPECT_ACCESSES(test, RESET, W(0x36e00, 4), W(0x36e04, 0), W(0x36e08, 5),
			W(0x36e0c, 0), W(0x36e10, 6), START(0x7f));
}

static void sq_gets_its_masks_and_stages(struct kunit *test)
{
	program(test, AMDGPU_PERF_BLOCK_SQ, 1, 0x40);
	EXPECT_ACCESSES(test, RESET, W(0x36700, 0x0f0ff004), START(0x40));
}

static void sx_results_are_zeroed(struct kunit *test)
{
	program(test, AMDGPU_PERF_BLOCK_SX, 1, 0x7f);
	EXPECT_ACCESSES(test, RESET, W(0x36900, 4), W(0x36910, 0), W(0x34900, 0),
			W(0x34904, 0), START(0x7f));
}

static void grbmse_skips_an_absent_engine(struct kunit *test)
{
	program(test, AMDGPU_PERF_BLOCK_GRBMSE, 1, 0x7f);
	EXPECT_ACCESSES(test, RESET, W(0x36108, 4), W(0x36110, 4), W(0x36114, 4),
			START(0x7f));
}

static void both_halves_of_rmi_are_enabled(struct kunit *test)
{
	program(test, AMDGPU_PERF_BLOCK_RMI, 1, 0x7f);
	EXPECT_ACCESSES(test, RESET, W(0x37400, 4), W(0x37404, 0), W(0x3740c, 4), W(0x37410, 0),
			W(0x37418, 0x02000000), W(0x37418, 0x00082255), START(0x7f));
}

static void a_clock_that_was_on_stays_on(struct kunit *test)
{
	device_of(test)->clock = 1;
	gpmu_hw_stop(program(test, AMDGPU_PERF_BLOCK_TCC, 1, 0x7f));
	KUNIT_EXPECT_EQ(test, device_of(test)->clock, 1);
}

static void every_latch_raises_the_sample_bit(struct kunit *test)
{
	struct gpmu_hw *hw = begin(test);

	device_of(test)->perfmon_cntl = 0x401;
	KUNIT_EXPECT_EQ(test, gpmu_hw_latch(hw), 0);
	EXPECT_ACCESSES(test, R(PERFMON_CNTL), W(PERFMON_CNTL, 1), W(PERFMON_CNTL, 0x401));
}

static void a_cleared_sample_bit_gives_away_a_restart(struct kunit *test)
{
	struct gpmu_hw *hw = begin(test);

	device_of(test)->perfmon_cntl = 1;
	KUNIT_EXPECT_EQ(test, gpmu_hw_latch(hw), 0);
	hw->traits.sample_sticks = true;
	KUNIT_EXPECT_EQ(test, gpmu_hw_latch(hw), 0);
	device_of(test)->perfmon_cntl = 1;
	KUNIT_EXPECT_EQ(test, gpmu_hw_latch(hw), GPMU_FAULT_REPROGRAMMED);
}

static void a_latch_does_not_restart_stopped_counters(struct kunit *test)
{
	struct gpmu_hw *hw = begin(test);

	device_of(test)->perfmon_cntl = 2;
	KUNIT_EXPECT_EQ(test, gpmu_hw_latch(hw), GPMU_FAULT_REPROGRAMMED);
	EXPECT_ACCESSES(test, R(PERFMON_CNTL));
}

/* Unit numbers skip what is harvested; the index does not. */
static void reads_select_physical_units(struct kunit *test)
{
	struct gpmu_hw *hw = begin(test);

	read_unit(test, hw, AMDGPU_PERF_BLOCK_TCC, 1, 15);
	EXPECT_ACCESSES(test, W(GFX_INDEX, 0xa000000f), R(0x34e08), R(0x34e0c));
	read_unit(test, hw, AMDGPU_PERF_BLOCK_TCP, 0, 16);
	EXPECT_ACCESSES(test, MOVE(0x00020003), R(0x34d00), R(0x34d04));
	read_unit(test, hw, AMDGPU_PERF_BLOCK_SQ, 7, 1);
	EXPECT_ACCESSES(test, MOVE(0x60020000), R(0x34738), R(0x3473c));
	/* The same engine needs no new index. SPI has HI below LO. */
	read_unit(test, hw, AMDGPU_PERF_BLOCK_SPI, 0, 1);
	EXPECT_ACCESSES(test, R(0x34604), R(0x34600));
	read_unit(test, hw, AMDGPU_PERF_BLOCK_GRBMSE, 0, 2);
	EXPECT_ACCESSES(test, MOVE(BROADCAST), R(0x3412c), R(0x34130));
}

static void lo_and_hi_make_the_width_of_the_block(struct kunit *test)
{
	struct gpmu_hw *hw = begin(test);

	fake_show(device_of(test), AT_CHANNEL(0), TCC0_LO, 0x123456789abcdef0);
	fake_show(device_of(test), 0x60000000, 0x34400, 0x123456789abcdef0);
	KUNIT_EXPECT_EQ(test, read_unit(test, hw, AMDGPU_PERF_BLOCK_TCC, 0, 0), 0x123456789abcdef0);
	KUNIT_EXPECT_EQ(test, read_unit(test, hw, AMDGPU_PERF_BLOCK_PA_SU, 0, 0), 0x56789abcdef0);
}

static void somebody_elses_index_is_left_alone(struct kunit *test)
{
	device_of(test)->index = 0x40010000;
	KUNIT_EXPECT_EQ(test, gpmu_hw_begin(hw_of(test)), GPMU_FAULT_INDEX_MOVED);
	EXPECT_ACCESSES(test, R(GFX_INDEX));

	/* Another value shows that they are still at work. */
	hw_of(test)->foreign[0].since_ns -= NSEC_PER_SEC;
	device_of(test)->index = 0x40020000;
	gpmu_hw_watch_index(hw_of(test));
	EXPECT_ACCESSES(test, R(GFX_INDEX));

	device_of(test)->index = BROADCAST;
	gpmu_hw_watch_index(hw_of(test));
	gpmu_hw_watch_index(hw_of(test));
	EXPECT_ACCESSES(test, R(GFX_INDEX));
}

static void an_abandoned_index_is_made_broadcast(struct kunit *test)
{
	device_of(test)->index = 0x40010000;
	KUNIT_EXPECT_EQ(test, gpmu_hw_begin(hw_of(test)), GPMU_FAULT_INDEX_MOVED);
	hw_of(test)->foreign[0].since_ns -= NSEC_PER_SEC;
	gpmu_hw_watch_index(hw_of(test));
	EXPECT_ACCESSES(test, R(GFX_INDEX), R(GFX_INDEX), W(GFX_INDEX, BROADCAST));
}

static void a_moved_index_ends_the_sequence(struct kunit *test)
{
	struct gpmu_hw *hw = begin(test);
	u64 value = 0;

	device_of(test)->move_index_at = TCC0_LO;
	read_unit(test, hw, AMDGPU_PERF_BLOCK_TCC, 0, 3);
	device_of(test)->nr_accesses = 0;
	KUNIT_EXPECT_NE(test, gpmu_hw_read(hw, &hw->units[AMDGPU_PERF_BLOCK_TCC].unit[4], 0, false,
					   &value), 0);
	KUNIT_EXPECT_EQ(test, gpmu_hw_end(hw), GPMU_FAULT_INDEX_MOVED);
	EXPECT_ACCESSES(test, R(GFX_INDEX));
}

/* LO alone may be all ones in a GPU that lives. */
static void a_dead_gpu_ends_the_sequence(struct kunit *test)
{
	struct gpmu_hw *hw = begin(test);
	const struct gpmu_units *channels = &hw->units[AMDGPU_PERF_BLOCK_TCC];
	unsigned int i;
	u64 value = 0;

	device_of(test)->dead = true;
	for (i = 0; i < channels->count; i++)
		KUNIT_EXPECT_EQ(test, gpmu_hw_read(hw, &channels->unit[i], 0, true, &value), GPMU_FAULT_DEAD);
	KUNIT_EXPECT_EQ(test, gpmu_hw_end(hw), GPMU_FAULT_DEAD);
	EXPECT_ACCESSES(test, W(GFX_INDEX, AT_CHANNEL(0)), R(TCC0_LO), R(GFX_INDEX),
			W(GFX_INDEX, BROADCAST));
}

static void a_write_that_is_not_sent_fails_the_sequence(struct kunit *test)
{
	device_of(test)->drop_at = TCC0_SELECT;
	KUNIT_EXPECT_EQ(test, gpmu_hw_end(program(test, AMDGPU_PERF_BLOCK_TCC, 1, 0x7f)), GPMU_FAULT_ACCESS);
}

static struct kunit_case hw_cases[] = {
	KUNIT_CASE(selects_are_written_in_the_reset_state),
	KUNIT_CASE(sq_gets_its_masks_and_stages),
	KUNIT_CASE(sx_results_are_zeroed),
	KUNIT_CASE(grbmse_skips_an_absent_engine),
	KUNIT_CASE(both_halves_of_rmi_are_enabled),
	KUNIT_CASE(a_clock_that_was_on_stays_on),
	KUNIT_CASE(every_latch_raises_the_sample_bit),
	KUNIT_CASE(a_cleared_sample_bit_gives_away_a_restart),
	KUNIT_CASE(a_latch_does_not_restart_stopped_counters),
	KUNIT_CASE(reads_select_physical_units),
	KUNIT_CASE(lo_and_hi_make_the_width_of_the_block),
	KUNIT_CASE(somebody_elses_index_is_left_alone),
	KUNIT_CASE(an_abandoned_index_is_made_broadcast),
	KUNIT_CASE(a_moved_index_ends_the_sequence),
	KUNIT_CASE(a_dead_gpu_ends_the_sequence),
	KUNIT_CASE(a_write_that_is_not_sent_fails_the_sequence),
	{}
};

FAKE_GPU_SUITE(hw);
