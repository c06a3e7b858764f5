/* SPDX-License-Identifier: MIT */
/* Clocks and power: whether the counters can run at all. */
#ifndef GPUSIM_POWER_H
#define GPUSIM_POWER_H

#include <stdbool.h>
#include <stdint.h>

struct gpu;

struct power {
	bool clock_forced;
};

/* These return false if the option or register is not theirs. */
bool power_option(struct gpu *gpu, const char *name, const char *text);
bool power_access(struct gpu *gpu, bool write, uint32_t address, uint32_t *value);

void power_reset(struct gpu *gpu);

/* False if the perfmon clock is gated, or the graphics block is down. */
bool power_clock_runs(const struct gpu *gpu, int xcc);

#endif
