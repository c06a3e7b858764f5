/* SPDX-License-Identifier: MIT */
/* doctor's report as text. */
#ifndef AMDGPU_PERF_DOCTOR_TEXT_H
#define AMDGPU_PERF_DOCTOR_TEXT_H

#include <jansson.h>

void text_heading(const char *heading);
/*
 * Prints the @key that the report has just gained, unless that is for JSON alone.
 * For a member of a GPU, @part is all of that GPU's.
 */
void text_print(const char *key, const json_t *part);

#endif
