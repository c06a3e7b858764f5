// SPDX-License-Identifier: MIT
/* The generations. The L2's lines are as in Mesa, and agree with counts from real GPUs. */
#include "submit/internal.h"

#define FROM(name, major, minor, rev, encoding, ...) \
	{ APERF_##name, GPMU_GC_VERSION(major, minor, rev), aperf_##encoding##_shaders, __VA_ARGS__ }

/*
 * The CPU fills and checks system memory with no copy, but on an MI300 card amdgpu maps
 * it uncached.
 *
 * MI200's vector cache reads 64 bytes at a time. In a measured copy, 7% more requests
 * reached the L2 than if each pair had been merged. The size of gfx12's writes is unknown.
 */
static const struct aperf_generation generations[APERF_NR_GENERATIONS] = {
	FROM(GFX7,   7, 0, 0, gfx7,  .lanes = 64, .l2_line = 64),
	FROM(GFX8,   8, 0, 0, gfx8,  .lanes = 64, .l2_line = 64),
	FROM(GFX9,   9, 0, 0, gfx8,  .lanes = 64, .l2_line = 64),
	FROM(MI100,  9, 4, 1, gfx8,  .lanes = 64, .l2_line = 64),
	FROM(MI200,  9, 4, 2, gfx8,  .lanes = 64, .l2_line = 128, .unsure_reads = 10),
	FROM(MI300,  9, 4, 3, gfx8,  .lanes = 64, .l2_line = 128, .needs_vram = true),
	FROM(GFX10, 10, 0, 0, gfx10, .lanes = 32, .l2_line = 128),
	FROM(GFX11, 11, 0, 0, gfx11, .lanes = 32, .l2_line = 128),
	FROM(GFX12, 12, 0, 0, gfx12, .lanes = 32, .l2_line = 256, .unsure_writes = 75),
};

const struct aperf_generation *aperf_generation(const struct gpmu_chip *chip,
						const struct aperf_queue *queue)
{
	/* Before gfx9 a chip has no version. Later, old kernels tell only the major number. */
	uint32_t version = chip->gc_versions[0] ?:
			   GPMU_GC_VERSION(aperf_queue_gfx_level(queue), 0, 0);
	unsigned int id = APERF_NR_GENERATIONS - 1;

	while (id && version < generations[id].first_gc_version)
		id--;
	return &generations[id];
}
