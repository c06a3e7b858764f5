/* SPDX-License-Identifier: GPL-2.0-only */
/* The chips layer: tables only. A new chip is a row here, not a branch elsewhere. */
#ifndef GPMU_CHIPS_H
#define GPMU_CHIPS_H

#include <linux/bits.h>
#include <linux/types.h>

#include <amdgpu-perf/config.h>

#define GPMU_NR_BLOCKS		(AMDGPU_PERF_BLOCK_DF + 1)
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

struct gpmu_chip {
	const char *name;
	u32 gc_version;
	const struct gpmu_family *family;
	const struct gpmu_alias *aliases;
	unsigned int nr_aliases;
};

#define GPMU_GC_VERSION(major, minor, rev)	((major) << 16 | (minor) << 8 | (rev))

extern const struct gpmu_family gpmu_gfx9;

const struct gpmu_chip *gpmu_chip_find(u32 gc_version);

#endif
