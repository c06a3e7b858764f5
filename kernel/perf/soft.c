// SPDX-License-Identifier: GPL-2.0-only
/*
 * Before Linux 6.2 the CPU's PMU has a task's hardware context to itself, so
 * task-bound events live in the software context. The core brackets each of
 * those by itself, never a group; this file keeps a group to one instant.
 */
#include "compat.h"
#include "perf/pmu.h"

/*
 * A new context points to the PMU of its first event until its task next runs,
 * which may be after we have been unloaded. So let a software event be first.
 */
int gpmu_soft_prepare(struct task_struct *task)
{
	struct perf_event_attr attr = {
		.type		= PERF_TYPE_SOFTWARE,
		.size		= sizeof(attr),
		.config		= PERF_COUNT_SW_DUMMY,
		.disabled	= 1,
	};
	struct perf_event *first;

	if (!lacks_software_context(task))
		return 0;
	first = perf_event_create_kernel_counter(&attr, -1, task, NULL, NULL);
	return IS_ERR(first) ? PTR_ERR(first) : perf_event_release_kernel(first);
}

/* The next of our events after @event in its group that is in @state, or NULL. */
static struct perf_event *next_member(struct perf_event *event, enum perf_event_state state)
{
	struct list_head *head = &event->group_leader->sibling_list;
	struct perf_event *member = event;

	list_for_each_entry_continue(member, head, sibling_list)
		if (member->pmu == event->pmu && member->state == state)
			return member;
	return NULL;
}

/* Hold the batch open from the first member to the last, or until the core has undone them. */
int gpmu_soft_add(struct perf_event *event, int flags)
{
	struct gpmu_cpu *cpu = this_gpmu_cpu(event->pmu);
	int err = gpmu_add(event, flags);

	if (err)
		return err;
	event->hw.state = 0;
	if (!cpu->joined++)
		gpmu_disable(event->pmu);
	if (!next_member(event, PERF_EVENT_STATE_INACTIVE)) {
		cpu->joined = 0;
		gpmu_enable(event->pmu);
	}
	return 0;
}

/*
 * A leader that is being closed leaves its siblings running, and looks no
 * different, so here no batch can be held open. Instead the first member to go
 * reads them all, and those that follow it make do with that.
 */
void gpmu_soft_del(struct perf_event *event, int flags)
{
	struct perf_event *member = event, *leader = event->group_leader;
	struct gpmu_cpu *cpu = this_gpmu_cpu(event->pmu);
	bool follows = leader->state != PERF_EVENT_STATE_ACTIVE;
	bool update = !follows || !(event->hw.state & PERF_HES_UPTODATE);

	gpmu_tap_remove(&cpu->batch, tap_of(event), update);
	if (update && (follows || event == leader)) {
		while ((member = next_member(member, PERF_EVENT_STATE_ACTIVE))) {
			gpmu_tap_queue_read(&to_gpmu(event->pmu)->counters, &cpu->batch,
					    tap_of(member), GPMU_OTHER_READER);
			member->hw.state = PERF_HES_UPTODATE;
		}
	}
	if (cpu->joined && !--cpu->joined)
		gpmu_enable(event->pmu);
}
