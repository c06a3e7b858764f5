/* SPDX-License-Identifier: MIT */
/* The parts of amdgpu-perf doctor. All that it prints may go into a public bug report. */
#ifndef AMDGPU_PERF_DOCTOR_H
#define AMDGPU_PERF_DOCTOR_H

#include <linux/perf_event.h>
#include <stdbool.h>

#include "cli.h"

#define NR_BLOCK_IDS	256
#define BLOCK(name)	AMDGPU_PERF_BLOCK_##name

#define UNGATE_CLOCK \
	"write profile_standard to its power_dpm_force_performance_level, and run this again"

static inline unsigned int block_of(const struct perf_event_attr *attr)
{
	return FIELD_OF(AMDGPU_PERF_BLOCK, attr->config);
}

enum verdict { PASSED, NOTED, FAILED };

/* A line of the report. A failure's remedy follows it. */
void report(enum verdict verdict, const char *format, ...) PRINTF(2);
void remedy(const char *text);

/* The first line of a file, in a buffer that lasts until the next call; "" if there is none. */
const char *first_line(const char *format, ...) PRINTF(1);

/* doctor-setup.c. The checks return whether counting is possible. */
bool check_machine(void);
bool check_gpu(const struct amdgpu_perf_gpu *gpu);
const char *power_level(const struct amdgpu_perf_gpu *gpu);
bool clock_may_be_gated(const struct amdgpu_perf_gpu *gpu);
void explain_no_clock(const struct amdgpu_perf_gpu *gpu, const char *symptom);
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
struct findings {
	const struct exam *exam;
	unsigned int number;
	bool probed[NR_BLOCK_IDS], alive[NR_BLOCK_IDS];
	bool clock;	/* a count of cycles advanced */
};

/* The list of names ends with NULL, and that of blocks with NR_BLOCK_IDS. */
bool any_name_advanced(const struct findings *f, const char *const *names);
bool any_block_alive(const struct findings *f, const unsigned int *blocks);
#define ANY_ADVANCED(f, ...)	any_name_advanced(f, (const char *[]){ __VA_ARGS__, NULL })
#define ANY_ALIVE(f, ...)	any_block_alive(f, (unsigned int[]){ __VA_ARGS__, NR_BLOCK_IDS })

void exam_judge(const struct exam *exam);

/* doctor-life.c */
struct life {
	bool busy, drew;
	bool shaders_count;	/* all of their blocks that the load used */
	bool graphics_count;	/* any of them */
};

struct life check_life(const struct findings *f);

#endif
