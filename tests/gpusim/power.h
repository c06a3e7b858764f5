/* SPDX-License-Identifier: MIT */
/* Clocks and power: whether the counters can run at all. */
#ifndef GPUSIM_POWER_H
#define GPUSIM_POWER_H

#include <stdbool.h>
#include <stdint.h>
#include <stdio.h>

struct gpu;

struct power {
	/* Options */
	bool clock_on, clock_inverted, clock_needs_profile, clock_stuck;
	bool no_gfxoff, repartition_clears;

	/* What a reset clears */
	bool gfxoff, hung;
	bool ungated;			/* by amdgpu, for a profiling power level */
	bool safe_mode;
	unsigned int safe_mode_polls;	/* until the RLC acknowledges a request */
	uint32_t override;		/* RLC_CGTT_MGCG_OVERRIDE, from gfx10 */

	bool safe_mode_lost;		/* in a reset that the host was not told of */
	uint64_t safe_mode_entries;
};

/* False if the register is not one of these. */
bool power_access(struct gpu *gpu, bool write, uint32_t address, uint32_t *value);

void power_reset(struct gpu *gpu);

/* False if the perfmon clock is gated, or the graphics block is down. */
bool power_clock_runs(const struct gpu *gpu, int xcc);

/* For the driver alone: see board.h. */
bool power_has_gfxoff(const struct gpu *gpu);
void power_set_gfxoff(struct gpu *gpu, bool down);
void power_set_ungated(struct gpu *gpu, bool ungated);
void power_set_clock(struct gpu *gpu, bool on);

/* gpusim power */
int power_command(struct gpu *gpu, char **words, FILE *out);

#endif
