/* SPDX-License-Identifier: MIT */
/* What doctor needs to know of holds. */
#ifndef APERF_COUNT_HOLD_H
#define APERF_COUNT_HOLD_H

#include "gpu/gpu.h"

/* Whether any hold of the GPU is open, in this process or another. */
bool aperf_hold_exists(const struct amdgpu_perf_gpu *gpu);
/* Whether a hold that reaches our own loads also reaches the compute work of Mesa. */
bool aperf_hold_reaches_mesa(const struct amdgpu_perf_gpu *gpu);

#endif
