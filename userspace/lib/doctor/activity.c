// SPDX-License-Identifier: MIT
/* What an unknown load did is told by any block that saw it, and the others must agree. */
#include "doctor/internal.h"

#define PIXEL_WAVES	"spi_ps_ctl_wave", "spi_ps_wave", "spi_ps0_wave"
#define SQ_LOADS	"sq_insts_vmem_rd", "sq_insts_tex_load"
#define TCP_LOADS	"tcp_total_read", "tcp_req_read"

enum work { ANYTHING, WAVES, MEMORY, LOADS, PIXELS, NR_WORKS };

/*
 * Such work advances one of these events, of which a chip has some. Busy cycles
 * may count while the window is closed, so they are no proof that a block sees.
 */
static const struct block_use {
	unsigned int block;
	enum work work;
	const char *const *events;
} uses[] = {
	{ BLOCK(GRBM), ANYTHING, NAMES("grbm_count", "grbm_gui_active") },
	{ BLOCK(SQ), ANYTHING, NAMES("sq_waves", "sq_insts_valu", SQ_LOADS) },
	{ BLOCK(TCC), ANYTHING, NAMES("tcc_req") },
	{ BLOCK(GL2C), ANYTHING, NAMES("gl2c_req") },
	{ BLOCK(SPI), WAVES, NAMES("spi_csn_wave", "spi_csg_wave", "spi_csgn_wave", PIXEL_WAVES) },
	{ BLOCK(SQG), WAVES, NAMES("sqg_waves") },
	{ BLOCK(TA), MEMORY, NAMES("ta_total_wavefronts") },
	{ BLOCK(TCP), MEMORY, NAMES(TCP_LOADS, "tcp_total_write", "tcp_req_write") },
	{ BLOCK(TD), LOADS, NAMES("td_load_wavefront", "td_load_instr") },
	{ BLOCK(GL1A), LOADS, NAMES("gl1a_busy") },
	{ BLOCK(GL1C), LOADS, NAMES("gl1c_req") },
	{ BLOCK(UTCL1), LOADS, NAMES("utcl1_reqs") },
	{ BLOCK(PA_SU), PIXELS, NAMES("pa_su_papc_pa_input_prim", "pa_su_clpr_input_prim") },
	{ BLOCK(PA_SC), PIXELS, NAMES("pa_sc_earlyz_quad_count") },
	{ BLOCK(DB), PIXELS, NAMES("db_sc_db_tile_tiles", "db_sc_db_quad_quads") },
	{ BLOCK(CB), PIXELS, NAMES("cb_drawn_pixel") },
};

#define for_each_use(use)	for_each(use, uses, ARRAY_SIZE(uses))

struct silence {
	char names[BLOCK_LIST_SIZE];
	bool beyond_sq;
	bool some_count;
};

void add_activity_probes(struct aperf_probes *probes)
{
	for_each_use(use)
		if (gpmu_block_counters(probes->gpu->chip, use->block))
			probes_add_all(probes, use->events);
	probes_add_all(probes, NAMES("ta_ta_busy", "td_td_busy"));
}

/* False for an event that the chip lacks. */
static bool is_windowed(const struct amdgpu_perf_gpu *gpu, const char *name)
{
	const struct amdgpu_perf_event *event = aperf_find(gpu->variant, name);

	return event && gpmu_selector_windowed(gpu->chip, event->block, event->selector);
}

const char *event_for_loads(const struct amdgpu_perf_gpu *gpu, unsigned int block)
{
	if (!gpmu_block_counters(gpu->chip, block))
		return NULL;
	for_each_use(use) {
		if (use->block != block || use->work == PIXELS)
			continue;
		for (const char *const *event = use->events; *event; event++)
			if (is_windowed(gpu, *event))
				return *event;
	}
	return NULL;
}

bool clock_ran(const struct aperf_probes *probes)
{
	return block_advanced(probes, BLOCK(CPC)) || count_of(probes, "grbm_count");
}

static void infer_work(const struct aperf_probes *probes, bool *done)
{
	done[PIXELS] = any_advanced(probes, NAMES(PIXEL_WAVES));
	done[LOADS] = any_advanced(probes, NAMES(SQ_LOADS, TCP_LOADS));
	done[MEMORY] = done[LOADS] || block_advanced(probes, BLOCK(TCP)) ||
		       block_advanced(probes, BLOCK(TD));
	done[WAVES] = done[MEMORY] || block_advanced(probes, BLOCK(SPI)) ||
		      block_advanced(probes, BLOCK(SQ)) || block_advanced(probes, BLOCK(SQG));
	done[ANYTHING] = done[WAVES] || count_of(probes, "grbm_gui_active");
}

static void explain_silence(const struct aperf_doctor *doctor, const struct aperf_probes *probes,
			    const struct silence *silence)
{
	const char *remedy =
		"if the load ran shaders, see whether a hold cures it: run amdgpu-perf doctor --exercise";
	char level[POWER_LEVEL_SIZE];

	if (clock_may_be_gated(doctor->gpu))
		fail(doctor, UNGATE_CLOCK,
		     "gated clock, most likely: at power level %s these were silent:%s",
		     power_level(doctor->gpu, level), silence->names);
	else if (silence->beyond_sq || !block_advanced(probes, BLOCK(TCP)))
		fail(doctor, remedy, "closed window: the load used these, but they were silent:%s",
		     silence->names);
	else
		fail(doctor, remedy,
		     "missing SQG bits, or SQ's own window: shaders ran, but these were silent:%s",
		     silence->names);
}

bool check_activity(struct aperf_doctor *doctor, const struct aperf_probes *probes)
{
	bool may_be_gated = clock_may_be_gated(doctor->gpu), clock = clock_ran(probes);
	struct silence shaders = {}, graphics = {};
	bool done[NR_WORKS], alive;

	infer_work(probes, done);
	for_each_use(use) {
		struct silence *silence = use->work == PIXELS ? &graphics : &shaders;

		if (any_advanced(probes, use->events)) {
			silence->some_count = true;
		} else if (done[use->work] && any_probed(probes, use->events)) {
			list_block(silence->names, use->block);
			silence->beyond_sq |= use->block != BLOCK(SQ) && use->block != BLOCK(SQG);
		}
	}
	alive = done[ANYTHING] && !*shaders.names;

	if (!clock && !done[ANYTHING])
		explain_no_clock(doctor, "even the cycle counts stood still");
	else if (!done[ANYTHING])
		note(doctor, "it was idle, so only its clock was tested");
	else if (!alive)
		explain_silence(doctor, probes, &shaders);
	else
		pass(doctor, "the blocks that every shader uses count");

	if (*graphics.names)
		fail(doctor, may_be_gated ? UNGATE_CLOCK :
		     "if the load drew in colour, do not trust these blocks, and please report it",
		     "%s: pixel shaders ran, but these were silent:%s",
		     graphics.some_count ? "closed window" : "missing sample event", graphics.names);
	else if (done[PIXELS])
		pass(doctor, "the blocks that every draw uses count");

	answer(doctor, HOST_COUNTS, clock, !clock && !may_be_gated);
	answer(doctor, CLOCK_RUNS, may_be_gated && alive,
	       may_be_gated && (*shaders.names || !clock));
	answer(doctor, WINDOW_IS_OPEN, alive, *shaders.names && !may_be_gated);
	answer(doctor, GRAPHICS_LATCH, graphics.some_count,
	       done[PIXELS] && !graphics.some_count && !may_be_gated);
	return alive;
}
