/* SPDX-License-Identifier: MIT */
/* The counters under the loads whose totals are known. */
#ifndef AMDGPU_PERF_DOCTOR_EXERCISE_H
#define AMDGPU_PERF_DOCTOR_EXERCISE_H

#include "unknowns.h"

void check_exercise(const struct amdgpu_perf_gpu *gpu, struct answers *answers);

#endif
