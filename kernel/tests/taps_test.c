// SPDX-License-Identifier: GPL-2.0-only
/*
 * Random events, threads, batches on two CPUs and work, against a reference that
 * knows no counters: a count grows by all matching work while a thread has it on.
 */
#include "fake_link.h"

#define COUNTS		10
#define THREADS		3
#define CPUS		2
#define SELECTORS	7
#define COUNTERS	4
#define CHANNELS	2

struct thread {
	struct gpmu_tap tap;
	local64_t value;
	bool on;
	bool uncommitted;
	unsigned int cpu;
};

struct family {
	struct gpmu_count count;
	struct thread threads[THREADS];
	unsigned int selector, channels;
	u64 expected;
};

struct world {
	struct kunit *test;
	struct gpmu_link *link;
	struct gpmu_counters *c;
	struct gpmu_batch batches[CPUS];
	struct family families[COUNTS];
	struct rnd_state dice;
	unsigned int step, refusals;
};

#define for_each_thread_of(w, f, t)					\
	for ((f) = (w)->families; (f) < (w)->families + COUNTS; (f)++)	\
		for ((t) = (f)->threads; (t) < (f)->threads + THREADS; (t)++)

static u32 roll(struct world *w, u32 sides)
{
	return prandom_u32_state(&w->dice) % sides;
}

static void commit(struct world *w, unsigned int cpu)
{
	struct family *f;
	struct thread *t;

	gpmu_batch_commit(w->c, &w->batches[cpu]);
	for_each_thread_of(w, f, t)
		t->uncommitted &= t->cpu != cpu;
}

static void commit_all(struct world *w)
{
	unsigned int cpu, first = roll(w, CPUS);

	for (cpu = 0; cpu < CPUS; cpu++)
		commit(w, (first + cpu) % CPUS);
}

/* A thread that another CPU has just removed may still hold its counter. */
static void add(struct world *w, struct family *family, struct thread *thread)
{
	unsigned long sure = BIT(family->selector), possible = sure;
	struct family *f;
	struct thread *t;

	if (!thread->uncommitted)
		thread->cpu = roll(w, CPUS);
	for_each_thread_of(w, f, t) {
		sure |= t->on << f->selector;
		possible |= (t->on || (t->uncommitted && t->cpu != thread->cpu)) << f->selector;
	}

	thread->on = !gpmu_tap_add(w->c, &w->batches[thread->cpu], &thread->tap, SHARER);
	thread->uncommitted |= thread->on;
	w->refusals += !thread->on;
	KUNIT_ASSERT_EQ_MSG(w->test, thread->on,
			    hweight_long(thread->on ? sure : possible) <= COUNTERS,
			    "step %u", w->step);
}

/* The hardware counts by what was last written to its selects. */
static void work(struct world *w)
{
	static const unsigned int select_of[COUNTERS] = { 0, 2, 4, 5 };
	unsigned int selector = roll(w, SELECTORS), channel = roll(w, CHANNELS), n;
	u64 amount = (u64)roll(w, 1000) << roll(w, 37);
	struct family *f;

	for (n = 0; n < COUNTERS; n++) {
		u32 index = AT_CHANNEL(channel), lo = TCC0_LO + 8 * n;

		if (w->link->tcc_selects[select_of[n]] == selector && (w->link->perfmon_cntl & 1))
			fake_show(w->link, index, lo, fake_shown(w->link, index, lo) + amount);
	}
	for (f = w->families; f < w->families + COUNTS; f++) {
		bool on = false;

		for (n = 0; n < THREADS; n++)
			on |= f->threads[n].on;
		if (on && f->selector == selector && (f->channels & BIT(channel)))
			f->expected += amount;
	}
}

static void read_thread(struct world *w, struct thread *t, enum gpmu_reader reader)
{
	if (roll(w, 2)) {
		gpmu_tap_read(w->c, &t->tap, reader);
	} else {
		gpmu_tap_queue_read(w->c, &w->batches[t->cpu], &t->tap, reader);
		commit(w, t->cpu);
	}
}

/* With a @reader, the other threads are all skipped, as if each were being switched out. */
static void check(struct world *w, struct family *f, struct thread *reader)
{
	struct thread *t;
	u64 sum = 0;

	for (t = f->threads; t < f->threads + THREADS; t++) {
		if (t == reader)
			read_thread(w, t, GPMU_OWN_THREAD);
		else if (t->on && !reader)
			read_thread(w, t, GPMU_OTHER_READER);
		sum += local64_read(&t->value);
	}
	KUNIT_ASSERT_EQ_MSG(w->test, sum, f->expected, "step %u", w->step);
}

static void step(struct world *w)
{
	struct family *f = &w->families[roll(w, COUNTS)];
	struct thread *t = &f->threads[roll(w, THREADS)];

	switch (roll(w, 10)) {
	case 0:
		commit(w, roll(w, CPUS));
		break;
	case 1:
		commit_all(w);
		check(w, f, t->on && roll(w, 2) ? t : NULL);
		break;
	case 2 ... 3:
		commit_all(w);
		work(w);
		break;
	case 4:
		gpmu_counters_lease_ops.end(w->c, false);
		gpmu_counters_lease_ops.begin(w->c);
		break;
	default:
		if (t->on) {
			gpmu_tap_remove(&w->batches[t->cpu], &t->tap, true);
			t->on = false;
			t->uncommitted = true;
		} else if (roll(w, 2)) {
			add(w, f, t);
		}
	}
}

static void random_use_agrees_with_the_reference(struct kunit *test)
{
	struct world *w = kunit_kzalloc(test, sizeof(*w), GFP_KERNEL);
	struct fake_gpu *gpu = test->priv;
	struct family *f;
	struct thread *t;
	unsigned int cpu;

	KUNIT_ASSERT_NOT_NULL(test, w);
	w->test = test;
	w->link = &gpu->link;
	w->c = &gpu->counters;
	seed_dice(test, &w->dice);
	for (cpu = 0; cpu < CPUS; cpu++)
		INIT_LIST_HEAD(&w->batches[cpu].taps);
	gpmu_counters_lease_ops.begin(w->c);

	for (f = w->families; f < w->families + COUNTS; f++) {
		f->selector = (f - w->families) % SELECTORS;
		f->channels = 1 + roll(w, BIT(CHANNELS) - 1);
		KUNIT_ASSERT_EQ(test, gpmu_decode(&w->c->hw, 0x0b0000 | f->selector, f->channels,
						  &f->count.spec), 0);
		gpmu_count_open(w->c, &f->count, roll(w, 2));
	}
	for_each_thread_of(w, f, t)
		gpmu_tap_init(&t->tap, &f->count, &t->value);

	for (w->step = 0; w->step < 10000; w->step++)
		step(w);

	KUNIT_EXPECT_GT(test, w->refusals, 100);
	KUNIT_EXPECT_GT(test, atomic64_read(&w->c->health.reprograms), 50);
	KUNIT_EXPECT_EQ(test, atomic64_read(&w->c->health.foreign_writes), 0);
	KUNIT_EXPECT_EQ(test, atomic64_read(&w->c->health.missed_callbacks), 0);
}

static struct kunit_case taps_cases[] = {
	KUNIT_CASE(random_use_agrees_with_the_reference),
	{}
};

static struct kunit_suite taps_suite = {
	.name		= "amdgpu_perf_taps",
	.init		= fake_gpu_init,
	.exit		= fake_gpu_exit,
	.test_cases	= taps_cases,
};

kunit_test_suite(taps_suite);
