// SPDX-License-Identifier: MIT
/*
 * Firmware files with valid headers and no code, in the layouts of amdgpu's
 * amdgpu_ucode.h. On some gfx9 chips the gpu_info file tells it the topology.
 */
#include <err.h>
#include <limits.h>
#include <string.h>

#include "bringup.h"

struct image {
	uint32_t size, header_size;
	uint16_t header_major, header_minor;
	uint32_t ip_version, ucode_version, ucode_size, ucode_offset, crc;
	uint32_t feature_version;	/* in gpu_info: the version of the table */
	uint32_t sections[7];
	uint32_t unused[48];
	uint32_t payload[16];
};

/* Every chip gets all of them, and amdgpu takes what it needs. */
static const char *const parts[] = {
	"gpu_info", "mc", "rlc", "kicker_rlc", "imu", "sdma", "sdma1", "mes", "mes1",
	"pfp", "me", "ce", "mec", "mec2", "pfp_wks", "me_wks", "ce_wks", "mec_wks", "mec2_wks",
};

static void write_image(const struct chip *chip, bool rlc, const char *path)
{
	bool sectioned = chip->generation >= GFX11 && !rlc;
	struct image image = {
		.size		= sizeof(image),
		.header_size	= offsetof(struct image, payload),
		.header_major	= rlc || sectioned ? 2 : 1,
		/* Too old for SDMA's paging queues, which would be more rings to run. */
		.ucode_version	= 1,
		.ucode_size	= sizeof(image.payload),
		.ucode_offset	= offsetof(struct image, payload),
		.feature_version = 1,
		/* After the topology: sizes that amdgpu only passes on. */
		.payload	= { chip->ses, chip->cus, chip->shs, chip->rbs * chip->shs,
				    chip->tccs, 256, 32, 32, 1792, 2048, 1, 64, 10, 32, 64 },
	};
	FILE *file = fopen(path, "w");

	/* Each engine orders its sections' offsets and sizes differently; 16 does for all. */
	for (size_t i = 0; sectioned && i < ARRAY_SIZE(image.sections); i++)
		image.sections[i] = 16;
	if (!file || !fwrite(&image, sizeof(image), 1, file) || fclose(file))
		err(1, "%s", path);
}

void firmware_write(const struct chip *chip, const char *directory)
{
	const struct board *board = board_of(chip);
	char path[PATH_MAX];

	if (!board)
		return;
	for (size_t i = 0; i < ARRAY_SIZE(parts); i++) {
		snprintf(path, sizeof(path), "%s/%s_%s.bin", directory,
			 board->firmware ?: chip->name, parts[i]);
		write_image(chip, strstr(parts[i], "rlc"), path);
	}
	for (int i = 0; i < 2 && board->platform->sdma_firmware; i++) {
		snprintf(path, sizeof(path), "%s/%s%s.bin", directory,
			 board->platform->sdma_firmware, i ? "1" : "");
		write_image(chip, false, path);
	}
}
