/* SPDX-License-Identifier: GPL-2.0-only */
/* The hardware layer: where a block's units are, and the register sequences. */
#ifndef GPMU_HW_H
#define GPMU_HW_H

#include "chips/chips.h"
#include "link/link.h"

/* GRBM_GFX_INDEX */
#define GPMU_INDEX_INSTANCE		GENMASK(7, 0)
#define GPMU_INDEX_SH			GENMASK(15, 8)
#define GPMU_INDEX_SE			GENMASK(23, 16)
#define GPMU_INDEX_ALL_SHS		BIT(29)
#define GPMU_INDEX_ALL_INSTANCES	BIT(30)
#define GPMU_INDEX_ALL_SES		BIT(31)
#define GPMU_INDEX_BROADCAST \
	(GPMU_INDEX_ALL_SES | GPMU_INDEX_ALL_SHS | GPMU_INDEX_ALL_INSTANCES)

/* Config bits and SQ_PERFCOUNTER_CTRL have the stages in the same order. */
#define GPMU_ALL_STAGES			0x7f

/* One live copy of a block, or half of one. An axis that the block lacks is 0. */
struct gpmu_unit {
	u8 se, sh, instance;
	u8 first_set;		/* the registers of its counter 0 */
	u32 index;		/* the GRBM_GFX_INDEX that reaches it */
};

struct gpmu_units {
	struct gpmu_unit *unit;
	unsigned int count;
};

/* What the counters are set to count. */
struct gpmu_program {
	u8 stages;
	u8 used[GPMU_NR_BLOCKS];	/* a bit for each counter */
	u16 selectors[GPMU_NR_BLOCKS][GPMU_MAX_COUNTERS];
};

struct gpmu_hw {
	/* Fixed */
	struct gpmu_link *link;
	const struct gpmu_family *family;
	struct gpmu_units units[GPMU_NR_BLOCKS];

	/* The caller serialises all use of these. */
	u32 index, index_found;
	bool index_unchecked;	/* we have relied on it since we last looked */
	int index_err;
	bool clock_held;
	u32 clock_found;
	u8 touched[GPMU_NR_BLOCKS];
};

/* units.c */
int gpmu_hw_init(struct gpmu_hw *hw, struct gpmu_link *link, const struct gpmu_family *family,
		 const struct gpmu_topology *topology);
void gpmu_hw_destroy(struct gpmu_hw *hw);

/*
 * hw.c. Sequences need the lease, and go between begin() and end(); what they
 * read is worthless unless end() succeeds. The errors are:
 *
 * -ENODEV	the GPU answers with all ones
 * -EAGAIN	somebody else moved the index
 * -ESTALE	somebody else stopped or reprogrammed the counters
 */
int gpmu_hw_begin(struct gpmu_hw *hw);
int gpmu_hw_end(struct gpmu_hw *hw);
void gpmu_hw_program(struct gpmu_hw *hw, const struct gpmu_program *program);
int gpmu_hw_latch(struct gpmu_hw *hw);
int gpmu_hw_check_select(struct gpmu_hw *hw, unsigned int block, unsigned int counter,
			 const struct gpmu_unit *unit, u16 selector);
int gpmu_hw_read(struct gpmu_hw *hw, unsigned int block, unsigned int counter,
		 const struct gpmu_unit *unit, u64 *value);
void gpmu_hw_stop(struct gpmu_hw *hw);

#endif
