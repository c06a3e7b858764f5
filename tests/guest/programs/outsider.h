/* SPDX-License-Identifier: MIT */
/* For tests of tasks that are not running: another process, and waits for the module's timer. */
#ifndef GUEST_OUTSIDER_H
#define GUEST_OUTSIDER_H

#include "open.h"

/* A process that inherits no event. It works on its caller's CPU, so the caller is off it. */
static int orders[2], answers[2];

struct order {
	int cpu;
	unsigned int hits;
};

static inline void serve_orders(void)
{
	struct order order;

	close(orders[1]);
	while (read(orders[0], &order, sizeof(order)) > 0) {
		move_to(order.cpu);
		add_hits(order.hits);
		MUST(write(answers[1], &order, sizeof(order)));
	}
	_exit(0);
}

static inline pid_t start_outsider(void)
{
	pid_t pid;

	move_to(0);
	MUST(pipe(orders));
	MUST(pipe(answers));
	pid = MUST(fork());
	if (!pid)
		serve_orders();
	return pid;
}

static inline void end_outsider(void)
{
	close(orders[1]);
	MUST(wait(NULL));
}

static inline void add_hits_outside(unsigned int hits)
{
	struct order order = { sched_getcpu(), hits };

	MUST(write(orders[1], &order, sizeof(order)));
	MUST(read(answers[0], &order, sizeof(order)));
}

static inline void await_start(int fd)
{
	uint64_t running = reading_of(fd).running;

	AWAIT(reading_of(fd).running > running);
}

/* The timer is as late as the host makes it. It has run when it has started an event on init. */
static inline void await_timer(void)
{
	int later = OPEN(((struct target){ 1, -1 }), TCC_MISS);

	await_start(later);
	await_start(later);
	close(later);
}

/* So that the next few context switches are all read. */
static inline void await_budget(void)
{
	usleep(50000);
}

#endif
