/* SPDX-License-Identifier: GPL-2.0-only */
/* A task vcounter: what a task-bound event shares with its duplicates and inherited events. */
#ifndef GPMU_TASK_VCOUNTER_H
#define GPMU_TASK_VCOUNTER_H

#include "perf/event.h"

struct gpmu_task_vcounter {
	/* Fixed */
	struct gpmu_owner owner;
	bool pinned, on_cpu;
	bool sampled;			/* its leader takes samples */

	/* The GPU's lock guards these. */
	struct gpmu_vcounter vc;
	struct list_head node;		/* in the GPU's list, next to the rest of its group */
	struct list_head events;
	struct perf_event *first;	/* of the duplicates */
	struct gpmu_event *reader;	/* see task_bound_needs_read() */
	bool has_duplicates;		/* set without the lock, before it starts */
	bool enabled;			/* any of its events is; may be read without the lock */
	u64 pending_ns;			/* as of the last delta */
	struct gpmu_credit {
		u64 events, enabled_ns, running_ns;
	} uncredited;			/* not yet in any event */

	/*
	 * Nests in the GPU's lock, so that a context switch that reads nothing waits for no
	 * sweep.
	 */
	raw_spinlock_t lock;
	unsigned int threads;		/* that are on a CPU; kept only with @on_cpu */
	bool accumulating;		/* the deltas of @vc go to the events */
	u64 missing_since_ns;		/* since when it should accumulate, and does not; else 0 */
	u64 missed_ns;			/* such time that is not yet in any event */
};

/* A sample shows only the event that it reads, so no other event may be credited. */
static inline bool is_left_to_samples(const struct gpmu_task_vcounter *tvc)
{
	return tvc->sampled && tvc->accumulating;
}

/* task_vcounter.c. These take the GPU's lock. */
int gpmu_task_vcounter_open(struct gpmu_open *open, const struct gpmu_spec *spec);
void gpmu_task_vcounter_close(struct gpmu_open *open, struct gpmu_open *successor);
void gpmu_task_vcounter_join(struct gpmu_event *ev, struct gpmu_task_vcounter *tvc);
void gpmu_task_vcounter_leave(struct gpmu_event *ev);

/* These need the GPU's lock. The first follows a read that the vcounter was requested for. */
void gpmu_task_vcounter_update(struct gpmu_counters *c, struct gpmu_task_vcounter *tvc,
			       bool may_stop);
void gpmu_task_vcounter_credit(struct gpmu_task_vcounter *tvc, struct perf_event *event);

/* These do not, but the last two need gpmu_recursion_enter(). */
bool gpmu_is_being_summed(struct perf_event *event);
enum gpmu_priority gpmu_task_vcounter_switch(struct gpmu_task_vcounter *tvc, bool in);
void gpmu_task_vcounter_credit_missed(struct gpmu_task_vcounter *tvc, struct perf_event *event);

/* watch.c. All but the last need the GPU's lock. */
void gpmu_watch_take_slots(struct gpmu *gpmu);
void gpmu_watch_release_slot(struct gpmu *gpmu, struct gpmu_task_vcounter *tvc,
			     struct gpmu_event *leaving);
void gpmu_watch_read(struct gpmu *gpmu, struct list_head *requested, enum gpmu_priority priority);
void gpmu_watch_start(struct gpmu *gpmu);

#endif
