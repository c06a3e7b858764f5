// SPDX-License-Identifier: GPL-2.0-only
/* Opening, inheriting and closing an event. Every check comes before the GPU is woken. */
#include <linux/capability.h>
#include <linux/module.h>
#include <linux/slab.h>

#include "compat.h"
#include "perf/pmu.h"

#define KTHREADD_PID	2

/* What an event costs us, in slab sizes, stays within 256 bytes. */
static_assert(sizeof(struct gpmu_count) <= 128 && sizeof(struct gpmu_tap) <= 128);

static bool is_task_bound(const struct perf_event *event)
{
	return event->attach_state & PERF_ATTACH_TASK;
}

static int decode(struct perf_event *event, struct gpmu_spec *spec)
{
	return gpmu_decode(&to_gpmu(event->pmu)->counters.hw, event->attr.config,
			   event->attr.config1, spec);
}

static int validate_attr(struct perf_event *event)
{
	const struct perf_event_attr *attr = &event->attr;

	/*
	 * Counts show what other users run, so they need system-wide privilege,
	 * which the core asks only of CPU-bound events. perf retries a refusal
	 * with exclude_kernel; only EACCES then makes it explain the remedy.
	 */
	if ((is_task_bound(event) || attr->exclude_kernel) && !perfmon_capable())
		return -EACCES;
	/* The counters raise no interrupt. */
	if (is_sampling_event(event))
		return -EOPNOTSUPP;
	/* The core's own check of these comes after we have woken the GPU. */
	if (event_has_any_exclude_flag(event) || attr->config2 || attr_config3(attr) ||
	    attr_config4(attr))
		return -EINVAL;
	return 0;
}

static const struct gpmu_tenant whole_group = { .group = 1 };

/* Before 6.2 another GPU's task-bound events pass for software events. */
static bool member_fits(struct gpmu_slots *trial, struct perf_event *member, struct gpmu *gpmu)
{
	if (member->pmu->module != THIS_MODULE)
		return is_software_event(member);
	return to_gpmu(member->pmu) == gpmu &&
	       !gpmu_slots_take(trial, &tap_of(member)->count->spec.claim, whole_group);
}

/* Would the group fit if it had the GPU to itself? */
static int validate_group(struct perf_event *event, const struct gpmu_claim *claim)
{
	struct perf_event *sibling, *leader = event->group_leader;
	struct gpmu *gpmu = to_gpmu(event->pmu);
	struct gpmu_slots *trial;
	bool fits;

	if (leader == event)
		return 0;
	/*
	 * The core has locked the leader's context. kthreadd locks its own to
	 * fork, and we may wait for it to fork the lease thread.
	 */
	if (is_task_bound(leader) && task_pid_nr(leader->hw.target) == KTHREADD_PID)
		return -EDEADLK;

	trial = kvzalloc(sizeof(*trial), GFP_KERNEL);
	if (!trial)
		return -ENOMEM;

	fits = member_fits(trial, leader, gpmu);
	for_each_sibling_event(sibling, leader)
		fits = fits && member_fits(trial, sibling, gpmu);
	fits = fits && !gpmu_slots_take(trial, claim, whole_group);
	kvfree(trial);
	return fits ? 0 : -EINVAL;
}

static void free_tap(struct perf_event *event)
{
	kfree(tap_of(event));
}

static int add_tap(struct perf_event *event, struct gpmu_count *count)
{
	event->pmu_private = kmalloc(sizeof(struct gpmu_tap), GFP_KERNEL);
	if (!event->pmu_private)
		return -ENOMEM;
	gpmu_tap_init(tap_of(event), count, &event->count);
	return 0;
}

/* Inherited events hold a reference on this one, so they have gone. */
static void close_event(struct perf_event *event)
{
	struct gpmu_count *count = tap_of(event)->count;
	struct gpmu *gpmu = to_gpmu(event->pmu);

	if (is_task_bound(event) && shares_pmu_context(event))
		WRITE_ONCE(gpmu->task->had_company, true);
	gpmu_hotplug_forget(event);
	gpmu_count_close(&gpmu->counters, count);
	gpmu_link_put(gpmu->link);
	kfree(count);
	free_tap(event);
}

static int open_event(struct perf_event *event)
{
	struct gpmu_count *count = kmalloc(sizeof(*count), GFP_KERNEL);
	struct gpmu *gpmu = to_gpmu(event->pmu);
	int err;

	if (!count)
		return -ENOMEM;
	err = add_tap(event, count) ?: decode(event, &count->spec) ?: gpmu_link_get(gpmu->link);
	if (err)
		goto free;
	err = gpmu_count_open(&gpmu->counters, count, is_task_bound(event));
	if (err)
		goto put;
	event->destroy = close_event;
	return 0;

put:
	gpmu_link_put(gpmu->link);
free:
	free_tap(event);
	kfree(count);
	return err;
}

int gpmu_event_init(struct perf_event *event)
{
	struct perf_event *leader = event->group_leader;
	struct gpmu *gpmu = to_gpmu(event->pmu);
	struct gpmu_spec spec;
	int err;

	if (event->attr.type != event->pmu->type)
		return -ENOENT;
	/* For both kinds: the core locks the group for us, but not for a software PMU. */
	err = validate_attr(event) ?: decode(event, &spec) ?: validate_group(event, &spec.claim);
	if (err)
		return err;

	/* The core tries again, with the new type. */
	if (is_task_bound(event)) {
		event->attr.type = gpmu->task->pmu.type;
		event->pmu_private = gpmu;
		return -ENOENT;
	}

	/* Any CPU can read the GPU, so follow a software leader, which we cannot move. */
	event->cpu = leader == event || is_task_bound(leader) ? READ_ONCE(gpmu->cpu) : leader->cpu;
	return open_event(event);
}

int gpmu_task_event_init(struct perf_event *event)
{
	if (event->attr.type != event->pmu->type)
		return -ENOENT;

	/* An error here would fail the measured program's fork(), so nothing is checked. */
	if (event->parent) {
		event->destroy = free_tap;
		return add_tap(event, tap_of(event->parent)->count);
	}

	/* Opened directly, and so past the checks. */
	if (event->pmu_private != to_gpmu(event->pmu))
		return -EINVAL;

	/*
	 * The core gives up at the first group that does not fit, unless the rest
	 * are software. A thread must go on to those that other threads hold, or
	 * they would count all of the work for part of the family's time. Under a
	 * foreign leader this would keep the group from moving to our context.
	 */
	if (event->group_leader->pmu == event->pmu)
		event->event_caps |= PERF_EV_CAP_SOFTWARE;
	return gpmu_soft_prepare(event->hw.target) ?: open_event(event);
}
