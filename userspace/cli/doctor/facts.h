/* SPDX-License-Identifier: MIT */
/* What doctor reads of the machine and its GPUs. None of it names a person or a board. */
#ifndef AMDGPU_PERF_DOCTOR_FACTS_H
#define AMDGPU_PERF_DOCTOR_FACTS_H

#include <jansson.h>

#include "../cli.h"

#define BLOCK(name)	AMDGPU_PERF_BLOCK_##name

/* The first line of a file, in a buffer that lasts until the next call; "" if there is none. */
const char *first_line(const char *format, ...) PRINTF(1);
bool exists(const char *path);
/* A file in the directory of the GPU's PMU, or 0. */
uint64_t pmu_number(const struct amdgpu_perf_gpu *gpu, const char *file);
const char *power_level(const struct amdgpu_perf_gpu *gpu);
/* The sum of the files in health/, less closed_window. */
uint64_t other_faults(const struct amdgpu_perf_gpu *gpu);

json_t *versions(void);
/* These add to the report: what the GPU is, and its health/ by now. */
void describe_gpu(const struct amdgpu_perf_gpu *gpu);
void describe_health(const struct amdgpu_perf_gpu *gpu);

#endif
