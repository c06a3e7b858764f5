// SPDX-License-Identifier: MIT
/* Events that are bound to a task. */
#include <pthread.h>
#include <stdatomic.h>
#include <sys/utsname.h>

#include "app.h"

/* A process that inherits no event. It works on its caller's CPU, so the caller is off it. */
static int orders[2], answers[2];

struct order {
	int cpu;
	unsigned int hits;
};

static pid_t start_outsider(void)
{
	struct order order;
	pid_t pid;

	move_to(0);
	MUST(pipe(orders));
	MUST(pipe(answers));
	pid = MUST(fork());
	if (pid)
		return pid;
	close(orders[1]);
	while (read(orders[0], &order, sizeof(order)) > 0) {
		move_to(order.cpu);
		add_hits(order.hits);
		MUST(write(answers[1], &order, sizeof(order)));
	}
	_exit(0);
}

static void add_hits_outside(unsigned int hits)
{
	struct order order = { sched_getcpu(), hits };

	MUST(write(orders[1], &order, sizeof(order)));
	MUST(read(answers[0], &order, sizeof(order)));
}

CASE(only_work_while_the_task_runs_is_counted)
{
	pid_t pid = start_outsider();
	int self = OPEN(SELF, TCC_HIT), device = OPEN(DEVICE, TCC_HIT);
	int other = OPEN(((struct target){ pid, -1 }), TCC_HIT);
	uint64_t missed = HEALTH("missed_callbacks");

	add_hits(1);
	add_hits_outside(10);
	add_hits(100);
	CHECK(count_of(self), ==, CHANNELS * 101);
	CHECK(count_of(other), ==, CHANNELS * 10);
	CHECK(count_of(device), ==, CHANNELS * 111);
	CHECK(HEALTH("missed_callbacks"), ==, missed);
}

CASE(an_event_follows_its_task_unless_bound_to_a_cpu)
{
	int anywhere, on[2];

	start_outsider();
	anywhere = OPEN(SELF, TCC_HIT);
	for (int cpu = 0; cpu < 2; cpu++)
		on[cpu] = OPEN(((struct target){ 0, cpu }), TCC_HIT);

	for (int step = 0; step < 6; step++) {
		move_to(step % 2);
		add_hits(step % 2 ? 10 : 1);
		add_hits_outside(1000);
	}
	CHECK(count_of(anywhere), ==, CHANNELS * 33);
	CHECK(count_of(on[0]), ==, CHANNELS * 3);
	CHECK(count_of(on[1]), ==, CHANNELS * 30);
}

static void have_a_child(void)
{
	add_hits(10);
	add_hits_outside(1000);
	IN_CHILD(add_hits(100));
}

CASE(children_count_if_they_inherit)
{
	int family, parent;

	start_outsider();
	family = OPEN(SELF, TCC_HIT, .inherit = 1);
	parent = OPEN(SELF, TCC_HIT);
	add_hits(1);
	IN_CHILD(have_a_child());
	CHECK(count_of(family), ==, CHANNELS * 111);
	CHECK(count_of(parent), ==, CHANNELS);
}

static void work_and_exec(void)
{
	add_hits(1);
	MUST(execlp("gpusim", "gpusim", "add", "TCC", "20", "10", NULL));
}

CASE(counting_starts_at_exec_and_the_count_outlasts_the_exit)
{
	int fd = OPEN(SELF, TCC_HIT, .inherit = 1, .disabled = 1, .enable_on_exec = 1);

	IN_CHILD(work_and_exec());
	add_hits(100);
	CHECK(count_of(fd), ==, CHANNELS * 10);
}

CASE(the_count_of_a_task_that_has_exited_stands)
{
	int fd = OPEN(((struct target){ start_outsider(), -1 }), TCC_HIT);

	add_hits_outside(7);
	close(orders[1]);
	MUST(wait(NULL));
	add_hits(100);
	CHECK(count_of(fd), ==, CHANNELS * 7);
}

CASE(a_program_that_drops_its_privileges_can_fork)
{
	int fd = OPEN(SELF, TCC_HIT, .inherit = 1);

	MUST(setuid(1000));
	CHECK(error_of(TRY_ON("amdgpu0", SELF, ALONE, TCC_HIT)), ==, EACCES);
	IN_CHILD(add_hits(5));
	CHECK(count_of(fd), ==, CHANNELS * 5);
}

#define ROUNDS	3

static struct {
	int size, fd;
	atomic_int turn;
} crowd;

/* All spin, so both CPUs have one of them nearly always; they work in turn. */
static void *take_turns(void *number)
{
	int mine = *(int *)number;

	move_to(mine % 2);
	for (int turn = mine; turn < ROUNDS * crowd.size; turn += crowd.size) {
		AWAIT(crowd.turn == turn || (sched_yield(), false));
		add_hits(1);
		CHECK(count_of(crowd.fd), ==, CHANNELS * (turn + 1));
		crowd.turn++;
	}
	return NULL;
}

static void count_threads(int size, bool exclusive)
{
	pthread_t threads[8];
	int numbers[8];
	struct reading reading;

	crowd.size = size;
	crowd.fd = OPEN(SELF, TCC_HIT, .inherit = 1, .exclusive = exclusive);
	for (int i = 0; i < size; i++) {
		numbers[i] = i;
		CHECK(pthread_create(&threads[i], NULL, take_turns, &numbers[i]), ==, 0);
	}
	for (int i = 0; i < size; i++)
		pthread_join(threads[i], NULL);

	reading = reading_of(crowd.fd);
	CHECK(reading.count, ==, CHANNELS * ROUNDS * size);
	CHECK(reading.running, ==, reading.enabled);
}

CASE(two_threads_count_each_moment_once)
{
	count_threads(2, false);
}

CASE(eight_threads_count_each_moment_once)
{
	count_threads(8, false);
}

CASE(threads_do_not_exclude_each_other)
{
	count_threads(2, true);
}

static void *spin(void *unused)
{
	move_to(1);
	crowd.turn = 1;
	while (crowd.turn)
		continue;
	return NULL;
}

/* Were one thread to run nothing while the other counts for both, perf would double the count. */
CASE(threads_run_the_same_groups)
{
	const int fds[] = { OPEN(SELF, SQ_WAVES | STAGE_CS, .inherit = 1),
			    OPEN(SELF, SQ_WAVES | STAGE_PS, .inherit = 1) };
	uint64_t enabled = 0, running = 0;
	pthread_t thread;

	move_to(0);
	CHECK(pthread_create(&thread, NULL, spin, NULL), ==, 0);
	AWAIT(crowd.turn);
	AWAIT(reading_of(fds[0]).enabled > 2000000000);
	crowd.turn = 0;
	pthread_join(thread, NULL);

	for (int i = 0; i < 2; i++) {
		enabled = reading_of(fds[i]).enabled;
		running += reading_of(fds[i]).running;
	}
	CHECK(running, >, enabled / 10 * 9);
}

CASE(a_context_switch_writes_no_select)
{
	struct target other = { start_outsider(), -1 };
	uint64_t selects, reads;
	int waves, hits;

	/* Three counters are left with selectors that nobody wants any more. */
	OPEN(DEVICE, 0x110000);
	hits = OPEN(other, TCC_HIT);
	for (int selector = 1; selector <= 3; selector++)
		close(OPEN(DEVICE, TCC(selector)));
	OPEN(other, TCC_MISS);
	OPEN(SELF, TCC(15));
	OPEN(DEVICE, TCC(16));
	waves = OPEN(SELF, SQ_WAVES | STAGE_CS);

	selects = accesses("select_writes");
	reads = accesses("reads");
	for (int i = 0; i < 10; i++) {
		add_hits_outside(1);
		gpusim("add SQ 4 1 --stage cs + add SQ 4 100 --stage ps");
	}
	CHECK(accesses("select_writes"), ==, selects);
	CHECK(accesses("reads"), >, reads);
	CHECK(count_of(hits), ==, CHANNELS * 10);
	CHECK(count_of(waves), ==, ENGINES * 10);
}

/* Work goes on at every register access, so two latches never agree. */
CASE(a_group_is_switched_and_read_at_one_instant)
{
	struct group_reading group;
	int leader;

	start_outsider();
	leader = LEAD(SELF, TCC_HIT, .config1 = 1);
	JOIN(SELF, leader, TCC_HIT, .config1 = 2);
	OPEN_ON("software", SELF, leader, PERF_COUNT_SW_TASK_CLOCK);
	JOIN(SELF, leader, TCC_HIT, .config1 = 12);
	gpusim("drip TCC 20 1");
	enable(leader);
	for (int i = 0; i < 5; i++) {
		add_hits_outside(1);
		group = group_of(leader);
	}
	gpusim("drip TCC 20 0");
	CHECK(group.counts[0], >, 0);
	CHECK(group.counts[1], ==, group.counts[0]);
	CHECK(group.counts[3], ==, 2 * group.counts[0]);
}

CASE(siblings_count_on_when_their_leader_is_closed)
{
	int leader, sibling;

	start_outsider();
	leader = OPEN(SELF, TCC_MISS);
	sibling = JOIN(SELF, leader, TCC_HIT);
	add_hits(1);
	close(leader);
	add_hits(10);
	add_hits_outside(1000);
	add_hits(100);
	CHECK(count_of(sibling), ==, CHANNELS * 111);
}

CASE(a_group_that_loses_counts_nothing_and_disturbs_nobody)
{
	struct group_reading group;
	uint64_t selects;
	int holder, leader;

	start_outsider();
	leader = LEAD(SELF, TCC_HIT);
	JOIN(SELF, leader, TCC_MISS);
	OPEN(DEVICE, TCC(1));
	OPEN(DEVICE, TCC(2));
	holder = OPEN(DEVICE, TCC(3));

	selects = accesses("select_writes");
	gpusim("drip TCC 20 1");
	enable(leader);
	for (int i = 0; i < 5; i++)
		add_hits_outside(1);
	gpusim("drip TCC 20 0");
	group = group_of(leader);
	CHECK(group.enabled, >, 0);
	CHECK(group.running | group.counts[0] | group.counts[1], ==, 0);
	CHECK(accesses("select_writes"), ==, selects);

	close(holder);
	add_hits_outside(1);
	add_hits(1);
	CHECK(group_of(leader).counts[0], ==, CHANNELS);
}

CASE(too_many_events_take_turns_or_show_as_not_counted)
{
	struct reading last;
	struct utsname name;
	int fds[5];

	start_outsider();
	for (int i = 0; i < 5; i++)
		fds[i] = OPEN(SELF, TCC(16 + i), .config1 = 1);
	uname(&name);
	if (strncmp(name.release, "6.1.", 4) != 0) {
		AWAIT((add_hits(1), count_of(fds[4]) > 0));
		last = reading_of(fds[4]);
		CHECK(last.running, >, 0);
		CHECK(last.running, <, last.enabled);
		AWAIT((last = reading_of(fds[0]), last.running < last.enabled));
		return;
	}
	AWAIT((add_hits(1), add_hits_outside(1), reading_of(fds[4]).enabled > 200000000));
	last = reading_of(fds[4]);
	CHECK(last.count | last.running, ==, 0);
	last = reading_of(fds[0]);
	CHECK(last.running, ==, last.enabled);
}

CASE(groups_are_checked_as_for_the_device)
{
	int leader = LEAD(SELF, TCC(1));

	for (int selector = 2; selector <= 4; selector++)
		JOIN(SELF, leader, TCC(selector));
	CHECK(error_of(TRY_ON("amdgpu0", SELF, leader, TCC(5))), ==, EINVAL);
	CHECK(error_of(TRY_ON("amdgpu1", SELF, leader, TCC(1))), ==, EINVAL);
	CHECK(error_of(TRY_ON("amdgpu0", DEVICE, leader, TCC(1))), ==, EINVAL);
	JOIN(SELF, leader, TCC(1));
}
