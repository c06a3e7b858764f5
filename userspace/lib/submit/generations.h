/* SPDX-License-Identifier: MIT */
/* How the generations differ, to a load. */
#ifndef APERF_GENERATIONS_H
#define APERF_GENERATIONS_H

#include "gpu/gpu.h"
#include "submit/queue.h"
#include "submit/shaders.h"

enum aperf_generation_id {
	APERF_GFX7,
	APERF_GFX8,
	APERF_GFX9,
	APERF_MI100,
	APERF_MI200,
	APERF_MI300,		/* and MI350 */
	APERF_GFX10,
	APERF_GFX11,
	APERF_GFX12,
	APERF_NR_GENERATIONS
};

struct aperf_generation {
	enum aperf_generation_id id;
	uint32_t first_gc_version;
	const struct aperf_shader *shaders;
	unsigned int lanes;
	unsigned int l2_line;		/* in bytes */
	/* The percentage of L2 requests that may be split, or merged. */
	unsigned int unsure_reads, unsure_writes;
	bool needs_vram;		/* or the L2 would not cache the buffers */
};

const struct aperf_generation *aperf_generation(const struct gpmu_chip *chip,
						const struct aperf_queue *queue);

#endif
