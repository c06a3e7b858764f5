// SPDX-License-Identifier: MIT
/*
 * Firmware files with valid headers and no code, in the layouts of amdgpu's
 * amdgpu_ucode.h. On some gfx9 chips the gpu_info file tells it the topology.
 */
#include <err.h>
#include <limits.h>

#include "bringup.h"

struct image {
	uint32_t size, header_size;
	uint16_t header_major, header_minor;
	uint32_t ip_version, ucode_version, ucode_size, ucode_offset, crc;
	uint32_t feature_version;	/* in gpu_info: the version of the table */
	uint32_t unused[55];
	uint32_t payload[16];
};

enum kind { PLAIN, GPU_INFO, RLC, COPY_ENGINE };

static const struct {
	uint16_t header_major;
	uint32_t ucode_version, feature_version;
} kinds[] = {
	[PLAIN]		= { 1, 1000, 100 },
	[GPU_INFO]	= { 1, 1000, 1 },
	[RLC]		= { 2, 1000, 100 },
	/* Too old for a paging queue, which would be one more ring. */
	[COPY_ENGINE]	= { 1, 1, 1 },
};

/* Every chip gets all of them, and amdgpu takes what it needs. */
static const struct part {
	const char *name;
	enum kind kind;
} parts[] = {
	{ "gpu_info", GPU_INFO }, { "mc" }, { "rlc", RLC }, { "kicker_rlc", RLC },
	{ "pfp" }, { "me" }, { "ce" }, { "mec" }, { "mec2" },
	{ "pfp_wks" }, { "me_wks" }, { "ce_wks" }, { "mec_wks" }, { "mec2_wks" },
	{ "sdma", COPY_ENGINE }, { "sdma1", COPY_ENGINE },
};

static void write_part(const struct chip *chip, const struct part *part, const char *path)
{
	const struct image image = {
		.size		= sizeof(image),
		.header_size	= offsetof(struct image, payload),
		.header_major	= kinds[part->kind].header_major,
		.ucode_version	= kinds[part->kind].ucode_version,
		.ucode_size	= sizeof(image.payload),
		.ucode_offset	= offsetof(struct image, payload),
		.feature_version = kinds[part->kind].feature_version,
		/* After the topology: sizes that amdgpu only passes on. */
		.payload	= { chip->ses, chip->cus, chip->shs, chip->rbs * chip->shs,
				    chip->tccs, 256, 32, 32, 1792, 2048, 1, 64, 10, 32, 64 },
	};
	FILE *file = fopen(path, "w");

	if (!file || !fwrite(&image, sizeof(image), 1, file) || fclose(file))
		err(1, "%s", path);
}

void firmware_write(const struct chip *chip, const char *directory)
{
	const struct board *board = board_of(chip);

	for (size_t i = 0; board && i < ARRAY_SIZE(parts); i++) {
		const char *name = board->firmware ?: chip->name;
		char path[PATH_MAX];

		if (parts[i].kind == COPY_ENGINE && board->platform->sdma_firmware)
			name = board->platform->sdma_firmware;
		snprintf(path, sizeof(path), "%s/%s_%s.bin", directory, name, parts[i].name);
		write_part(chip, &parts[i], path);
	}
}
