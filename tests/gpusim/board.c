// SPDX-License-Identifier: MIT
/* The model's end of board.h. */
#include "board.h"
#include "gpu.h"

static uint32_t board_read(struct gpu *gpu, uint32_t word)
{
	const struct chip *chip = gpu->chip;
	uint32_t version = chip->ip.major << 16 | chip->ip.minor << 8 | chip->ip.revision;
	const uint32_t words[] = {
		[BOARD_GC_VERSION]	= gpu->gc_version ?: version,
		[BOARD_APU]		= chip->apu,
		[BOARD_XCC_MASK]	= live_xccs(gpu),
		[BOARD_SES]		= chip->ses,
		[BOARD_SHS_PER_SE]	= chip->shs,
		[BOARD_CUS_PER_SH]	= chip->cus,
		[BOARD_RBS_PER_SE]	= chip->rbs * chip->shs,
		[BOARD_TCCS]		= chip->tccs,
		[BOARD_HAS_GFXOFF]	= power_has_gfxoff(gpu),
	};

	if (word < ARRAY_SIZE(words))
		return words[word];
	violation(gpu, "no board word %u to read", word);
	return 0;
}

/* It can come in the middle of a sweep, which must not be blamed for the index. */
static void repartition(struct gpu *gpu)
{
	uint32_t indexes[MAX_XCCS];

	for (int xcc = 0; xcc < MAX_XCCS; xcc++)
		indexes[xcc] = gpu->xccs[xcc].index;
	counters_reset(gpu);
	for (int xcc = 0; xcc < MAX_XCCS; xcc++)
		gpu->xccs[xcc].index = indexes[xcc];
}

static void board_write(struct gpu *gpu, uint32_t word, bool on)
{
	rates_settle(gpu);
	switch (word) {
	case BOARD_GFXOFF:
		power_set_gfxoff(gpu, on);
		break;
	case BOARD_REPARTITION:
		if (gpu->power.repartition_clears)
			repartition(gpu);
		break;
	case BOARD_UNGATED:
		power_set_ungated(gpu, on);
		break;
	case BOARD_PERFMON_CLOCK:
		power_set_clock(gpu, on);
		break;
	case BOARD_POWER_OFF:
		if (on)
			gpu_reset(gpu);
		gpu->powered_off = on;
		break;
	case BOARD_KFD_PERFCOUNT:
		window_enable(gpu, 0, (struct queue){ QUEUE_KFD }, on);
		break;
	default:
		violation(gpu, "no board word %u to write", word);
	}
}

uint32_t board_access(struct gpu *gpu, bool write, uint32_t offset, uint32_t value)
{
	if (!write)
		return board_read(gpu, offset / 4);
	board_write(gpu, offset / 4, value);
	return 0;
}
