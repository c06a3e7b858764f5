/* SPDX-License-Identifier: MIT */
/* Ways that the hardware may behave. In each list the first is the default. */
#ifndef GPUSIM_UNKNOWNS_H
#define GPUSIM_UNKNOWNS_H

#include <stdbool.h>

struct gpu;

enum { FREE_CPC, FREE_GRBM, FREE_NONE };

struct unknowns {
	unsigned int free_clock;	/* whose selector 0 counts on an idle GPU */
};

/* False if the option is not one of these. */
bool unknowns_option(struct gpu *gpu, const char *name, const char *text);

#endif
