/* SPDX-License-Identifier: MIT */
/* The engines that run submissions, as the rest of the model sees them. */
#ifndef GPUSIM_ENGINES_H
#define GPUSIM_ENGINES_H

#include <stdbool.h>
#include <stdint.h>

struct gpu;
struct platform;

/* A ring that waits does so for somebody else: the guest, or another ring. */
enum progress { IDLE, WAITING, BUSY };

/* What "gpusim fault" makes go wrong with dispatches, in the order of its words. */
enum fault { NO_FAULT, HANG, CORRUPT, FORGET };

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

#endif
