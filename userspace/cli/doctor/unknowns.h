/* SPDX-License-Identifier: MIT */
/* The questions of Documentation/unknowns.rst that counts can answer. */
#ifndef AMDGPU_PERF_DOCTOR_UNKNOWNS_H
#define AMDGPU_PERF_DOCTOR_UNKNOWNS_H

#include "../cli.h"

enum unknown {
	HOST_COUNTS,
	CLOCK_RUNS,
	WINDOW_IS_OPEN,
	NEEDS_NO_SQG_BITS,
	NEEDS_NO_HOLD,
	HOLD_REACHES_GRAPHICS,
	HOLD_REACHES_COMPUTE,
	OUTLASTS_REPROGRAMMING,
	ENDS_WITH_HOLD,
	HOLD_IS_QUIET,
	BUSY_IS_UNWINDOWED,
	NO_SILENCE_MISSED,
	NO_FALSE_ALARM,
	FILTER_SPARES_L2,
	GRAPHICS_LATCH,
	EVERY_CU,
	EVERY_CHANNEL,
	MEMORY_SIDE,
	NR_UNKNOWNS
};

/* One GPU's. It starts as all zero. */
struct answers {
	struct {
		bool asked, yes, no;
	} to[NR_UNKNOWNS];
};

/* Records evidence for an answer, and against it. One case against outweighs all for. */
void settle(struct answers *answers, enum unknown unknown, bool yes, bool no);
void report_answers(const struct amdgpu_perf_gpu *gpu, const struct answers *answers);

#endif
