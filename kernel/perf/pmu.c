// SPDX-License-Identifier: GPL-2.0-only
/* perf's callbacks. A GPU belongs to no CPU, so this is an uncore PMU. */
#include "log.h"

#include <linux/capability.h>
#include <linux/cpuhotplug.h>
#include <linux/module.h>
#include <linux/slab.h>

#include "compat.h"
#include "perf/pmu.h"

/* A batch spans the outermost pmu_disable(), transaction or callback. Interrupts are off. */
struct gpmu_cpu {
	unsigned int depth;
	struct gpmu_batch batch;
};

/*
 * A rotation reads every counter in use, with interrupts off. On Vega10 that is
 * up to 2,500 reads, too many to make at every tick as the core would.
 */
#define ROTATION_MS	20

static enum cpuhp_state hotplug_state;

static struct gpmu_batch *batch_open(struct gpmu *gpmu)
{
	struct gpmu_cpu *cpu = this_cpu_ptr(gpmu->cpus);

	cpu->depth++;
	return &cpu->batch;
}

static void batch_close(struct gpmu *gpmu)
{
	struct gpmu_cpu *cpu = this_cpu_ptr(gpmu->cpus);

	if (!--cpu->depth)
		gpmu_batch_commit(&gpmu->counters, &cpu->batch);
}

static void gpmu_disable(struct pmu *pmu)
{
	batch_open(to_gpmu(pmu));
}

static void gpmu_enable(struct pmu *pmu)
{
	batch_close(to_gpmu(pmu));
}

static void gpmu_start_txn(struct pmu *pmu, unsigned int flags)
{
	batch_open(to_gpmu(pmu));
}

/* Cannot fail: add() has already refused what does not fit. */
static int gpmu_commit_txn(struct pmu *pmu)
{
	batch_close(to_gpmu(pmu));
	return 0;
}

static u64 event_total(struct perf_event *event)
{
	struct gpmu *gpmu = to_gpmu(event->pmu);
	u64 total = gpmu_count_total(&gpmu->counters, batch_open(gpmu), event->pmu_private);

	batch_close(gpmu);
	return total;
}

static void gpmu_read(struct perf_event *event)
{
	u64 total;

	if ((event->hw.state & PERF_HES_STOPPED) ||
	    !gpmu_counters_can_enter(&to_gpmu(event->pmu)->counters))
		return;
	total = event_total(event);
	local64_add(total - local64_xchg(&event->hw.prev_count, total), &event->count);
}

static void gpmu_start(struct perf_event *event, int flags)
{
	local64_set(&event->hw.prev_count, event_total(event));
	event->hw.state = 0;
}

/* The hardware runs on, so a count that is not updated now never can be. */
static void gpmu_stop(struct perf_event *event, int flags)
{
	gpmu_read(event);
	event->hw.state = PERF_HES_STOPPED | PERF_HES_UPTODATE;
}

static int gpmu_add(struct perf_event *event, int flags)
{
	struct gpmu *gpmu = to_gpmu(event->pmu);
	int err = gpmu_count_claim(&gpmu->counters, batch_open(gpmu), event->pmu_private);

	event->hw.state = PERF_HES_STOPPED | PERF_HES_UPTODATE;
	if (!err && (flags & PERF_EF_START))
		gpmu_start(event, PERF_EF_RELOAD);
	batch_close(gpmu);
	return err;
}

static void gpmu_del(struct perf_event *event, int flags)
{
	struct gpmu *gpmu = to_gpmu(event->pmu);
	struct gpmu_batch *batch = batch_open(gpmu);

	gpmu_stop(event, PERF_EF_UPDATE);
	gpmu_count_release(&gpmu->counters, batch, event->pmu_private);
	batch_close(gpmu);
}

static bool member_fits(struct gpmu_slots *trial, struct perf_event *member, struct pmu *pmu)
{
	const struct gpmu_count *count = member->pmu_private;

	if (member->pmu != pmu)
		return is_software_event(member);
	return gpmu_slots_take(trial, &count->spec.claim) >= 0;
}

/* Would the group fit if it had the GPU to itself? */
static int validate_group(struct perf_event *event)
{
	struct perf_event *sibling, *leader = event->group_leader;
	struct gpmu_slots *trial;
	bool fits;

	if (leader == event)
		return 0;
	trial = kzalloc(sizeof(*trial), GFP_KERNEL);
	if (!trial)
		return -ENOMEM;

	fits = member_fits(trial, leader, event->pmu) && member_fits(trial, event, event->pmu);
	for_each_sibling_event(sibling, leader)
		fits = fits && member_fits(trial, sibling, event->pmu);
	kfree(trial);
	return fits ? 0 : -EINVAL;
}

static int validate_attr(struct perf_event *event)
{
	const struct perf_event_attr *attr = &event->attr;
	bool task = event->attach_state & PERF_ATTACH_TASK;

	/*
	 * Counts show what other users run, so they need system-wide privilege,
	 * which the core asks only of CPU-bound events. perf retries a refusal
	 * with exclude_kernel; only EACCES then makes it explain the remedy.
	 */
	if ((task || attr->exclude_kernel) && !perfmon_capable())
		return -EACCES;
	/* The counters raise no interrupt. */
	if (is_sampling_event(event))
		return -EOPNOTSUPP;
	/* The core's own check of these comes after we have woken the GPU. */
	if (event_has_any_exclude_flag(event) || attr->config2 || attr_config3(attr))
		return -EINVAL;
	return task ? -EOPNOTSUPP : 0;
}

static void gpmu_event_destroy(struct perf_event *event)
{
	gpmu_link_put(to_gpmu(event->pmu)->link);
	kfree(event->pmu_private);
}

static int gpmu_event_init(struct perf_event *event)
{
	struct gpmu *gpmu = to_gpmu(event->pmu);
	struct gpmu_count *count;
	int err;

	if (event->attr.type != event->pmu->type)
		return -ENOENT;
	err = validate_attr(event);
	if (err)
		return err;

	count = kzalloc(sizeof(*count), GFP_KERNEL);
	if (!count)
		return -ENOMEM;
	event->pmu_private = count;
	err = gpmu_decode(&gpmu->counters.hw, event->attr.config, event->attr.config1,
			  &count->spec) ?: validate_group(event) ?: gpmu_link_get(gpmu->link);
	if (err) {
		kfree(count);
		return err;
	}

	event->cpu = READ_ONCE(gpmu->cpu);
	event->destroy = gpmu_event_destroy;
	return 0;
}

/* Any CPU will do, but register reads are quicker from the GPU's own node. */
static int gpmu_cpu_offline(unsigned int cpu, struct hlist_node *node)
{
	struct gpmu *gpmu = hlist_entry(node, struct gpmu, hotplug);
	unsigned int target;

	if (cpu != gpmu->cpu)
		return 0;
	target = cpumask_local_spread(0, gpmu->numa_node);
	if (target == cpu)
		target = cpumask_local_spread(1, gpmu->numa_node);
	if (target != cpu) {
		/* The core takes the events off for a grace period. */
		if (pmu_has_events(&gpmu->pmu, cpu))
			atomic64_inc(&gpmu->counters.health.interruptions);
		WRITE_ONCE(gpmu->cpu, target);
		perf_pmu_migrate_context(&gpmu->pmu, cpu, target);
	}
	return 0;
}

int __init gpmu_hotplug_init(void)
{
	int state = cpuhp_setup_state_multi(CPUHP_AP_ONLINE_DYN, "perf/amdgpu:online", NULL,
					    gpmu_cpu_offline);

	if (state < 0)
		return state;
	hotplug_state = state;
	return 0;
}

void gpmu_hotplug_exit(void)
{
	cpuhp_remove_multi_state(hotplug_state);
}

int gpmu_register(struct gpmu *gpmu)
{
	int err;

	gpmu->pmu = (struct pmu){
		.module		= THIS_MODULE,
		.task_ctx_nr	= perf_invalid_context,
		.capabilities	= PERF_PMU_CAP_NO_EXCLUDE | PERF_PMU_CAP_NO_INTERRUPT,
		.hrtimer_interval_ms = ROTATION_MS,
		.event_init	= gpmu_event_init,
		.pmu_disable	= gpmu_disable,
		.pmu_enable	= gpmu_enable,
		.start_txn	= gpmu_start_txn,
		.commit_txn	= gpmu_commit_txn,
		.cancel_txn	= gpmu_enable,
		.add		= gpmu_add,
		.del		= gpmu_del,
		.start		= gpmu_start,
		.stop		= gpmu_stop,
		.read		= gpmu_read,
	};
	gpmu->cpus = alloc_percpu(struct gpmu_cpu);
	if (!gpmu->cpus)
		return -ENOMEM;
	err = gpmu_sysfs_init(gpmu);
	if (err)
		goto free_cpus;

	/* Without a CPU the hotplug callback leaves the PMU alone, as it must until registered. */
	gpmu->cpu = nr_cpu_ids;
	err = cpuhp_state_add_instance_nocalls(hotplug_state, &gpmu->hotplug);
	if (err)
		goto destroy_sysfs;

	cpus_read_lock();
	gpmu->cpu = cpumask_local_spread(0, gpmu->numa_node);
	err = perf_pmu_register(&gpmu->pmu, gpmu->name, -1);
	if (err)
		gpmu->cpu = nr_cpu_ids;
	cpus_read_unlock();
	if (!err)
		return 0;

	cpuhp_state_remove_instance_nocalls(hotplug_state, &gpmu->hotplug);
destroy_sysfs:
	gpmu_sysfs_destroy(gpmu);
free_cpus:
	free_percpu(gpmu->cpus);
	return err;
}

/*
 * perf_pmu_unregister() frees the PMU's contexts with two things still in them:
 * the rotation timer, and software events that were once in a group with ours.
 * Those do not pin this module, so all we can do is wait for them to close.
 */
static void drain(struct gpmu *gpmu)
{
	unsigned int cpu;

	for_each_possible_cpu(cpu) {
		if (pmu_has_events(&gpmu->pmu, cpu))
			pr_warn("%s: waiting for the other members of its events' groups to close\n",
				gpmu->name);
		while (pmu_has_events(&gpmu->pmu, cpu))
			schedule_timeout_idle(HZ / 10);
		hrtimer_cancel(&pmu_context(&gpmu->pmu, cpu)->hrtimer);
	}
}

void gpmu_unregister(struct gpmu *gpmu)
{
	cpuhp_state_remove_instance_nocalls(hotplug_state, &gpmu->hotplug);
	drain(gpmu);
	perf_pmu_unregister(&gpmu->pmu);
	gpmu_sysfs_destroy(gpmu);
	free_percpu(gpmu->cpus);
}
