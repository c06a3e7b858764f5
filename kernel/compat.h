/* SPDX-License-Identifier: GPL-2.0-only */
/* All that differs between the kernels that the module builds for. */
#ifndef GPMU_COMPAT_H
#define GPMU_COMPAT_H

#include <linux/perf_event.h>
#include <linux/version.h>

#if LINUX_VERSION_CODE >= KERNEL_VERSION(6, 3, 0)
#define attr_config3(attr)	((attr)->config3)
#else
#define attr_config3(attr)	0
#endif

/* A PMU's context on one CPU, and whether any event lives in it. */
#if LINUX_VERSION_CODE >= KERNEL_VERSION(6, 2, 0)
static inline struct perf_cpu_pmu_context *pmu_context(struct pmu *pmu, int cpu)
{
	void *at = per_cpu_ptr((void __percpu __force *)pmu->cpu_pmu_context, cpu);

	/* It became a pointer in the middle of the stable series, so go by its size. */
	return sizeof(*pmu->cpu_pmu_context) == sizeof(void *) ? *(void **)at : at;
}

static inline bool pmu_has_events(struct pmu *pmu, int cpu)
{
	return READ_ONCE(pmu_context(pmu, cpu)->epc.nr_events);
}
#else
static inline struct perf_cpu_context *pmu_context(struct pmu *pmu, int cpu)
{
	return per_cpu_ptr(pmu->pmu_cpu_context, cpu);
}

static inline bool pmu_has_events(struct pmu *pmu, int cpu)
{
	return refcount_read(&pmu_context(pmu, cpu)->ctx.refcount) > 1;
}
#endif

/* PREEMPT_RT's locks have no such list. The module builds there, but refuses to load. */
#ifdef CONFIG_PREEMPT_RT
#define lock_waiters(lock)	((struct list_head *)(lock))
#else
#define lock_waiters(lock)	(&(lock)->wait_list)
#endif

#endif
