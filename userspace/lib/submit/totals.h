/* SPDX-License-Identifier: MIT */
/* The events that should show what a load does. */
#ifndef APERF_TOTALS_H
#define APERF_TOTALS_H

#include "submit/generations.h"

#define APERF_MAX_TOTALS	16

/* Sets @totals' events, which it keeps in @events, from the rest of it. */
void aperf_expect_events(struct aperf_load_totals *totals, const struct amdgpu_perf_gpu *gpu,
			 const struct aperf_generation *generation, uint64_t submissions,
			 struct aperf_total events[APERF_MAX_TOTALS]);

#endif
