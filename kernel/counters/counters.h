/* SPDX-License-Identifier: GPL-2.0-only */
/* The counters layer: one GPU's hardware counters, shared, as 64-bit counts. */
#ifndef GPMU_COUNTERS_H
#define GPMU_COUNTERS_H

#include <linux/atomic.h>
#include <linux/list.h>
#include <linux/ratelimit.h>
#include <linux/spinlock.h>

#include "counters/decode.h"

/* All that can make a count inexact. The ABI page describes each. */
#define GPMU_HEALTH(H)		\
	H(missed_callbacks)	\
	H(reprograms)		\
	H(blind_ns)		\
	H(resets)		\
	H(interruptions)	\
	H(pauses)		\
	H(clock_losses)		\
	H(failed_self_tests)	\
	H(foreign_writes)	\
	H(dead_reads)		\
	H(possible_wraps)	\
	H(saturations)		\
	H(closed_window)	\
	H(throttled)

#define GPMU_HEALTH_FIELD(name)	atomic64_t name;
struct gpmu_health {
	GPMU_HEALTH(GPMU_HEALTH_FIELD)
};

/* The module's parameters. amdgpu-perf-load(1) describes them. */
struct gpmu_tuning {
	unsigned int max_reads;
	unsigned int wrap_us;
	bool self_test;
};

#define GPMU_NR_FAULTS	9

struct gpmu_faults {
	u64 retry_ns;		/* when lost counters may be restarted; 0 if they never were lost */
	u64 wait_ns;
	/* These two need no lock. */
	unsigned long unlogged;	/* causes that are due for the log */
	struct ratelimit_state limits[GPMU_NR_FAULTS];
};

struct gpmu_reading;

/* The pace of the counters that have only 32 bits. */
struct gpmu_narrow {
	unsigned int readings;	/* that are programmed */
	DECLARE_BITMAP(blocks, GPMU_NR_BLOCKS);	/* that have those */
	u64 polled_ns;
	u32 polled_cycles;	/* the GPU's, at that time */
	u64 stride_ns;		/* in which the fastest gains an eighth of its range */
};

/* A block's witnesses, which window.c explains. Each mask has a bit for a counter. */
struct gpmu_window {
	u16 windowed;		/* its own; 0 if none of its events is windowed */
	u16 busy;		/* one of @busy_block; 0 if none was spare */
	u8 busy_block;
	bool precise;		/* all the work that it sees should advance the others */
	u64 swept_ns;		/* when the busy witness was last read for it */
	struct gpmu_window_sums {
		u64 busy, windowed;	/* the witnesses' */
		u64 events;		/* that of the block's windowed events */
		bool full;		/* a windowed witness has all its 32 bits set */
	} dies[GPMU_MAX_XCCS];	/* at the last look */
};

struct gpmu_counters {
	/* Guards all below but the atomics, every count, and every register access. */
	raw_spinlock_t lock;
	bool leased;
	struct gpmu_hw hw;
	const struct gpmu_tuning *tuning;

	struct gpmu_slots wanted;
	struct gpmu_program programmed;
	bool running;		/* the hardware is counting @programmed */
	bool needs_restart;	/* it was, and stopped while events were open */
	bool self_test_passed;	/* by the self-test, since the GPU was last out of our hands */
	bool self_test_failed;	/* it failed the last one */
	bool half_full;		/* a counter must be cleared before it overflows */
	unsigned int restore_tries;	/* that have failed, in the last leases */
	bool deferred;		/* a reprogramming is waiting for somebody else to finish */

	struct list_head open;		/* all counts */
	struct list_head started;	/* those that are started */
	bool late_start;	/* one of those may have had no reading since */
	u64 late_retry_ns;
	u64 requested_ns;	/* just before counts were last read */
	u64 saved_ns;		/* just before they were last read for a reprogramming */
	u64 budget_paid_ns;	/* when the budget is out of debt; may be read without the lock */

	struct gpmu_reading *readings[GPMU_NR_BLOCKS];	/* [counter][unit] */
	u16 *marks;		/* by rank: the counters that the next sweep is to read */
	unsigned long *marked;	/* the ranks that have a mark */
	u64 programmed_ns;
	u64 seen_ns;		/* the last latch, or start, that is known to be good */
	u64 polled_ns;		/* all of them */
	struct gpmu_narrow narrow;
	struct gpmu_window windows[GPMU_NR_BLOCKS];
	u64 closed_ns[GPMU_NR_BLOCKS];	/* when each was found closed; 0 if seen open since */
	DECLARE_BITMAP(lacks_witness, GPMU_NR_BLOCKS);	/* those with no counter left for a witness */
	bool room_made;		/* a slot has left since, so that a witness may fit now */
	u64 windows_polled_ns;

	struct gpmu_faults faults;
	struct gpmu_health health;
	atomic64_t closed_windows[GPMU_NR_BLOCKS];	/* health's closed_window, by block */

	/* Whoever holds the window open must hear of each pass through the reset state. */
	atomic64_t restarts;
	bool notify_restart;
	void (*restarted)(struct gpmu_counters *c);	/* optional; from a timer, unlocked */
};

/* counters.c */
extern const struct gpmu_lease_ops gpmu_counters_lease_ops;

int gpmu_counters_init(struct gpmu_counters *c, struct gpmu_device *gdev,
		       const struct gpmu_chip *chip, const struct gpmu_topology *topology,
		       const struct gpmu_tuning *tuning);
void gpmu_counters_destroy(struct gpmu_counters *c);
/* The most register reads that a change of groups takes, unless one group needs more. */
unsigned int gpmu_counters_worst_reads(const struct gpmu_counters *c);

unsigned long gpmu_counters_lock(struct gpmu_counters *c) __acquires(&c->lock);
void gpmu_counters_unlock(struct gpmu_counters *c, unsigned long flags) __releases(&c->lock);
/* Makes the call under the lock if that is free, and else not at all. Interrupts are off. */
void gpmu_counters_try(struct gpmu_counters *c, void (*call)(struct gpmu_counters *c, void *data),
		       void *data);
/*
 * A read may come from an NMI or a tracer, which can have interrupted the holder of
 * the lock. Then it must make do with the value that it has, and health shows it.
 */
bool gpmu_counters_can_lock(struct gpmu_counters *c);
/* Between these, on this CPU, it cannot either. For a lock that nests in ours. Interrupts are off. */
void gpmu_recursion_enter(void);
void gpmu_recursion_exit(void);

#endif
