/* SPDX-License-Identifier: GPL-2.0-only */
/* The hardware layer: where a block's units are, and the register sequences. */
#ifndef GPMU_HW_H
#define GPMU_HW_H

#include <linux/bitmap.h>
#include <linux/errno.h>
#include <linux/limits.h>

#include "chips/chips.h"
#include "hw/fuses.h"
#include "amdgpu/amdgpu.h"

/* GRBM_GFX_INDEX */
#define GPMU_INDEX_INSTANCE		GENMASK(7, 0)
#define GPMU_INDEX_SH			GENMASK(15, 8)
#define GPMU_INDEX_SE			GENMASK(23, 16)
#define GPMU_INDEX_ALL_SHS		BIT(29)
#define GPMU_INDEX_ALL_INSTANCES	BIT(30)
#define GPMU_INDEX_ALL_SES		BIT(31)
#define GPMU_INDEX_BROADCAST \
	(GPMU_INDEX_ALL_SES | GPMU_INDEX_ALL_SHS | GPMU_INDEX_ALL_INSTANCES)

/* One live copy of a block, or half of one. An axis that the block lacks is 0. */
struct gpmu_unit {
	union {
		u8 numbers[GPMU_NR_AXES];
		struct {
			u8 xcc, se, sh, instance;
		};
	};
	u8 first_set;		/* the registers of its counter 0 */
	bool leads_bank;	/* no earlier unit of its die has those registers */
	u8 block;
	u16 position;		/* in the route */
	u32 index;		/* the GRBM_GFX_INDEX that reaches it */
};

static inline bool gpmu_same_scope(const struct gpmu_unit *a, const struct gpmu_unit *b)
{
	return !memcmp(a->numbers, b->numbers, GPMU_AXIS_INSTANCE);
}

struct gpmu_units {
	struct gpmu_unit *unit;
	unsigned int count;
};

/* What the counters are set to count. */
struct gpmu_program {
	u8 stages;
	u16 used[GPMU_NR_BLOCKS];	/* a bit for each counter */
	u16 levels[GPMU_NR_BLOCKS];	/* those that rise and fall, for the next one to sum */
	u16 witnesses[GPMU_NR_BLOCKS];	/* those that no event has asked for: see window.c */
	u16 selectors[GPMU_NR_BLOCKS][GPMU_MAX_COUNTERS];
	bool counts_cycles;		/* in this counter of the traits' cycles_block: */
	u8 cycles_counter;
};

/* What a sequence will read, and so must latch. */
struct gpmu_plan {
	unsigned long xccs;
	DECLARE_BITMAP(blocks, GPMU_NR_BLOCKS);
};

/* What the self-test has learnt. All zero is what is assumed without it. */
struct gpmu_traits {
	unsigned int latch_reads;	/* that may pass before a latch shows */
	bool sample_sticks;		/* SAMPLE_ENABLE reads back as it was written */
	bool latch_holds;		/* LO stands still between latches */
	bool has_cycles;		/* which this block counts with selector 0: */
	u8 cycles_block;
	bool cus_unreachable, channels_unreachable;	/* some do not answer to their index */
	u32 zero_channels[GPMU_MAX_XCCS];	/* these read 0, selects and all */
	bool all_reachable;
};

/* A die's registers as we found them, in the order that we came to them. */
struct gpmu_saved {
	struct gpmu_setting *regs;
	unsigned int count;
	unsigned int confirmed;	/* so many are known to have come from the right unit */
};

/* See cycles.c. */
struct gpmu_cycles {
	u32 reg;		/* the counter's LO; 0 if there is none */
	unsigned long final;	/* the dies whose LO will stay as shown until our next latch */
	u32 shown[GPMU_MAX_XCCS];
};

struct gpmu_foreign_index {
	u32 index;
	u64 since_ns, seen_ns;
};

struct gpmu_hw {
	/* Fixed */
	struct gpmu_device *gdev;
	const struct gpmu_chip *chip;
	const struct gpmu_controls *controls;
	unsigned long xcc_mask;
	u32 tcc_mask;
	const struct gpmu_block *blocks[GPMU_NR_BLOCKS];	/* NULL if not offered */
	struct gpmu_units units[GPMU_NR_BLOCKS];		/* in the order of their axes */
	struct gpmu_unit **sweep_order;	/* all units, so that the index visits each place once */
	unsigned int nr_units;

	/* The caller serialises all use of these. */
	struct gpmu_traits traits;
	struct gpmu_plan plan;
	int err;		/* that has ended the sequence early */
	unsigned long reads;	/* of registers, ever */
	unsigned int xcc;	/* the die whose index this is: */
	u32 index;
	bool index_unchecked;	/* we have relied on it since we last looked */
	unsigned long foreign_xccs;	/* the dies whose index was last seen to be somebody else's */
	struct gpmu_foreign_index foreign[GPMU_MAX_XCCS];
	struct gpmu_cycles cycles;
	u32 stage_cntl;		/* as last written */
	struct gpmu_fuses fuses;
	bool has_saved;			/* we may have changed registers, and not yet stopped */
	u16 touched[GPMU_NR_BLOCKS];	/* the counters whose registers are saved */
	struct gpmu_saved saved[GPMU_MAX_XCCS];
	DECLARE_BITMAP(own_latches, GPMU_NR_BLOCKS);
};

/* units.c */
int gpmu_hw_init(struct gpmu_hw *hw, struct gpmu_device *gdev, const struct gpmu_chip *chip,
		 const struct gpmu_topology *topology);
void gpmu_hw_destroy(struct gpmu_hw *hw);
/* How many units a block has, if the two halves of one count once. */
unsigned int gpmu_hw_whole_units(const struct gpmu_hw *hw, unsigned int block);

/*
 * selftest.c. The test is a whole sequence, and leaves the counters in the reset
 * state. Besides the errors below, it gives -ENXIO if they do not respond.
 */
int gpmu_hw_self_test(struct gpmu_hw *hw);
/* If not, the test could not tell the block's units apart. */
bool gpmu_hw_reaches(const struct gpmu_hw *hw, unsigned int block);
/* If so, its selects do not read back. */
bool gpmu_hw_reads_as_zero(const struct gpmu_hw *hw, const struct gpmu_unit *unit);

/*
 * hw.c. Sequences need the lease, and go between begin() and end(); what they
 * read is worthless unless end() succeeds. The errors are:
 *
 * -ENODEV	the GPU answers with all ones
 * -EAGAIN	somebody else moved the index
 * -ESTALE	somebody else stopped or reprogrammed the counters
 * -ETIME	a latch did not arrive
 * -EIO		an access could not be sent
 */
int gpmu_hw_begin(struct gpmu_hw *hw);
int gpmu_hw_begin_plan(struct gpmu_hw *hw, const struct gpmu_plan *plan);
int gpmu_hw_end(struct gpmu_hw *hw);
void gpmu_hw_program(struct gpmu_hw *hw, const struct gpmu_program *program);
int gpmu_hw_latch(struct gpmu_hw *hw);
/* As gpmu_device_clock_runs(), and after the latch. */
bool gpmu_hw_clock_runs(struct gpmu_hw *hw);
int gpmu_hw_check_select(struct gpmu_hw *hw, const struct gpmu_unit *unit, unsigned int counter,
			 u16 selector);
/* @value holds the last reading. If that is @recent, LO cannot have gone all the way round. */
int gpmu_hw_read(struct gpmu_hw *hw, const struct gpmu_unit *unit, unsigned int counter,
		 bool recent, u64 *value);
void gpmu_hw_stop(struct gpmu_hw *hw);

/* index.c. A whole sequence, for every tick: it takes back an index that has been abandoned. */
void gpmu_hw_watch_index(struct gpmu_hw *hw);

/* cycles.c. The low bits of the GPU's cycles at the last latch; returns whether they are counted. */
bool gpmu_hw_cycles(const struct gpmu_hw *hw, u32 *cycles);

#endif
