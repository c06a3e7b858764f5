// SPDX-License-Identifier: GPL-2.0-only
/*
 * A GPU works for a task while the task sleeps, and for all of its threads at once.
 * So their events share one count, which runs from enable to disable, and whose gains
 * go to whichever event is at hand: read() adds them all up.
 *
 * The times go the same way. The core's are CPU time, which says nothing of a GPU,
 * and by which perf would scale. So we take those back, and credit wall time.
 *
 * With on_cpu the count runs just the same, but keeps only what it gains while a
 * thread is on a CPU.
 */
#include <linux/ktime.h>
#include <linux/slab.h>

#include "perf/task_count.h"

void gpmu_task_count_join(struct gpmu_event *ev, struct gpmu_task_count *tc)
{
	struct gpmu_counters *c = &to_gpmu(ev->event->pmu)->counters;
	unsigned long irqs;

	ev->tc = tc;
	ev->count = &tc->count;
	irqs = gpmu_counters_enter(c);
	list_add_tail(&ev->kin, &tc->events);
	gpmu_counters_leave(c, irqs);
}

/* The last to leave need not have been opened: a failed fork may let go of its parent first. */
void gpmu_task_count_leave(struct gpmu_event *ev)
{
	struct gpmu_counters *c = &to_gpmu(ev->event->pmu)->counters;
	unsigned long irqs = gpmu_counters_enter(c);
	struct gpmu_task_count *tc = ev->tc;
	bool last;

	list_del(&ev->kin);
	if (tc->answerer == ev)
		tc->answerer = NULL;
	last = list_empty(&tc->events);
	gpmu_counters_leave(c, irqs);
	if (last)
		kfree(tc);
}

/* The list is in the order of opening, but that a group's task counts are together. */
static void enlist(struct gpmu *gpmu, struct gpmu_task_count *tc)
{
	unsigned long irqs = gpmu_counters_enter(&gpmu->counters);
	struct list_head *last = gpmu->task_counts.prev;
	struct gpmu_task_count *other;

	list_for_each_entry_reverse(other, &gpmu->task_counts, node) {
		if (other->owner.group == tc->owner.group) {
			last = &other->node;
			break;
		}
	}
	list_add(&tc->node, last);
	gpmu_counters_leave(&gpmu->counters, irqs);
}

static struct gpmu_task_count *new_task_count(struct perf_event *event, const struct gpmu_count *like)
{
	struct gpmu_task_count *tc = kmalloc(sizeof(*tc), GFP_KERNEL);
	struct gpmu *gpmu = to_gpmu(event->pmu);
	int err;

	if (!tc)
		return ERR_PTR(-ENOMEM);
	*tc = (struct gpmu_task_count){
		.owner		= owner_of(event),
		.pinned		= event->group_leader->attr.pinned,
		.on_cpu		= is_on_cpu(event),
		.sampled	= is_sampling_event(event->group_leader),
		.count		= *like,
		.first		= event,
	};
	INIT_LIST_HEAD(&tc->events);
	raw_spin_lock_init(&tc->lock);
	err = gpmu_count_open(&gpmu->counters, &tc->count);
	if (err) {
		kfree(tc);
		return ERR_PTR(err);
	}
	enlist(gpmu, tc);
	gpmu_watch_start(gpmu);
	return tc;
}

int gpmu_task_count_open(struct gpmu_open *open, const struct gpmu_count *like)
{
	struct gpmu_task_count *tc = open->first->ev.tc ?: new_task_count(open->ev.event, like);

	if (IS_ERR(tc))
		return PTR_ERR(tc);
	WRITE_ONCE(tc->has_duplicates, open->first != open);
	gpmu_task_count_join(&open->ev, tc);
	return 0;
}

void gpmu_task_count_close(struct gpmu_open *open, struct gpmu_open *heir)
{
	struct gpmu_counters *c = &to_gpmu(open->ev.event->pmu)->counters;
	struct gpmu_task_count *tc = open->ev.tc;
	unsigned long irqs = gpmu_counters_enter(c);
	bool last = open->first == open && !heir;

	if (heir)
		tc->first = heir->ev.event;
	if (last)
		list_del(&tc->node);
	gpmu_counters_leave(c, irqs);
	if (last)
		gpmu_count_close(c, &tc->count);
	gpmu_task_count_leave(&open->ev);
}

/*
 * The task count's lock is held. This comes after any attempt to make it keep, so the
 * time that a successful one takes is not missed.
 */
static void note_missing(struct gpmu_task_count *tc)
{
	bool should_keep = READ_ONCE(tc->enabled) && (!tc->on_cpu || tc->threads);
	u64 now = ktime_get_mono_fast_ns();

	if (tc->missing_since_ns && now > tc->missing_since_ns)
		tc->missed_ns += now - tc->missing_since_ns;
	tc->missing_since_ns = should_keep && !tc->keeps ? now : 0;
}

/* A thread has come on a CPU, or left it. Returns how much that needs a reading. */
enum gpmu_need gpmu_task_count_switch(struct gpmu_task_count *tc, bool in)
{
	enum gpmu_need need = GPMU_NEEDLESS;

	if (!tc->on_cpu)
		return tc->sampled ? GPMU_NEEDLESS : GPMU_IF_SPARE;
	raw_spin_lock(&tc->lock);
	tc->threads += in ? 1 : -1;
	if (tc->threads == in && tc->keeps != in)
		need = in ? GPMU_IF_AFFORDABLE : GPMU_OWED;
	raw_spin_unlock(&tc->lock);
	return need;
}

static void keep(struct gpmu_task_count *tc, const struct gpmu_gain *gain)
{
	tc->unpaid.events += gain->events;
	tc->unpaid.running_ns += gain->covered_ns;
	/* What lagged behind the last reading was already time enabled. */
	tc->unpaid.enabled_ns += gain->covered_ns + gain->lost_ns + gain->lag_ns - tc->lag_ns;
}

void gpmu_task_count_settle(struct gpmu_counters *c, struct gpmu_task_count *tc, bool start_or_stop)
{
	struct gpmu_count *count = &tc->count;
	struct gpmu_gain gain = {};

	if (!gpmu_count_is_started(count))
		gpmu_count_start(c, count);
	else if (start_or_stop && !count->holds)
		gain = gpmu_count_stop(c, count);
	else
		gain = gpmu_count_collect(c, count);
	if (tc->keeps)
		keep(tc, &gain);
	tc->lag_ns = gain.lag_ns;

	raw_spin_lock(&tc->lock);
	tc->keeps = gpmu_count_is_started(count) &&
			(!tc->on_cpu ||
			 (tc->threads && (tc->keeps || gpmu_count_is_current(c, count))));
	note_missing(tc);
	raw_spin_unlock(&tc->lock);
}

/*
 * An event that was opened has atomics for the times of those that have exited, and
 * so can take time from anywhere. An inherited one takes it only in a callback.
 */
static void credit_times(struct perf_event *event, u64 enabled_ns, u64 running_ns)
{
	if (event->parent) {
		event->total_time_enabled += enabled_ns;
		event->total_time_running += running_ns;
		ev_of(event)->running_ns += running_ns;
	} else {
		atomic64_add(running_ns, &event->child_total_time_running);
		atomic64_add(enabled_ns, &event->child_total_time_enabled);
	}
}

/* With no @event, the time is only noted. */
void gpmu_task_count_credit_missed(struct gpmu_task_count *tc, struct perf_event *event)
{
	raw_spin_lock(&tc->lock);
	note_missing(tc);
	if (event) {
		credit_times(event, tc->missed_ns, 0);
		tc->missed_ns = 0;
	}
	raw_spin_unlock(&tc->lock);
}

/*
 * read() adds up an event and then its inherited ones, under this mutex. What goes
 * meanwhile to one that it has passed is missing from the sum, even if a thread has
 * done that work before it called read(). So leave it for the read to collect.
 */
bool gpmu_is_being_summed(struct perf_event *event)
{
	struct perf_event *root = root_of(event);

	return !list_empty(&root->child_list) && mutex_is_locked(&root->child_mutex);
}

/* Not to child_count, which PERF_EVENT_IOC_RESET would leave. */
void gpmu_task_count_credit(struct gpmu_task_count *tc, struct perf_event *event)
{
	if (tc->unpaid.events)
		local64_add(tc->unpaid.events, &event->count);
	credit_times(event, tc->unpaid.enabled_ns, tc->unpaid.running_ns);
	tc->unpaid = (struct gpmu_credit){};
	gpmu_task_count_credit_missed(tc, event);
}
