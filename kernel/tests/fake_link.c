// SPDX-License-Identifier: GPL-2.0-only
#include <linux/module.h>

#include "fake_link.h"

static void record(struct gpmu_link *link, char kind, u32 reg, u32 value)
{
	if (link->nr_accesses < ARRAY_SIZE(link->log))
		link->log[link->nr_accesses] = (struct fake_access){ kind, reg, value };
	link->nr_accesses++;
}

static u32 *cell(struct gpmu_link *link, u32 index, u32 reg)
{
	unsigned int i;

	/* The dies of an MI300 share these two. */
	if (reg % XCC_STRIDE == GFX_INDEX)
		return &link->index;
	if (reg % XCC_STRIDE == PERFMON_CNTL)
		return &link->perfmon_cntl;
	if (reg == SDMA0_CNTL)
		return &link->sdma_cntl;
	if (reg == CLOCK_CNTL)
		return &link->clock;
	if (reg - TCC0_SELECT < sizeof(link->tcc_selects))
		return &link->tcc_selects[(reg - TCC0_SELECT) / 4];
	for (i = 0; i < link->nr_results; i++)
		if (link->results[i].index == index && link->results[i].reg == reg)
			return &link->results[i].value;
	return NULL;
}

bool gpmu_link_read(struct gpmu_link *link, u32 reg, u32 *value)
{
	u32 *at = cell(link, link->index, reg);

	*value = link->dead ? U32_MAX : at ? *at : 0;
	record(link, 'R', reg, 0);
	if (reg == link->hijack_at) {
		link->index = 0x40030000;
		link->hijack_at = 0;
	}
	return true;
}

bool gpmu_link_write(struct gpmu_link *link, u32 reg, u32 value)
{
	u32 *at = cell(link, link->index, reg);

	if (reg == link->drop_at)
		return false;
	record(link, 'W', reg, value);
	if (at)
		*at = value;
	if (reg == PERFMON_CNTL && !value)
		link->nr_results = 0;
	return true;
}

bool gpmu_link_is_recovering(const struct gpmu_link *link)
{
	return link->recovering;
}

bool gpmu_link_clock_runs(struct gpmu_link *link)
{
	return true;
}

const char *gpmu_link_name(const struct gpmu_link *link)
{
	return "fake";
}

void fake_show(struct gpmu_link *link, u32 index, u32 lo_reg, u64 value)
{
	u32 reg;

	for (reg = lo_reg; reg <= lo_reg + 4; reg += 4, value >>= 32) {
		if (!cell(link, index, reg))
			link->results[link->nr_results++] = (struct fake_result){ index, reg };
		*cell(link, index, reg) = value;
	}
}

u64 fake_shown(struct gpmu_link *link, u32 index, u32 lo_reg)
{
	u32 *lo = cell(link, index, lo_reg);

	return lo ? *lo | (u64)*cell(link, index, lo_reg + 4) << 32 : 0;
}

int fake_gpu_init(struct kunit *test)
{
	static const struct gpmu_topology topology = {
		.ses = 4, .shs = 1, .xcc_mask = 1, .tcc_mask = 0xffff, .sdmas = 2,
		.cu_masks = { { { 0xfffa }, { 0 }, { 0xfffb }, { 0xfffb } } },
		.rb_masks = { { 0xf }, { 0 }, { 0xf }, { 0x3 } },
	};
	struct fake_gpu *gpu = kunit_kzalloc(test, sizeof(*gpu), GFP_KERNEL);
	int err;

	if (!gpu)
		return -ENOMEM;
	gpu->link.index = BROADCAST;
	gpu->tuning = (struct gpmu_tuning){ .max_reads = UINT_MAX };
	err = gpmu_counters_init(&gpu->counters, &gpu->link, gpmu_chip_named("vega10"), &topology,
				 &gpu->tuning);
	if (!err)
		test->priv = gpu;
	return err;
}

struct gpmu_hw *fake_gpu_become(struct kunit *test, const char *name,
				const struct gpmu_topology *topology)
{
	const struct gpmu_chip *chip = gpmu_chip_named(name);
	struct fake_gpu *gpu = test->priv;

	KUNIT_ASSERT_NOT_NULL(test, chip);
	gpmu_counters_destroy(&gpu->counters);
	memset(&gpu->counters, 0, sizeof(gpu->counters));
	test->priv = NULL;
	KUNIT_ASSERT_EQ(test, gpmu_counters_init(&gpu->counters, &gpu->link, chip, topology,
						 &gpu->tuning), 0);
	test->priv = gpu;
	return &gpu->counters.hw;
}

const struct gpmu_topology fake_small = {
	.ses = 1, .shs = 1, .xcc_mask = 1, .tcc_mask = 0x5, .sdmas = 2,
	.cu_masks = { { { 0x3f3 } } }, .rb_masks = { { 0x3 } },
};

const struct gpmu_topology fake_two_dies = {
	.ses = 1, .shs = 1, .xcc_mask = 0xa, .tcc_mask = 0x3,
	.cu_masks = { [1] = { { 0x3 } }, [3] = { { 0x6 } } },
};

void fake_gpu_exit(struct kunit *test)
{
	struct fake_gpu *gpu = test->priv;

	if (gpu)
		gpmu_counters_destroy(&gpu->counters);
}

static unsigned int seed = 1;
module_param(seed, uint, 0400);
MODULE_PARM_DESC(seed, "for the random tests");

void seed_dice(struct kunit *test, struct rnd_state *state)
{
	kunit_info(test, "seed=%u\n", seed);
	prandom_seed_state(state, seed);
}

MODULE_DESCRIPTION("KUnit suites for amdgpu_perf");
MODULE_LICENSE("GPL");
