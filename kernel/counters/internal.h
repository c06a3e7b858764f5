/* SPDX-License-Identifier: GPL-2.0-only */
/* Shared by the files of the counters layer. Most of it needs the GPU's lock. */
#ifndef GPMU_COUNTERS_INTERNAL_H
#define GPMU_COUNTERS_INTERNAL_H

#include "counters/vcounter.h"

/* The counters that hold a count. */
#define for_each_counter(id, counter, program)						\
	for ((id) = 0; (id) < GPMU_NR_BLOCKS; (id)++)					\
		for ((counter) = 0; (program)->used[id] >> (counter); (counter)++)	\
			if ((program)->used[id] & ~(program)->levels[id] & BIT(counter))

/*
 * One latch, and the units that are read under it. All zero to begin with. Units
 * are only marked until the sweep ends, and then read in the order of the route.
 */
struct gpmu_sweep {
	struct gpmu_plan plan;
	u64 latched_ns;			/* 0 if there was nothing to read */
	u16 to_check[GPMU_NR_BLOCKS];	/* counters whose select is to be read back */
	u16 checked[GPMU_NR_BLOCKS];

	bool clock_lost;

	/* For window.c */
	DECLARE_BITMAP(windowed, GPMU_NR_BLOCKS);	/* those whose window is to be judged */
	u8 witnessed[GPMU_NR_BLOCKS];	/* dies whose windowed witnesses are read too */

	/* What it has seen, for overflow.c */
	bool half_full, saturated;
	unsigned int narrow;		/* readings of 32 bits */
	u32 peak;			/* the highest of those */
};

/* What the readings hold of one count. */
struct gpmu_total {
	u64 sum;		/* 0 for as long as no counter counts it */
	u64 until_ns;		/* they lack nothing from before then */
	bool running;		/* a counter is counting it */
};

/* What some counters of a block showed on one die, in the current sweep if it has read them. */
struct gpmu_die_readings {
	u64 sum;
	bool full;		/* a unit's 32 bits are all set */
};

/* sweep.c: the last value of each counter of each unit */
int gpmu_readings_init(struct gpmu_counters *c);
void gpmu_readings_destroy(struct gpmu_counters *c);
void gpmu_readings_clear(struct gpmu_counters *c);
struct gpmu_total gpmu_readings_total(struct gpmu_counters *c, const struct gpmu_spec *spec);
struct gpmu_die_readings gpmu_readings_of_die(struct gpmu_counters *c, unsigned int id,
					      unsigned long counters, unsigned int xcc);
void gpmu_mark_witnesses(struct gpmu_counters *c, unsigned int id, u16 counters,
			 unsigned long xccs);
void gpmu_mark_counter(struct gpmu_counters *c, struct gpmu_sweep *sweep, unsigned int id,
		       unsigned int counter, const struct gpmu_spec *spec);
/* Returns false if the block is out of reach. */
bool gpmu_mark_spec(struct gpmu_counters *c, struct gpmu_sweep *sweep,
		    const struct gpmu_spec *spec);
/* It has dealt with any error that it returns. */
int gpmu_sweep_run(struct gpmu_counters *c, struct gpmu_sweep *sweep);

/* budget.c */
void gpmu_budget_charge(struct gpmu_counters *c, unsigned long reads);

/* counts.c. What a count gains in a time that is doubted stays, but the time is lost. */
void gpmu_vcounter_doubt(struct gpmu_vcounter *vc, u64 from_ns, u64 until_ns);
void gpmu_vcounters_doubt(struct gpmu_counters *c, const unsigned long *blocks, u64 from_ns,
			  u64 until_ns);
bool gpmu_vcounters_save(struct gpmu_counters *c);
void gpmu_vcounters_restart(struct gpmu_counters *c);
void gpmu_vcounters_start_late(struct gpmu_counters *c);

/* overflow.c */
int gpmu_overflow_note(const struct gpmu_counters *c, struct gpmu_sweep *sweep, unsigned int id,
		       u64 before, u64 value);
void gpmu_overflow_check(struct gpmu_counters *c, const struct gpmu_sweep *sweep);
void gpmu_overflow_resume(struct gpmu_counters *c);
void gpmu_overflow_evict_idle(struct gpmu_counters *c);
void gpmu_overflow_restart(struct gpmu_counters *c, u64 now);
void gpmu_poll(struct gpmu_counters *c, bool wide);
bool gpmu_poll_if_due(struct gpmu_counters *c);

/* window.c */
void gpmu_program_lay_out(struct gpmu_counters *c, u8 stages);
bool gpmu_windows_make_room(struct gpmu_counters *c);
void gpmu_windows_poll_if_due(struct gpmu_counters *c);
void gpmu_windows_mark_busy(struct gpmu_counters *c, struct gpmu_sweep *sweep);
bool gpmu_windows_mark_windowed(struct gpmu_counters *c, struct gpmu_sweep *sweep);
void gpmu_windows_check(struct gpmu_counters *c, const struct gpmu_sweep *sweep);

/*
 * faults.c. The errors are those of hw.h, -EOVERFLOW, -ENOLINK for a block out of
 * reach, and -ENODATA for a closed window.
 */
void gpmu_faults_init(struct gpmu_faults *faults);
void gpmu_fault_report(struct gpmu_counters *c, int err);
void gpmu_fault_defer_log(struct gpmu_counters *c, int err);
void gpmu_faults_log(struct gpmu_counters *c);
void gpmu_faults_back_off(struct gpmu_faults *faults);
bool gpmu_faults_may_retry(const struct gpmu_faults *faults);
void gpmu_faults_reset_backoff(struct gpmu_faults *faults);

/* Whether a sequence may begin. */
static inline bool gpmu_counters_may_access(const struct gpmu_counters *c)
{
	return c->leased && !gpmu_device_is_recovering(c->hw.gdev);
}

/* counters.c */
void gpmu_counters_fault(struct gpmu_counters *c, int err);
bool gpmu_counters_sync(struct gpmu_counters *c);

#endif
