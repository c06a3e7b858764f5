// SPDX-License-Identifier: MIT
/* From waves, instructions and bytes to events. amdgpu-perf-exercise(1) has the evidence. */
#include <sys/param.h>

#include "submit/internal.h"

#define L2_WRITE_BYTES		64
/* A read is for a line, but GPUPerfAPI gives this size for gfx12 too, whose lines are longer. */
#define MAX_L2_READ_BYTES	128
/* The caches also serve packets, instructions and page tables. */
#define CACHE_PERCENT		2
#define CACHE_PER_SUBMISSION	1024

struct list {
	const struct amdgpu_perf_gpu *gpu;
	struct aperf_total *events;
	size_t count;
};

/* Returns whether the chip offers such an event. */
static bool expect(struct list *list, const char *name, uint64_t value, uint64_t tolerance)
{
	const struct amdgpu_perf_event *event = aperf_find(list->gpu->variant, name);

	if (!event || !gpmu_selector_valid(list->gpu->chip, event->block, event->selector))
		return false;
	list->events[list->count++] = (struct aperf_total){ name, event->block, value, tolerance };
	return true;
}

/* Exactly, by whichever name the chip has. */
static void expect_either(struct list *list, const char *name, const char *other, uint64_t value)
{
	if (!expect(list, name, value, 0))
		expect(list, other, value, 0);
}

static void expect_instructions(struct list *list, const struct aperf_load_totals *totals,
				unsigned int lanes)
{
	uint64_t loads = totals->load_instructions, stores = totals->store_instructions;

	if (totals->ring == APERF_RING_GRAPHICS)
		expect_either(list, "spi_csg_wave", "spi_csgn_wave", totals->waves);
	else
		expect_either(list, "spi_cs0_wave", "spi_csn_wave", totals->waves);
	expect(list, "sqg_waves", totals->waves, 0);
	expect(list, "sq_waves", totals->waves, 0);
	expect(list, "sq_insts_valu", totals->valu_instructions, 0);
	expect_either(list, "sq_insts_vmem_rd", "sq_insts_tex_load", loads);
	expect_either(list, "sq_insts_vmem_wr", "sq_insts_tex_store", stores);
	expect(list, "ta_total_wavefronts", loads + stores, 0);
	expect(list, "td_store_wavefront", stores, 0);
	expect(list, "tcp_total_read", loads * lanes, 0);
	expect(list, "tcp_total_write", stores * lanes, 0);
}

/* Each line misses once, whether it is read or written. Every other request hits. */
static void expect_requests(struct list *list, const struct aperf_load_totals *totals,
			    const struct aperf_generation *generation, uint64_t submissions)
{
	uint64_t line = generation->l2_line, read = MIN(line, MAX_L2_READ_BYTES);
	uint64_t reads = (totals->bytes_read + totals->bytes_reread) / read;
	uint64_t writes = totals->bytes_written / L2_WRITE_BYTES;
	uint64_t misses = (totals->bytes_read + totals->bytes_written + line - 1) / line;
	uint64_t requests = reads + writes, hits = requests - misses;
	uint64_t others = submissions * CACHE_PER_SUBMISSION;
	uint64_t unsure = (reads * generation->unsure_reads + writes * generation->unsure_writes) / 100;
	uint64_t tolerance = requests * CACHE_PERCENT / 100 + others + unsure;
	/* It is unknown whether the first read of a line's other half counts as a hit. */
	uint64_t halves = totals->bytes_read / read - totals->bytes_read / line;

	/* gfx12's GL1 is no cache, and nobody has published a count of it. */
	if (generation->id < APERF_GFX12)
		expect(list, "gl1c_req", requests, tolerance);
	expect(list, "tcc_req", requests, tolerance);
	expect(list, "tcc_hit", hits, hits * CACHE_PERCENT / 100 + others + unsure + halves);
	expect(list, "tcc_miss", misses, misses * CACHE_PERCENT / 100 + others + halves);
}

void aperf_expect_events(struct aperf_load_totals *totals, const struct amdgpu_perf_gpu *gpu,
			 const struct aperf_generation *generation, uint64_t submissions,
			 struct aperf_total events[APERF_MAX_TOTALS])
{
	struct list list = { gpu, events };

	expect_instructions(&list, totals, generation->lanes);
	expect_requests(&list, totals, generation, submissions);
	totals->events = events;
	totals->nr_events = list.count;
}
