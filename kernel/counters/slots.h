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
	unsigned int all_users, stage_users;
	u64 tenant;			/* of all the users */
	u16 awaited[GPMU_NR_BLOCKS];	/* counters whose users will be back: taken last */
};

/* The counter of @program that has the claim's selector, or -ENOENT. */
int gpmu_claim_counter(const struct gpmu_program *program, const struct gpmu_claim *claim);

/* The GPU has one tenant at a time: 0 for all who share it, or the id of one who will not. */
int gpmu_slots_take(struct gpmu_slots *slots, const struct gpmu_claim *claim, u64 tenant);
void gpmu_slots_drop(struct gpmu_slots *slots, const struct gpmu_claim *claim);

#endif
