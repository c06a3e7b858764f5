/* SPDX-License-Identifier: MIT */
/*
 * doctor's report: one JSON document, which amdgpu-perf-doctor(1) describes.
 * It is printed whole at the end, or else as text, part by part as it grows, so
 * that a machine that hangs has shown how far it got. All of it may go into a
 * public bug report.
 */
#ifndef AMDGPU_PERF_DOCTOR_REPORT_H
#define AMDGPU_PERF_DOCTOR_REPORT_H

#include <jansson.h>

#include "../cli.h"

/* Takes over @versions. With @json, all else that goes to standard output goes to standard error. */
void report_open(bool json, json_t *versions);
/* Returns the exit status. */
int report_close(void);

/* The checks that follow belong under this heading. */
void report_section(const char *heading);

/* Checks. @gpu is NULL for one of the machine. */
void pass(const struct amdgpu_perf_gpu *gpu, const char *format, ...) PRINTF(2);
void note(const struct amdgpu_perf_gpu *gpu, const char *format, ...) PRINTF(2);
/* A note that has a remedy. */
void advise(const struct amdgpu_perf_gpu *gpu, const char *remedy, const char *format, ...) PRINTF(3);
void fail(const struct amdgpu_perf_gpu *gpu, const char *remedy, const char *format, ...) PRINTF(3);

/* Sets a member of a GPU's part of the report, and takes over @value. */
void report_set(const struct amdgpu_perf_gpu *gpu, const char *key, json_t *value);

#define BLOCK_LIST_SIZE	512
/* Adds a blank and the block's name. */
void list_block(char list[BLOCK_LIST_SIZE], unsigned int block);

/* amdgpu_perf_error() without the GPU's PCI address. It lasts until the next call. */
const char *last_error(const struct amdgpu_perf_gpu *gpu);

#endif
