/* SPDX-License-Identifier: MIT */
/* The questions of Documentation/unknowns.rst that counts can answer. */
#ifndef APERF_DOCTOR_UNKNOWNS_H
#define APERF_DOCTOR_UNKNOWNS_H

#include <stdbool.h>

enum aperf_unknown {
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

/* One case against an answer of yes outweighs all cases for it. */
struct aperf_answer {
	bool asked, yes, no;
};

struct aperf_question {
	const char *name, *text;
};

const struct aperf_question *aperf_question(enum aperf_unknown unknown);

#endif
