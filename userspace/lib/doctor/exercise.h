/* SPDX-License-Identifier: MIT */
/* The counters under the loads whose totals are known. */
#ifndef APERF_DOCTOR_EXERCISE_H
#define APERF_DOCTOR_EXERCISE_H

#include "doctor/survey.h"
#include "doctor/verdicts.h"
#include "doctor/window.h"

/* The results. It starts as all zero. Probes have counts only if their @counted is true. */
struct aperf_exercise {
	struct aperf_probes idle, during_hold;	/* while no load ran */
	struct aperf_survey closed, held;
	struct aperf_probes filtered;		/* with a stage filter that the load does not pass */
	struct aperf_comparisons comparisons;

	bool judged;				/* all loads ran, and so the rest is set */
	struct aperf_block_verdict blocks[GPMU_NR_BLOCKS];
	const char *window, *hold_misses[NR_STACKS];
};

void aperf_exercise_run(struct aperf_doctor *doctor, struct aperf_exercise *results);
void aperf_exercise_free(struct aperf_exercise *results);

#endif
