// SPDX-License-Identifier: GPL-2.0-only
/*
 * CPU-bound events count while the core has them added, and take turns as it says.
 *
 * The core puts every add() and del() between pmu_disable() and pmu_enable(), so
 * those only queue the event in a batch. Its commit takes one latch and reprograms
 * at most once. So a group's members agree, and a del() and an add() cancel.
 */
#include <linux/minmax.h>

#include "perf/event.h"

struct cpu_bound {
	struct gpmu_open open;
	struct gpmu_count count;
	/* The rest belongs to the event's CPU. */
	u64 unjudged_ns;		/* of the core's running time */
	u64 covered_ns, lost_ns;	/* what the count has said of that time so far */
	u64 withheld_ns;		/* of that time, until a later reading decides */
};

static struct cpu_bound *cpu_bound_of(struct gpmu_event *ev)
{
	return container_of(ev, struct cpu_bound, open.ev);
}

static struct gpmu_counters *counters_of(const struct gpmu_event *ev)
{
	return &to_gpmu(ev->event->pmu)->counters;
}

static int cpu_bound_open(struct gpmu_open *open, const struct gpmu_count *like)
{
	open->ev.count = &cpu_bound_of(&open->ev)->count;
	*open->ev.count = *like;
	return gpmu_count_open(counters_of(&open->ev), open->ev.count);
}

static void cpu_bound_close(struct gpmu_open *open, struct gpmu_open *heir)
{
	gpmu_count_close(counters_of(&open->ev), open->ev.count);
}

/* The others still count, for their times: some perfs add those up before they scale. */
static bool is_first_duplicate(struct gpmu_event *ev)
{
	struct gpmu_open *open = &cpu_bound_of(ev)->open;

	return READ_ONCE(open->first) == open;
}

static void cpu_bound_note_time(struct gpmu_event *ev)
{
	cpu_bound_of(ev)->unjudged_ns += gpmu_event_new_time(ev);
}

/*
 * read() adds the time of inherited events, which a CPU-bound event cannot have. It
 * gives a group its leader's times, so a software leader bears its first member's.
 */
static void withhold(struct perf_event *event, s64 ns)
{
	struct perf_event *leader = event->group_leader;

	atomic64_sub(ns, &event->child_total_time_running);
	if (leader != event && (leader->attr.read_format & PERF_FORMAT_GROUP) &&
	    first_member(event) == event)
		atomic64_sub(ns, &leader->child_total_time_running);
}

/*
 * Take what the count does not cover out of the running time. The core's clock is
 * not ours, so ours is used only if something is amiss: the time must be whole if
 * nothing is, 0 if nothing was counted, and never less than at the last read.
 */
static void judge_time(struct cpu_bound *cb, u64 lag_ns)
{
	u64 rest = 0;

	if (cb->unjudged_ns && (cb->lost_ns || lag_ns))
		rest = cb->unjudged_ns - min(cb->covered_ns, cb->unjudged_ns - 1);
	if (rest != cb->withheld_ns)
		withhold(cb->open.ev.event, rest - cb->withheld_ns);
	cb->withheld_ns = cb->lost_ns ? min(lag_ns, rest) : rest;
	cb->unjudged_ns = cb->withheld_ns;
	cb->covered_ns = 0;
	cb->lost_ns = 0;
}

static void add_gain(struct gpmu_event *ev, const struct gpmu_gain *gain)
{
	struct cpu_bound *cb = cpu_bound_of(ev);

	if (is_first_duplicate(ev))
		local64_add(gain->events, &ev->event->count);
	cb->covered_ns += gain->covered_ns;
	cb->lost_ns += gain->lost_ns;
}

static bool cpu_bound_answers(struct gpmu_event *ev, bool by_user)
{
	return gpmu_count_is_started(ev->count) && (by_user || is_first_duplicate(ev));
}

static void cpu_bound_credit(struct gpmu_event *ev, bool by_user)
{
	struct gpmu_gain gain;

	if (!gpmu_count_is_asked(ev->count))
		return;
	gain = gpmu_count_collect(counters_of(ev), ev->count);
	add_gain(ev, &gain);
	/* For a sample the core has not brought the time up to date. */
	if (by_user)
		judge_time(cpu_bound_of(ev), gain.lag_ns);
}

const struct gpmu_kind gpmu_cpu_bound = {
	.size		= sizeof(struct cpu_bound),
	.open		= cpu_bound_open,
	.close		= cpu_bound_close,
	.note_time	= cpu_bound_note_time,
	.answers	= cpu_bound_answers,
	.credit		= cpu_bound_credit,
};

static void release_deleted(struct gpmu_counters *c, struct list_head *batch)
{
	struct gpmu_event *ev;

	list_for_each_entry(ev, batch, queued)
		if (!ev->on)
			gpmu_count_release(c, ev->count);
}

int gpmu_cpu_bound_add(struct perf_event *event, int flags)
{
	struct list_head *batch = &this_gpmu_cpu(event->pmu)->cpu_bound;
	struct gpmu_owner owner = owner_of(event);
	struct gpmu_event *ev = ev_of(event);
	struct gpmu_counters *c = counters_of(ev);
	struct gpmu_count *count = ev->count;

	if (gpmu_hotplug_parked(event) || gpmu_hotplug_parked(event->group_leader))
		return 0;
	if (!count->holds || count->owner.group != owner.group) {
		unsigned long irqs = gpmu_counters_enter(c);

		gpmu_count_release(c, count);
		if (!gpmu_count_take(c, count, owner)) {
			release_deleted(c, batch);
			gpmu_count_take(c, count, owner);
		}
		gpmu_counters_leave(c, irqs);
		if (!count->holds)
			return -EBUSY;
	}
	ev->on = true;
	gpmu_event_queue(ev, batch);
	return 0;
}

/*
 * The event keeps its counter until the batch needs it or ends: most deleted
 * events are added again at once, and another CPU must not get in between.
 */
void gpmu_cpu_bound_del(struct perf_event *event, int flags)
{
	ev_of(event)->on = false;
	gpmu_event_queue(ev_of(event), &this_gpmu_cpu(event->pmu)->cpu_bound);
}

static void stop(struct gpmu_counters *c, struct gpmu_event *ev)
{
	struct gpmu_gain gain = gpmu_count_stop(c, ev->count);

	/* No later reading will decide. */
	gain.lost_ns += gain.lag_ns;
	add_gain(ev, &gain);
	judge_time(cpu_bound_of(ev), 0);
}

static void start_and_stop(struct gpmu_counters *c, struct list_head *batch)
{
	unsigned long irqs = gpmu_counters_enter(c);
	struct gpmu_event *ev;
	LIST_HEAD(asked);

	release_deleted(c, batch);
	list_for_each_entry(ev, batch, queued)
		if (ev->on != gpmu_count_is_started(ev->count))
			gpmu_count_ask(ev->count, &asked);
	gpmu_counts_read(c, &asked, GPMU_DEMANDED);
	list_for_each_entry(ev, batch, queued) {
		if (!gpmu_count_is_asked(ev->count))
			continue;
		if (ev->on)
			gpmu_count_start(c, ev->count);
		else
			stop(c, ev);
	}
	gpmu_counters_leave(c, irqs);
}

/* The core also deletes and adds our events when it switches to a task that has pinned ones. */
void gpmu_cpu_bound_commit(struct gpmu_counters *c, struct list_head *batch)
{
	struct gpmu_event *ev, *next;
	bool changed = false;

	list_for_each_entry(ev, batch, queued) {
		cpu_bound_note_time(ev);
		changed |= ev->on != gpmu_count_is_started(ev->count) || ev->on != ev->count->holds;
	}
	if (changed)
		start_and_stop(c, batch);
	list_for_each_entry_safe(ev, next, batch, queued)
		list_del_init(&ev->queued);
}
