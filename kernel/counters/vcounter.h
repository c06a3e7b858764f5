/* SPDX-License-Identifier: GPL-2.0-only */
/* What the perf layer asks of a GPU's counters. All of it needs the GPU's lock, unless it says. */
#ifndef GPMU_VCOUNTER_H
#define GPMU_VCOUNTER_H

#include "counters/counters.h"

/* What has become of the time since a count was last collected. */
struct gpmu_delta {
	u64 events;
	u64 counted_ns;		/* @events has all that happened in this time */
	u64 lost_ns;		/* it may lack some or all of this time's */
	u64 pending_ns;		/* the time up to now that is neither yet: a later reading decides */
};

/* The sum of one event's counters over its chosen units, from a start to a stop. */
struct gpmu_vcounter {
	struct gpmu_spec spec;
	bool ignores_window;		/* a closed window costs it no time */

	struct list_head open, started, requested;
	struct gpmu_owner owner;
	bool has_slot;			/* a share of a counter */
	bool has_prev;			/* on readings from after the start, of a running counter */
	u64 prev_count;			/* the sum of those readings */
	u64 until_ns;			/* their time; all before it is in @delta, or was */
	u64 started_ns;			/* 0 if it never has */
	u64 doubted_ns;			/* so much of the time after @until_ns is lost */
	u64 doubted_until_ns;
	struct gpmu_delta delta;
	/* Its own, and those of the group that it leads: perf gives a group the leader's times. */
	DECLARE_BITMAP(blocks, GPMU_NR_BLOCKS);
	DECLARE_BITMAP(windowed_blocks, GPMU_NR_BLOCKS);
};

/* How much a reading is needed. All but the last count against the budget, and never reprogram. */
enum gpmu_priority {
	GPMU_READ_NONE,
	GPMU_READ_OPTIONAL,	/* a later reading would do as well */
	GPMU_READ_REFRESH,	/* so would this, but its caller limits the rate */
	GPMU_READ_BUDGETED,	/* without it a value is old, or time is lost */
	GPMU_READ_SCHED_OUT,	/* it ends what an affordable one began */
	GPMU_READ_FORCED,	/* by a system call, or the exit of a task */
};

/* budget.c. These need no lock. The first counts a refusal of GPMU_READ_BUDGETED in health. */
bool gpmu_budget_allows(struct gpmu_counters *c, enum gpmu_priority priority);
bool gpmu_budget_has_credit(const struct gpmu_counters *c);
/* The time that the next refresh must wait, after one of so many reads. */
u64 gpmu_budget_refresh_ns(unsigned long reads);

/*
 * counters.c. Both take the lock. @vc is all zero but for its first two members.
 * Returns -ENXIO, and logs why, if the self-test says that it could not count, and
 * -EINVAL if the fuses have left it no unit.
 */
int gpmu_vcounter_open(struct gpmu_counters *c, struct gpmu_vcounter *vc);
void gpmu_vcounter_close(struct gpmu_counters *c, struct gpmu_vcounter *vc);

/* counts.c. These never sleep or wake anything, so the scheduler may call them. */
void gpmu_vcounter_add_member(struct gpmu_vcounter *leader, const struct gpmu_vcounter *member);
/* Neither touches a register. Taking fails if the count does not fit beside the others. */
bool gpmu_vcounter_take(struct gpmu_counters *c, struct gpmu_vcounter *vc, struct gpmu_owner owner);
void gpmu_vcounter_release(struct gpmu_counters *c, struct gpmu_vcounter *vc);

/*
 * To read counts at one instant, ask for each, and then read the list. That takes
 * one latch, and reprograms at most once. Before dropping the lock, pass each of
 * them to one of the last three, which take it off the list.
 */
void gpmu_vcounter_request(struct gpmu_vcounter *vc, struct list_head *requested);
void gpmu_vcounters_read(struct gpmu_counters *c, struct list_head *requested, enum gpmu_priority priority);
/* Whether that reading has arrived. */
bool gpmu_vcounter_is_current(const struct gpmu_counters *c, const struct gpmu_vcounter *vc);
void gpmu_vcounter_start(struct gpmu_counters *c, struct gpmu_vcounter *vc);
struct gpmu_delta gpmu_vcounter_collect(struct gpmu_counters *c, struct gpmu_vcounter *vc);
struct gpmu_delta gpmu_vcounter_stop(struct gpmu_counters *c, struct gpmu_vcounter *vc);

static inline bool gpmu_vcounter_is_requested(const struct gpmu_vcounter *vc)
{
	return !list_empty(&vc->requested);
}

/* Also without the lock, for a hint or by the only CPU that starts and stops it. */
static inline bool gpmu_vcounter_is_started(const struct gpmu_vcounter *vc)
{
	return !list_empty(&vc->started);
}

#endif
