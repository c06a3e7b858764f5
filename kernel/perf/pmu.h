/* SPDX-License-Identifier: GPL-2.0-only */
/*
 * The perf layer. A GPU belongs to no CPU, so amdgpuN is an uncore PMU. The core
 * binds no task to one of those, so it passes such events to a helper, gputaskN.
 */
#ifndef GPMU_PMU_H
#define GPMU_PMU_H

#include <linux/perf_event.h>

#include "counters/counters.h"

struct gpmu_sysfs;

/* Used by its CPU alone, with interrupts off. */
struct gpmu_cpu {
	struct gpmu_batch batch;	/* spans the outermost pmu_disable() or transaction */
	unsigned int depth;
	bool reading;			/* in a read transaction */
	unsigned int joined;		/* members of a software group that is half added */
};

/* Allocated by itself, as it may have to outlast the module. */
struct gpmu_task_pmu {
	struct pmu pmu;
	struct gpmu *gpmu;
	char name[20];
	bool had_company;	/* an event was closed with others still in its part of a context */
};

/*
 * A PMU stays registered until the module goes, even if its GPU goes first:
 * the core cannot unregister one that has events.
 */
struct gpmu {
	struct pmu pmu;
	struct gpmu_task_pmu *task;
	unsigned int number;
	char name[20];
	struct gpmu_link *link;
	const struct gpmu_chip *chip;
	struct gpmu_identity identity;
	struct gpmu_counters counters;

	struct gpmu_cpu __percpu *cpus;
	unsigned int cpu;		/* runs CPU-bound events; changed by CPU hotplug */
	int numa_node;
	struct hlist_node hotplug;

	struct gpmu_sysfs *sysfs;
	bool bound;			/* changed by the link's callbacks */
	struct list_head node;
};

static inline struct gpmu *to_gpmu(struct pmu *pmu)
{
	if (pmu->task_ctx_nr == perf_invalid_context)
		return container_of(pmu, struct gpmu, pmu);
	return container_of(pmu, struct gpmu_task_pmu, pmu)->gpmu;
}

static inline struct gpmu_cpu *this_gpmu_cpu(struct pmu *pmu)
{
	return this_cpu_ptr(to_gpmu(pmu)->cpus);
}

static inline struct gpmu_tap *tap_of(struct perf_event *event)
{
	return event->pmu_private;
}

/* event.c */
int gpmu_event_init(struct perf_event *event);
int gpmu_task_event_init(struct perf_event *event);

/* hotplug.c */
int gpmu_hotplug_init(void);
void gpmu_hotplug_exit(void);
int gpmu_hotplug_register(struct gpmu *gpmu);
void gpmu_hotplug_remove(struct gpmu *gpmu);
void gpmu_hotplug_forget(struct perf_event *event);

/* The event was disabled, and is enabled only because the core is moving it to another CPU. */
static inline bool gpmu_hotplug_parked(struct perf_event *event)
{
	return !list_empty_careful(&event->active_entry);
}

/* pmu.c */
void gpmu_disable(struct pmu *pmu);
void gpmu_enable(struct pmu *pmu);
int gpmu_add(struct perf_event *event, int flags);
int gpmu_register(struct gpmu *gpmu);
void gpmu_unregister(struct gpmu *gpmu);

/* soft.c */
int gpmu_soft_prepare(struct task_struct *task);
int gpmu_soft_add(struct perf_event *event, int flags);
void gpmu_soft_del(struct perf_event *event, int flags);

/* sysfs.c */
int gpmu_sysfs_init(struct gpmu *gpmu);
void gpmu_sysfs_registered(struct gpmu *gpmu);
void gpmu_sysfs_destroy(struct gpmu *gpmu);
void gpmu_sysfs_set_bound(struct gpmu *gpmu, bool bound);

#endif
