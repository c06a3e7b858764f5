// SPDX-License-Identifier: MIT
/*
 * Firmware files with valid headers and no code, in the layouts of amdgpu's
 * amdgpu_ucode.h. On Vega the gpu_info file is what tells it the topology.
 */
#include <err.h>
#include <limits.h>
#include <string.h>

#include "gpu.h"

struct image {
	uint32_t size, header_size;
	uint16_t header_major, header_minor;
	uint32_t ip_version, ucode_version, ucode_size, ucode_offset, crc;
	uint32_t feature_version;	/* in gpu_info: the version of the table */
	uint32_t unused[55];
	uint32_t payload[16];
};

void firmware_write(const struct chip *chip, const char *directory)
{
	static const char *const parts[] = { "gpu_info", "pfp", "me", "ce", "mec", "mec2", "rlc" };
	struct image image = {
		.size		= sizeof(image),
		.header_size	= offsetof(struct image, payload),
		.ucode_version	= 1000,
		.ucode_size	= sizeof(image.payload),
		.ucode_offset	= offsetof(struct image, payload),
		/* After the topology: sizes that amdgpu only passes on. */
		.payload	= { chip->ses, chip->cus, chip->shs, chip->rbs * chip->shs,
				    chip->tccs, 256, 32, 32, 1792, 2048, 1, 64, 10, 32, 64 },
	};

	for (size_t i = 0; i < ARRAY_SIZE(parts); i++) {
		char path[PATH_MAX];
		FILE *file;

		image.header_major = strcmp(parts[i], "rlc") ? 1 : 2;
		image.feature_version = strcmp(parts[i], "gpu_info") ? 100 : 1;
		snprintf(path, sizeof(path), "%s/%s_%s.bin", directory, chip->name, parts[i]);
		file = fopen(path, "w");
		if (!file || !fwrite(&image, sizeof(image), 1, file) || fclose(file))
			err(1, "%s", path);
	}
}
