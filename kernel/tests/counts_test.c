// SPDX-License-Identifier: GPL-2.0-only
/*
 * Random counts, starts, stops and work, against a reference that knows no
 * counters: a count grows by all matching work while it is on, and loses no time.
 */
#include "fake_link.h"

#define COUNTS		10
#define SELECTORS	7
#define COUNTERS	4
#define CHANNELS	2

struct client {
	struct gpmu_count count;
	unsigned int selector, channels;
	u64 events, expected;
};

struct world {
	struct kunit *test;
	struct gpmu_link *link;
	struct gpmu_counters *c;
	struct client clients[COUNTS];
	struct rnd_state dice;
	unsigned int step, refusals;
};

#define for_each_client(w, u)	for ((u) = (w)->clients; (u) < (w)->clients + COUNTS; (u)++)

static u32 roll(struct world *w, u32 sides)
{
	return prandom_u32_state(&w->dice) % sides;
}

static void take(struct world *w, struct client *client)
{
	unsigned long selectors = BIT(client->selector);
	struct client *u;

	for_each_client(w, u)
		selectors |= u->count.holds << u->selector;
	w->refusals += !gpmu_count_take(w->c, &client->count, SHARER);
	KUNIT_ASSERT_EQ_MSG(w->test, client->count.holds, hweight_long(selectors) <= COUNTERS,
			    "step %u", w->step);
}

/* Starts and stops all that have taken or released a counter, and reads some others. */
static void commit(struct world *w)
{
	struct client *u, *next;
	LIST_HEAD(asked);

	for_each_client(w, u)
		if (u->count.holds != gpmu_count_is_started(&u->count) || (u->count.holds && roll(w, 2)))
			gpmu_count_ask(&u->count, &asked);
	gpmu_counts_read(w->c, &asked, GPMU_DEMANDED);
	list_for_each_entry_safe(u, next, &asked, count.asked) {
		struct gpmu_gain gain = {};

		if (!gpmu_count_is_started(&u->count))
			gpmu_count_start(w->c, &u->count);
		else if (u->count.holds)
			gain = gpmu_count_collect(w->c, &u->count);
		else
			gain = gpmu_count_stop(w->c, &u->count);
		u->events += gain.events;
		KUNIT_ASSERT_EQ_MSG(w->test, u->events, u->expected, "step %u", w->step);
		KUNIT_ASSERT_EQ_MSG(w->test, gain.lost_ns + gain.lag_ns, 0, "step %u", w->step);
	}
}

/* The hardware counts by what was last written to its selects. */
static void work(struct world *w)
{
	static const unsigned int select_of[COUNTERS] = { 0, 2, 4, 5 };
	unsigned int selector = roll(w, SELECTORS), channel = roll(w, CHANNELS), n;
	u64 amount = (u64)roll(w, 1000) << roll(w, 37);
	struct client *u;

	for (n = 0; n < COUNTERS; n++) {
		u32 index = AT_CHANNEL(channel), lo = TCC0_LO + 8 * n;

		if (w->link->tcc_selects[select_of[n]] == selector && (w->link->perfmon_cntl & 1))
			fake_show(w->link, index, lo, fake_shown(w->link, index, lo) + amount);
	}
	for_each_client(w, u)
		if (u->count.holds && u->selector == selector && (u->channels & BIT(channel)))
			u->expected += amount;
}

static void step(struct world *w)
{
	struct client *u = &w->clients[roll(w, COUNTS)];

	switch (roll(w, 8)) {
	case 0 ... 2:
		commit(w);
		work(w);
		break;
	case 3:
		commit(w);
		gpmu_counters_lease_ops.end(w->c, false);
		gpmu_counters_lease_ops.begin(w->c);
		break;
	default:
		if (!u->count.holds)
			take(w, u);
		else if (roll(w, 2))
			gpmu_count_release(w->c, &u->count);
	}
}

static void random_use_agrees_with_the_reference(struct kunit *test)
{
	struct world *w = kunit_kzalloc(test, sizeof(*w), GFP_KERNEL);
	struct fake_gpu *gpu = test->priv;
	struct client *u;

	KUNIT_ASSERT_NOT_NULL(test, w);
	w->test = test;
	w->link = &gpu->link;
	w->c = &gpu->counters;
	seed_dice(test, &w->dice);
	gpmu_counters_lease_ops.begin(w->c);

	for_each_client(w, u) {
		u->selector = (u - w->clients) % SELECTORS;
		u->channels = 1 + roll(w, BIT(CHANNELS) - 1);
		KUNIT_ASSERT_EQ(test, gpmu_decode(&w->c->hw, 0x0b0000 | u->selector, u->channels,
						  &u->count.spec), 0);
		gpmu_count_open(w->c, &u->count);
	}

	for (w->step = 0; w->step < 10000; w->step++)
		step(w);

	KUNIT_EXPECT_GT(test, w->refusals, 100);
	KUNIT_EXPECT_GT(test, atomic64_read(&w->c->health.reprograms), 50);
	KUNIT_EXPECT_EQ(test, atomic64_read(&w->c->health.foreign_writes), 0);
	KUNIT_EXPECT_EQ(test, atomic64_read(&w->c->health.missed_callbacks), 0);
}

static struct kunit_case counts_cases[] = {
	KUNIT_CASE(random_use_agrees_with_the_reference),
	{}
};

static struct kunit_suite counts_suite = {
	.name		= "amdgpu_perf_counts",
	.init		= fake_gpu_init,
	.exit		= fake_gpu_exit,
	.test_cases	= counts_cases,
};

kunit_test_suite(counts_suite);
