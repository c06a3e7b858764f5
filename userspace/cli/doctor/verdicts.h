/* SPDX-License-Identifier: MIT */
/* What the comparisons say of each block. */
#ifndef AMDGPU_PERF_DOCTOR_VERDICTS_H
#define AMDGPU_PERF_DOCTOR_VERDICTS_H

#include "comparison.h"
#include "probes.h"

/* Adds checks to the report, and returns the verdicts. @survey was counted under a hold. */
json_t *judge_blocks(const struct comparisons *list, const struct probes *survey);

#endif
