// SPDX-License-Identifier: MIT
/* Opens that perf adds up, which must count the GPU once, and those that only look like them. */
#include <pthread.h>
#include <signal.h>
#include <stdatomic.h>
#include <sys/prctl.h>

#include "app.h"
#include "outsider.h"

#define OPEN_DISABLED(pid, cpu, ...) \
	OPEN(((struct target){ pid, cpu }), TCC_HIT, .disabled = 1, __VA_ARGS__)

/* Returns what the events gain together from one hit in each channel. */
static uint64_t count_together(const int *fds, size_t count)
{
	uint64_t sum = 0;

	for (size_t i = 0; i < count; i++)
		enable(fds[i]);
	await_timer();
	add_hits(1);
	for (size_t i = 0; i < count; i++)
		disable(fds[i]);
	await_timer();
	for (size_t i = 0; i < count; i++) {
		struct reading reading = reading_of(fds[i]);

		CHECK(reading.running, ==, reading.enabled);
		sum += reading.count;
		close(fds[i]);
	}
	return sum;
}

#define TOGETHER(...) ({				\
	const int fds_[] = { __VA_ARGS__ };		\
	count_together(fds_, ARRAY_SIZE(fds_));		\
})

CASE(opens_on_several_cpus_count_once)
{
	CHECK(TOGETHER(OPEN_DISABLED(-1, 0), OPEN_DISABLED(-1, 1)), ==, CHANNELS);
	CHECK(TOGETHER(OPEN_DISABLED(0, 0), OPEN_DISABLED(0, 1)), ==, CHANNELS);
}

CASE(opens_on_other_processes_count_once)
{
	CHECK(TOGETHER(OPEN_DISABLED(start_outsider(), -1), OPEN_DISABLED(1, -1)), ==, CHANNELS);
}

CASE(an_event_that_is_named_twice_counts_twice)
{
	CHECK(TOGETHER(OPEN_DISABLED(-1, 0), OPEN_DISABLED(-1, 0)), ==, 2 * CHANNELS);
	CHECK(TOGETHER(OPEN_DISABLED(-1, 0), OPEN_DISABLED(-1, 1),
		       OPEN_DISABLED(-1, 0), OPEN_DISABLED(-1, 1)), ==, 2 * CHANNELS);
	CHECK(TOGETHER(OPEN_DISABLED(-1, 0), OPEN_DISABLED(-1, 0),
		       OPEN_DISABLED(-1, 1), OPEN_DISABLED(-1, 1)), ==, 2 * CHANNELS);
}

CASE(opens_that_differ_or_have_started_are_no_duplicates)
{
	int used = OPEN_DISABLED(-1, 0);

	enable(used);
	disable(used);
	CHECK(TOGETHER(used, OPEN_DISABLED(-1, 1)), ==, 2 * CHANNELS);
	CHECK(TOGETHER(OPEN_DISABLED(-1, 0), OPEN_DISABLED(-1, 1, .config1 = 1)), ==, CHANNELS + 1);
	CHECK(TOGETHER(OPEN(DEVICE, TCC_HIT), OPEN(((struct target){ -1, 1 }), TCC_HIT)), ==,
	      2 * CHANNELS);
}

CASE(another_processs_open_is_no_duplicate)
{
	OPEN_DISABLED(-1, 0);
	IN_CHILD(CHECK(TOGETHER(OPEN_DISABLED(-1, 1)), ==, CHANNELS));
}

static atomic_int threads_event;

static void *open_and_stay(void *unused)
{
	threads_event = OPEN_DISABLED(0, -1);
	pause();
	return NULL;
}

CASE(threads_that_count_for_themselves_each_count_all)
{
	pthread_t thread;

	CHECK(pthread_create(&thread, NULL, open_and_stay, NULL), ==, 0);
	AWAIT(threads_event);
	CHECK(TOGETHER(threads_event, OPEN_DISABLED(0, -1)), ==, 2 * CHANNELS);
}

CASE(the_next_duplicate_takes_over_from_one_that_is_closed)
{
	pid_t pid = start_outsider();
	const int first[] = { OPEN_DISABLED(-1, 0), OPEN_DISABLED(pid, -1) };
	const int second[] = { OPEN_DISABLED(-1, 1), OPEN_DISABLED(1, -1) };

	close(first[0]);
	close(first[1]);
	CHECK(count_together(second, 2), ==, 2 * CHANNELS);
}

/* The first one's task sleeps, so no read reaches the module. */
CASE(with_on_cpu_a_duplicate_that_stays_on_its_cpu_is_refreshed)
{
	int first = OPEN_DISABLED(start_outsider(), -1, ON_CPU), second;
	pid_t spinner = MUST(fork());

	if (!spinner) {
		move_to(1);
		prctl(PR_SET_PDEATHSIG, SIGKILL);
		AWAIT(false);
	}
	second = OPEN_DISABLED(spinner, -1, ON_CPU);
	enable(first);
	enable(second);
	AWAIT((add_hits(1), count_of(first)));
	CHECK(reading_of(second).enabled | count_of(second), ==, 0);
}

CASE(duplicates_count_on_after_the_first_ones_task_has_exited)
{
	int first = OPEN_DISABLED(start_outsider(), -1), second = OPEN_DISABLED(1, -1);

	enable(first);
	enable(second);
	await_start(first);
	add_hits(1);
	end_outsider();
	add_hits(10);
	AWAIT(count_of(first) + count_of(second) == CHANNELS * 11);
}
