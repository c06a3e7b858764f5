/* SPDX-License-Identifier: MIT */
/* Gives a plan that has its rows its groups and passes. */
#ifndef APERF_COLLECT_PASSES_H
#define APERF_COLLECT_PASSES_H

#include "collect/plan.h"
#include "collect/request.h"

int plan_passes(struct aperf_plan *plan, const struct aperf_request *request,
		const struct amdgpu_perf_gpu *gpu);

#endif
