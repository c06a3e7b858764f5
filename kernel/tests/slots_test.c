// SPDX-License-Identifier: GPL-2.0-only
/* Counter allocation, which needs no hardware at all. */
#include "fake_link.h"

#define TCC_ID			0x0b
#define SQ_ID			0x06
#define ACCUMULATOR		99

/* Blocks of two and of six counters; the stage filter reaches only SQ. */
#define TCC(selector)		(&(struct gpmu_claim){ TCC_ID, 2, { selector } })
#define SQ(stages, ...)		(&(struct gpmu_claim){ SQ_ID, 6, { __VA_ARGS__ }, stages })
#define EVEN(selector)		selector, 0, true
#define LEVEL(selector)		selector, ACCUMULATOR, true

struct fixture {
	struct gpmu_slots slots;
	struct gpmu_program program;
};

static int slots_init(struct kunit *test)
{
	test->priv = kunit_kzalloc(test, sizeof(struct fixture), GFP_KERNEL);
	return test->priv ? 0 : -ENOMEM;
}

static int take(struct kunit *test, const struct gpmu_claim *claim)
{
	return gpmu_slots_take(test->priv, claim, SHARER);
}

static void visit(struct kunit *test, const struct gpmu_claim *claim)
{
	KUNIT_ASSERT_EQ(test, take(test, claim), 0);
	gpmu_slots_drop(test->priv, claim);
}

static void expect_layout(struct kunit *test, unsigned int id, u16 used, const u16 *selectors)
{
	struct fixture *f = test->priv;

	gpmu_slots_lay_out(&f->slots, &f->program);
	KUNIT_EXPECT_EQ(test, f->program.used[id], used);
	KUNIT_EXPECT_MEMEQ(test, f->program.selectors[id], selectors, fls(used) * sizeof(u16));
}

#define EXPECT_LAYOUT(id, used, ...)	expect_layout(test, id, used, (u16[]){ __VA_ARGS__ })

static void counters_go_in_register_order(struct kunit *test)
{
	KUNIT_EXPECT_EQ(test, take(test, TCC(20)), 0);
	KUNIT_EXPECT_EQ(test, take(test, TCC(0)), 0);
	KUNIT_EXPECT_EQ(test, take(test, TCC(22)), -EBUSY);
	KUNIT_EXPECT_EQ(test, take(test, SQ(0x7f, 22)), 0);
	EXPECT_LAYOUT(TCC_ID, 0x3, 20, 0);
	EXPECT_LAYOUT(SQ_ID, 0x1, 22);
}

static void a_shared_counter_is_held_until_its_last_user_leaves(struct kunit *test)
{
	KUNIT_ASSERT_EQ(test, take(test, TCC(20)), 0);
	KUNIT_ASSERT_EQ(test, take(test, TCC(22)), 0);
	visit(test, TCC(22));
	KUNIT_EXPECT_EQ(test, take(test, TCC(3)), -EBUSY);
	gpmu_slots_drop(test->priv, TCC(22));
	KUNIT_EXPECT_EQ(test, take(test, TCC(3)), 0);
}

static void an_idle_source_stays_until_its_room_is_needed(struct kunit *test)
{
	visit(test, TCC(20));
	visit(test, TCC(22));
	EXPECT_LAYOUT(TCC_ID, 0x3, 20, 22);
	visit(test, TCC(3));
	EXPECT_LAYOUT(TCC_ID, 0x3, 22, 3);
}

static void there_is_one_stage_filter(struct kunit *test)
{
	KUNIT_ASSERT_EQ(test, take(test, SQ(0x40, 4)), 0);
	KUNIT_EXPECT_EQ(test, take(test, SQ(0x01, 4)), -EBUSY);
	KUNIT_EXPECT_EQ(test, take(test, SQ(0x7f, 26)), -EBUSY);
	KUNIT_EXPECT_EQ(test, take(test, TCC(20)), 0);
	gpmu_slots_drop(test->priv, SQ(0x40, 4));
	KUNIT_EXPECT_EQ(test, take(test, SQ(0x01, 4)), 0);
}

static void pairs_and_even_sources_find_room_whatever_came_first(struct kunit *test)
{
	KUNIT_ASSERT_EQ(test, take(test, SQ(0x7f, 4)), 0);
	KUNIT_ASSERT_EQ(test, take(test, SQ(0x7f, EVEN(500))), 0);
	KUNIT_ASSERT_EQ(test, take(test, SQ(0x7f, LEVEL(7))), 0);
	KUNIT_ASSERT_EQ(test, take(test, SQ(0x7f, EVEN(501))), 0);
	KUNIT_EXPECT_EQ(test, take(test, SQ(0x7f, EVEN(502))), -EBUSY);
	EXPECT_LAYOUT(SQ_ID, 0x1f, 7, ACCUMULATOR, 500, 4, 501);
}

#define COSTLY(block, selector)	(&(struct gpmu_claim){ block, 2, { selector }, 0, 60 })
#define GROUP(n)		((struct gpmu_tenant){ n })

static void only_a_group_that_is_alone_passes_the_limit_on_reads(struct kunit *test)
{
	struct gpmu_slots *slots = test->priv;

	slots->max_reads = 100;
	KUNIT_EXPECT_EQ(test, gpmu_slots_take(slots, COSTLY(TCC_ID, 1), GROUP(1)), 0);
	KUNIT_EXPECT_EQ(test, gpmu_slots_take(slots, COSTLY(SQ_ID, 1), GROUP(2)), -EBUSY);
	KUNIT_EXPECT_EQ(test, gpmu_slots_take(slots, COSTLY(SQ_ID, 2), GROUP(1)), 0);
	/* To share a counter costs nothing. */
	KUNIT_EXPECT_EQ(test, gpmu_slots_take(slots, COSTLY(SQ_ID, 2), GROUP(2)), 0);
}

static void idle_sources_make_way_for_the_limit_on_reads(struct kunit *test)
{
	struct gpmu_slots *slots = test->priv;

	slots->max_reads = 130;
	visit(test, COSTLY(SQ_ID, 1));
	visit(test, COSTLY(SQ_ID, 2));
	visit(test, COSTLY(TCC_ID, 3));
	EXPECT_LAYOUT(SQ_ID, 0x1, 2);
	EXPECT_LAYOUT(TCC_ID, 0x1, 3);
}

struct holder {
	struct gpmu_claim claim;
	struct gpmu_tenant tenant;
	bool holds;
};

#define HOLDERS		12
#define SELECTORS	9

/* In SQ, selectors 0 and 1 are levels, and 2 and 3 need an even counter. */
static struct gpmu_source source_for(unsigned int block, u16 selector)
{
	bool sq = block == SQ_ID;

	return (struct gpmu_source){ selector, sq && selector < 2 ? ACCUMULATOR : 0,
				     sq && selector < 4 };
}

/* Try every way of putting @selectors into the @free counters. */
static bool can_place(unsigned int block, unsigned long selectors, unsigned int free)
{
	struct gpmu_source source;
	unsigned int counter;

	if (!selectors)
		return true;
	source = source_for(block, __ffs(selectors));
	for (counter = 0; free >> counter; counter += 1 + source.even) {
		unsigned int needs = (source.accumulator ? 3 : 1) << counter;

		if (!(needs & ~free) && can_place(block, selectors & (selectors - 1), free & ~needs))
			return true;
	}
	return false;
}

/* The definition of fitting, worked out from the holders alone. */
static bool fits(const struct holder *holders, const struct holder *new)
{
	const struct gpmu_claim *claim = &new->claim;
	unsigned long selectors = BIT(claim->source.selector);
	const struct holder *h;

	for (h = holders; h < holders + HOLDERS; h++) {
		if (!h->holds)
			continue;
		if ((h->tenant.group != new->tenant.group &&
		     (h->tenant.exclusive || new->tenant.exclusive)) ||
		    (h->claim.stages && claim->stages && h->claim.stages != claim->stages))
			return false;
		if (h->claim.block == claim->block)
			selectors |= BIT(h->claim.source.selector);
	}
	return can_place(claim->block, selectors, BIT(claim->counters) - 1);
}

static void check_place(struct kunit *test, const struct gpmu_claim *claim)
{
	struct fixture *f = test->priv;
	const struct gpmu_source *source = &claim->source;
	const u16 *selectors = f->program.selectors[claim->block];
	int counter = gpmu_source_counter(&f->program, claim->block, source);
	int first = counter - !!source->accumulator;

	KUNIT_ASSERT_TRUE(test, first >= 0 && counter < claim->counters);
	KUNIT_ASSERT_FALSE(test, source->even && first % 2);
	KUNIT_ASSERT_EQ(test, selectors[first], source->selector);
	KUNIT_ASSERT_EQ(test, selectors[counter], source->accumulator ?: source->selector);
	KUNIT_ASSERT_EQ(test, f->slots.stages, claim->stages ?: f->slots.stages);
}

/* A claim is granted exactly if it fits, and all that are granted get a proper place. */
static void random_claims_agree_with_the_definition(struct kunit *test)
{
	struct holder holders[HOLDERS] = {}, *h;
	struct fixture *f = test->priv;
	struct rnd_state state;
	unsigned int step;

	seed_dice(test, &state);
	for (step = 0; step < 5000; step++) {
		u32 dice = prandom_u32_state(&state);
		bool expected;

		h = &holders[(dice >> 16) % HOLDERS];
		if (h->holds) {
			gpmu_slots_drop(&f->slots, &h->claim);
			h->holds = false;
			continue;
		}
		h->claim = dice & 3 ? *SQ(dice & 0x1c ? 0x7f : 0x40) : *TCC(0);
		h->claim.source = source_for(h->claim.block, (dice >> 8 & 0xff) % SELECTORS);
		h->tenant.exclusive = !(dice & 0xe0);
		h->tenant.group = 1 + (dice >> 31) + 2 * h->tenant.exclusive;
		expected = fits(holders, h);
		h->holds = !gpmu_slots_take(&f->slots, &h->claim, h->tenant);
		KUNIT_ASSERT_EQ_MSG(test, h->holds, expected, "step %u", step);

		gpmu_slots_lay_out(&f->slots, &f->program);
		for (h = holders; h < holders + HOLDERS; h++)
			if (h->holds)
				check_place(test, &h->claim);
	}
}

static struct kunit_case slots_cases[] = {
	KUNIT_CASE(counters_go_in_register_order),
	KUNIT_CASE(a_shared_counter_is_held_until_its_last_user_leaves),
	KUNIT_CASE(an_idle_source_stays_until_its_room_is_needed),
	KUNIT_CASE(there_is_one_stage_filter),
	KUNIT_CASE(pairs_and_even_sources_find_room_whatever_came_first),
	KUNIT_CASE(only_a_group_that_is_alone_passes_the_limit_on_reads),
	KUNIT_CASE(idle_sources_make_way_for_the_limit_on_reads),
	KUNIT_CASE(random_claims_agree_with_the_definition),
	{}
};

static struct kunit_suite slots_suite = {
	.name		= "amdgpu_perf_slots",
	.init		= slots_init,
	.test_cases	= slots_cases,
};

kunit_test_suite(slots_suite);
