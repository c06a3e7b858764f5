/* SPDX-License-Identifier: GPL-2.0-only */
/* The perf layer: one PMU for each GPU. */
#ifndef GPMU_PMU_H
#define GPMU_PMU_H

#include <linux/perf_event.h>

#include "counters/counters.h"

struct gpmu_cpu;
struct gpmu_sysfs;

/*
 * A PMU stays registered until the module goes, even if its GPU goes first:
 * the core cannot unregister one that has events.
 */
struct gpmu {
	struct pmu pmu;
	char name[20];
	char pci_address[20];
	struct gpmu_link *link;
	const struct gpmu_chip *chip;
	struct gpmu_identity identity;
	struct gpmu_counters counters;

	struct gpmu_cpu __percpu *cpus;
	unsigned int cpu;		/* runs all events; changed by CPU hotplug */
	int numa_node;
	struct hlist_node hotplug;

	struct gpmu_sysfs *sysfs;
	bool bound;			/* changed by the link's callbacks */
	struct list_head node;
};

#define to_gpmu(p)	container_of(p, struct gpmu, pmu)

/* pmu.c */
int gpmu_hotplug_init(void);
void gpmu_hotplug_exit(void);
int gpmu_register(struct gpmu *gpmu);
void gpmu_unregister(struct gpmu *gpmu);

/* sysfs.c */
int gpmu_sysfs_init(struct gpmu *gpmu);
void gpmu_sysfs_destroy(struct gpmu *gpmu);
void gpmu_sysfs_set_bound(struct gpmu *gpmu, bool bound);

#endif
