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
	u16 reads;		/* of registers, to sweep it */
	bool windowed;		/* it may count only while the window is open */
};

/* Who asks. */
struct gpmu_tenant {
	u64 group;
	bool exclusive;		/* it will not share the GPU with another group */
};

struct gpmu_slot {
	struct gpmu_source source;
	u16 reads;
	unsigned int users;
};

/* All zero when empty, but for the limit. */
struct gpmu_slots {
	struct gpmu_block_slots {
		struct gpmu_slot slot[GPMU_MAX_COUNTERS];	/* oldest first */
		unsigned int count;
	} blocks[GPMU_NR_BLOCKS];
	unsigned int all_users, stage_users;
	u8 stages;		/* of the stage users */
	struct gpmu_tenant tenant;	/* of all the users; group 0 once there have been two */
	unsigned int reads, busy_reads;	/* of all slots, and of those with users */
	unsigned int max_reads;		/* beyond which only a group that is alone may go */
};

#define for_each_slot(s, block) \
	for ((s) = (block)->slot; (s) < (block)->slot + (block)->count; (s)++)

int gpmu_slots_take(struct gpmu_slots *slots, const struct gpmu_claim *claim,
		    struct gpmu_tenant tenant);
void gpmu_slots_drop(struct gpmu_slots *slots, const struct gpmu_claim *claim);
void gpmu_slots_evict(struct gpmu_slots *slots, unsigned int block, struct gpmu_slot *idle);
struct gpmu_slot *gpmu_slots_find(struct gpmu_slots *slots, const struct gpmu_claim *claim);

/* These leave the program's stages to the caller. */
void gpmu_slots_lay_out(const struct gpmu_slots *slots, struct gpmu_program *program);
bool gpmu_slots_served(const struct gpmu_slots *slots, const struct gpmu_program *program);
/* The counter of @program that has the source's count, or -ENOENT. */
int gpmu_source_counter(const struct gpmu_program *program, unsigned int block,
			const struct gpmu_source *source);

#endif
