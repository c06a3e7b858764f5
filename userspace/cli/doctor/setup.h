/* SPDX-License-Identifier: MIT */
/* doctor's checks of all that must be in place before anything can count. */
#ifndef AMDGPU_PERF_DOCTOR_SETUP_H
#define AMDGPU_PERF_DOCTOR_SETUP_H

#include "../cli.h"

#define UNGATE_CLOCK \
	"write profile_standard to its power_dpm_force_performance_level, and run this again"

/* These return whether counting is possible. */
bool check_machine(void);
bool check_gpu(const struct amdgpu_perf_gpu *gpu);

bool clock_may_be_gated(const struct amdgpu_perf_gpu *gpu);
void explain_no_clock(const struct amdgpu_perf_gpu *gpu, const char *symptom);

#endif
