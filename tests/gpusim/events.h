/* SPDX-License-Identifier: MIT */
/* The few events whose meaning the model knows. */
#ifndef GPUSIM_EVENTS_H
#define GPUSIM_EVENTS_H

#include "chip.h"

/* Those that workloads produce. */
enum event {
	GRBM_COUNT, GRBM_GUI_ACTIVE, SPI_CS_WAVE, SPI_VERTEX_WAVE, SPI_PS_WAVE,
	SQ_WAVES, SQ_INSTS_VALU, SQ_INSTS_LOAD, SQ_INSTS_STORE, SQ_INSTS_FMA,
	SQ_VALU_TIME, SQ_VALU_LANES, SQ_MATRIX_CYCLES, SQ_MATRIX_MOPS,
	SQG_WAVES, TA_BUSY, TD_BUSY, TCP_READ, TCP_WRITE, GL1A_BUSY, GL1C_REQ, UTCL1_REQ,
	L2_REQ, L2_READ, L2_WRITE, L2_HIT, L2_MISS,
	/* To memory: all requests, those of one size, and those of Vega20's second port. */
	L2_FETCH, L2_FETCH_64B, L2_FETCH_128B, L2_FETCH_256B, L2_BUBBLE, L2_FETCH_1,
	L2_STORE, L2_STORE_64B, L2_STORE_1, L2_STORE_64B_1,
	PA_SU_INPUT_PRIM, PA_SC_QUADS, DB_TILES, DB_QUADS, CB_DRAWN_PIXEL, NR_EVENTS
};

struct event_id {
	const char *name;
	const char *block;
	unsigned int selector;
};

/* A level, such as the waves in flight, is summed by the next counter. */
struct levels {
	uint16_t each_cycle;		/* the selector that does so */
	uint16_t each_fourth_cycle;	/* a coarser one, or 0 */
	struct { uint16_t first, last; } ranges[12];
};

/* False if the chip has no such event. */
bool event_find(const struct chip *chip, enum event event, struct event_id *id);

/* NULL if the block has no levels. */
const struct levels *levels_find(const struct chip *chip, const char *block);
bool is_level(const struct levels *levels, unsigned int selector);

#endif
