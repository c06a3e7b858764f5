/* SPDX-License-Identifier: MIT */
/* The parts of amdgpu-perf doctor. All that it prints may go into a public bug report. */
#ifndef AMDGPU_PERF_DOCTOR_H
#define AMDGPU_PERF_DOCTOR_H

#include <linux/perf_event.h>
#include <stdbool.h>

#include "cli.h"

#define NR_BLOCK_IDS	256

static inline unsigned int block_of(const struct perf_event_attr *attr)
{
	return (attr->config & AMDGPU_PERF_BLOCK) >> __builtin_ctzll(AMDGPU_PERF_BLOCK);
}

enum verdict { PASSED, NOTED, FAILED };

/* A line of the report. A failure's remedy follows it. */
__attribute__((format(printf, 2, 3)))
void report(enum verdict verdict, const char *format, ...);
void remedy(const char *text);

/* The first line of a file, in a buffer that lasts until the next call; "" if there is none. */
__attribute__((format(printf, 1, 2)))
const char *first_line(const char *format, ...);

/* doctor-setup.c. Each returns whether counting is possible. */
bool check_machine(void);
bool check_gpu(const struct amdgpu_perf_gpu *gpu);
const char *power_level(const struct amdgpu_perf_gpu *gpu);
void time_a_read(const struct amdgpu_perf_gpu *gpu);

/* doctor-probes.c: what is counted under the load. */
#define NR_SPLIT_EVENTS	3
extern const char *const split_events[NR_SPLIT_EVENTS];

struct probes {
	char **names;
	uint64_t *counts;
	size_t count;
	struct amdgpu_perf_region *region;
};

struct exam {
	struct amdgpu_perf_gpu *gpu;
	struct probes blocks;	/* a few events of every block, over all units */
	struct probes parts;	/* the split events, unit by unit, and read by themselves */
	char *doubt;		/* why the counts may be inexact, or NULL */
};

void exam_start(struct exam *exam, struct amdgpu_perf_gpu *gpu);
void exam_finish(struct exam *exam);
void exam_free(struct exam *exam);

/* doctor-judge.c */
void exam_judge(const struct exam *exam);

#endif
