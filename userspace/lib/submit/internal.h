/* SPDX-License-Identifier: MIT */
/* Private to submit/: what a load is made of. */
#ifndef APERF_SUBMIT_INTERNAL_H
#define APERF_SUBMIT_INTERNAL_H

#include "gpu/gpu.h"
#include "submit/queue.h"
#include "submit/shaders.h"

/* generations.c. How the generations differ, to a load. */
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

/* dispatch.c. The packets that run a program of shaders.s. */

/* Iceland and Tonga mishandle more workgroups on a compute ring. */
#define APERF_DISPATCH_WAVES	4096

/* A part of a buffer. The program can reach nothing beyond it. */
struct aperf_range {
	uint64_t address;
	uint32_t size;
};

struct aperf_dispatch {
	uint32_t waves, steps, seed;
	struct aperf_range data, output;
};

/* Sets all the state that a dispatch depends on, but the window. */
void aperf_dispatch_prepare(struct aperf_stream *stream, const struct aperf_generation *generation,
			    uint64_t program);
/* Launches the waves, and waits for them. */
void aperf_dispatch(struct aperf_stream *stream, const struct aperf_generation *generation,
		    const struct aperf_dispatch *dispatch);

/* totals.c. The events that should show what a load does. */
#define APERF_MAX_TOTALS	16

/* Sets @totals' events, which it keeps in @events, from the rest of it. */
void aperf_expect_events(struct aperf_load_totals *totals, const struct amdgpu_perf_gpu *gpu,
			 const struct aperf_generation *generation, uint64_t submissions,
			 struct aperf_total events[APERF_MAX_TOTALS]);

#endif
