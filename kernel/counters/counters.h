/* SPDX-License-Identifier: GPL-2.0-only */
/* The counters layer: one GPU's hardware counters, shared, as 64-bit totals. */
#ifndef GPMU_COUNTERS_H
#define GPMU_COUNTERS_H

#include <linux/atomic.h>
#include <linux/spinlock.h>

#include "counters/decode.h"

/* All that can make a count inexact. The ABI page describes each. */
#define GPMU_HEALTH(H)		\
	H(missed_callbacks)	\
	H(reprograms)		\
	H(blind_ns)		\
	H(resets)		\
	H(interruptions)	\
	H(foreign_writes)	\
	H(dead_reads)		\
	H(possible_wraps)

#define GPMU_HEALTH_FIELD(name)	atomic64_t name;
struct gpmu_health {
	GPMU_HEALTH(GPMU_HEALTH_FIELD)
};

struct gpmu_reading;

struct gpmu_counters {
	/* Guards all below but health, and is held for every register access. */
	raw_spinlock_t lock;
	bool leased;
	struct gpmu_hw hw;

	struct gpmu_slots wanted;
	struct gpmu_program programmed;
	bool running;		/* the hardware is counting @programmed */
	bool lost;		/* it was, and stopped while events were open */
	bool half_full;		/* a counter must be cleared before it overflows */

	struct gpmu_reading *readings[GPMU_NR_BLOCKS];	/* [counter][unit] */
	u64 latch;		/* numbers what LO and HI hold */
	unsigned int open_batches;
	u64 seen_ns;		/* the last latch, or start, that is known to be good */
	u64 polled_ns;

	struct gpmu_health health;
};

/* An event's use of a counter. */
struct gpmu_count {
	struct gpmu_spec spec;
	unsigned int counter;	/* between claim and release */
};

/*
 * Calls that belong to one instant. They share a latch, so that the members of
 * a group agree, and an event that is removed and added again loses nothing.
 * All zero when empty; gpmu_batch_commit() empties it.
 */
struct gpmu_batch {
	u64 latch;
	bool open;
};

extern const struct gpmu_lease_ops gpmu_counters_lease_ops;

int gpmu_counters_init(struct gpmu_counters *c, struct gpmu_link *link,
		       const struct gpmu_family *family, const struct gpmu_topology *topology);
void gpmu_counters_destroy(struct gpmu_counters *c);

/*
 * These never sleep or wake anything, so the scheduler may call them. An NMI or
 * a tracer may have interrupted one of them, and must first ask if it can enter.
 */
bool gpmu_counters_can_enter(struct gpmu_counters *c);
int gpmu_count_claim(struct gpmu_counters *c, struct gpmu_batch *batch, struct gpmu_count *count);
void gpmu_count_release(struct gpmu_counters *c, struct gpmu_batch *batch,
			const struct gpmu_count *count);
u64 gpmu_count_total(struct gpmu_counters *c, struct gpmu_batch *batch,
		     const struct gpmu_count *count);
void gpmu_batch_commit(struct gpmu_counters *c, struct gpmu_batch *batch);

#endif
