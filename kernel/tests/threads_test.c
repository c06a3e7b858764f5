// SPDX-License-Identifier: GPL-2.0-only
/*
 * A thread on each of two CPUs opens, starts, reads, stops and closes groups of events,
 * while the case itself plays the lease's thread and timer. The seed fixes each
 * thread's choices, but not the order in which the threads run.
 */
#include <linux/delay.h>
#include <linux/kthread.h>
#include <linux/module.h>

#include "fake_device.h"

#define CPUS		2
#define GROUP		5
#define SELECTORS	7	/* for four counters, so that some events do not fit */
#define CHANNELS	2
#define DURATION	(3 * HZ)
#define MIN_GROUPS	20	/* for each thread, however slow the host */
#define TIMEOUT		(60 * HZ)

static bool race;
module_param(race, bool, 0400);
MODULE_PARM_DESC(race, "read without the GPU's lock, to show that KCSAN reports it");

struct event {
	struct gpmu_vcounter vc;
	unsigned int selector, channels;
	bool counting;
	u64 count, expected;
};

struct client {
	struct world *world;
	struct task_struct *thread;
	struct rnd_state dice;
	struct event events[GROUP];	/* the first stays open, for others to look at */
	atomic_t groups;
};

struct world {
	struct gpmu_counters *c;
	struct gpmu_device *gdev;
	struct client clients[CPUS];
	struct rnd_state dice;
	bool foreign_writer;
	/* The GPU's lock guards the rest, the fake's registers, and each event that counts. */
	bool gpu_idle;
	u64 lost_ns;
	unsigned int wrong_reads, refusals, foreign_writes;
};

#define for_each_client(w, u)	for ((u) = (w)->clients; (u) < (w)->clients + CPUS; (u)++)
#define for_each_event(u, e)	for ((e) = (u)->events; (e) < (u)->events + GROUP; (e)++)
#define HEALTH(w, name)		atomic64_read(&gpmu_counters_health((w)->c)->name)

static const struct gpmu_lease_ops *const lease = &gpmu_counters_lease_ops;

static u32 roll(struct rnd_state *dice, u32 sides)
{
	return prandom_u32_state(dice) % sides;
}

/* Some amounts are so large that the timer has to clear the counters. */
static void work(struct world *w, struct rnd_state *dice)
{
	unsigned int selector = roll(dice, SELECTORS), channel = roll(dice, CHANNELS);
	u64 amount = (u64)roll(dice, 1000) << roll(dice, 39);
	unsigned long flags = gpmu_counters_lock(w->c);
	struct client *u;
	struct event *e;

	if (w->gpu_idle)
		amount = 0;
	fake_tcc_work(w->gdev, selector, channel, amount);
	for_each_client(w, u)
		for_each_event(u, e)
			if (e->counting && e->selector == selector && (e->channels & BIT(channel)))
				e->expected += amount;
	gpmu_counters_unlock(w->c, flags);
}

enum perf_call { START, PLAIN_READ, DISTURBED_READ, STOP };

/* As perf commits a batch, or reads a group: under one hold of the lock, with one latch. */
static void commit(struct client *u, enum perf_call call, enum gpmu_priority priority)
{
	struct world *w = u->world;
	unsigned long flags = gpmu_counters_lock(w->c);
	struct event *e, *next;
	LIST_HEAD(requested);

	for_each_event(u, e) {
		if (gpmu_vcounter_has_slot(&e->vc))
			gpmu_vcounter_request(&e->vc, &requested);
		if (call == STOP)
			gpmu_vcounter_release(w->c, &e->vc);
	}
	/* The foreign writer moves GRBM_GFX_INDEX in mid-sweep, and puts it back afterwards. */
	w->gdev->hijack_at = call == DISTURBED_READ ? TCC0_LO : 0;
	gpmu_vcounters_read(w->c, &requested, priority);
	w->foreign_writes += call == DISTURBED_READ && !w->gdev->hijack_at;
	w->gdev->hijack_at = 0;
	w->gdev->index = BROADCAST;

	list_for_each_entry_safe(e, next, &requested, vc.requested) {
		struct gpmu_delta delta = gpmu_vcounter_update(w->c, &e->vc, true);

		e->counting = gpmu_vcounter_is_started(&e->vc);
		e->count += delta.events;
		w->lost_ns += delta.lost_ns;
		w->wrong_reads += call != DISTURBED_READ && e->count != e->expected;
	}
	gpmu_counters_unlock(w->c, flags);
}

static void open_event(struct client *u, struct event *e)
{
	struct gpmu_counters *c = u->world->c;
	struct gpmu_spec spec;

	e->selector = roll(&u->dice, SELECTORS);
	e->channels = 1 + roll(&u->dice, BIT(CHANNELS) - 1);
	WARN_ON(gpmu_decode(c, 0x0b0000 | e->selector, e->channels, 0, &spec) ||
		gpmu_vcounter_open(c, &e->vc, &spec));
}

static void add_event(struct world *w, struct event *e)
{
	unsigned long flags = gpmu_counters_lock(w->c);

	w->refusals += !gpmu_vcounter_take(w->c, &e->vc, SHARER);
	gpmu_counters_unlock(w->c, flags);
}

static int client_thread(void *data)
{
	struct client *u = data;
	struct world *w = u->world;
	struct event *e;
	int reads;

	for (; !kthread_should_stop(); atomic_inc(&u->groups)) {
		for_each_event(u, e)
			add_event(w, e);
		commit(u, START, GPMU_READ_FORCED);
		for (reads = roll(&u->dice, 4); reads >= 0; reads--) {
			work(w, &u->dice);
			if (w->foreign_writer)
				commit(u, DISTURBED_READ, GPMU_READ_REFRESH);
			else if (gpmu_budget_allows(w->c, GPMU_READ_BUDGETED))
				commit(u, PLAIN_READ, GPMU_READ_BUDGETED);
		}
		commit(u, STOP, GPMU_READ_FORCED);
		for (e = u->events + 1; e < u->events + GROUP; e++) {
			gpmu_vcounter_close(w->c, &e->vc);
			open_event(u, e);
		}
	}
	return 0;
}

static bool clients_need_more(struct world *w)
{
	struct client *u;

	for_each_client(w, u)
		if (!IS_ERR(u->thread) && atomic_read(&u->groups) < MIN_GROUPS)
			return true;
	return false;
}

/*
 * All that sysfs and the scheduler's callbacks call without the lock. KCSAN only
 * samples accesses, so these few need repeating to stand out among the locked ones.
 */
static void read_without_the_lock(struct world *w)
{
	s64 restarts = 0;
	int i;

	for (i = 0; i < 2000; i++) {
		struct gpmu_vcounter *vc = &w->clients[i % CPUS].events[0].vc;

		WARN_ON(HEALTH(w, restarts) < restarts);
		restarts = HEALTH(w, restarts);
		gpmu_budget_allows(w->c, GPMU_READ_OPTIONAL);
		gpmu_budget_has_credit(w->c);
		gpmu_faults_log(w->c);
		gpmu_vcounter_is_to_start_or_stop(vc);
		gpmu_vcounter_has_ever_started(vc);
		if (race)
			gpmu_vcounter_is_current(w->c, vc);
	}
}

static void set_gpu_idle(struct world *w, bool idle)
{
	unsigned long flags = gpmu_counters_lock(w->c);

	w->gpu_idle = idle;
	gpmu_counters_unlock(w->c, flags);
}

/*
 * Runs the clients beside rounds of ticks, and returns the number of rounds. After each,
 * @gap may end the lease. The GPU is idle until the next begins, so that no count is in doubt.
 */
static unsigned int run(struct kunit *test, struct world *w, void (*gap)(struct world *w))
{
	unsigned long end = jiffies + (race ? TIMEOUT : DURATION);
	unsigned int rounds, ticks;
	u64 total = 0;
	struct client *u;
	struct event *e;

	lease->begin(w->c);
	for_each_client(w, u) {
		u->world = w;
		prandom_seed_state(&u->dice, prandom_u32_state(&w->dice));
		for_each_event(u, e)
			open_event(u, e);
		u->thread = kthread_run_on_cpu(client_thread, u, u - w->clients, "gpmu_client/%u");
		KUNIT_EXPECT_NOT_ERR_OR_NULL(test, u->thread);
	}
	for (rounds = 0; time_before(jiffies, end) || clients_need_more(w); rounds++) {
		for (ticks = roll(&w->dice, 8); ticks; ticks--)
			lease->tick(w->c);
		read_without_the_lock(w);
		usleep_range(500, 1000);
		if (gap) {
			set_gpu_idle(w, true);
			gap(w);
			usleep_range(100, 200);
			lease->begin(w->c);
			set_gpu_idle(w, false);
		}
	}
	for_each_client(w, u)
		if (!IS_ERR(u->thread))
			kthread_stop(u->thread);

	for_each_client(w, u) {
		for_each_event(u, e) {
			KUNIT_EXPECT_EQ(test, e->count, e->expected);
			total += e->count;
		}
	}
	KUNIT_EXPECT_GT(test, total, 0);
	KUNIT_EXPECT_EQ(test, w->wrong_reads, 0);
	KUNIT_EXPECT_GT(test, w->refusals, 0);
	KUNIT_EXPECT_EQ(test, HEALTH(w, foreign_writes), w->foreign_writes);
	return rounds;
}

static struct world *new_world(struct kunit *test)
{
	struct world *w = kunit_kzalloc(test, sizeof(*w), GFP_KERNEL);
	struct gpmu_topology topology = fake_small;
	struct fake_gpu *gpu = test->priv;

	KUNIT_ASSERT_NOT_NULL(test, w);
	KUNIT_ASSERT_TRUE(test, cpu_online(0) && cpu_online(1));
	/* With few units to sweep, more of the accesses that KCSAN samples can race. */
	topology.tcc_mask = BIT(CHANNELS) - 1;
	fake_gpu_become(test, "vega10", &topology);
	w->c = gpu->counters;
	w->gdev = &gpu->gdev;
	seed_dice(test, &w->dice);
	return w;
}

static void two_cpus_and_the_timer_lose_nothing(struct kunit *test)
{
	struct world *w = new_world(test);

	run(test, w, NULL);
	KUNIT_EXPECT_EQ(test, w->lost_ns, 0);
	KUNIT_EXPECT_EQ(test, HEALTH(w, missed_callbacks), 0);
	KUNIT_EXPECT_GT(test, HEALTH(w, reprograms), 0);
}

/* One CPU finds a fault while another logs the last. */
static void reads_that_a_foreign_index_spoils_are_made_up(struct kunit *test)
{
	struct world *w = new_world(test);

	w->foreign_writer = true;
	run(test, w, NULL);
	KUNIT_EXPECT_GT(test, w->foreign_writes, 0);
}

static void give_way(struct world *w)
{
	lease->end(w->c, false);
}

static void counts_outlast_the_lease(struct kunit *test)
{
	run(test, new_world(test), give_way);
}

static void pause_and_reset(struct world *w)
{
	WARN_ON(!lease->end(w->c, true));
	lease->stopped(w->c, GPMU_PAUSED);
	lease->power_changed(w->c, false);
	lease->reset(w->c);
}

static void counts_outlast_pauses_and_resets(struct kunit *test)
{
	struct world *w = new_world(test);
	unsigned int rounds = run(test, w, pause_and_reset);

	KUNIT_EXPECT_EQ(test, HEALTH(w, pauses), rounds);
	KUNIT_EXPECT_EQ(test, HEALTH(w, resets), rounds);
}

static int count_up(void *number)
{
	while (!kthread_should_stop())
		atomic_inc(number);
	return 0;
}

/*
 * CPUs that only take turns would see one change in each turn. A busy host may keep
 * the two apart for a while, so one moment in which they overlap is enough.
 */
static void cpus_run_at_the_same_time(struct kunit *test)
{
	unsigned long end = jiffies + TIMEOUT;
	atomic_t number = ATOMIC_INIT(0);
	struct task_struct *thread;
	int changes, looks, seen;

	if (!IS_ENABLED(CONFIG_KCSAN))
		kunit_skip(test, "only KCSAN needs that");
	thread = kthread_run(count_up, &number, "gpmu_count_up");
	KUNIT_ASSERT_NOT_ERR_OR_NULL(test, thread);
	do {
		preempt_disable();
		for (changes = 0, looks = 0, seen = 0; looks < 10000; looks++) {
			int now = atomic_read(&number);

			changes += now != seen;
			seen = now;
		}
		preempt_enable();
	} while (changes < 100 && time_before(jiffies, end));
	kthread_stop(thread);
	KUNIT_EXPECT_GE(test, changes, 100);
}

static struct kunit_case threads_cases[] = {
	KUNIT_CASE(cpus_run_at_the_same_time),
	KUNIT_CASE_SLOW(two_cpus_and_the_timer_lose_nothing),
	KUNIT_CASE_SLOW(reads_that_a_foreign_index_spoils_are_made_up),
	KUNIT_CASE_SLOW(counts_outlast_the_lease),
	KUNIT_CASE_SLOW(counts_outlast_pauses_and_resets),
	{}
};

static struct kunit_suite threads_suite = {
	.name		= "amdgpu_perf_threads",
	.init		= fake_gpu_init,
	.exit		= fake_gpu_exit,
	.test_cases	= threads_cases,
};

kunit_test_suite(threads_suite);
