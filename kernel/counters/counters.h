/* SPDX-License-Identifier: GPL-2.0-only */
/* The counters layer: one GPU's hardware counters, shared, as 64-bit counts. */
#ifndef GPMU_COUNTERS_H
#define GPMU_COUNTERS_H

#include <linux/atomic.h>
#include <linux/list.h>
#include <linux/ratelimit.h>
#include <linux/spinlock.h>

#include <asm/local64.h>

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
	H(closed_window)

#define GPMU_HEALTH_FIELD(name)	atomic64_t name;
struct gpmu_health {
	GPMU_HEALTH(GPMU_HEALTH_FIELD)
};

/* The module's parameters. Documentation/loading.rst describes them. */
struct gpmu_tuning {
	unsigned int max_reads;
	unsigned int wrap_us;
	bool wary;
	bool self_test;
};

#define GPMU_NR_FAULTS	8

struct gpmu_faults {
	u64 retry_ns;		/* when lost counters may be restarted; 0 if they never were lost */
	u64 wait_ns;
	/* These two need no lock. */
	unsigned long untold;	/* causes that are due for the log */
	struct ratelimit_state limits[GPMU_NR_FAULTS];
};

struct gpmu_reading;

/* The pace of the counters that have only 32 bits. */
struct gpmu_narrow {
	unsigned int readings;	/* that are programmed */
	u64 polled_ns;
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
	bool lost;		/* it was, and stopped while events were open */
	bool proven;		/* by the self-test, since the GPU was last out of our hands */
	bool mute;		/* it failed the last one */
	bool half_full;		/* a counter must be cleared before it overflows */
	bool filter_awaited;	/* a resident needs the programmed stages */

	struct list_head open;		/* all counts */
	struct list_head counting;	/* counts that have a tap */
	struct list_head residents;	/* counts that come and go with a task */

	struct gpmu_reading *readings[GPMU_NR_BLOCKS];	/* [counter][unit] */
	u16 *marks;		/* by rank: the counters that the next sweep is to read */
	unsigned long *marked;	/* the ranks that have a mark */
	unsigned int turn;	/* of the block whose select is checked */
	u64 swept_ns;		/* when the last sweep ended */
	u64 programmed_ns;
	u64 seen_ns;		/* the last latch, or start, that is known to be good */
	u64 polled_ns;		/* all of them */
	struct gpmu_narrow narrow;
	struct gpmu_window windows[GPMU_NR_BLOCKS];
	DECLARE_BITMAP(crowded, GPMU_NR_BLOCKS);	/* those with no counter left for a witness */
	bool room_made;		/* a slot has left since, so that a witness may fit now */
	u64 windows_polled_ns;

	struct gpmu_faults faults;
	struct gpmu_health health;
	atomic64_t closed_windows[GPMU_NR_BLOCKS];	/* health's closed_window, by block */

	/* Whoever holds the window open must hear of each pass through the reset state. */
	atomic64_t restarts;
	bool restart_untold;
	void (*restarted)(struct gpmu_counters *c);	/* optional; from a timer, unlocked */
};

/* What one perf_event_open() counts, for as long as any of its taps is on. */
struct gpmu_count {
	struct gpmu_spec spec;
	struct list_head taps;		/* that are on; the first gets what is counted */
	struct list_head open, counting, resident;
	u64 base;			/* the sum of its readings, when last accounted for */
	u64 earned;			/* by a reprogramming, and not yet handed to a tap */
};

/* On whose behalf a tap is read. */
enum gpmu_reader {
	GPMU_NO_READER,
	GPMU_OWN_THREAD,
	GPMU_OTHER_READER,
};

/*
 * Where a count goes: the event that was opened, or one inherited from it.
 * Only the CPU that runs the event uses the members after @node.
 */
struct gpmu_tap {
	struct gpmu_count *count;
	local64_t *value;
	struct list_head node;		/* in the count's taps */
	struct list_head queued;	/* in a batch */
	struct gpmu_tenant tenant;
	bool holds;			/* a share of a counter */
	bool on, update;		/* what the batch is to do */
	enum gpmu_reader reader;	/* for whom the batch is to read it */
};

/*
 * Changes and reads that belong to one instant on one CPU. Nothing reaches the
 * hardware until the commit, which takes one latch and reprograms at most once.
 * So a group's members agree, and to remove a tap and add it again is free.
 */
struct gpmu_batch {
	struct list_head taps;
};

/* counters.c */
extern const struct gpmu_lease_ops gpmu_counters_lease_ops;

int gpmu_counters_init(struct gpmu_counters *c, struct gpmu_link *link,
		       const struct gpmu_chip *chip, const struct gpmu_topology *topology,
		       const struct gpmu_tuning *tuning);
void gpmu_counters_destroy(struct gpmu_counters *c);
/* The most register reads that a change of groups takes, unless one group needs more. */
unsigned int gpmu_counters_worst_reads(const struct gpmu_counters *c);

/*
 * A resident has its counter programmed now, so that no context switch has to.
 * Returns -ENXIO, and logs why, if the self-test says that it could not count.
 */
int gpmu_count_open(struct gpmu_counters *c, struct gpmu_count *count, bool resident);
void gpmu_count_close(struct gpmu_counters *c, struct gpmu_count *count);

/*
 * taps.c. These never sleep or wake anything, so the scheduler may call them.
 * The two reads may also come from an NMI or a tracer, which can have
 * interrupted any of them; then the value stays as it is, and health shows it.
 */
void gpmu_tap_init(struct gpmu_tap *tap, struct gpmu_count *count, local64_t *value);
int gpmu_tap_add(struct gpmu_counters *c, struct gpmu_batch *batch, struct gpmu_tap *tap,
		 struct gpmu_tenant tenant);
void gpmu_tap_remove(struct gpmu_batch *batch, struct gpmu_tap *tap, bool update);
void gpmu_tap_queue_read(struct gpmu_counters *c, struct gpmu_batch *batch, struct gpmu_tap *tap,
			 enum gpmu_reader reader);
void gpmu_tap_read(struct gpmu_counters *c, struct gpmu_tap *tap, enum gpmu_reader reader);
void gpmu_batch_commit(struct gpmu_counters *c, struct gpmu_batch *batch);

#endif
