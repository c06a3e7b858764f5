/* SPDX-License-Identifier: MIT */
/* What the comparisons say of each block. */
#ifndef APERF_DOCTOR_VERDICTS_H
#define APERF_DOCTOR_VERDICTS_H

#include "doctor/comparison.h"
#include "doctor/doctor.h"
#include "doctor/probes.h"

struct aperf_block_verdict {
	enum {
		BLOCK_NOT_OFFERED, BLOCK_UNTESTED, BLOCK_RIGHT, BLOCK_RIGHT_WITH_HOLD, BLOCK_WRONG,
		BLOCK_SILENT,
	} kind;
	bool advanced;		/* if it is untested */
	unsigned int rings;	/* the kinds on which it needs a hold */
	double factor;		/* by which it is wrong */
	const char *remedy, *window;	/* may be NULL */
};

/* Reports on each block too. @survey was counted under a hold. */
void judge_blocks(const struct aperf_doctor *doctor, const struct aperf_comparisons *list,
		  const struct aperf_probes *survey,
		  struct aperf_block_verdict verdicts[GPMU_NR_BLOCKS]);

#endif
