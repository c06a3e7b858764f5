/* SPDX-License-Identifier: MIT */
/* Events that Linux itself offers around a GPU: its IOMMU's, and its data fabric's. */
#ifndef APERF_GPU_SYSTEM_H
#define APERF_GPU_SYSTEM_H

#include "gpu/gpu.h"

struct aperf_system_event {
	char name[2 * NAME_MAX];	/* such as "amd_iommu/mem_trans_total/" */
	const char *block, *description;
	struct perf_event_attr attr;	/* only type and the configs */
	int cpu;
};

/* They are spelled as for perf, PMU/TERMS/, and no event of ours has a slash. */
static inline bool is_system_event(const char *name)
{
	return strchr(name, '/');
}

int aperf_system_parse(const struct amdgpu_perf_gpu *gpu, const char *name,
		       struct aperf_system_event *event);
/* Returns how many the GPU has; the caller frees the array. */
int aperf_system_list(const struct amdgpu_perf_gpu *gpu, struct aperf_system_event **events);
/* Returns a descriptor. @attr is as for aperf_open(). */
int aperf_system_open(const struct aperf_system_event *event, struct perf_event_attr attr);

#endif
