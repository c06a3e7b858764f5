/* SPDX-License-Identifier: GPL-2.0-only */
/*
 * The allocator: which selectors each block should count, and for how many
 * users. It touches no hardware and takes no lock, so group validation runs
 * it on a scratch copy.
 */
#ifndef GPMU_SLOTS_H
#define GPMU_SLOTS_H

#include "hw/hw.h"

/* What takes up a counter, or two. Events with the same source share them. */
struct gpmu_source {
	u16 selector;
	u16 accumulator;	/* if not 0, the next counter selects this and has the count */
	bool even;		/* it must start in an even counter, as every pair does */
};

/* What an event needs. */
struct gpmu_claim {
	u8 block;
	u8 counters;		/* that the block has */
	struct gpmu_source source;
	u8 stages;		/* 0: the stage filter does not affect it */
};

struct gpmu_slot {
	struct gpmu_source source;
	bool awaited;		/* its users will be back, so it is given up last */
	unsigned int users;
};

/* All zero when empty. */
struct gpmu_slots {
	struct gpmu_block_slots {
		struct gpmu_slot slot[GPMU_MAX_COUNTERS];	/* oldest first */
		unsigned int count;
	} blocks[GPMU_NR_BLOCKS];
	unsigned int all_users, stage_users;
	u8 stages;		/* of the stage users */
	u64 tenant;		/* of all the users */
};

#define for_each_slot(s, block) \
	for ((s) = (block)->slot; (s) < (block)->slot + (block)->count; (s)++)

/* The GPU has one tenant at a time: 0 for all who share it, or the id of one who will not. */
int gpmu_slots_take(struct gpmu_slots *slots, const struct gpmu_claim *claim, u64 tenant);
void gpmu_slots_drop(struct gpmu_slots *slots, const struct gpmu_claim *claim);
struct gpmu_slot *gpmu_slots_find(struct gpmu_slots *slots, const struct gpmu_claim *claim);

/* These leave the program's stages to the caller. */
void gpmu_slots_lay_out(const struct gpmu_slots *slots, struct gpmu_program *program);
bool gpmu_slots_served(const struct gpmu_slots *slots, const struct gpmu_program *program);
/* The counter of @program that has the source's count, or -ENOENT. */
int gpmu_source_counter(const struct gpmu_program *program, unsigned int block,
			const struct gpmu_source *source);

#endif
