// SPDX-License-Identifier: GPL-2.0-only
/*
 * The core's read(). It comes for a user's system call, which is always answered,
 * and for samples and BPF programs, which must keep to the GPU's budget.
 */
#include "perf/event.h"

/* With @whole, each running member of the group; else @event alone. */
#define for_each_reader(member, event, whole)						\
	for ((member) = (whole) ? first_member(event) : (event); (member);		\
	     (member) = (whole) ? next_member(event, member) : NULL)			\
		if ((member)->state == PERF_EVENT_STATE_ACTIVE)

static void read_members(struct gpmu_counters *c, struct perf_event *event, bool whole,
			 bool by_user)
{
	enum gpmu_priority priority = by_user ? GPMU_READ_FORCED : GPMU_READ_BUDGETED;
	const struct gpmu_kind *kind = kind_of(event);
	unsigned long irqs = gpmu_counters_lock(c);
	struct perf_event *member;
	bool later = false;
	LIST_HEAD(requested);

	/* The last holder of the lock may have spent the budget. */
	if (!gpmu_budget_allows(c, priority))
		goto unlock;
	for_each_reader(member, event, whole) {
		if (by_user)
			kind->note_time(ev_of(member));
		if (kind->needs_read(ev_of(member), by_user))
			gpmu_vcounter_request(ev_of(member)->vc, &requested);
	}
	gpmu_vcounters_read(c, &requested, priority);
	for_each_reader(member, event, whole) {
		kind->credit(ev_of(member), by_user);
		ev_of(member)->read_ahead = later;
		later |= member == event;
	}
unlock:
	gpmu_counters_unlock(c, irqs);
}

void gpmu_read(struct perf_event *event)
{
	struct gpmu_counters *c = to_gpmu(event->pmu)->counters;
	bool in_group = this_gpmu_cpu(event->pmu)->reading;
	struct gpmu_event *ev = ev_of(event);
	/* The core updates an event's time before it reads it for a user, and only then. */
	bool by_user = event->total_time_running != ev->running_ns;

	if (!gpmu_counters_can_lock(c))
		return;
	/* The core reads a group member by member. The first has read them all at one instant. */
	if (ev->read_ahead && !by_user) {
		ev->read_ahead = false;
		return;
	}
	if (by_user || in_group)
		read_members(c, event, in_group, true);
	else if (kind_of(event)->needs_read(ev, false) && gpmu_budget_allows(c, GPMU_READ_BUDGETED))
		read_members(c, event, is_sampling_event(event->group_leader), false);
}
