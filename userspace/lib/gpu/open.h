/* SPDX-License-Identifier: MIT */
/* perf_event_open(), with its refusals in words. These fail as amdgpu_perf_open() does. */
#ifndef APERF_GPU_OPEN_H
#define APERF_GPU_OPEN_H

#include "gpu/gpu.h"

/* @attr has all but the size, the type and the configs. */
int aperf_open(const struct amdgpu_perf_gpu *gpu, const struct aperf_spec *spec,
	       struct perf_event_attr attr, int group_fd);
/* An event by itself, by a name in the tables. */
int aperf_open_named(const struct amdgpu_perf_gpu *gpu, const char *name, bool disabled);

#endif
