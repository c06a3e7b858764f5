// SPDX-License-Identifier: GPL-2.0-only
/* The CPU that runs a GPU's CPU-bound events, and what happens when it goes offline. */
#include <linux/cpu.h>
#include <linux/cpuhotplug.h>
#include <linux/ktime.h>
#include <linux/moduleparam.h>

#include "compat.h"
#include "perf/event.h"

static enum cpuhp_state hotplug_state;

static unsigned int preferred_cpu = UINT_MAX;
module_param_named(cpu, preferred_cpu, uint, 0444);
MODULE_PARM_DESC(cpu, "the CPU for CPU-bound events (default: one for each GPU, on its node)");

/*
 * Register reads are quicker from the GPU's own node, and each GPU's may take much of
 * a CPU. Gives @leaving if there is no other.
 */
static unsigned int pick_cpu(const struct gpmu *gpmu, unsigned int leaving)
{
	unsigned int cpu = cpumask_local_spread(gpmu->number, gpmu->numa_node);

	if (preferred_cpu < nr_cpu_ids && cpu_online(preferred_cpu) && preferred_cpu != leaving)
		return preferred_cpu;
	return cpu == leaving ? cpumask_local_spread(gpmu->number + 1, gpmu->numa_node) : cpu;
}

/*
 * The CPU that we tell perf to open events on; they then move to the running CPU. Unless it is
 * the first online CPU, perf record cannot map a group, and perf 6.12 drops a task's count.
 */
unsigned int gpmu_hotplug_cpumask(const struct gpmu *gpmu)
{
	return preferred_cpu < nr_cpu_ids ? READ_ONCE(gpmu->cpu) : cpumask_first(cpu_online_mask);
}

static void park_disabled(struct pmu *pmu, unsigned int cpu, struct list_head *events)
{
	struct perf_event_context *ctx = pmu_cpu_events(pmu, cpu);
	struct perf_event *event;

	if (!ctx)
		return;
	raw_spin_lock_irq(&ctx->lock);
	list_for_each_entry(event, &ctx->event_list, event_entry)
		if (event->pmu == pmu && event->state == PERF_EVENT_STATE_OFF)
			list_add(&event->active_entry, events);
	raw_spin_unlock_irq(&ctx->lock);
}

/* Before an event is freed: if it was closed while parked, wait until the move has ended. */
void gpmu_hotplug_forget(struct perf_event *event)
{
	if (gpmu_hotplug_parked(event)) {
		cpus_read_lock();
		cpus_read_unlock();
	}
}

struct move {
	int cpu;
	u64 gap_ns;
};

/* The core stops an event's clock while it moves it, but the GPU has gone on working. */
static void show_gap(struct perf_event *event, void *data)
{
	const struct move *move = data;

	rcu_read_lock();
	if (open_of(event)->moving && is_enabled(event))
		atomic64_add(move->gap_ns, &event->child_total_time_enabled);
	rcu_read_unlock();
	open_of(event)->moving = false;
}

static void mark_moving(struct perf_event *event, void *data)
{
	const struct move *move = data;

	open_of(event)->moving = !is_task_bound(event) && event->cpu == move->cpu;
}

static int gpmu_cpu_offline(unsigned int cpu, struct hlist_node *node)
{
	struct gpmu *gpmu = hlist_entry(node, struct gpmu, hotplug);
	struct perf_event *event, *next;
	struct move move = { cpu };
	unsigned int target;
	LIST_HEAD(disabled);
	u64 start_ns;

	if (cpu != gpmu->cpu)
		return 0;
	target = pick_cpu(gpmu, cpu);
	if (target == cpu)
		return 0;

	/* The core takes the events off for a grace period, and then enables them all. */
	if (pmu_has_events(&gpmu->pmu, cpu))
		gpmu_counters_interrupted(gpmu->counters);
	WRITE_ONCE(gpmu->cpu, target);
	park_disabled(&gpmu->pmu, cpu, &disabled);
	gpmu_opens_for_each(gpmu, mark_moving, &move);
	start_ns = ktime_get_ns();
	perf_pmu_migrate_context(&gpmu->pmu, cpu, target);
	move.gap_ns = ktime_get_ns() - start_ns;
	list_for_each_entry_safe(event, next, &disabled, active_entry) {
		perf_event_disable(event);
		list_del_init_careful(&event->active_entry);
	}
	gpmu_opens_for_each(gpmu, show_gap, &move);
	return 0;
}

/* Registers amdgpuN: its CPU must not go between being picked and there being a PMU to move. */
int gpmu_hotplug_register(struct gpmu *gpmu)
{
	int err;

	gpmu->cpu = nr_cpu_ids;
	err = cpuhp_state_add_instance_nocalls(hotplug_state, &gpmu->hotplug);
	if (err)
		return err;

	cpus_read_lock();
	gpmu->cpu = pick_cpu(gpmu, nr_cpu_ids);
	err = perf_pmu_register(&gpmu->pmu, gpmu->name, -1);
	if (err)
		gpmu->cpu = nr_cpu_ids;
	cpus_read_unlock();
	if (err)
		gpmu_hotplug_remove(gpmu);
	return err;
}

void gpmu_hotplug_remove(struct gpmu *gpmu)
{
	cpuhp_state_remove_instance_nocalls(hotplug_state, &gpmu->hotplug);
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
