/* SPDX-License-Identifier: MIT */
/*
 * A plan says what one GPU is to count:
 *
 *	a row's recipe has inputs; each input is a counter of some group;
 *	a group is one perf group, and is enabled in some of the passes.
 *
 * plan.c makes the rows, passes.c the groups, and tally.c turns the
 * groups' readings into the rows' values. None of them opens an event.
 */
#ifndef AMDGPU_PERF_PLAN_H
#define AMDGPU_PERF_PLAN_H

#include "../../lib/shared.h"
#include "collect.h"

#define MAX_PASSES	64

struct input {
	uint64_t config, config1;
	struct system_event *system;	/* NULL if it is the module's */
	size_t group, counter;
};

struct recipe {
	struct metric *metric;		/* NULL: the value is that of the one input */
	size_t first, count;		/* of the plan's inputs */
};

enum span { INTERVAL, TOTAL, NR_SPANS };

struct counter {
	uint64_t config, config1;
	int fd;
	bool windowed;
	uint64_t reading;		/* the last */
	uint64_t count[NR_SPANS];	/* scaled */
	uint32_t doubts[NR_SPANS];	/* beyond its group's */
};

struct coverage {
	uint64_t elapsed_ns;
	uint64_t covered_ns;		/* by intervals that have a value */
	uint64_t counted_ns;
	uint32_t doubts;
};

/* As read() gives it. */
struct reading {
	uint64_t members, enabled_ns, running_ns;
	uint64_t counts[AMDGPU_PERF_MAX_GROUP];
};

struct group {
	uint64_t passes;		/* a bit for each */
	const struct system_event *system;
	struct counter *counters;	/* the leader first */
	size_t nr_counters;

	bool on;
	uint64_t enabled_ns, running_ns;	/* at the last reading */
	uint64_t blind_ns;		/* since then, while on, because of our rotation */
	struct coverage coverage[NR_SPANS];
};

struct plan {
	struct row *rows;
	struct recipe *recipes;		/* one for each row */
	size_t nr_rows;
	struct input *inputs;
	size_t nr_inputs;
	struct group *groups;
	size_t nr_groups;
	unsigned int nr_passes;

	struct amdgpu_perf_partition partitions[MAX_PARTITIONS];	/* that it was made for */
	size_t nr_partitions;
};

/* plan.c. If @lenient, what the GPU lacks is left out; else that is a failure. */
void plan_make(struct plan *plan, const struct request *request, const struct amdgpu_perf_gpu *gpu,
	       bool lenient);
bool plan_outdated(const struct plan *plan, const struct request *request,
		   const struct amdgpu_perf_gpu *gpu);
void plan_free(struct plan *plan);

/* passes.c */
void plan_passes(struct plan *plan, const struct request *request,
		 const struct amdgpu_perf_gpu *gpu);
void plan_print(const struct plan *plan, FILE *out);

/* tally.c. What the collector knows of an interval, beside the readings. */
struct circumstances {
	uint64_t elapsed_ns;
	uint32_t doubts;
	bool absent;		/* the GPU was unbound at both ends */
	bool lost;		/* a doubt other than those of taking turns */

	/* For windowed events */
	bool closed[NR_BLOCK_IDS];
	uint32_t closed_window;	/* the doubt that this casts */
	bool lacked_hold;
};

void tally_begin(struct group *group, const struct reading *reading);
/* @steady: it was enabled all through the interval. */
void tally_group(struct group *group, const struct reading *reading, bool steady,
		 const struct circumstances *circumstances);
/* Forgets the counts, as if @elapsed_ns had gone by without any. */
void tally_clear(struct group *group, enum span span, uint64_t elapsed_ns);
/* @ns is the time for rows that have no input. */
void tally_rows(struct plan *plan, enum span span, uint64_t ns);

#endif
