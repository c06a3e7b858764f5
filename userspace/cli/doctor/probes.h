/* SPDX-License-Identifier: MIT */
/* Events that doctor counts at once. It never lets them hold the window. */
#ifndef AMDGPU_PERF_DOCTOR_PROBES_H
#define AMDGPU_PERF_DOCTOR_PROBES_H

#include <jansson.h>

#include "../cli.h"

/* A list that ends with NULL. */
#define NAMES(...)	((const char *const[]){ __VA_ARGS__, NULL })

/* Starts as all zero, but for @gpu. */
struct probes {
	const struct amdgpu_perf_gpu *gpu;
	char **names;
	size_t count;
	uint64_t *counts;
	struct amdgpu_perf_region *region;
};

/* Unless the chip lacks the event, or it does not fit. Returns whether it is there now. */
bool probes_add(struct probes *probes, const char *name);
void probes_add_all(struct probes *probes, const char *const *names);
bool probes_add_selector(struct probes *probes, unsigned int block, unsigned int selector);
/* One for each unit. They share a counter with @event. */
void probes_add_parts(struct probes *probes, const char *event);
/* Events that are likely to advance, of each block that has none yet. */
void probes_add_other_blocks(struct probes *probes);

/* These fail as a region's functions do. The first start opens the events. */
int probes_start(struct probes *probes);
int probes_read(struct probes *probes);
/* Leaves the counters to others, and keeps the counts. */
void probes_stop(struct probes *probes);
void probes_free(struct probes *probes);

/* 0 for an event that is not among them. */
uint64_t count_of(const struct probes *probes, const char *name);
bool any_probed(const struct probes *probes, const char *const *names);
bool any_advanced(const struct probes *probes, const char *const *names);
bool block_probed(const struct probes *probes, unsigned int block);
bool block_advanced(const struct probes *probes, unsigned int block);

struct parts {
	uint64_t sum;
	unsigned int silent;	/* units, on the dies where any counted */
};

struct parts parts_of(const struct probes *probes, const char *event);
/* Each event's count, by name. */
json_t *counts_json(const struct probes *probes);

#endif
