/* SPDX-License-Identifier: MIT */
/* Events that Linux itself offers around a GPU: its IOMMU's, and its data fabric's. */
#ifndef AMDGPU_PERF_SYSTEM_H
#define AMDGPU_PERF_SYSTEM_H

#include <limits.h>
#include <linux/perf_event.h>
#include <stdbool.h>

#include <amdgpu-perf/amdgpu-perf.h>

struct system_event {
	char name[2 * NAME_MAX];	/* such as "amd_iommu/mem_trans_total/" */
	const char *block, *description;
	struct perf_event_attr attr;	/* only type and the configs */
	unsigned int selector;
	int cpu;
};

/* They are spelled as for perf, PMU/TERMS/, and no event of ours has a slash. */
bool is_system_event(const char *name);
/* Returns NULL, or one line that says why the GPU has no such event. */
const char *system_encode(const struct amdgpu_perf_gpu *gpu, const char *name,
			  struct system_event *event);
/* Returns how many the GPU has; the caller frees the array. */
size_t system_list(const struct amdgpu_perf_gpu *gpu, struct system_event **events);

#endif
