/* SPDX-License-Identifier: MIT */
/* Regions, for the library's own use. */
#ifndef APERF_COUNT_REGION_H
#define APERF_COUNT_REGION_H

#include "count/doubts.h"

/* As amdgpu_perf_region_open(), for events that are known to fit in one group. */
int aperf_region_open(const struct amdgpu_perf_gpu *gpu, const struct aperf_spec *specs,
		      size_t count, struct amdgpu_perf_region **region);
/* Those of the last read. */
const struct aperf_doubts *aperf_region_doubts(const struct amdgpu_perf_region *region);

#endif
