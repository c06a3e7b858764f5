// SPDX-License-Identifier: MIT
/* Clocks and power: whether the counters can run at all. */
#include <strings.h>

#include "gpu.h"

bool power_option(struct gpu *gpu, const char *name, const char *text)
{
	if (strcasecmp(name, "clock_on") != 0)
		return false;
	gpu->power.clock_forced = option_value(name, text, 1);
	return true;
}

/* This sees every access first. */
bool power_access(struct gpu *gpu, bool write, uint32_t address, uint32_t *value)
{
	return false;
}

void power_reset(struct gpu *gpu)
{
}

bool power_clock_runs(const struct gpu *gpu, int xcc)
{
	return gpu->power.clock_forced || gpu->chip->generation < GFX8 || gpu->xccs[xcc].clock;
}
