/* SPDX-License-Identifier: MIT */
/* Finds the blocks that stayed silent under a load that must have used them. */
#ifndef APERF_DOCTOR_ACTIVITY_H
#define APERF_DOCTOR_ACTIVITY_H

#include "doctor/doctor.h"
#include "doctor/probes.h"

/* Adds the probes that the other functions need. */
void add_activity_probes(struct aperf_probes *probes);
/* A windowed event of @block that any shader advances if it loads from memory; or NULL. */
const char *event_for_loads(const struct amdgpu_perf_gpu *gpu, unsigned int block);
/* Whether a count of cycles advanced. */
bool clock_ran(const struct aperf_probes *probes);
/* Returns whether the load ran shaders, and all the blocks that they used counted. */
bool check_activity(struct aperf_doctor *doctor, const struct aperf_probes *probes);

#endif
