// SPDX-License-Identifier: MIT
/*
 * The least video BIOS that amdgpu's ATOM parser accepts. The fields that it
 * reads lie alike in atombios.h (to gfx8) and in atomfirmware.h.
 */
#include <string.h>

#include "bringup.h"

#define AT(member)	offsetof(struct vbios, member)
#define END_OF_TABLE	91

struct table_header {
	uint16_t size;
	uint8_t format, content;
};

struct vbios {
	uint8_t start[0x30];
	char vendor[0x18];
	uint16_t header;
	uint8_t gap[0x36];
	char version[0x80];		/* the parser oopses without it */
	uint16_t rom_header[0x40];
	uint16_t commands[0x60];
	uint16_t data[0x40];
	struct {			/* run after a reset */
		struct table_header header;
		uint8_t workspace, parameters, code[0x3a];
	} asic_init;
	struct {
		struct table_header header;
		uint32_t revision, engine_clock, memory_clock, unused[2];
		uint32_t first_scratch_register;
		uint8_t rest[0x64];
	} firmware_info;
	struct {
		struct table_header header;
		uint8_t ip[2], ses, tile_pipes, cus, shs, rbs, tccs;
		uint8_t unused[0x2a];
		uint16_t wave_size, waves_per_simd, lds_size;
		uint8_t rest[0x44];
	} gfx_info;
};

_Static_assert(sizeof(struct vbios) == VBIOS_BYTES, "the size in the first bytes is wrong");

void vbios_build(const struct chip *chip, uint8_t *image)
{
	const struct vbios vbios = {
		.start		= { 0x55, 0xaa, VBIOS_BYTES / 512 },
		.vendor		= " 761295520",
		.header		= AT(rom_header),
		.version	= "ATOMBIOSBK-AMD VER000.000.000.000.000000",
		.rom_header	= { [2] = 'A' | 'T' << 8, 'O' | 'M' << 8,
				    [15] = AT(commands), AT(data) },
		.commands	= { [2] = AT(asic_init) },
		.data		= { [6] = AT(firmware_info), [16] = AT(gfx_info) },
		.asic_init	= { { 7, 2, 1 }, .code = { END_OF_TABLE } },
		.firmware_info	= {
			.header = { 0x48, 3, 1 },
			.engine_clock = 85200, .memory_clock = 50000,
			.first_scratch_register = 0x4c,
		},
		/* Polaris, Vega20 and MI200 have their topology here. */
		.gfx_info	= {
			.header = { sizeof(vbios.gfx_info), 2, 4 },
			.ses = chip->ses, .shs = chip->shs, .cus = chip->cus,
			.rbs = chip->rbs * chip->shs, .tccs = chip->tccs, .tile_pipes = chip->tccs,
			.wave_size = 64, .waves_per_simd = 10, .lds_size = 64,
		},
	};

	memcpy(image, &vbios, sizeof(vbios));
}
