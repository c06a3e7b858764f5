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
	struct fixture *fixture;
	struct task_struct *thread;
	struct rnd_state rng;
	struct event events[GROUP];	/* the first stays open, for others to look at */
	atomic_t groups;
};

struct fixture {
	struct gpmu_counters *c;
	struct gpmu_device *gdev;
	struct client clients[CPUS];
	struct rnd_state rng;
	bool foreign_writer;
	/* The GPU's lock guards the rest, the fake's registers, and each event that counts. */
	bool gpu_idle;
	u64 lost_ns;
	unsigned int wrong_reads, refusals, foreign_writes;
};

#define for_each_client(f, u)	for ((u) = (f)->clients; (u) < (f)->clients + CPUS; (u)++)
#define for_each_event(u, e)	for ((e) = (u)->events; (e) < (u)->events + GROUP; (e)++)
#define HEALTH(f, name)		atomic64_read(&gpmu_counters_health((f)->c)->name)

static const struct gpmu_lease_ops *const lease = &gpmu_counters_lease_ops;

/* Some amounts are so large that the timer has to clear the counters. */
static void work(struct fixture *f, struct rnd_state *rng)
{
	unsigned int selector = random_below(rng, SELECTORS), channel = random_below(rng, CHANNELS);
	u64 amount = (u64)random_below(rng, 1000) << random_below(rng, 39);
	unsigned long flags = gpmu_counters_lock(f->c);
	struct client *u;
	struct event *e;

	if (f->gpu_idle)
		amount = 0;
	fake_tcc_work(f->gdev, selector, channel, amount);
	for_each_client(f, u)
		for_each_event(u, e)
			if (e->counting && e->selector == selector && (e->channels & BIT(channel)))
				e->expected += amount;
	gpmu_counters_unlock(f->c, flags);
}

enum perf_call { START, PLAIN_READ, DISTURBED_READ, STOP };

/* As perf commits a batch, or reads a group: under one hold of the lock, with one latch. */
static void commit(struct client *u, enum perf_call call, enum gpmu_priority priority)
{
	struct fixture *f = u->fixture;
	unsigned long flags = gpmu_counters_lock(f->c);
	struct event *e, *next;
	LIST_HEAD(requested);

	for_each_event(u, e) {
		if (gpmu_vcounter_has_slot(&e->vc))
			gpmu_vcounter_request(&e->vc, &requested);
		if (call == STOP)
			gpmu_vcounter_release(f->c, &e->vc);
	}
	/* The foreign writer moves GRBM_GFX_INDEX in mid-sweep, and puts it back afterwards. */
	f->gdev->move_index_at = call == DISTURBED_READ ? TCC0_LO : 0;
	gpmu_vcounters_read(f->c, &requested, priority);
	f->foreign_writes += call == DISTURBED_READ && !f->gdev->move_index_at;
	f->gdev->move_index_at = 0;
	f->gdev->index = BROADCAST;

	list_for_each_entry_safe(e, next, &requested, vc.requested) {
		struct gpmu_delta delta = gpmu_vcounter_update(f->c, &e->vc, true);

		e->counting = gpmu_vcounter_is_started(&e->vc);
		e->count += delta.events;
		f->lost_ns += delta.lost_ns;
		f->wrong_reads += call != DISTURBED_READ && e->count != e->expected;
	}
	gpmu_counters_unlock(f->c, flags);
}

static void open_event(struct client *u, struct event *e)
{
	struct gpmu_counters *c = u->fixture->c;
	struct gpmu_spec spec;

	e->selector = random_below(&u->rng, SELECTORS);
	e->channels = 1 + random_below(&u->rng, BIT(CHANNELS) - 1);
	WARN_ON(gpmu_decode(c, 0x0b0000 | e->selector, e->channels, 0, &spec) ||
		gpmu_vcounter_open(c, &e->vc, &spec));
}

static void add_event(struct fixture *f, struct event *e)
{
	unsigned long flags = gpmu_counters_lock(f->c);

	f->refusals += !gpmu_vcounter_take(f->c, &e->vc, SHARER);
	gpmu_counters_unlock(f->c, flags);
}

static int client_thread(void *data)
{
	struct client *u = data;
	struct fixture *f = u->fixture;
	struct event *e;
	int reads;

	for (; !kthread_should_stop(); atomic_inc(&u->groups)) {
		for_each_event(u, e)
			add_event(f, e);
		commit(u, START, GPMU_READ_FORCED);
		for (reads = random_below(&u->rng, 4); reads >= 0; reads--) {
			work(f, &u->rng);
			if (f->foreign_writer)
				commit(u, DISTURBED_READ, GPMU_READ_REFRESH);
			else if (gpmu_budget_allows(f->c, GPMU_READ_BUDGETED))
				commit(u, PLAIN_READ, GPMU_READ_BUDGETED);
		}
		commit(u, STOP, GPMU_READ_FORCED);
		for (e = u->events + 1; e < u->events + GROUP; e++) {
			gpmu_vcounter_close(f->c, &e->vc);
			open_event(u, e);
		}
	}
	return 0;
}

static bool clients_need_more(struct fixture *f)
{
	struct client *u;

	for_each_client(f, u)
		if (!IS_ERR(u->thread) && atomic_read(&u->groups) < MIN_GROUPS)
			return true;
	return false;
}

/*
 * All that sysfs and the scheduler's callbacks call without the lock. KCSAN only
 * samples accesses, so these few need repeating to stand out among the locked ones.
 */
static void read_without_the_lock(struct fixture *f)
{
	s64 restarts = 0;
	int i;

	for (i = 0; i < 2000; i++) {
		struct gpmu_vcounter *vc = &f->clients[i % CPUS].events[0].vc;

		WARN_ON(HEALTH(f, restarts) < restarts);
		restarts = HEALTH(f, restarts);
		gpmu_budget_allows(f->c, GPMU_READ_OPTIONAL);
		gpmu_budget_has_credit(f->c);
		gpmu_faults_log(f->c);
		gpmu_vcounter_is_to_start_or_stop(vc);
		gpmu_vcounter_has_ever_started(vc);
		if (race)
			gpmu_vcounter_is_current(f->c, vc);
	}
}

static void set_gpu_idle(struct fixture *f, bool idle)
{
	unsigned long flags = gpmu_counters_lock(f->c);

	f->gpu_idle = idle;
	gpmu_counters_unlock(f->c, flags);
}

/*
 * Runs the clients beside rounds of ticks, and returns the number of rounds. After each,
 * @gap may end the lease. The GPU is idle until the next begins, so that no count is in doubt.
 */
static unsigned int run(struct kunit *test, struct fixture *f, void (*gap)(struct fixture *f))
{
	unsigned long end = jiffies + (race ? TIMEOUT : DURATION);
	unsigned int rounds, ticks;
	u64 total = 0;
	struct client *u;
	struct event *e;

	lease->begin(f->c);
	for_each_client(f, u) {
		u->fixture = f;
		prandom_seed_state(&u->rng, prandom_u32_state(&f->rng));
		for_each_event(u, e)
			open_event(u, e);
		u->thread = kthread_run_on_cpu(client_thread, u, u - f->clients, "gpmu_client/%u");
		KUNIT_EXPECT_NOT_ERR_OR_NULL(test, u->thread);
	}
	for (rounds = 0; time_before(jiffies, end) || clients_need_more(f); rounds++) {
		for (ticks = random_below(&f->rng, 8); ticks; ticks--)
			lease->tick(f->c);
		read_without_the_lock(f);
		usleep_range(500, 1000);
		if (gap) {
			set_gpu_idle(f, true);
			gap(f);
			usleep_range(100, 200);
			lease->begin(f->c);
			set_gpu_idle(f, false);
		}
	}
	for_each_client(f, u)
		if (!IS_ERR(u->thread))
			kthread_stop(u->thread);

	for_each_client(f, u) {
		for_each_event(u, e) {
			KUNIT_EXPECT_EQ(test, e->count, e->expected);
			total += e->count;
		}
	}
	KUNIT_EXPECT_GT(test, total, 0);
	KUNIT_EXPECT_EQ(test, f->wrong_reads, 0);
	KUNIT_EXPECT_GT(test, f->refusals, 0);
	KUNIT_EXPECT_EQ(test, HEALTH(f, foreign_writes), f->foreign_writes);
	return rounds;
}

static struct fixture *new_fixture(struct kunit *test)
{
	struct fixture *f = kunit_kzalloc(test, sizeof(*f), GFP_KERNEL);
	struct gpmu_topology topology = fake_small;

	KUNIT_ASSERT_NOT_NULL(test, f);
	KUNIT_ASSERT_TRUE(test, cpu_online(0) && cpu_online(1));
	/* With few units to sweep, more of the accesses that KCSAN samples can race. */
	topology.tcc_mask = BIT(CHANNELS) - 1;
	fake_gpu_become(test, "vega10", &topology);
	f->c = gpu_of(test)->counters;
	f->gdev = &gpu_of(test)->gdev;
	seed_random(test, &f->rng);
	return f;
}

static void two_cpus_and_the_timer_lose_nothing(struct kunit *test)
{
	struct fixture *f = new_fixture(test);

	run(test, f, NULL);
	KUNIT_EXPECT_EQ(test, f->lost_ns, 0);
	KUNIT_EXPECT_EQ(test, HEALTH(f, missed_callbacks), 0);
	KUNIT_EXPECT_GT(test, HEALTH(f, reprograms), 0);
}

/* One CPU finds a fault while another logs the last. */
static void reads_that_a_foreign_index_spoils_are_made_up(struct kunit *test)
{
	struct fixture *f = new_fixture(test);

	f->foreign_writer = true;
	run(test, f, NULL);
	KUNIT_EXPECT_GT(test, f->foreign_writes, 0);
}

static void end_lease(struct fixture *f)
{
	lease->end(f->c, false);
}

static void counts_outlast_the_lease(struct kunit *test)
{
	run(test, new_fixture(test), end_lease);
}

static void pause_and_reset(struct fixture *f)
{
	WARN_ON(!lease->end(f->c, true));
	lease->stopped(f->c, GPMU_PAUSED);
	lease->power_changed(f->c, false);
	lease->reset(f->c);
}

static void counts_outlast_pauses_and_resets(struct kunit *test)
{
	struct fixture *f = new_fixture(test);
	unsigned int rounds = run(test, f, pause_and_reset);

	KUNIT_EXPECT_EQ(test, HEALTH(f, pauses), rounds);
	KUNIT_EXPECT_EQ(test, HEALTH(f, resets), rounds);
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

FAKE_GPU_SUITE(threads);
