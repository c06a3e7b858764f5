// SPDX-License-Identifier: MIT
/*
 * Enough of a GPU for the real amdgpu to bind: its windows on the video BIOS
 * and on VRAM, and answers to the registers that it polls. The rest is plain
 * storage.
 */
#include <string.h>

#include "bringup.h"

#define MM_INDEX		0
#define MM_DATA			1
#define SMC_ROM_DATA		0xc0600014
#define DISCOVERY_FROM_END	(64 << 10)

#define PARTITION_STATUS	0x0e83
#define CP_HYP_XCP_CTL		0xf828
#define CPX_MODE		4

#define CP_ME_CNTL		0x21b6
#define ME_HALT			BIT(28)
#define USER_RB_DISABLE		0x26df
#define TCC_DISABLE		0xf003
#define MGCG_OVERRIDE		0x3108
#define MGCG_OFF		(BIT(0) | BIT(1))
#define SQ_SELECTS		0xd9c0

void bringup_reset(struct gpu *gpu)
{
	const struct board *board = board_of(gpu->chip);

	memset(gpu->storage, 0, sizeof(gpu->storage));
	if (!board || gpu->bare)
		return;

	gpu->storage[CP_ME_CNTL] = ME_HALT;
	rings_reset(gpu, board->platform);
	/* Without a ROM, amdgpu looks for the copy that the system's firmware left. */
	if (gpu->chip->apu || !board->platform->rom_data)
		vbios_build(gpu->chip, gpu->vram);
	if (board->platform->ip_blocks)
		discovery_build(gpu, board->platform, &gpu->vram[VRAM_BYTES - DISCOVERY_FROM_END]);
}

/* The accesses of amdgpu's own that break the model's rules. They do nothing. */
bool bringup_excuses(const struct gpu *gpu, bool write, uint32_t address, uint32_t value)
{
	const struct chip *chip = gpu->chip;
	uint32_t reg = address / 4;

	/* Before a reset it ends clock gating, while counters may still run. */
	if (chip->generation == GFX7 && reg == MGCG_OVERRIDE)
		return write && !gpu->bare && value == (gpu->storage[reg] | MGCG_OFF);

	/* The others are golden settings, which precede the command processor's start. */
	if (!(gpu->storage[CP_ME_CNTL] & ME_HALT))
		return false;
	/* It disables backends and L2 channels that these APUs never had. */
	if (chip->generation == GFX7 && chip->apu)
		return write && ((reg == USER_RB_DISABLE && value == 0x00fc0000) ||
				 (reg == TCC_DISABLE && value == 0xff000000));
	/* It reads the SQ selects under broadcast, to clear some of their fields. */
	return chip->generation == GFX10_3 && !write && reg - SQ_SELECTS < 16;
}

static uint32_t read_rom(struct gpu *gpu, const struct platform *platform)
{
	bool through_smc = gpu->chip->generation < GFX9;
	uint32_t *position = &gpu->storage[through_smc ? platform->rom_data : platform->rom_index];
	uint8_t image[VBIOS_BYTES];
	uint32_t value = 0;

	/* The SMC's other registers say that it is not running. */
	if (through_smc && gpu->storage[platform->rom_index] != SMC_ROM_DATA)
		return 0;
	vbios_build(gpu->chip, image);
	if (*position <= sizeof(image) - 4)
		memcpy(&value, &image[*position], 4);
	*position += 4;
	return value;
}

/* MI300's compute partition mode follows from how many XCCs amdgpu put in each. */
static uint32_t partition_mode(const struct gpu *gpu)
{
	uint32_t xccs = live_xccs(gpu);
	uint32_t each = gpu->storage[__builtin_ctz(xccs) * XCC_DWORDS + CP_HYP_XCP_CTL] >> 3 & 0xf;

	if (each < 2)
		return each ? CPX_MODE : 0;
	return __builtin_popcount(xccs) / each - 1;
}

static uint32_t read_register(struct gpu *gpu, const struct board *board, uint32_t reg)
{
	const struct platform *platform = board->platform;
	uint32_t in_xcc = gpu->chip->xccs > 1 ? reg % XCC_DWORDS : reg;

	if (reg == MM_DATA)
		return *(uint32_t *)&gpu->vram[gpu->storage[MM_INDEX] & (VRAM_BYTES - 4)];
	if (reg && reg == platform->rom_data)
		return read_rom(gpu, platform);
	if (reg && reg == board->strap.reg)
		return board->strap.value;
	if (reg == PARTITION_STATUS && gpu->chip->xccs > 1)
		return partition_mode(gpu) << 4;
	for (const struct answer *answer = platform->answers; answer->reg; answer++)
		if (reg == answer->reg || in_xcc == answer->reg)
			return answer->value;
	return gpu->storage[reg];
}

void bringup_access(struct gpu *gpu, bool write, uint32_t address, uint32_t *value)
{
	const struct board *board = board_of(gpu->chip);

	if (gpu->bare || !board) {
		violation(gpu, "no register at %#x", address);
	} else if (write) {
		gpu->storage[address / 4] = *value;
		rings_written(gpu, address / 4);
	} else {
		*value = read_register(gpu, board, address / 4);
	}
}
