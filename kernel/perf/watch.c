// SPDX-License-Identifier: GPL-2.0-only
/*
 * Which task counts run. The core calls no PMU to enable, disable or read the event
 * of a task that sleeps. So a timer watches the events' states, and keeps their
 * values fresh. It runs without the lease too, when there is lost time to credit.
 *
 * A group has its counters, all or none, from when it fits until it is disabled.
 */
#include <linux/ktime.h>

#include "compat.h"
#include "perf/task_count.h"

#define WATCH_NS	NSEC_PER_MSEC
/*
 * perf disables its events one by one. A group that is waiting must not get the first
 * one's counter for the last moment of the run, from which perf would extrapolate.
 */
#define HOLD_OFF_NS	NSEC_PER_SEC

/* The task counts from @first on that are in its group. */
#define for_each_of_group(tc, first, gpmu)						\
	for ((tc) = (first); !list_entry_is_head(tc, &(gpmu)->task_counts, node) &&	\
	     (tc)->owner.group == (first)->owner.group;				\
	     (tc) = list_next_entry(tc, node))

static bool leads_group(struct gpmu *gpmu, struct gpmu_task_count *tc)
{
	return list_is_first(&tc->node, &gpmu->task_counts) ||
	       list_prev_entry(tc, node)->owner.group != tc->owner.group;
}

/* Until the core has installed an event, its state is not yet the real one. */
static bool is_alive(const struct gpmu_event *ev)
{
	return (READ_ONCE(ev->event->attach_state) & PERF_ATTACH_CONTEXT) && !READ_ONCE(ev->exiting);
}

/* The core sets the state only after del(), but before it unlocks the context. */
static bool is_being_disabled(const struct gpmu_event *ev)
{
	bool locked = READ_ONCE(ev->disabling) && raw_spin_is_locked(&ev->event->ctx->lock);

	/* If it is unlocked, the state that we read next must be from after that. */
	smp_rmb();
	return locked;
}

/* An ioctl enables all the events, so one speaks for them. At an exec, add() moves one first. */
static bool has_been_enabled(struct gpmu_task_count *tc)
{
	struct gpmu_event *ev;

	list_for_each_entry(ev, &tc->events, kin)
		if (is_alive(ev))
			return !is_being_disabled(ev) && is_enabled(ev->event);
	return false;
}

static void take_counters(struct gpmu *gpmu, struct gpmu_task_count *first, bool held_off)
{
	struct gpmu_task_count *tc;
	bool fits = true, fresh = false;

	for_each_of_group(tc, first, gpmu) {
		if (!tc->enabled && has_been_enabled(tc)) {
			WRITE_ONCE(tc->enabled, true);
			fresh = true;
		}
	}
	if (held_off && !fresh)
		return;
	for_each_of_group(tc, first, gpmu)
		if (fits && tc->enabled && !tc->count.holds)
			fits = gpmu_count_take(&gpmu->counters, &tc->count, tc->owner);
	if (!fits)
		for_each_of_group(tc, first, gpmu)
			gpmu_count_release(&gpmu->counters, &tc->count);
}

/* Gives counters to all that are enabled and fit, the pinned first. A demanded read starts them. */
void gpmu_watch_admit(struct gpmu *gpmu)
{
	bool held_off = ktime_get_mono_fast_ns() < gpmu->held_off_ns;
	struct gpmu_task_count *tc;
	int pinned;

	for (pinned = 1; pinned >= 0; pinned--)
		list_for_each_entry(tc, &gpmu->task_counts, node)
			if (tc->pinned == pinned && leads_group(gpmu, tc))
				take_counters(gpmu, tc, held_off && !pinned);
}

/* The ioctl or close that has come to one event is on its way to the rest of that open's. */
static bool leaves_with(const struct gpmu_event *ev, const struct gpmu_event *leaving)
{
	return ev == leaving || (leaving && leaving->disabling && !leaving->event->attr.remove_on_exec &&
				 root_of(ev->event) == root_of(leaving->event));
}

/* Takes its counter unless it still has an event that is enabled. A demanded read stops it. */
void gpmu_watch_dismiss(struct gpmu *gpmu, struct gpmu_task_count *tc, struct gpmu_event *leaving)
{
	struct gpmu_event *ev;

	if (!tc->enabled)
		return;
	list_for_each_entry(ev, &tc->events, kin) {
		if (is_alive(ev) && is_enabled(ev->event) && !leaves_with(ev, leaving)) {
			/* So that the next look is short. */
			list_move(&ev->kin, &tc->events);
			return;
		}
	}
	if (leaving)
		list_move(&leaving->kin, &tc->events);
	if (tc->count.holds)
		gpmu->held_off_ns = ktime_get_mono_fast_ns() + HOLD_OFF_NS;
	WRITE_ONCE(tc->enabled, false);
	gpmu_count_release(&gpmu->counters, &tc->count);
}

static bool is_to_start_or_stop(const struct gpmu_task_count *tc)
{
	return tc->count.holds != gpmu_count_is_started(&tc->count);
}

/* Reads the task counts in @asked. If that is demanded, it starts and stops others too. */
void gpmu_watch_read(struct gpmu *gpmu, struct list_head *asked, enum gpmu_need need)
{
	bool demanded = need == GPMU_DEMANDED;
	struct gpmu_task_count *tc, *next;

	if (demanded)
		list_for_each_entry(tc, &gpmu->task_counts, node)
			if (is_to_start_or_stop(tc))
				gpmu_count_ask(&tc->count, asked);
	gpmu_counts_read(&gpmu->counters, asked, need);
	list_for_each_entry_safe(tc, next, asked, count.asked)
		gpmu_task_count_settle(&gpmu->counters, tc, demanded);
}

/*
 * With on_cpu a thread is running to answer a read, unless it is a duplicate's. If the
 * budget has refused its sched-in, a refresh stands in, and runs up the same debt.
 */
static bool needs_refreshing(struct gpmu *gpmu, const struct gpmu_task_count *tc)
{
	if (!gpmu_count_is_started(&tc->count) || is_left_to_samples(tc))
		return false;
	if (!tc->on_cpu)
		return true;
	if (tc->keeps)
		return READ_ONCE(tc->has_duplicates);
	return READ_ONCE(tc->threads) && gpmu_budget_has_credit(&gpmu->counters);
}

static void refresh(struct gpmu *gpmu)
{
	unsigned long reads = gpmu->counters.hw.reads;
	struct gpmu_task_count *tc;
	LIST_HEAD(asked);

	list_for_each_entry(tc, &gpmu->task_counts, node)
		if (needs_refreshing(gpmu, tc))
			gpmu_count_ask(&tc->count, &asked);
	gpmu_watch_read(gpmu, &asked, GPMU_REFRESH);
	gpmu->refresh_ns = ktime_get_mono_fast_ns() +
			   gpmu_budget_refresh_ns(gpmu->counters.hw.reads - reads);
}

/* The core reads a group under its context's lock, which ranks above ours. We will be back. */
static void credit_group(struct gpmu *gpmu, struct gpmu_task_count *first)
{
	struct perf_event_context *ctx = READ_ONCE(first->first->ctx);
	struct gpmu_task_count *tc;
	bool summed = false;

	if (!ctx || !raw_spin_trylock(&ctx->lock))
		return;
	for_each_of_group(tc, first, gpmu)
		summed |= gpmu_is_being_summed(tc->first);
	for_each_of_group(tc, first, gpmu)
		if (!summed && !is_left_to_samples(tc))
			gpmu_task_count_credit(tc, tc->first);
	raw_spin_unlock(&ctx->lock);
}

static void watch_task_counts(struct gpmu *gpmu)
{
	struct gpmu_task_count *tc;
	bool changed = false;
	LIST_HEAD(asked);

	list_for_each_entry(tc, &gpmu->task_counts, node)
		gpmu_watch_dismiss(gpmu, tc, NULL);
	gpmu_watch_admit(gpmu);
	list_for_each_entry(tc, &gpmu->task_counts, node)
		changed |= is_to_start_or_stop(tc);

	if (changed)
		gpmu_watch_read(gpmu, &asked, GPMU_DEMANDED);
	else if (ktime_get_mono_fast_ns() >= gpmu->refresh_ns)
		refresh(gpmu);
	list_for_each_entry(tc, &gpmu->task_counts, node)
		if (leads_group(gpmu, tc))
			credit_group(gpmu, tc);
}

static enum hrtimer_restart watch(struct hrtimer *timer)
{
	struct gpmu *gpmu = container_of(timer, struct gpmu, watch);
	unsigned long irqs = gpmu_counters_enter(&gpmu->counters);
	bool watching = !list_empty(&gpmu->task_counts);

	watch_task_counts(gpmu);
	gpmu->watching = watching;
	gpmu_counters_leave(&gpmu->counters, irqs);
	if (!watching)
		return HRTIMER_NORESTART;
	hrtimer_forward_now(timer, WATCH_NS);
	return HRTIMER_RESTART;
}

/* There is a task count. The timer stops by itself when there is none. */
void gpmu_watch_start(struct gpmu *gpmu)
{
	unsigned long irqs = gpmu_counters_enter(&gpmu->counters);
	bool was_watching = gpmu->watching;

	gpmu->watching = true;
	gpmu_counters_leave(&gpmu->counters, irqs);
	if (!was_watching)
		hrtimer_start(&gpmu->watch, WATCH_NS, HRTIMER_MODE_REL);
}

void gpmu_watch_init(struct gpmu *gpmu)
{
	INIT_LIST_HEAD(&gpmu->task_counts);
	hrtimer_setup(&gpmu->watch, watch, CLOCK_MONOTONIC, HRTIMER_MODE_REL);
}

void gpmu_watch_destroy(struct gpmu *gpmu)
{
	hrtimer_cancel(&gpmu->watch);
}
