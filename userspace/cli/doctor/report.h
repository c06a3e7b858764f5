/* SPDX-License-Identifier: MIT */
/*
 * doctor's report: one JSON document, which amdgpu-perf-doctor(1) describes. It is printed
 * whole at the end, or else as text, check by check.
 */
#ifndef APERF_CLI_DOCTOR_REPORT_H
#define APERF_CLI_DOCTOR_REPORT_H

#include "common/json.h"
#include "doctor/doctor.h"

/* Takes over @versions. With @json, all else that goes to standard output goes to standard error. */
void report_open(bool json, json_t *versions);
/* The checks that follow belong under this heading. */
void report_section(const char *heading);
/* As struct aperf_doctor wants it. */
void report_check(const struct amdgpu_perf_gpu *gpu, enum aperf_verdict verdict, const char *remedy,
		  const char *text);
/* Adds the members of @object to a GPU's part of the report, and frees it. */
void report_add(const struct amdgpu_perf_gpu *gpu, json_t *object);
void report_answers(const struct aperf_doctor *doctor);
/* Returns the exit status. */
int report_close(void);

#endif
