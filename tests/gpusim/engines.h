/* SPDX-License-Identifier: MIT */
/* The engines that run submissions, as the rest of the model sees them. */
#ifndef GPUSIM_ENGINES_H
#define GPUSIM_ENGINES_H

#include <stdbool.h>
#include <stdint.h>
#include <stdio.h>

struct gpu;
struct platform;

/* A ring that waits does so for somebody else: the guest, or another ring. */
enum progress { IDLE, WAITING, BUSY };

/* What is made to go wrong with dispatches. */
enum fault { NO_FAULT, HANG, CORRUPT, FORGET, NR_FAULTS };

struct engines {
	const struct platform *platform;
	struct processor *processors;	/* up to one without a ring; NULL on a bare GPU */
	struct l2_line *l2;
	uint32_t l2_epoch;
	enum progress progress;		/* of the busiest ring */
	bool interrupt;			/* raised, and not yet passed on */
	enum fault fault;
};

/* rings.c */
void rings_reset(struct gpu *gpu, const struct platform *platform);
void rings_written(struct gpu *gpu, uint32_t reg);
void rings_doorbell(struct gpu *gpu, uint32_t offset, uint64_t position);
void rings_work(struct gpu *gpu);

/* faults.c */
bool faults_option(struct gpu *gpu, const char *name, const char *text);
int faults_command(struct gpu *gpu, char **words, FILE *out);

#endif
