// SPDX-License-Identifier: MIT
/* What doctor counts: in one run of the load, something of every block. */
#include <errno.h>
#include <stdlib.h>
#include <string.h>

#include "doctor.h"

#define PROBES_PER_BLOCK	2

/* What the laws need, and what any shader or draw advances. A chip has some of these names. */
static const char *const essentials[] = {
	"grbm_count", "grbm_gui_active", "tcc_req", "tcc_hit", "tcc_miss",
	"sq_waves", "sq_insts_valu", "sq_insts_vmem_rd", "sq_insts_tex_load", "sqg_waves",
	"spi_csn_wave", "spi_csg_wave", "spi_csgn_wave", "spi_ps_ctl_wave", "spi_ps_wave",
	"spi_ps0_wave", "ta_ta_busy", "td_td_busy", "tcp_total_read", "tcp_total_write",
	"tcp_req_read", "tcp_req_write", "gl1a_busy", "gl1c_req", "utcl1_reqs",
	"pa_su_papc_pa_input_prim", "pa_su_clpr_input_prim", "pa_sc_earlyz_quad_count",
	"db_sc_db_tile_tiles", "db_sc_db_quad_quads", "cb_drawn_pixel",
};

const char *const split_events[NR_SPLIT_EVENTS] = { "tcc_req", "sq_waves", "ta_ta_busy" };

/* In other blocks, the events that are likeliest to advance have these words in their names. */
static const char *const lively_words[] = { "_cycle", "_busy", "_clk", "_req" };

static void add(struct probes *probes, const char *name)
{
	*APPEND(probes->names, probes->count) = allocated(strdup(name));
}

/* Unless the chip lacks the event, or it does not fit. */
static bool try_add(const struct amdgpu_perf_gpu *gpu, struct probes *probes, const char *name)
{
	add(probes, name);
	if (!amdgpu_perf_check_group(gpu, (const char *const *)probes->names, probes->count))
		return true;
	free(probes->names[--probes->count]);
	return false;
}

static bool try_add_raw(const struct amdgpu_perf_gpu *gpu, struct probes *probes, unsigned int block,
			unsigned int selector)
{
	struct perf_event_attr attr = {
		.config = AMDGPU_PERF_FIELD(AMDGPU_PERF_BLOCK, block) | selector
	};
	char name[AMDGPU_PERF_NAME_SIZE];

	return !amdgpu_perf_decode(gpu, &attr, name, sizeof(name)) && try_add(gpu, probes, name);
}

static void choose_for_blocks(const struct amdgpu_perf_gpu *gpu, struct probes *probes)
{
	unsigned int chosen[NR_BLOCK_IDS] = {};
	struct perf_event_attr attr;

	/* Cycles, which GRBM may not count on an idle GPU. Not every chip has a name for it. */
	chosen[BLOCK(CPC)] = try_add_raw(gpu, probes, BLOCK(CPC), 0);
	for (size_t i = 0; i < ARRAY_SIZE(essentials); i++)
		if (try_add(gpu, probes, essentials[i]) && !amdgpu_perf_encode(gpu, essentials[i], &attr))
			chosen[block_of(&attr)] = PROBES_PER_BLOCK;

	for (size_t i = 0; i < ARRAY_SIZE(lively_words); i++) {
		const struct amdgpu_perf_event *event = NULL;

		while ((event = amdgpu_perf_event_next(gpu, event))) {
			unsigned int block = amdgpu_perf_event_block(event);

			if (chosen[block] < PROBES_PER_BLOCK &&
			    strstr(amdgpu_perf_event_name(event), lively_words[i]))
				chosen[block] += try_add(gpu, probes, amdgpu_perf_event_name(event));
		}
	}

	/* Where there are no names, any selector is as good as another. */
	for (unsigned int block = 0; block < NR_BLOCK_IDS; block++) {
		if (chosen[block] || !amdgpu_perf_block_counters(gpu, block))
			continue;
		for (unsigned int selector = 0; selector < PROBES_PER_BLOCK; selector++)
			try_add_raw(gpu, probes, block, selector);
	}
}

static void add_each_unit(const struct amdgpu_perf_gpu *gpu, struct probes *probes, const char *event)
{
	struct amdgpu_perf_unit units[AMDGPU_PERF_MAX_GROUP];
	struct perf_event_attr attr;
	int count;

	must(amdgpu_perf_encode(gpu, event, &attr));
	count = must(amdgpu_perf_block_units(gpu, block_of(&attr), units, ARRAY_SIZE(units)));
	for (int i = 0; i < count; i++) {
		const struct {
			const char *name;
			int number;
		} axes[] = {
			{ "xcc", units[i].xcc }, { "se", units[i].se }, { "sh", units[i].sh },
			{ "instance", units[i].instance },
		};
		char name[AMDGPU_PERF_NAME_SIZE];
		int length = snprintf(name, sizeof(name), "%s", event);

		for (size_t axis = 0; axis < ARRAY_SIZE(axes); axis++)
			if (axes[axis].number >= 0)
				length += snprintf(name + length, sizeof(name) - length, ":%s=%d",
						   axes[axis].name, axes[axis].number);
		add(probes, name);
	}
}

static void probes_open(const struct amdgpu_perf_gpu *gpu, struct probes *probes)
{
	probes->counts = allocated(calloc(probes->count, sizeof(*probes->counts)));
	must(amdgpu_perf_region_open(gpu, (const char *const *)probes->names, probes->count,
				     &probes->region));
}

/* The parts only share the blocks' counters, so they fit beside them however much that is. */
void exam_start(struct exam *exam, struct amdgpu_perf_gpu *gpu)
{
	*exam = (struct exam){ .gpu = gpu };
	choose_for_blocks(gpu, &exam->blocks);
	for (size_t i = 0; i < NR_SPLIT_EVENTS; i++)
		add_each_unit(gpu, &exam->parts, split_events[i]);
	probes_open(gpu, &exam->parts);
	probes_open(gpu, &exam->blocks);
	must(amdgpu_perf_region_start(exam->blocks.region));
	must(amdgpu_perf_region_start(exam->parts.region));
}

static void probes_read(struct exam *exam, struct probes *probes)
{
	int error = amdgpu_perf_region_read(probes->region, probes->counts);

	if (error != -ESTALE) {
		must(error);
		return;
	}
	free(exam->doubt);
	exam->doubt = allocated(strdup(amdgpu_perf_error()));
}

void exam_finish(struct exam *exam)
{
	probes_read(exam, &exam->parts);
	probes_read(exam, &exam->blocks);
}

static void probes_free(struct probes *probes)
{
	amdgpu_perf_region_close(probes->region);
	while (probes->count)
		free(probes->names[--probes->count]);
	free(probes->names);
	free(probes->counts);
}

void exam_free(struct exam *exam)
{
	probes_free(&exam->parts);
	probes_free(&exam->blocks);
	free(exam->doubt);
}
