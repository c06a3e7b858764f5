/* SPDX-License-Identifier: MIT */
/*
 * The collector: events and metrics by name in, a table of values for each
 * interval out. All commands that count share it:
 *
 *	c = collector_open(&request);
 *	collector_start(c);
 *	for (...) {
 *		collector_wait(c, deadline, fds, nr_fds);
 *		collector_sample(c);
 *		... c->sources[i]->rows[j].interval ...
 *	}
 *	collector_close(c);
 *
 * It is for one thread. As elsewhere in the command, a failure prints one line
 * and exits; but a GPU that is reset, is paused, goes or comes is no failure.
 * One that fails its self-test gets a warning and no values, if others can go on.
 */
#ifndef AMDGPU_PERF_COLLECT_H
#define AMDGPU_PERF_COLLECT_H

#include <poll.h>
#include <stdbool.h>
#include <stdint.h>
#include <stdio.h>

#include <amdgpu-perf/amdgpu-perf.h>

#define NS_PER_MS	1000000ULL
#define NS_PER_S	1000000000ULL
#define NEVER		UINT64_MAX
#define MIN_TURN_NS	NS_PER_MS

struct metrics;

/* What to break a value down by. One that cannot be split that way stays whole. */
enum per {
	PER_GPU,
	PER_SE,
	PER_INSTANCE,		/* each unit of the block: L2 channel, CU, ... */
	PER_XCC,
	PER_PARTITION,
	PER_STAGE,
};

struct item {
	const char *name;
	bool metric;		/* a metric or a set of them; else an event */
	enum per per;
	unsigned int braces;	/* neighbours with the same number, if not 0, are one group */
};

/* It, and all that it points to, must last as long as the collector. */
struct request {
	const struct item *items;
	size_t nr_items;
	const unsigned int *gpus;	/* their numbers; with none, all, now and later */
	size_t nr_gpus;
	struct metrics *metrics;	/* the definitions, if any item is a metric */
	bool lenient;			/* leave out what a GPU lacks; wait for unbound GPUs */
	bool replay;			/* no rotation: collector_start() takes the next pass */
	bool no_hold;			/* leave the counting window as it is */
	bool quiet;			/* the caller shows each source's hold_failure itself */
	uint64_t interval_ns;		/* if not 0, turns shrink so that each pass has one in it */
};

/* The part of a GPU that a row is about: -1 on each axis that is not split. */
struct place {
	int xcc, se, sh, instance;
	int partition;
	int render_node;	/* the partition's: 128 for renderD128 */
	const char *stage;	/* such as "ps", or NULL */
	char label[48];		/* such as "se=1:sh=0:instance=3"; "" for the whole GPU */
};

#define NR_PLACE_AXES	5

struct place_axis {
	const char *name;
	int number;
};

/* The numbered axes that are split. Returns how many. */
size_t place_axes(const struct place *place, struct place_axis axes[NR_PLACE_AXES]);

struct value {
	double value;		/* NAN if it was not counted, or its formula has no value */
	uint64_t count;		/* an event's value, in full; 0 if there is none */
	uint64_t ns;		/* the time that it covers, between samples of the hardware */
	double share;		/* of the time, 0 to 1, that it was counted; it is scaled up */
	uint32_t doubts;	/* see doubt_name() */
	bool exact;		/* counted all of the time, in one group, with no doubts */
};

struct row {
	const char *name;	/* a metric's as it is defined; an event's as it was asked for */
	const char *unit;	/* "" for an event */
	size_t item;		/* in the request; a set gives many rows */
	bool metric;
	bool unverified;	/* the formula is not the vendor's for this chip */
	bool estimate;		/* its inputs do not fit in one group */
	struct place place;
	struct value interval;	/* between the last two samples */
	struct value total;	/* of all intervals; an event's count is their sum, and only grows */
};

#define MAX_HEALTH	31
#define DOUBT_NO_HOLD	(1U << MAX_HEALTH)

struct health {
	const char *name;	/* of the file in health/ */
	uint64_t value;		/* at the last sample */
	uint64_t own;		/* how much of that our rotation caused */
};

/* A GPU. It stays, at the same address, until the collector is closed. */
struct source {
	struct amdgpu_perf_gpu *gpu;
	unsigned int number;
	bool present;		/* amdgpu was bound to it at the last sample */
	bool paused;		/* it was paused at the last sample */
	char *refusal;		/* why the module will not open its events, or NULL */
	char *hold_failure;	/* why its window is not held open, or NULL */
	unsigned int nr_passes;	/* 1 if all fits at once */

	/* By item, then by place. Repartitioning replaces rows that are PER_PARTITION, and all totals. */
	struct row *rows;
	size_t nr_rows;
	unsigned int generation;	/* grows when the rows are replaced */

	struct health health[MAX_HEALTH];
	size_t nr_health;
};

struct collector {
	struct source **sources;	/* by number; a sample may add some */
	size_t nr_sources;
	uint64_t time_ns;		/* of the last sample or start, by monotonic_ns() */
	uint64_t elapsed_ns;		/* all intervals together */
	uint64_t interval_ns;		/* the last one */
};

uint64_t monotonic_ns(void);

/*
 * Bit N of a value's doubts says that the source's health[N] moved, and not by our own
 * rotation. The last says that a windowed event counted while the hold was failing.
 */
const char *doubt_name(const struct source *source, unsigned int bit);
/* What to do about those doubts that the user can do something about, or NULL. */
const char *doubts_advice(const struct source *source, uint32_t doubts);

/* Plans, and opens the events. Nothing counts yet. */
struct collector *collector_open(const struct request *request);
void collector_close(struct collector *c);
/* Only plans, and prints each GPU's passes. */
void collector_explain(const struct request *request, FILE *out);

/* Begins an interval. */
void collector_start(struct collector *c);
/* Ends an interval, sets every row's values, and begins the next. */
void collector_sample(struct collector *c);
/* Leaves the counters to others. What was counted since the last sample is dropped. */
void collector_stop(struct collector *c);
/* Sets the totals to nothing, and a replay back to its first pass. */
void collector_reset(struct collector *c);

/*
 * Rotates the passes until @deadline_ns, which may be NEVER, and on until each
 * has had a turn in this interval. Returns 0 then; or, like poll(), earlier with
 * the number of @fds that are ready, or with -1 after a signal's handler.
 */
int collector_wait(struct collector *c, uint64_t deadline_ns, struct pollfd *fds, size_t nr_fds);

#endif
