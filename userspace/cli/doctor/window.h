/* SPDX-License-Identifier: MIT */
/* Which of the ways that a window may behave the comparisons show. NULL means that they do not. */
#ifndef AMDGPU_PERF_DOCTOR_WINDOW_H
#define AMDGPU_PERF_DOCTOR_WINDOW_H

#include "comparison.h"

const char *window_of(const struct comparisons *list, unsigned int block);
/* Adds a check for each alternative that some block has, and returns the worst. */
const char *judge_window(const struct comparisons *list, const struct amdgpu_perf_gpu *gpu);
/* If any block needs a hold, says whose work that misses on this machine. Returns the names. */
json_t *judge_reach(const struct comparisons *list, const struct amdgpu_perf_gpu *gpu);

#endif
