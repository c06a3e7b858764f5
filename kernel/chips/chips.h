/* SPDX-License-Identifier: GPL-2.0-only OR MIT */
/*
 * The chips layer: tables, and questions that they answer. A new chip is a row
 * here, not a branch elsewhere. The library is built from these files too.
 */
#ifndef GPMU_CHIPS_H
#define GPMU_CHIPS_H

#include <amdgpu-perf/config.h>

#include "chips/portable.h"

#define GPMU_NR_BLOCKS		(AMDGPU_PERF_BLOCK_UTCL2 + 1)
#define GPMU_MAX_COUNTERS	8
#define GPMU_MAX_SETS		16

/* The registers of one counter. select1 is 0 where there is none. */
struct gpmu_reg_set {
	u32 select, select1, lo, hi;
};

struct gpmu_block_regs {
	u8 selector_bits;
	u8 width;		/* of LO and HI together */
	u8 nr_sets;
	struct gpmu_reg_set sets[GPMU_MAX_SETS];
};

/* A register to write while counting, and after. Lists end with reg 0. */
struct gpmu_setting {
	u32 reg, on, off;
};

/* What has a copy of a block. */
enum gpmu_scope {
	GPMU_PER_GPU,
	GPMU_PER_SE,
	GPMU_PER_SH,
};

/* What the instance number counts within that scope. */
enum gpmu_instances {
	GPMU_SINGLE,
	GPMU_CUS,
	GPMU_RBS,
	GPMU_RB_PAIRS,
	GPMU_SE_PAIRS,
	GPMU_TCCS,
	GPMU_TWO,
};

#define GPMU_WINDOWED		BIT(0)	/* counts only in the enabled shader stages */
#define GPMU_STAGES		BIT(1)	/* and an event may choose them */
#define GPMU_SET_PER_SE		BIT(2)	/* reached by register set, not by index */
#define GPMU_HALVES		BIT(3)	/* a counter is two, one for each half of a unit */
#define GPMU_ZERO_RESULTS	BIT(4)	/* the reset state may not clear LO and HI */

struct gpmu_block {
	const struct gpmu_block_regs *regs;	/* NULL: the chip has no such block */
	u8 counters;
	u16 selectors;
	enum gpmu_scope scope;
	enum gpmu_instances instances;
	unsigned int flags;
	u32 select_or;
	const struct gpmu_setting *settings;	/* while this block is in use */
};

struct gpmu_family {
	u32 gfx_index, perfmon_cntl, clock_cntl, stage_cntl;
	u32 stage_or;
	const struct gpmu_setting *settings;
	struct gpmu_block blocks[GPMU_NR_BLOCKS];
};

struct gpmu_alias {
	const char *name;
	u8 block;
	u16 selector;
};

/* Selectors to refuse. One that ends at 0xffff replaces the end of the block's range. */
struct gpmu_hole {
	u8 block;
	u16 first, last;
};

/* What the event tables say of a chip. tools/gen-events writes these. */
struct gpmu_events {
	const struct gpmu_alias *aliases;
	const struct gpmu_hole *holes;
	u16 nr_aliases, nr_holes;
	u16 named[GPMU_NR_BLOCKS];	/* the highest selector that has a name, plus one */
};

struct gpmu_chip {
	const char *name;
	u32 gc_version;
	const struct gpmu_family *family;
	const struct gpmu_events *events;
};

#define GPMU_GC_VERSION(major, minor, rev)	((major) << 16 | (minor) << 8 | (rev))

extern const struct gpmu_family gpmu_gfx9;

/* The masks that an event of a block may have. */
#define GPMU_AXIS_SE		BIT(0)
#define GPMU_AXIS_SH		BIT(1)
#define GPMU_AXIS_INSTANCE	BIT(2)
#define GPMU_AXIS_XCC		BIT(3)

/* chips.c. Each returns NULL if there is no such chip. */
const struct gpmu_chip *gpmu_chip_at(unsigned int n);
const struct gpmu_chip *gpmu_chip_named(const char *name);
const struct gpmu_chip *gpmu_chip_find(u32 gc_version);

/* blocks.c. @id may be any number; for a block that is not offered all give 0. */
const struct gpmu_block *gpmu_block(const struct gpmu_chip *chip, unsigned int id);
unsigned int gpmu_block_counters(const struct gpmu_chip *chip, unsigned int id);
unsigned int gpmu_block_selectors(const struct gpmu_chip *chip, unsigned int id);
bool gpmu_selector_valid(const struct gpmu_chip *chip, unsigned int id, unsigned int selector);
unsigned int gpmu_block_axes(const struct gpmu_chip *chip, unsigned int id);
/* The stages that an event may choose; bit 0 is AMDGPU_PERF_STAGE_PS. */
unsigned int gpmu_block_stages(const struct gpmu_chip *chip, unsigned int id);
/* Why a block is not offered, as a phrase; NULL if it is. */
const char *gpmu_block_absence(const struct gpmu_chip *chip, unsigned int id);

#endif
