// SPDX-License-Identifier: GPL-2.0-only
/*
 * Random vcounters, starts, stops and work, against a reference that knows no hardware counters:
 * a vcounter grows by all matching work while it is on, and loses no time.
 */
#include "fake_device.h"

#define COUNTS		10
#define SELECTORS	7
#define COUNTERS	4
#define CHANNELS	2

struct client {
	struct gpmu_vcounter vc;
	unsigned int selector, channels;
	u64 events, expected;
};

struct world {
	struct kunit *test;
	struct gpmu_device *gdev;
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
		selectors |= u->vc.has_slot << u->selector;
	w->refusals += !gpmu_vcounter_take(w->c, &client->vc, SHARER);
	KUNIT_ASSERT_EQ_MSG(w->test, client->vc.has_slot, hweight_long(selectors) <= COUNTERS,
			    "step %u", w->step);
}

/* Starts and stops all that have taken or released a counter, and reads some others. */
static void commit(struct world *w)
{
	struct client *u, *next;
	LIST_HEAD(requested);

	for_each_client(w, u)
		if (gpmu_vcounter_is_to_start_or_stop(&u->vc) || (u->vc.has_slot && roll(w, 2)))
			gpmu_vcounter_request(&u->vc, &requested);
	gpmu_vcounters_read(w->c, &requested, GPMU_READ_FORCED);
	list_for_each_entry_safe(u, next, &requested, vc.requested) {
		struct gpmu_delta delta = gpmu_vcounter_update(w->c, &u->vc, true);

		u->events += delta.events;
		KUNIT_ASSERT_EQ_MSG(w->test, u->events, u->expected, "step %u", w->step);
		KUNIT_ASSERT_EQ_MSG(w->test, delta.lost_ns + delta.pending_ns, 0, "step %u", w->step);
	}
}

static void work(struct world *w)
{
	unsigned int selector = roll(w, SELECTORS), channel = roll(w, CHANNELS);
	u64 amount = (u64)roll(w, 1000) << roll(w, 37);
	struct client *u;

	fake_tcc_work(w->gdev, selector, channel, amount);
	for_each_client(w, u)
		if (u->vc.has_slot && u->selector == selector && (u->channels & BIT(channel)))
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
		if (!u->vc.has_slot)
			take(w, u);
		else if (roll(w, 2))
			gpmu_vcounter_release(w->c, &u->vc);
	}
}

static void random_use_agrees_with_the_reference(struct kunit *test)
{
	struct world *w = kunit_kzalloc(test, sizeof(*w), GFP_KERNEL);
	struct fake_gpu *gpu = test->priv;
	struct gpmu_spec spec;
	struct client *u;

	KUNIT_ASSERT_NOT_NULL(test, w);
	w->test = test;
	w->gdev = &gpu->gdev;
	w->c = gpu->counters;
	seed_dice(test, &w->dice);
	gpmu_counters_lease_ops.begin(w->c);

	for_each_client(w, u) {
		u->selector = (u - w->clients) % SELECTORS;
		u->channels = 1 + roll(w, BIT(CHANNELS) - 1);
		KUNIT_ASSERT_EQ(test, gpmu_decode(w->c, 0x0b0000 | u->selector, u->channels, 0, &spec), 0);
		gpmu_vcounter_open(w->c, &u->vc, &spec);
	}

	for (w->step = 0; w->step < 10000; w->step++)
		step(w);

	KUNIT_EXPECT_GT(test, w->refusals, 100);
	KUNIT_EXPECT_GT(test, atomic64_read(&w->c->health.reprograms), 50);
	KUNIT_EXPECT_EQ(test, atomic64_read(&w->c->health.foreign_writes), 0);
	KUNIT_EXPECT_EQ(test, atomic64_read(&w->c->health.missed_callbacks), 0);
}

static struct kunit_case vcounter_cases[] = {
	KUNIT_CASE(random_use_agrees_with_the_reference),
	{}
};

static struct kunit_suite vcounter_suite = {
	.name		= "amdgpu_perf_vcounter",
	.init		= fake_gpu_init,
	.exit		= fake_gpu_exit,
	.test_cases	= vcounter_cases,
};

kunit_test_suite(vcounter_suite);
