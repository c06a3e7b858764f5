/* SPDX-License-Identifier: MIT */
/* What others do to the registers, timed by the host's accesses. */
#ifndef GPUSIM_COLLISIONS_H
#define GPUSIM_COLLISIONS_H

#include <stdbool.h>
#include <stdint.h>
#include <stdio.h>

#define MAX_COLLISIONS	8

struct gpu;

struct collision {
	void (*happen)(struct gpu *gpu, const struct collision *collision);
	uint64_t left;		/* accesses; 0 if the entry is free */
	uint64_t every;		/* or 0 for once */
	uint32_t index;		/* for a move */
	bool sampled;		/* the other profiler has taken a sample */
};

struct collisions {
	struct collision pending[MAX_COLLISIONS];
	struct collision intruder;	/* from the options */
	uint64_t fired;
};

/* False if the option is not the intruder's. */
bool collisions_option(struct gpu *gpu, const char *name, const char *text);

/* The host has begun to use the counters: from now on the intruder comes. */
void collisions_arm_intruder(struct gpu *gpu);

/* An access is over. */
void collisions_step(struct gpu *gpu);

/* gpusim after */
int collisions_command(struct gpu *gpu, char **words, FILE *out);

#endif
