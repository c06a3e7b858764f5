// SPDX-License-Identifier: GPL-2.0-only
/* Counter allocation, which needs no hardware at all. */
#include "fake_link.h"

/* Two blocks of two counters; the stage filter reaches only SQ. */
#define TCC(selector)		(&(struct gpmu_claim){ 0x0b, 2, selector })
#define SQ(selector, stages)	(&(struct gpmu_claim){ 0x06, 2, selector, stages })

static int slots_init(struct kunit *test)
{
	test->priv = kunit_kzalloc(test, sizeof(struct gpmu_slots), GFP_KERNEL);
	return test->priv ? 0 : -ENOMEM;
}

static int take(struct kunit *test, const struct gpmu_claim *claim)
{
	return gpmu_slots_take(test->priv, claim, 0);
}

static void counters_go_in_register_order(struct kunit *test)
{
	KUNIT_EXPECT_EQ(test, take(test, TCC(20)), 0);
	KUNIT_EXPECT_EQ(test, take(test, TCC(0)), 1);
	KUNIT_EXPECT_EQ(test, take(test, TCC(22)), -EBUSY);
	KUNIT_EXPECT_EQ(test, take(test, SQ(22, 0x7f)), 0);
}

static void a_shared_counter_is_held_until_its_last_user_leaves(struct kunit *test)
{
	KUNIT_ASSERT_EQ(test, take(test, TCC(20)), 0);
	KUNIT_ASSERT_EQ(test, take(test, TCC(22)), 1);
	KUNIT_EXPECT_EQ(test, take(test, TCC(22)), 1);
	gpmu_slots_drop(test->priv, TCC(22));
	KUNIT_EXPECT_EQ(test, take(test, TCC(3)), -EBUSY);
	gpmu_slots_drop(test->priv, TCC(22));
	KUNIT_EXPECT_EQ(test, take(test, TCC(3)), 1);
}

static void an_idle_counter_keeps_its_selector(struct kunit *test)
{
	KUNIT_ASSERT_EQ(test, take(test, TCC(20)), 0);
	gpmu_slots_drop(test->priv, TCC(20));
	KUNIT_EXPECT_EQ(test, take(test, TCC(22)), 1);
	gpmu_slots_drop(test->priv, TCC(22));
	KUNIT_EXPECT_EQ(test, take(test, TCC(22)), 1);
	KUNIT_EXPECT_EQ(test, take(test, TCC(20)), 0);
}

static void there_is_one_stage_filter(struct kunit *test)
{
	struct gpmu_slots *slots = test->priv;

	KUNIT_ASSERT_EQ(test, take(test, SQ(4, 0x40)), 0);
	KUNIT_EXPECT_EQ(test, take(test, SQ(4, 0x01)), -EBUSY);
	KUNIT_EXPECT_EQ(test, take(test, SQ(26, 0x7f)), -EBUSY);
	KUNIT_EXPECT_EQ(test, take(test, TCC(20)), 0);
	KUNIT_EXPECT_EQ(test, slots->program.stages, 0x40);

	gpmu_slots_drop(slots, SQ(4, 0x40));
	KUNIT_EXPECT_EQ(test, take(test, SQ(4, 0x01)), 0);
	KUNIT_EXPECT_EQ(test, slots->program.stages, 0x01);
}

static void an_awaited_counter_is_taken_last(struct kunit *test)
{
	struct gpmu_slots *slots = test->priv;

	KUNIT_ASSERT_EQ(test, take(test, TCC(20)), 0);
	KUNIT_ASSERT_EQ(test, take(test, TCC(22)), 1);
	gpmu_slots_drop(slots, TCC(20));
	gpmu_slots_drop(slots, TCC(22));
	slots->awaited[0x0b] = BIT(0);
	KUNIT_EXPECT_EQ(test, take(test, TCC(3)), 1);
	KUNIT_EXPECT_EQ(test, take(test, TCC(4)), 0);
}

struct holder {
	struct gpmu_claim claim;
	u64 tenant;
	int counter;		/* negative: holds nothing */
};

/* The definition of fitting, worked out from the holders alone. */
static bool fits(const struct holder *holders, unsigned int count, const struct holder *new)
{
	const struct gpmu_claim *claim = &new->claim;
	unsigned long selectors = BIT(claim->selector);
	const struct holder *h;

	for (h = holders; h < holders + count; h++) {
		if (h->counter < 0)
			continue;
		if (h->tenant != new->tenant)
			return false;
		if (h->claim.stages && claim->stages && h->claim.stages != claim->stages)
			return false;
		if (h->claim.block == claim->block)
			selectors |= BIT(h->claim.selector);
	}
	return hweight_long(selectors) <= claim->counters;
}

/* A claim is granted exactly if it fits, and never disturbs another's counter. */
static void random_claims_agree_with_the_definition(struct kunit *test)
{
	struct gpmu_slots *slots = test->priv;
	struct holder holders[10], *h;
	struct rnd_state state;
	unsigned int step;

	seed_dice(test, &state);
	memset(holders, -1, sizeof(holders));

	for (step = 0; step < 20000; step++) {
		u32 dice = prandom_u32_state(&state), selector = (dice >> 8) % 4;

		h = &holders[(dice >> 16) % ARRAY_SIZE(holders)];
		if (h->counter >= 0) {
			gpmu_slots_drop(slots, &h->claim);
			h->counter = -1;
		} else {
			bool expected;

			h->claim = dice & 1 ? *TCC(selector) : *SQ(selector, dice & 2 ? 0x40 : 0x7f);
			h->tenant = dice & 0x1c ? 0 : 1 + (dice >> 31);
			expected = fits(holders, ARRAY_SIZE(holders), h);
			h->counter = gpmu_slots_take(slots, &h->claim, h->tenant);
			KUNIT_ASSERT_EQ_MSG(test, h->counter >= 0, expected, "step %u", step);
		}

		for (h = holders; h < holders + ARRAY_SIZE(holders); h++) {
			if (h->counter < 0)
				continue;
			KUNIT_ASSERT_EQ(test, slots->program.selectors[h->claim.block][h->counter],
					h->claim.selector);
			KUNIT_ASSERT_EQ(test, slots->program.stages,
					h->claim.stages ?: slots->program.stages);
		}
	}
}

static struct kunit_case slots_cases[] = {
	KUNIT_CASE(counters_go_in_register_order),
	KUNIT_CASE(a_shared_counter_is_held_until_its_last_user_leaves),
	KUNIT_CASE(an_idle_counter_keeps_its_selector),
	KUNIT_CASE(there_is_one_stage_filter),
	KUNIT_CASE(an_awaited_counter_is_taken_last),
	KUNIT_CASE(random_claims_agree_with_the_definition),
	{}
};

static struct kunit_suite slots_suite = {
	.name		= "amdgpu_perf_slots",
	.init		= slots_init,
	.test_cases	= slots_cases,
};

kunit_test_suite(slots_suite);
