// SPDX-License-Identifier: GPL-2.0-only
/* The tables of every chip, and the units that they and a topology make. */
#include "sequence.h"

/* From Linux's gc_11_0_0_offset.h. */
#define SA_DISABLE	0x08924
#define RB_DISABLE	0x098f4
#define USER_SA_DISABLE	0x3ee48
#define USER_RB_DISABLE	0x3ee50

#define for_each_chip(n, chip)	for ((n) = 0; ((chip) = gpmu_chip_at(n)); (n)++)

static const struct gpmu_topology widest = {
	.ses = 8, .shs = 2, .xcc_mask = 1, .tcc_mask = U32_MAX, .sdmas = 16,
	.cu_masks = { { [0 ... 7] = { 0xffff, 0xffff } } },
	.rb_masks = { [0 ... 7] = { 0x3, 0x3 } },
};

static void check_row(struct kunit *test, const struct gpmu_hw *hw, unsigned int id)
{
	const struct gpmu_block *block = hw->blocks[id];
	const struct gpmu_block_regs *regs = block->regs;
	const char *name = hw->chip->name;
	unsigned int i, sets = 0, copies = 0;

	for (i = 0; i < hw->units[id].count; i++) {
		sets = max_t(unsigned int, sets, hw->units[id].unit[i].first_set + block->counters);
		copies = regs->copies ? hw->units[id].unit[i].instance + 1 : 0;
	}
	KUNIT_EXPECT_GT_MSG(test, hw->units[id].count, 0, "%s, block %#x", name, id);
	KUNIT_EXPECT_LE_MSG(test, sets, regs->nr_sets, "%s, block %#x", name, id);
	KUNIT_EXPECT_LE_MSG(test, copies, regs->nr_copies, "%s, block %#x", name, id);
	KUNIT_EXPECT_LE_MSG(test, block->counters, GPMU_MAX_COUNTERS, "%s, block %#x", name, id);
	KUNIT_EXPECT_EQ_MSG(test, block->select_or & (BIT(regs->selector_bits) - 1), 0,
			    "%s, block %#x", name, id);
}

/* hw/fuses.c relies on these, as does gfx12's fence, which visits all of amdgpu's engines. */
static void check_fuses(struct kunit *test, const struct gpmu_hw *hw)
{
	const struct gpmu_controls *controls = hw->controls;

	if (controls->array_fuse.fuse) {
		KUNIT_EXPECT_NE(test, controls->backend_fuse.fuse, 0);
		KUNIT_EXPECT_EQ(test, controls->fence_bit, 0);
	}
	if (controls->backend_fuse.fuse)
		KUNIT_EXPECT_EQ(test, controls->xcc_stride, 0);
}

/* The written rows agree with the generated ones, and with the arrays sized for them. */
static void every_block_is_sound_or_has_a_reason(struct kunit *test)
{
	const struct gpmu_chip *chip;
	unsigned int n, id;

	for_each_chip(n, chip) {
		const struct gpmu_hw *hw = fake_gpu_become(test, chip->name, &widest);

		for (id = 0; id < GPMU_NR_BLOCKS; id++) {
			KUNIT_EXPECT_NE(test, !hw->blocks[id], !gpmu_block_absence(chip, id));
			if (hw->blocks[id])
				check_row(test, hw, id);
		}
		check_fuses(test, hw);
		/* The self-test relies on these. */
		KUNIT_EXPECT_EQ(test, hw->units[AMDGPU_PERF_BLOCK_CPC].count, 1);
		KUNIT_EXPECT_EQ(test, hw->units[AMDGPU_PERF_BLOCK_GRBM].count, 1);
	}
}

/* The numbers are from Linux's amd_asic_type.h and amdgpu_discovery.c. */
static void chips_are_recognised(struct kunit *test)
{
	static const struct {
		u32 gc_version, asic_type;
		u16 device;
		const char *name;
	} gpus[] = {
		{ 0, 5, 0x6649, "bonaire" }, { 0, 10, 0x6900, "iceland" },
		{ 0, 18, 0x694c, "vegam" }, { 0x090403, 36, 0x74a0, "mi300a" },
		{ 0x090403, 36, 0x74a5, "mi300" }, { 0x090404, 36, 0x74a1, "mi300" },
		{ 0x0a010a, 26, 0x731f, "navi10" }, { 0x0b0003, 36, 0xffff, "navi32" },
		{ 0, 0, 0x6798, "none" }, { 0, 19, 0x687f, "none" },
		{ 0x0d0000, 36, 0x7550, "none" },
	};
	unsigned int i;

	for (i = 0; i < ARRAY_SIZE(gpus); i++) {
		const struct gpmu_chip *chip =
			gpmu_chip_find(gpus[i].gc_version, gpus[i].asic_type, gpus[i].device);

		KUNIT_EXPECT_STREQ(test, chip ? chip->name : "none", gpus[i].name);
	}
	KUNIT_EXPECT_STREQ(test, gpmu_gfx6_name(4), "hainan");
	KUNIT_EXPECT_NULL(test, gpmu_gfx6_name(5));
}

static void expect_indices(struct kunit *test, const char *chip, unsigned int id,
			   const u32 *indices, unsigned int count)
{
	const struct gpmu_units *units = &fake_gpu_become(test, chip, &fake_small)->units[id];
	unsigned int i;

	KUNIT_ASSERT_EQ_MSG(test, units->count, count, "%s", chip);
	for (i = 0; i < count; i++)
		KUNIT_EXPECT_EQ_MSG(test, units->unit[i].index, indices[i], "%s", chip);
}

#define EXPECT_INDICES(test, chip, id, ...) do {					\
	static const u32 __list[] = { __VA_ARGS__ };					\
	expect_indices(test, chip, AMDGPU_PERF_BLOCK_##id, __list, ARRAY_SIZE(__list));	\
} while (0)

/* WGP 1 is harvested. Only on Navi1x do WGPs 3 and 4 lie below the SPI. */
static void the_index_reaches_a_cu_through_its_wgp(struct kunit *test)
{
	EXPECT_INDICES(test, "vega10", TCP, 0, 1, 4, 5, 6, 7, 8, 9);
	EXPECT_INDICES(test, "navi10", TCP, 0, 1, 8, 9, 0x20, 0x21, 0x24, 0x25);
	EXPECT_INDICES(test, "navi21", TCP, 0, 1, 8, 9, 12, 13, 16, 17);
	EXPECT_INDICES(test, "navi32", SQ, 0, 8, 12, 16);
}

static void harvested_l2_channels_are_skipped(struct kunit *test)
{
	EXPECT_INDICES(test, "navi21", GL2C, AT_CHANNEL(0), AT_CHANNEL(2));
}

static const struct gpmu_topology two_engines = {
	.ses = 2, .shs = 2, .xcc_mask = 1, .tcc_mask = 0x1, .sdmas = 2,
	.cu_masks = { { { 0x3, 0x3 }, { 0x3, 0x3 } } },
	.rb_masks = { { 0x3, 0x3 }, { 0x3, 0x3 } },
};

/* A bit for each of the block's units. */
static u32 live_units(const struct gpmu_hw *hw, unsigned int id)
{
	u32 i, live = 0;

	for (i = 0; i < hw->units[id].count; i++)
		live |= !gpmu_hw_is_absent(hw, &hw->units[id].unit[i]) << i;
	return live;
}

static struct gpmu_hw *fuse_navi33(struct kunit *test, u32 arrays_reg, u32 arrays,
				   u32 backends_reg, u32 backends)
{
	struct gpmu_hw *hw = fake_gpu_become(test, "navi33", &two_engines);

	fake_show(device_of(test), BROADCAST, arrays_reg, arrays);
	fake_show(device_of(test), BROADCAST, backends_reg, backends);
	KUNIT_EXPECT_FALSE(test, gpmu_hw_knows_fuses(hw));
	return begin(test);
}

/* The firmware has taken engine 0, and the last backend. */
static void an_engine_goes_with_its_last_array(struct kunit *test)
{
	struct gpmu_hw *hw = fuse_navi33(test, USER_SA_DISABLE, 0x300, USER_RB_DISABLE, 0x800);

	KUNIT_ASSERT_EQ(test, gpmu_hw_read_fuses(hw, 0), 0);
	KUNIT_EXPECT_EQ(test, live_units(hw, AMDGPU_PERF_BLOCK_SQG), 0x2);
	KUNIT_EXPECT_EQ(test, live_units(hw, AMDGPU_PERF_BLOCK_SQ), 0xc);
	KUNIT_EXPECT_EQ(test, live_units(hw, AMDGPU_PERF_BLOCK_CB), 0x70);
	KUNIT_EXPECT_EQ(test, gpmu_hw_first_unit(hw, AMDGPU_PERF_BLOCK_SQ, 0)->se, 1);
	KUNIT_EXPECT_FALSE(test, hw->units[AMDGPU_PERF_BLOCK_GRBMSE].unit[0].leads_bank);
	KUNIT_EXPECT_TRUE(test, hw->units[AMDGPU_PERF_BLOCK_SQ].unit[2].leads_bank);
}

static void fuses_that_leave_no_array_or_backend_are_ignored(struct kunit *test)
{
	struct gpmu_hw *hw = fuse_navi33(test, SA_DISABLE, U32_MAX, RB_DISABLE, U32_MAX);

	KUNIT_ASSERT_EQ(test, gpmu_hw_read_fuses(hw, 0), 0);
	KUNIT_EXPECT_EQ(test, live_units(hw, AMDGPU_PERF_BLOCK_CB), 0xff);
}

static void fuses_are_read_again_if_the_index_moved(struct kunit *test)
{
	struct gpmu_hw *hw = fuse_navi33(test, SA_DISABLE, 0x100, RB_DISABLE, 0x40);

	device_of(test)->move_index_at = SA_DISABLE;
	KUNIT_EXPECT_EQ(test, gpmu_hw_read_fuses(hw, 0), GPMU_FAULT_INDEX_MOVED);
	KUNIT_EXPECT_FALSE(test, gpmu_hw_knows_fuses(hw));

	device_of(test)->index = BROADCAST;
	device_of(test)->nr_accesses = 0;
	KUNIT_EXPECT_EQ(test, gpmu_hw_read_fuses(begin(test), 0), 0);
	KUNIT_EXPECT_TRUE(test, gpmu_hw_knows_fuses(hw));
	KUNIT_EXPECT_EQ(test, live_units(hw, AMDGPU_PERF_BLOCK_CB), 0xf8);
}

static void late_sq_selectors_need_an_even_counter(struct kunit *test)
{
	const struct gpmu_chip *navi21 = gpmu_chip_named("navi21");
	const struct gpmu_chip *navi31 = gpmu_chip_named("navi31");

	KUNIT_EXPECT_EQ(test, gpmu_selector_counters(navi31, AMDGPU_PERF_BLOCK_SQ, 473), 0xff);
	KUNIT_EXPECT_EQ(test, gpmu_selector_counters(navi31, AMDGPU_PERF_BLOCK_SQ, 474), 0x55);
	KUNIT_EXPECT_EQ(test, gpmu_selector_counters(navi21, AMDGPU_PERF_BLOCK_SQ, 474), 0xffff);
}

static struct kunit_case chips_cases[] = {
	KUNIT_CASE(every_block_is_sound_or_has_a_reason),
	KUNIT_CASE(chips_are_recognised),
	KUNIT_CASE(the_index_reaches_a_cu_through_its_wgp),
	KUNIT_CASE(harvested_l2_channels_are_skipped),
	KUNIT_CASE(an_engine_goes_with_its_last_array),
	KUNIT_CASE(fuses_that_leave_no_array_or_backend_are_ignored),
	KUNIT_CASE(fuses_are_read_again_if_the_index_moved),
	KUNIT_CASE(late_sq_selectors_need_an_even_counter),
	{}
};

FAKE_GPU_SUITE(chips);
