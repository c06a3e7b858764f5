/* SPDX-License-Identifier: MIT */
/* Tells from the comparisons how each block's counting window behaves; NULL if they do not show. */
#ifndef APERF_DOCTOR_WINDOW_H
#define APERF_DOCTOR_WINDOW_H

#include "doctor/comparison.h"
#include "doctor/doctor.h"

/* ROCm and Mesa */
#define NR_STACKS	2

const char *window_of(const struct aperf_comparisons *list, unsigned int block);
/* Reports each behaviour that some block has, and returns the worst. */
const char *judge_window(const struct aperf_doctor *doctor, const struct aperf_comparisons *list);
/* If any block needs a hold, reports whose work that misses here, and sets their names. */
void judge_reach(const struct aperf_doctor *doctor, const struct aperf_comparisons *list,
		 const char *missed[NR_STACKS]);

#endif
