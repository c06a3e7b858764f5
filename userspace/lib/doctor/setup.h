/* SPDX-License-Identifier: MIT */
/* The checks of all that must be in place before anything can count. */
#ifndef APERF_DOCTOR_SETUP_H
#define APERF_DOCTOR_SETUP_H

#include "doctor/doctor.h"

#define UNGATE_CLOCK \
	"write profile_standard to its power_dpm_force_performance_level, and run this again"

/* These return whether counting is possible. */
bool aperf_check_machine(const struct aperf_doctor *doctor);
bool aperf_check_gpu(struct aperf_doctor *doctor);

/* The GPU's power level as it is now, in @level. */
const char *power_level(const struct amdgpu_perf_gpu *gpu, char level[POWER_LEVEL_SIZE]);
bool clock_may_be_gated(const struct amdgpu_perf_gpu *gpu);
void explain_no_clock(const struct aperf_doctor *doctor, const char *symptom);

#endif
