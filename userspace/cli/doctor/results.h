/* SPDX-License-Identifier: MIT */
/* What doctor counted, as JSON. */
#ifndef APERF_CLI_DOCTOR_RESULTS_H
#define APERF_CLI_DOCTOR_RESULTS_H

#include "common/json.h"
#include "doctor/loads.h"

/* NULL if it was not counted. */
json_t *survey_json(const struct aperf_survey *survey);
json_t *exercise_json(const struct aperf_exercise *exercise);

#endif
