/* SPDX-License-Identifier: MIT */
/*
 * The counter blocks, as tables. Addresses are bytes in BAR 5, and on MI300
 * within an XCC's window. Unless a row says otherwise:
 *
 * - Addresses and field widths are from Mesa 26.1's register database, and
 *   where that lacks a block, from Linux's headers.
 * - Which chips have a block, its scope, its instances and its number of
 *   counters are from AMD's PAL (GPUOpen-Drivers/pal), and for CDNA from AMD's
 *   aqlprofile (ROCm/aqlprofile).
 */
#ifndef GPUSIM_BLOCK_H
#define GPUSIM_BLOCK_H

#include "chip.h"

#define MAX_COUNTERS	16
#define MAX_CONTROLS	3
#define MAX_SELECTORS	1024

/* Who has a copy of the block. On MI300, each XCC has a global one. */
enum scope { GLOBAL, PER_SE, PER_SH };

/* What the instance index counts within that scope. */
enum instances {
	SINGLE, TWO, FOUR, CUS, WGPS, RBS, RB_PAIRS, SE_PAIRS, TCCS, GL2AS, PORTS, DMAS
};

/* What starts, latches and clears the counters. */
enum scheme { BY_CP, BY_OWN_STATE, BY_CFG, BY_SDMA, BY_MC, BY_UMC, NR_SCHEMES };

/* How an access picks its unit. */
enum reach {
	BY_INDEX,	/* GRBM_GFX_INDEX */
	BY_ENGINE,	/* the lists hold each engine's one counter, all in GRBM */
	BY_ADDRESS,	/* instances lie apart; the index means nothing */
	BY_TILE,	/* MC_CONFIG_MCD picks a pair; HI is the second one's LO */
};

/* What else must be open for an event to be counted. */
enum gate {
	UNGATED,
	STAGES,		/* SQ's stage bits */
	SHADER,		/* its own stage bits, and its CU, VMID and select masks */
	OWN_ENABLES,
};

struct block {
	const char *name;
	uint32_t generations;
	enum scope scope;
	enum instances instances;
	enum scheme scheme;
	const char *only;	/* "apus", "cards" or chips; the first row that fits counts */
	enum reach reach;
	enum gate gate;
	unsigned int width;	/* if not 64 bits, or CFG's 48; 32 has no HI */
	bool halves;		/* counters 0 and 1 see half of the work, 2 and 3 the rest */
	bool writable_results;
	uint8_t bits[MAX_COUNTERS];	/* in each PERF_SEL; the last one listed goes for the rest */

	/* The addresses, by counter */
	bool as_above;			/* they and the controls are those of the row above */
	uint32_t select[MAX_COUNTERS], select1[MAX_COUNTERS], lo[MAX_COUNTERS];
	uint32_t hi;			/* the first HI, if not just after its LO */

	uint32_t controls[MAX_CONTROLS];	/* one copy in each unit */
	uint32_t (*offset)(unsigned int instance);	/* for BY_ADDRESS */
};

static inline unsigned int block_width(const struct block *block)
{
	return block->scheme == BY_CFG ? 48 : block->width ?: 64;
}

/* Positions in controls[]. The other schemes have one control. */
enum { SQ_CTRL, SQ_CU_MASK, SQ_CTRL2 };
enum { MC_CNTL, MC_SELECTS, MC_SELECTS_HIGH };

/* Each ends with a nameless row. */
extern const struct block shader_blocks[], cache_blocks[], graphics_blocks[], memory_blocks[];

#endif
