/* SPDX-License-Identifier: MIT */
/* The live view: top.c collects and owns the terminal, and top-draw.c fills a frame. */
#ifndef AMDGPU_PERF_TOP_H
#define AMDGPU_PERF_TOP_H

#include "collect/collect.h"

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

/* Returns the lines used. Details are of the @chosen source, and of the next as far as they fit. */
int top_draw(struct frame *frame, const struct collector *c, const struct history *histories,
	     size_t chosen);

#endif
