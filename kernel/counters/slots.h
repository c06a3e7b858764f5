/* SPDX-License-Identifier: GPL-2.0-only */
/*
 * The allocator: which selector each counter should have, and for how many
 * users. It touches no hardware and takes no lock, so group validation runs
 * it on a scratch copy.
 */
#ifndef GPMU_SLOTS_H
#define GPMU_SLOTS_H

#include "hw/hw.h"

/* What an event needs. Events with equal claims share a counter. */
struct gpmu_claim {
	u8 block;
	u8 counters;		/* that the block has */
	u16 selector;
	u8 stages;		/* 0: the stage filter does not affect it */
};

/* All zero when empty. */
struct gpmu_slots {
	struct gpmu_program program;
	unsigned int users[GPMU_NR_BLOCKS][GPMU_MAX_COUNTERS];
	unsigned int stage_users;
};

int gpmu_slots_take(struct gpmu_slots *slots, const struct gpmu_claim *claim);
void gpmu_slots_drop(struct gpmu_slots *slots, const struct gpmu_claim *claim,
		     unsigned int counter);

#endif
