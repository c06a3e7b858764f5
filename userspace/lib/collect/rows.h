/* SPDX-License-Identifier: MIT */
/* From a request's names to one GPU's rows, and the events that each needs. */
#ifndef APERF_COLLECT_ROWS_H
#define APERF_COLLECT_ROWS_H

#include "collect/plan.h"
#include "collect/request.h"

/* Adds the rows of one item. If @lenient, what the GPU lacks is left out; else that fails. */
int plan_rows(struct aperf_plan *plan, struct aperf_request *request,
	      const struct amdgpu_perf_gpu *gpu, const struct aperf_item *item, bool lenient);

#endif
