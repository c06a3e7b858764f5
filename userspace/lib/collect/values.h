/* SPDX-License-Identifier: MIT */
/* From the groups' readings to the rows' values. */
#ifndef APERF_COLLECT_VALUES_H
#define APERF_COLLECT_VALUES_H

#include "collect/plan.h"
#include "count/doubts.h"

/* What is known of an interval beside the readings. */
struct interval {
	uint64_t elapsed_ns;
	const struct aperf_doubts *windows;
	uint32_t doubts;	/* of all the GPU's events */
	bool lost;		/* one of those is not merely that the counters were reprogrammed */
	bool absent;		/* the GPU was unbound at both ends */
};

/* Begins an interval at the group's latest reading. */
void group_begin_interval(struct group *group);
/* Ends one there, and begins the next. @steady: the group was enabled all through it. */
void group_end_interval(struct group *group, bool steady, const struct interval *interval);
/* Forgets the counts, as if @elapsed_ns had gone by without any. */
void group_clear(struct group *group, enum aperf_period period, uint64_t elapsed_ns);
/* @ns is the time for rows that have no input. */
void rows_evaluate(struct aperf_plan *plan, enum aperf_period period, uint64_t ns);

#endif
