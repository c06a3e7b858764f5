/* SPDX-License-Identifier: GPL-2.0-only */
/* A task count: what a task-bound event shares with its duplicates and inherited events. */
#ifndef GPMU_TASK_COUNT_H
#define GPMU_TASK_COUNT_H

#include "perf/event.h"

struct gpmu_task_count {
	/* Fixed */
	struct gpmu_owner owner;
	bool pinned, on_cpu;
	bool sampled;			/* its leader takes samples */

	/* The GPU's lock guards these. */
	struct gpmu_count count;
	struct list_head node;		/* in the GPU's task counts, next to the rest of its group */
	struct list_head events;
	struct perf_event *first;	/* of the duplicates */
	struct gpmu_event *answerer;	/* see task_bound.c */
	bool has_duplicates;		/* set without the lock, before it starts */
	bool enabled;			/* any of its events is; may be read without the lock */
	u64 lag_ns;			/* the count's, at the last reading */
	struct gpmu_credit {
		u64 events, enabled_ns, running_ns;
	} unpaid;			/* not yet in any event */

	/* Nests in the GPU's lock, so that a switch that is to read nothing waits for no sweep. */
	raw_spinlock_t lock;
	unsigned int threads;		/* that are on a CPU; kept only with @on_cpu */
	bool keeps;			/* what @count gains is for the events */
	u64 missing_since_ns;		/* it should keep that, and does not; else 0 */
	u64 missed_ns;			/* such time that is not yet in any event */
};

/* A sample shows only what is credited to the event that it reads, so nothing else may be. */
static inline bool is_left_to_samples(const struct gpmu_task_count *tc)
{
	return tc->sampled && tc->keeps;
}

/* task_count.c. These take the GPU's lock. */
int gpmu_task_count_open(struct gpmu_open *open, const struct gpmu_count *like);
void gpmu_task_count_close(struct gpmu_open *open, struct gpmu_open *heir);
void gpmu_task_count_join(struct gpmu_event *ev, struct gpmu_task_count *tc);
void gpmu_task_count_leave(struct gpmu_event *ev);

/* These need the GPU's lock. The first passes on the count after it has been asked and read. */
void gpmu_task_count_settle(struct gpmu_counters *c, struct gpmu_task_count *tc, bool start_or_stop);
void gpmu_task_count_credit(struct gpmu_task_count *tc, struct perf_event *event);

/* These do not, but the last two need reads barred. */
bool gpmu_is_being_summed(struct perf_event *event);
enum gpmu_need gpmu_task_count_switch(struct gpmu_task_count *tc, bool in);
void gpmu_task_count_credit_missed(struct gpmu_task_count *tc, struct perf_event *event);

/* watch.c. All but the last need the GPU's lock. */
void gpmu_watch_admit(struct gpmu *gpmu);
void gpmu_watch_dismiss(struct gpmu *gpmu, struct gpmu_task_count *tc, struct gpmu_event *leaving);
void gpmu_watch_read(struct gpmu *gpmu, struct list_head *asked, enum gpmu_need need);
void gpmu_watch_start(struct gpmu *gpmu);

#endif
