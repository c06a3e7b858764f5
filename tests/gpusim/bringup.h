/* SPDX-License-Identifier: MIT */
/*
 * What the real amdgpu needs of a chip, beside its fuses, before it will bind.
 * Registers are numbered in dwords here, as in amdgpu and in packets.
 */
#ifndef GPUSIM_BRINGUP_H
#define GPUSIM_BRINGUP_H

#include "gpu.h"

#define MAX_RINGS	10
#define XCC_DWORDS	(XCC_BYTES / 4)
#define NR_BASES	6
#define SDMA_STRIDE	0x400	/* in the discovery table; only MI300 goes by it */
#define VBIOS_BYTES	1024

/* A register that always reads the same. Lists end with register 0. */
struct answer {
	uint32_t reg, value;
};

enum engine { NO_ENGINE, GRAPHICS, COMPUTE, SDMA, MES };

struct ring {
	enum engine engine;
	uint32_t base_lo, base_hi, control, read_pointer;
	uint32_t doorbell;		/* in bytes */
	uint32_t write_pointer;		/* or 0, if only the doorbell is used */
	bool mapped;			/* its registers are in a descriptor in memory */
	uint32_t hub;			/* if not its platform's */
};

/* A row of the IP discovery table. Lists end with id 0. */
struct ip_block {
	uint16_t id;
	uint8_t major, minor, revision;
	uint32_t bases[NR_BASES];
};

/* What several chips have in common. */
struct platform {
	/* The window on the ROM, if any. Before gfx9 it is that on the SMC's registers. */
	uint32_t rom_index, rom_data;
	/*
	 * A hub translates addresses, and goes by its VM_CONTEXT0_PAGE_TABLE_BASE_ADDR.
	 * On gfx9 and CDNA the copy engines have one of their own.
	 */
	uint32_t hub, sdma_hub;
	const struct answer *answers;
	struct ring rings[MAX_RINGS + 1];
	/* For chips whose other blocks amdgpu does not know by heart. */
	const struct ip_block *ip_blocks;
	struct ip_block sdma;
	const char *sdma_firmware;	/* if it is not named after the chip */
};

struct board {
	const char *chips;
	const struct platform *platform;
	const char *firmware;		/* amdgpu's name for the chip, if not ours */
	struct answer strap;
};

/* bringup_boards.c: NULL for a chip that only the stand-in binds to */
const struct board *board_of(const struct chip *chip);

/* firmware_vbios.c and firmware_discovery.c */
void vbios_build(const struct chip *chip, uint8_t *image);
void discovery_build(const struct gpu *gpu, const struct platform *platform, uint8_t *image);

#endif
