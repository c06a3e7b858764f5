/* SPDX-License-Identifier: MIT */
/* What the model knows of a chip: tables only. Addresses are bytes in BAR 5. */
#ifndef GPUSIM_CHIP_H
#define GPUSIM_CHIP_H

#include <stdbool.h>
#include <stddef.h>
#include <stdint.h>

#define ARRAY_SIZE(a)	(sizeof(a) / sizeof((a)[0]))
#define BIT(n)		(1U << (n))

#define MAX_BLOCKS	48
#define MAX_COUNTERS	8
#define MAX_CONTROLS	3
#define MAX_SELECTORS	1024

/* Who has a copy of the block. */
enum scope { GLOBAL, PER_SE, PER_SH };

/* What the instance index counts within that scope. */
enum instances { SINGLE, CUS, RBS, RB_PAIRS, SE_PAIRS, TCCS, TWO };

/* What starts, latches and clears the counters. */
enum scheme { BY_CP, BY_RLC, BY_CFG };

/* What else must be open for an event to be counted. */
enum gate { UNGATED, STAGES, STAGES_AND_MASKS, OWN_ENABLES };

struct counter_regs {
	uint32_t select, select1, lo, hi;
	unsigned int selector_bits;
};

struct block {
	const char *name;
	enum scope scope;
	enum instances instances;
	enum scheme scheme;
	enum gate gate;
	bool narrow;		/* 48 bits, not 64 */
	bool counter_per_se;	/* counter n watches engine n */
	bool halves;		/* counters 0 and 1 see half of the work, 2 and 3 the rest */
	bool writable_results;
	struct counter_regs counters[MAX_COUNTERS];
	uint32_t controls[MAX_CONTROLS];	/* one copy in each unit */
};

/* Positions in controls[]. */
enum { SQ_STAGES, SQ_CU_MASK, SQ_FORCE };
enum { RMI_CNTL };
enum { RSLT_CNTL };

/* The events that workloads produce. */
enum event {
	GRBM_COUNT, GRBM_GUI_ACTIVE, SPI_CS_WAVE, SPI_VS_WAVE, SPI_PS_WAVE,
	SQ_WAVES, SQ_INSTS_VALU, SQ_INSTS_VMEM_RD, TCP_TOTAL_READ, TCC_REQ,
	TCC_READ, TCC_WRITE, TCC_HIT, TCC_MISS, TCC_EA_RDREQ, PA_SU_INPUT_PRIM,
	CB_DRAWN_PIXEL, NR_EVENTS
};

struct event_id {
	const char *name;
	const char *block;
	unsigned int selector;
};

/* In order of descent, so that they compare. CDNA is gfx9 without graphics. */
enum generation {
	GFX6, GFX7, GFX8, GFX9, GFX908, GFX90A, GFX942, GFX10_1, GFX10_3, GFX11, GFX11_5, GFX12
};

struct chip {
	const char *name;
	enum generation generation;
	uint16_t device_id;
	struct { uint8_t major, minor, revision; } ip;	/* the graphics IP, from gfx9 */
	bool apu;
	unsigned int xccs, ses, shs, cus;	/* each within the one before */
	unsigned int rbs;			/* in an array */
	unsigned int tccs;			/* L2 channels in an XCC */
	const struct block *blocks;		/* ends with a nameless one */
	const struct event_id *events;
};

/* From gfx10, CUs come in pairs: WGP n is CUs 2n and 2n + 1. */
static inline bool chip_has_wgps(const struct chip *chip)
{
	return chip->generation >= GFX10_1;
}

extern const struct block gfx9_blocks[];

const struct chip *chip_find(const char *name);
void chip_list(char *names, size_t size);
uint32_t chip_register_bytes(const struct chip *chip);
const struct block *chip_block(const struct chip *chip, const char *name);

#endif
