/* SPDX-License-Identifier: MIT */
/* A survey counts something of every block under one run of a load, whose totals may be unknown. */
#ifndef APERF_DOCTOR_SURVEY_H
#define APERF_DOCTOR_SURVEY_H

#include "doctor/doctor.h"
#include "doctor/probes.h"

struct aperf_survey {
	struct aperf_probes blocks;	/* a few events of every block, over all units */
	struct aperf_probes units;	/* three of them unit by unit, and read by themselves */
	int error;			/* of the start or the read, and its message */
	char message[APERF_ERROR_SIZE];
};

/* These fail as a region's functions do; the read also if the start has. Free it in any case. */
int aperf_survey_start(struct aperf_survey *survey, const struct amdgpu_perf_gpu *gpu);
int aperf_survey_read(struct aperf_survey *survey);
void aperf_survey_free(struct aperf_survey *survey);

/* Reports on a survey under a load of the user's. */
void aperf_survey_judge(struct aperf_doctor *doctor, const struct aperf_survey *survey);
/* With @everywhere, the load must have reached all the units of a die. */
void survey_answer(struct aperf_doctor *doctor, const struct aperf_survey *survey, bool everywhere);

#endif
