/* SPDX-License-Identifier: MIT */
/* In one run of any load, something of every block, and the laws that the counts must obey. */
#ifndef AMDGPU_PERF_DOCTOR_SURVEY_H
#define AMDGPU_PERF_DOCTOR_SURVEY_H

#include "probes.h"
#include "unknowns.h"

struct survey {
	struct probes blocks;	/* a few events of every block, over all units */
	struct probes parts;	/* three of them unit by unit, and read by themselves */
};

/* These fail as a region's functions do. Free it whatever happens. */
int survey_start(struct survey *survey, const struct amdgpu_perf_gpu *gpu);
int survey_read(struct survey *survey);
void survey_free(struct survey *survey);

/* Returns the counts, for the report. */
json_t *survey_json(const struct survey *survey);
/* With @everywhere, the load must have reached all the units of a die. */
void survey_settle(const struct survey *survey, bool everywhere, struct answers *answers);
void check_laws(const struct survey *survey);

#endif
