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

#define CP_ME_CNTL		0x21b6
#define ME_HALT			BIT(28)
#define USER_RB_DISABLE		0x26df
#define SQ_SELECTS		0xd9c0

struct setting {
	uint32_t address, value;
};

/* Registers that hold more than counter settings: what a profiler may change. */
static const struct setting shared[] = {
	{ 0x31100, BIT(24) | BIT(25) },		/* SPI_CONFIG_CNTL */
};

static const struct setting *find(const struct setting *table, size_t size, uint32_t address)
{
	for (size_t i = 0; i < size; i++)
		if (table[i].address == address)
			return &table[i];
	return NULL;
}

void bringup_reset(struct gpu *gpu)
{
	const struct board *board = board_of(gpu->chip);

	memset(gpu->storage, 0, sizeof(gpu->storage));
	if (!board || gpu->bare)
		return;

	gpu->storage[CP_ME_CNTL] = ME_HALT;
	/* An APU has no ROM: the system's firmware leaves the video BIOS here. */
	if (gpu->chip->apu)
		vbios_build(gpu->chip, gpu->vram);
	if (board->platform->ip_blocks)
		discovery_build(gpu->chip, board->platform->ip_blocks,
				&gpu->vram[VRAM_BYTES - DISCOVERY_FROM_END]);
}

/*
 * The accesses of amdgpu's golden settings that break the model's rules. They
 * are let pass only before it starts the command processor, and do nothing.
 */
bool bringup_excuses(const struct gpu *gpu, bool write, uint32_t address, uint32_t value)
{
	const struct chip *chip = gpu->chip;

	if (!(gpu->storage[CP_ME_CNTL] & ME_HALT))
		return false;
	/* It disables backends that these APUs never had. */
	if (chip->generation == GFX7 && chip->apu)
		return write && address / 4 == USER_RB_DISABLE && value == 0x00fc0000;
	/* It reads the SQ selects under broadcast, to clear some of their fields. */
	return chip->generation == GFX10_3 && !write && address / 4 - SQ_SELECTS < 16;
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

static uint32_t read_register(struct gpu *gpu, const struct board *board, uint32_t reg)
{
	const struct platform *platform = board->platform;

	if (reg == MM_DATA)
		return *(uint32_t *)&gpu->vram[gpu->storage[MM_INDEX] & (VRAM_BYTES - 4)];
	if (reg && reg == platform->rom_data)
		return read_rom(gpu, platform);
	if (reg && reg == board->strap.reg)
		return board->strap.value;
	for (const struct answer *answer = platform->answers; answer->reg; answer++)
		if (reg == answer->reg)
			return answer->value;
	return gpu->storage[reg];
}

void bringup_access(struct gpu *gpu, bool write, uint32_t address, uint32_t *value)
{
	const struct setting *ours = find(shared, ARRAY_SIZE(shared), address);
	const struct board *board = gpu->bare ? NULL : board_of(gpu->chip);
	uint32_t *cell = &gpu->storage[address / 4];

	if (gpu->bare && !ours) {
		violation(gpu, "no register at %#x", address);
	} else if (write) {
		/* amdgpu sets these up itself, before anything counts. */
		if (ours && (gpu->bare || counters_running(gpu)) &&
		    ((*cell ^ *value) & ~ours->value))
			violation(gpu, "unrelated bits of %#x changed", address);
		*cell = *value;
		if (board)
			rings_written(gpu, address / 4);
	} else {
		*value = board ? read_register(gpu, board, address / 4) : *cell;
	}
}
