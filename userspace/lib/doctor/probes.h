/* SPDX-License-Identifier: MIT */
/* A probe is an event that doctor counts. Probes never hold the window themselves. */
#ifndef APERF_DOCTOR_PROBES_H
#define APERF_DOCTOR_PROBES_H

#include "chips/slots.h"
#include "count/region.h"

/* A list that ends with NULL. */
#define NAMES(...)	((const char *const[]){ __VA_ARGS__, NULL })

struct aperf_probe {
	char name[AMDGPU_PERF_NAME_SIZE];
	struct aperf_spec spec;
	uint64_t count;
};

/* Probes that count together, as one region. It starts as all zero, but for @gpu. */
struct aperf_probes {
	const struct amdgpu_perf_gpu *gpu;
	struct aperf_probe *all;
	size_t count;
	uint64_t ns;		/* that the counts cover */
	bool counted;		/* they have been read */

	struct gpmu_slots slots;
	int error;		/* in adding one; the start fails with it */
	struct amdgpu_perf_region *region;
};

#define for_each_probe(probe, probes)	for_each(probe, (probes)->all, (probes)->count)

/* Unless the chip lacks the event, or it does not fit. Returns whether it is there now. */
bool probes_add(struct aperf_probes *probes, const char *name);
void probes_add_all(struct aperf_probes *probes, const char *const *names);
bool probes_add_selector(struct aperf_probes *probes, unsigned int block, unsigned int selector);
/* One for each unit. They share a counter. */
void probes_add_units(struct aperf_probes *probes, const char *event);
/* Events that are likely to advance, of each block that has none yet. */
void probes_add_other_blocks(struct aperf_probes *probes);

/* These fail as a region's functions do. The first start opens the events. */
int probes_start(struct aperf_probes *probes);
int probes_read(struct aperf_probes *probes);
/* Closes the events, and keeps the counts. */
void probes_close(struct aperf_probes *probes);
void probes_free(struct aperf_probes *probes);

/* 0 for an event that is not among them. */
uint64_t count_of(const struct aperf_probes *probes, const char *name);
bool any_probed(const struct aperf_probes *probes, const char *const *names);
bool any_advanced(const struct aperf_probes *probes, const char *const *names);
bool block_probed(const struct aperf_probes *probes, unsigned int block);
bool block_advanced(const struct aperf_probes *probes, unsigned int block);

/* Of the probes from probes_add_units() */
struct unit_counts {
	uint64_t sum;
	unsigned int silent;	/* units, on the dies where any counted */
};

struct unit_counts unit_counts_of(const struct aperf_probes *probes, const char *event);

#endif
