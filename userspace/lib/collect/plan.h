/* SPDX-License-Identifier: MIT */
/*
 * A plan says what one GPU is to count. A row is one value that the user gets. Its inputs
 * are events, each of which is a member of some perf group. A pass is a set of groups that
 * fit the hardware together; a group is enabled in one or more passes.
 *
 * rows.c makes the rows, passes.c the groups, groups.c opens and reads those, and values.c
 * turns their readings into the rows' values.
 */
#ifndef APERF_COLLECT_PLAN_H
#define APERF_COLLECT_PLAN_H

#include "gpu/gpu.h"
#include "metrics/formula.h"

#define MAX_PASSES	64

/* The time between the last two samples, and all such intervals together */
enum aperf_period { INTERVAL, TOTAL, NR_PERIODS };

struct aperf_value {
	double value;		/* NAN if it was not counted, or its formula has no value */
	uint64_t count;		/* an event's value, in full; 0 if there is none */
	uint64_t ns;		/* the time that it covers, between readings of the hardware */
	double share;		/* of that time, 0 to 1, that it was counted; it is scaled up */
	uint32_t doubts;	/* see count/count.h */
	bool exact;		/* counted all of the time, in one group, with no doubts */
};

struct aperf_row {
	const char *name;	/* a metric's as it is defined; an event's as it was asked for */
	const char *unit;	/* "" for an event */
	size_t item;		/* in the request; a set or a breakdown gives many rows */
	bool metric;
	bool unverified;	/* the formula is not AMD's for this chip */
	bool estimate;		/* its inputs do not fit in one group */

	/* In a breakdown, what the row is about */
	struct aperf_filter filter;	/* with one bit on each axis that is split */
	int partition;			/* or -1 */
	int render_node;		/* the partition's, 128 for renderD128; or -1 */
	char label[48];			/* such as ":se=1:sh=0"; "" for the whole GPU */

	struct aperf_value values[NR_PERIODS];

	struct formula formula;		/* of a metric; an event's value is its one input */
	size_t first_input, nr_inputs;
};

struct input {
	struct aperf_spec spec;
	const struct aperf_system_event *system;	/* instead, if it is another PMU's */
	size_t group, member;
};

struct member {
	struct aperf_spec spec;
	int fd;
	bool windowed;
	uint64_t start, latest;		/* its readings */
	uint64_t count[NR_PERIODS];	/* scaled */
	uint32_t doubts[NR_PERIODS];
};

struct group {
	uint64_t passes;		/* a bit for each */
	const struct aperf_system_event *system;
	struct member *members;		/* the leader first */
	size_t nr_members;

	bool on;
	struct {
		uint64_t enabled_ns, running_ns;
	} start, latest;		/* its readings */
	uint64_t blind_ns;		/* in this interval, while on, because of our rotation */
	struct group_times {
		uint64_t elapsed_ns;
		uint64_t covered_ns;	/* by intervals that have a value */
		uint64_t counted_ns;
	} times[NR_PERIODS];
};

struct aperf_plan {
	struct aperf_row *rows;		/* by item, and then in the order of the units */
	size_t nr_rows;
	struct input *inputs;
	size_t nr_inputs;
	struct group *groups;
	size_t nr_groups;
	unsigned int nr_passes;
	struct aperf_pool *pool;	/* has the other PMUs' events */

	struct amdgpu_perf_partition partitions[MAX_PARTITIONS];	/* that it was made for */
	size_t nr_partitions;
};

#define for_each_row(row, plan)		for_each(row, (plan)->rows, (plan)->nr_rows)
#define for_each_group(group, plan)	for_each(group, (plan)->groups, (plan)->nr_groups)
#define for_each_member(member, group)	for_each(member, (group)->members, (group)->nr_members)

static inline uint64_t all_passes(const struct aperf_plan *plan)
{
	return UINT64_MAX >> (MAX_PASSES - plan->nr_passes);
}

/* The row's unit on @axis, or its stage; -1 if it is not split that way. */
static inline int row_number(const struct aperf_row *row, unsigned int axis)
{
	return ffsll((long long)(axis == APERF_AXIS_STAGE ? row->filter.stages :
							    row->filter.units.masks[axis])) - 1;
}

/* A bit for each pass that counts any of the row's inputs. */
uint64_t aperf_row_passes(const struct aperf_plan *plan, const struct aperf_row *row);
/* Its groups must be closed. */
void plan_free(struct aperf_plan *plan);

#endif
