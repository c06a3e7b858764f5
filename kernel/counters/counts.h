/* SPDX-License-Identifier: GPL-2.0-only */
/* What the perf layer asks of a GPU's counters. All of it needs the GPU's lock, unless it says. */
#ifndef GPMU_COUNTS_H
#define GPMU_COUNTS_H

#include "counters/counters.h"

/* What has become of the time since a count was last collected. */
struct gpmu_gain {
	u64 events;
	u64 covered_ns;		/* @events has all that happened in this time */
	u64 lost_ns;		/* it may lack some or all of this time's */
	u64 lag_ns;		/* the time up to now that is neither yet: a later reading decides */
};

/* The sum of one event's counters over its chosen units, from a start to a stop. */
struct gpmu_count {
	struct gpmu_spec spec;
	bool ignores_window;		/* a closed window costs it no time */

	struct list_head open, counting, asked;
	struct gpmu_owner owner;
	bool holds;			/* a share of a counter */
	bool based;			/* on readings from after the start, of a running counter */
	u64 base;			/* the sum of those readings */
	u64 until_ns;			/* their time; all before it is in @gain, or was */
	u64 started_ns;			/* 0 if it never has */
	u64 doubted_ns;			/* so much of the time after @until_ns is lost */
	u64 doubted_until_ns;
	struct gpmu_gain gain;
	/* Its own, and those of the group that it leads: perf gives a group the leader's times. */
	DECLARE_BITMAP(blocks, GPMU_NR_BLOCKS);
	DECLARE_BITMAP(windowed_blocks, GPMU_NR_BLOCKS);
};

/* How much a reading is needed. All but the last count against the budget, and never reprogram. */
enum gpmu_need {
	GPMU_NEEDLESS,
	GPMU_IF_SPARE,		/* a later reading would do as well */
	GPMU_REFRESH,		/* so would this, but its caller limits the rate */
	GPMU_IF_AFFORDABLE,	/* without it a value is old, or time is lost */
	GPMU_OWED,		/* it ends what an affordable one began */
	GPMU_DEMANDED,		/* by a system call, or the exit of a task */
};

/* budget.c. These need no lock. The first counts a refusal of GPMU_IF_AFFORDABLE in health. */
bool gpmu_budget_admits(struct gpmu_counters *c, enum gpmu_need need);
bool gpmu_budget_has_credit(const struct gpmu_counters *c);
/* The time that the next refresh must wait, after one of so many reads. */
u64 gpmu_budget_refresh_ns(unsigned long reads);

/*
 * counters.c. Both take the lock. @count is all zero but for its first two members.
 * Returns -ENXIO, and logs why, if the self-test says that it could not count, and
 * -EINVAL if the fuses have left it no unit.
 */
int gpmu_count_open(struct gpmu_counters *c, struct gpmu_count *count);
void gpmu_count_close(struct gpmu_counters *c, struct gpmu_count *count);

/* counts.c. These never sleep or wake anything, so the scheduler may call them. */
void gpmu_count_answer_for(struct gpmu_count *leader, const struct gpmu_count *member);
/* Neither touches a register. Taking fails if the count does not fit beside the others. */
bool gpmu_count_take(struct gpmu_counters *c, struct gpmu_count *count, struct gpmu_owner owner);
void gpmu_count_release(struct gpmu_counters *c, struct gpmu_count *count);

/*
 * To read counts at one instant, ask for each, and then read the list. That takes
 * one latch, and reprograms at most once. Before dropping the lock, pass each of
 * them to one of the last three, which take it off the list.
 */
void gpmu_count_ask(struct gpmu_count *count, struct list_head *asked);
void gpmu_counts_read(struct gpmu_counters *c, struct list_head *asked, enum gpmu_need need);
/* Whether that reading has arrived. */
bool gpmu_count_is_current(const struct gpmu_counters *c, const struct gpmu_count *count);
void gpmu_count_start(struct gpmu_counters *c, struct gpmu_count *count);
struct gpmu_gain gpmu_count_collect(struct gpmu_counters *c, struct gpmu_count *count);
struct gpmu_gain gpmu_count_stop(struct gpmu_counters *c, struct gpmu_count *count);

static inline bool gpmu_count_is_asked(const struct gpmu_count *count)
{
	return !list_empty(&count->asked);
}

/* Also without the lock, for a hint or by the only CPU that starts and stops it. */
static inline bool gpmu_count_is_started(const struct gpmu_count *count)
{
	return !list_empty(&count->counting);
}

#endif
