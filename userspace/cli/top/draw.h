/* SPDX-License-Identifier: MIT */
/* Lays out top's frame. Whatever falls outside it is dropped. */
#ifndef APERF_CLI_TOP_DRAW_H
#define APERF_CLI_TOP_DRAW_H

#include "collect/collect.h"
#include "common/cli.h"

#define HISTORY		256
#define MAX_GAUGES	8

/* The items of the request. */
enum { GAUGES, L2_MAP, CU_MAP };

enum tone { PLAIN, FAINT, STRONG, COOL, WARM, HOT, NR_TONES };

struct cell {
	char glyph[4];		/* one character, in the locale's encoding; "" is a space */
	enum tone tone;
};

struct frame {
	int width, height;
	bool unicode;
	struct cell *cells;
};

/* A GPU's gauges over time, the latest last. NAN where there was no value. */
struct history {
	double values[MAX_GAUGES][HISTORY];
};

/*
 * Returns the lines used. @histories are by the GPU's number. Details are of the @chosen
 * device, and of the next as far as they fit.
 */
int top_draw(struct frame *frame, const struct aperf_collector *c, const struct history *histories,
	     size_t chosen);

#endif
