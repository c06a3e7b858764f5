// SPDX-License-Identifier: MIT
/*
 * Clocks and power: GFXOFF, the perfmon clock, and from gfx10 the RLC's safe
 * mode. Addresses and the handshake are from Linux's gfx_v10_0.c to gfx_v12_0.c.
 */
#include <inttypes.h>
#include <string.h>

#include "command.h"

#define RLC_CNTL		0x3b000
#define RLC_ENABLE		BIT(0)

#define RLC_CGTT_MGCG_OVERRIDE	0x3b120
#define OVERRIDE_ALWAYS		BIT(7)	/* so that a write without a read shows */
#define OVERRIDE_UNGATED	(BIT(1) | BIT(2) | BIT(5))
#define OVERRIDE_PERFMON_CLOCK	BIT(10)

#define SAFE_MODE_CMD		BIT(0)
#define SAFE_MODE_ENTER		BIT(1)
#define SAFE_MODE_POLLS		3

static bool clock_bit(const struct gpu *gpu, int xcc)
{
	if (gpu->chip->generation >= GFX11)
		return gpu->power.override & OVERRIDE_PERFMON_CLOCK;
	return gpu->xccs[xcc].clock & 1;
}

bool power_clock_runs(const struct gpu *gpu, int xcc)
{
	const struct power *power = &gpu->power;

	if (power->gfxoff || (power->clock_needs_profile && !power->ungated))
		return false;
	return gpu->chip->generation < GFX8 || clock_bit(gpu, xcc) != power->clock_inverted;
}

static void set_override(struct gpu *gpu, uint32_t bits, bool set)
{
	gpu->power.override = (gpu->power.override & ~bits) | (set ? bits : 0);
}

void power_set_clock(struct gpu *gpu, bool on)
{
	set_override(gpu, OVERRIDE_PERFMON_CLOCK, on);
}

void power_set_ungated(struct gpu *gpu, bool ungated)
{
	gpu->power.ungated = ungated;
	set_override(gpu, OVERRIDE_UNGATED, ungated);
}

void power_reset(struct gpu *gpu)
{
	struct power *power = &gpu->power;

	power->gfxoff = false;
	power->hung = false;
	power->ungated = false;
	power->safe_mode = false;
	power->safe_mode_polls = 0;
	power->override = OVERRIDE_ALWAYS;
	if (gpu->chip->generation >= GFX11)
		power_set_clock(gpu, power->clock_on);
	else if (!gpu->unknowns.reset_keeps)
		for (int xcc = 0; xcc < MAX_XCCS; xcc++)
			gpu->xccs[xcc].clock = power->clock_on;
}

bool power_has_gfxoff(const struct gpu *gpu)
{
	const struct chip *chip = gpu->chip;

	if (gpu->power.no_gfxoff)
		return false;
	if (chip->generation == GFX9)
		return chip->apu || !strcmp(chip->name, "vega12");
	return chip->generation >= GFX10_1 && strcmp(chip->name, "cyan_skillfish") != 0;
}

/* Even if the counters' state is lost, the clock controls last, as amdgpu's own gating must. */
void power_set_gfxoff(struct gpu *gpu, bool down)
{
	uint32_t clock = gpu->xccs[0].clock;

	if (down && !gpu->power.gfxoff) {
		gpu_check_index(gpu, 0);
		if (!gpu->unknowns.gfxoff_keeps)
			counters_reset(gpu);
		gpu->xccs[0].clock = clock;
		window_close(gpu, 0);
	}
	gpu->power.gfxoff = down;
}

/* The two segments of the graphics block. From gfx10 the first takes in SDMA. */
static bool is_graphics(const struct gpu *gpu, uint32_t address)
{
	uint32_t start = gpu->chip->generation >= GFX10_1 ? 0x04980 : 0x08000;

	return (address >= start && address < 0x10000) || (address >= 0x28000 && address < 0x40000);
}

static uint32_t safe_mode_address(enum generation generation)
{
	return generation >= GFX11 ? 0x2a600 : generation == GFX10_3 ? 0x3b280 : 0x3b014;
}

/* Safe mode begins when the host has seen the RLC clear CMD, and ends at once. */
static void safe_mode_access(struct gpu *gpu, bool write, uint32_t *value)
{
	struct power *power = &gpu->power;
	bool asked = power->safe_mode || power->safe_mode_polls;

	if (!write) {
		if (power->safe_mode_polls && !--power->safe_mode_polls) {
			power->safe_mode = true;
			power->safe_mode_entries++;
		}
		*value = (asked ? SAFE_MODE_ENTER : 0) |
			 (power->safe_mode_polls ? SAFE_MODE_CMD : 0);
	} else if (*value == (SAFE_MODE_CMD | SAFE_MODE_ENTER)) {
		if (asked)
			violation(gpu, "RLC safe mode entered twice: it does not nest");
		else
			power->safe_mode_polls = SAFE_MODE_POLLS;
	} else if (*value == SAFE_MODE_CMD) {
		if (!power->safe_mode && !power->safe_mode_lost)
			violation(gpu, "RLC safe mode left before it began");
		power->safe_mode = false;
		power->safe_mode_polls = 0;
	} else {
		violation(gpu, "no RLC safe mode request %#x", *value);
	}
	power->safe_mode_lost &= !write;
}

/*
 * The real amdgpu ends clock gating before a reset and starts it again afterwards,
 * whether or not counters run. It does so in safe mode, and changes the perfmon
 * clock's bit by a write of its own. Before gfx10 no profiler enters safe mode.
 */
static bool is_amdgpus_gating(const struct gpu *gpu, uint32_t address, bool changes_clock)
{
	enum generation generation = gpu->chip->generation;
	int xcc = xcc_of(gpu, &address);

	if (gpu->bare || generation < GFX8 || address != RLC_CGTT_MGCG_OVERRIDE || changes_clock)
		return false;
	if (generation >= GFX10_1)
		return gpu->power.safe_mode;
	return gpu->storage[(xcc * XCC_BYTES + safe_mode_address(generation)) / 4] & SAFE_MODE_ENTER;
}

static void override_write(struct gpu *gpu, uint32_t value)
{
	uint32_t clock = gpu->chip->generation >= GFX11 ? OVERRIDE_PERFMON_CLOCK : 0;
	uint32_t changed = gpu->power.override ^ value;

	/* The real amdgpu sets this up itself, before anything counts. */
	if ((gpu->bare || counters_running(gpu)) &&
	    !is_amdgpus_gating(gpu, RLC_CGTT_MGCG_OVERRIDE, changed & clock)) {
		if (changed & ~clock)
			violation(gpu, "unrelated bits of %#x changed", RLC_CGTT_MGCG_OVERRIDE);
		else if (changed && !gpu->power.safe_mode && !gpu->power.safe_mode_lost)
			violation(gpu, "the perfmon clock changed outside RLC safe mode");
	}
	gpu->power.override = gpu->power.clock_stuck ? value ^ (changed & clock) : value;
}

/* This sees every access first. */
bool power_access(struct gpu *gpu, bool write, uint32_t address, uint32_t *value)
{
	enum generation generation = gpu->chip->generation;

	if (gpu->power.gfxoff && is_graphics(gpu, address)) {
		violation(gpu, "access to %#x during GFXOFF", address);
		gpu->power.hung = gpu->unknowns.gfxoff_read == GFXOFF_HANGS;
		if (!write)
			*value = gpu->unknowns.gfxoff_read == GFXOFF_ZERO ? 0 : UINT32_MAX;
	} else if (generation >= GFX10_1 && address == RLC_CGTT_MGCG_OVERRIDE) {
		if (write)
			override_write(gpu, *value);
		else
			*value = gpu->power.override;
	} else if (write && is_amdgpus_gating(gpu, address, false)) {
		gpu->storage[address / 4] = *value;
	} else if (generation >= GFX10_1 && address == safe_mode_address(generation)) {
		safe_mode_access(gpu, write, value);
	} else if (generation >= GFX10_1 && address == RLC_CNTL && gpu->bare && !write) {
		*value = RLC_ENABLE;
	} else {
		return false;
	}
	return true;
}

int power_command(struct gpu *gpu, char **words, FILE *out)
{
	const struct power *power = &gpu->power;
	int xcc = __builtin_ctz(live_xccs(gpu));
	uint64_t on;

	if (!words[0]) {
		fprintf(out, "clock_bit %d\nclock_runs %d\nungated %d\n", clock_bit(gpu, xcc),
			power_clock_runs(gpu, xcc), power->ungated);
		fprintf(out, "safe_mode %d\nsafe_mode_entries %" PRIu64 "\ngfxoff %d\n",
			power->safe_mode, power->safe_mode_entries, power->gfxoff);
		return 0;
	}
	if (!words[1] || words[2] || !parse_number(words[1], 1, &on) ||
	    (strcmp(words[0], "gfxoff") != 0 && strcmp(words[0], "ungated") != 0))
		return SHOW_USAGE;
	if (!strcmp(words[0], "ungated"))
		power_set_ungated(gpu, on);
	else if (power_has_gfxoff(gpu))
		power_set_gfxoff(gpu, on);
	else
		return bad_usage(out, "this %s has no GFXOFF", gpu->chip->name);
	return 0;
}
