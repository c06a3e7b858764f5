/* SPDX-License-Identifier: MIT */
/* Blocks that stayed silent under a load that must have used them. */
#ifndef AMDGPU_PERF_DOCTOR_LIFE_H
#define AMDGPU_PERF_DOCTOR_LIFE_H

#include "probes.h"
#include "unknowns.h"

/* Adds what the others need. */
void add_life_probes(struct probes *probes);
/* A windowed event of @block that any shader advances if it loads from memory; or NULL. */
const char *event_for_loads(const struct amdgpu_perf_gpu *gpu, unsigned int block);
/* Whether a count of cycles advanced. */
bool clock_ran(const struct probes *probes);
/* Returns whether the load ran shaders, and all the blocks that they used counted. */
bool check_life(const struct probes *probes, struct answers *answers);

#endif
