// SPDX-License-Identifier: MIT
/*
 * Enough of a Vega for the real amdgpu to bind: fuses, a video BIOS, and
 * answers to the registers that it polls. The rest is plain storage.
 */
#include <string.h>

#include "gpu.h"

#define RCC_IOV_FUNC_IDENTIFIER		0x03794
#define CC_GC_SHADER_ARRAY_CONFIG	0x089bc
#define GC_USER_SHADER_ARRAY_CONFIG	0x089c0
#define CC_RB_BACKEND_DISABLE		0x098f4
#define GC_USER_RB_BACKEND_DISABLE	0x09b7c
#define ROM_INDEX			0x5a0a0
#define ROM_DATA			0x5a0a4

struct setting {
	uint32_t address, value;
};

static const struct setting initial[] = {
	{ 0x098f8, 0x2a114042 },			/* GB_ADDR_CONFIG */
	{ 0x6a0b0, 0xf400 },				/* frame buffer base */
	{ 0x6a0b4, 0xf400 + (VRAM_BYTES >> 24) - 1 },	/* and top */
};

static const struct setting fixed[] = {
	{ 0x0014c, 0x200 },			/* BIOS_SCRATCH_7: posted */
	{ 0x0378c, VRAM_BYTES >> 20 },		/* RCC_CONFIG_MEMSIZE */
	{ 0x0a318, 0xffff },			/* graphics TLB flush is done */
	{ 0x69c18, 0xffff },			/* multimedia TLB flush is done */
	{ 0x69b88, 1 },				/* its semaphore is granted */
	{ 0x3b014, 0 },				/* RLC_SAFE_MODE: acknowledged */
	{ 0x0c91c, 0 },				/* CP_HQD_ACTIVE */
};

/* Registers that hold more than counter settings: what a profiler may change. */
static const struct setting shared[] = {
	{ 0x31100, BIT(24) | BIT(25) },		/* SPI_CONFIG_CNTL */
	{ 0x3b120, 0 },				/* RLC_CGTT_MGCG_OVERRIDE */
};

/* The least that amdgpu's ATOM parser accepts. */
static const struct __attribute__((packed)) {
	uint8_t start[0x30];
	char vendor[0x18];
	uint16_t header;
	uint8_t gap[0x36];
	char version[0x80];
	uint16_t rom_header[0x40];	/* at 0x100 */
	uint16_t commands[0x80];	/* at 0x180 */
	uint16_t data[0x40];		/* at 0x280 */
	uint32_t firmware_info[0x40];	/* at 0x300 */
} vbios = {
	.start		= { 0x55, 0xaa, 2 },	/* in units of 512 bytes */
	.vendor		= " 761295520",
	.header		= 0x100,
	.version	= "ATOMBIOSBK-AMD VER000.000.000.000.000000",
	.rom_header	= { [2] = 'A' | 'T' << 8, 'O' | 'M' << 8, [15] = 0x180, 0x280 },
	.data		= { [6] = 0x300 },
	/* Revision 3.1; engine and memory clocks; the first BIOS scratch register */
	.firmware_info	= { 0x01030048, [2] = 85200, 50000, [6] = 0x4c },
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
	memset(gpu->storage, 0, sizeof(gpu->storage));
	memset(gpu->ring_positions, 0, sizeof(gpu->ring_positions));
	for (size_t i = 0; i < ARRAY_SIZE(initial); i++)
		gpu->storage[initial[i].address / 4] = initial[i].value;
}

/* A set bit means absent. Fuses answer for absent engines too. */
bool fuses_access(struct gpu *gpu, bool write, uint32_t address, uint32_t *value)
{
	int se = index_place(gpu, 0).se == ANY ? 0 : index_place(gpu, 0).se;
	uint32_t fuse = 0;

	switch (address) {
	case RCC_IOV_FUNC_IDENTIFIER:
		fuse = gpu->virtual_function;
		break;
	case CC_GC_SHADER_ARRAY_CONFIG:
		fuse = ~live_cus(gpu, 0, se, 0) << 16;
		break;
	case CC_RB_BACKEND_DISABLE:
		fuse = (~live_rbs(gpu, 0, se, 0) & 0xff) << 16;
		break;
	case GC_USER_SHADER_ARRAY_CONFIG:
	case GC_USER_RB_BACKEND_DISABLE:
		break;
	default:
		return false;
	}
	if (write)
		violation(gpu, "harvesting register %#x written", address);
	else
		*value = fuse;
	return true;
}

void bringup_access(struct gpu *gpu, bool write, uint32_t address, uint32_t *value)
{
	const struct setting *answer = find(fixed, ARRAY_SIZE(fixed), address);
	const struct setting *ours = find(shared, ARRAY_SIZE(shared), address);
	uint32_t *cell = &gpu->storage[address / 4];
	uint32_t *rom_index = &gpu->storage[ROM_INDEX / 4];

	if (gpu->bare && !ours) {
		violation(gpu, "no register at %#x", address);
	} else if (write) {
		/* amdgpu sets these up itself, before anything counts. */
		if (ours && (gpu->bare || counters_running(gpu)) &&
		    ((*cell ^ *value) & ~ours->value))
			violation(gpu, "unrelated bits of %#x changed", address);
		*cell = *value;
	} else if (address == ROM_DATA) {
		if (*rom_index <= sizeof(vbios) - 4)
			memcpy(value, (const char *)&vbios + *rom_index, 4);
		*rom_index += 4;
	} else {
		*value = answer ? answer->value : *cell;
	}
}
