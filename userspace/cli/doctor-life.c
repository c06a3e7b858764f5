// SPDX-License-Identifier: MIT
/*
 * Blocks that stayed silent under a load that must have used them. To the module
 * they look idle, so only other blocks' counts can give them away.
 */
#include "doctor.h"

#define LIST_SIZE	128

/* What the load did, as far as any block saw it. */
enum work { ANYTHING, WAVES, MEMORY, LOADS, PIXELS, NR_WORKS };

/* Each of these blocks has a probe that such work advances. */
static const struct {
	unsigned int block;
	enum work work;
} duties[] = {
	{ BLOCK(GRBM), ANYTHING }, { BLOCK(SQ), ANYTHING }, { BLOCK(TCC), ANYTHING },
	{ BLOCK(GL2C), ANYTHING }, { BLOCK(SPI), WAVES }, { BLOCK(SQG), WAVES },
	{ BLOCK(TA), MEMORY }, { BLOCK(TCP), MEMORY }, { BLOCK(TD), LOADS },
	{ BLOCK(GL1A), LOADS }, { BLOCK(GL1C), LOADS }, { BLOCK(UTCL1), LOADS },
	{ BLOCK(PA_SU), PIXELS }, { BLOCK(PA_SC), PIXELS }, { BLOCK(DB), PIXELS },
	{ BLOCK(CB), PIXELS },
};

static void infer_work(const struct findings *f, bool *done)
{
	done[PIXELS] = ANY_ADVANCED(f, "spi_ps_ctl_wave", "spi_ps_wave", "spi_ps0_wave");
	done[LOADS] = ANY_ADVANCED(f, "sq_insts_vmem_rd", "sq_insts_tex_load", "tcp_total_read",
				   "tcp_req_read");
	done[MEMORY] = done[LOADS] || ANY_ALIVE(f, BLOCK(TCP), BLOCK(TD));
	done[WAVES] = done[MEMORY] || ANY_ALIVE(f, BLOCK(SPI), BLOCK(SQ), BLOCK(SQG));
	done[ANYTHING] = done[WAVES] || ANY_ADVANCED(f, "grbm_gui_active");
}

struct silence {
	char names[LIST_SIZE];
	bool beyond_sq;
};

static void note_silence(struct silence *silence, unsigned int block)
{
	size_t length = strlen(silence->names);

	snprintf(silence->names + length, LIST_SIZE - length, " %s", amdgpu_perf_block_name(block));
	silence->beyond_sq |= block != BLOCK(SQ) && block != BLOCK(SQG);
}

static void explain_silence(const struct findings *f, const struct silence *silence)
{
	if (clock_may_be_gated(f->exam->gpu)) {
		report(FAILED, "GPU %u: gated clock, most likely: at power level %s these were silent:%s",
		       f->number, power_level(f->exam->gpu), silence->names);
		remedy(UNGATE_CLOCK);
		return;
	}
	if (silence->beyond_sq || !f->alive[BLOCK(TCP)])
		report(FAILED, "GPU %u: closed window: the load used these, but they were silent:%s",
		       f->number, silence->names);
	else
		report(FAILED, "GPU %u: missing SQG bits, or SQ's own window: shaders ran, but these were silent:%s",
		       f->number, silence->names);
	remedy("if the load ran shaders, do not trust these blocks, and please report it");
}

struct life check_life(const struct findings *f)
{
	struct silence shaders = {}, graphics = {};
	bool done[NR_WORKS];
	struct life life;

	infer_work(f, done);
	for (size_t i = 0; i < ARRAY_SIZE(duties); i++) {
		unsigned int block = duties[i].block;

		if (done[duties[i].work] && f->probed[block] && !f->alive[block])
			note_silence(duties[i].work == PIXELS ? &graphics : &shaders, block);
	}
	life = (struct life){
		.busy		= done[ANYTHING],
		.drew		= done[PIXELS],
		.shaders_count	= done[ANYTHING] && !*shaders.names,
		.graphics_count	= ANY_ALIVE(f, BLOCK(PA_SU), BLOCK(PA_SC), BLOCK(DB), BLOCK(CB)),
	};

	if (!f->clock && !life.busy)
		explain_no_clock(f->exam->gpu, "even the cycle counts stood still");
	else if (!life.busy)
		report(NOTED, "GPU %u: it was idle, so only its clock was tested", f->number);
	else if (!life.shaders_count)
		explain_silence(f, &shaders);
	else
		report(PASSED, "GPU %u: the blocks that every shader uses count", f->number);

	if (*graphics.names) {
		report(FAILED, "GPU %u: %s: pixel shaders ran, but these were silent:%s", f->number,
		       life.graphics_count ? "closed window" : "missing sample event", graphics.names);
		remedy(clock_may_be_gated(f->exam->gpu) ? UNGATE_CLOCK :
		       "if the load drew in colour, do not trust these blocks, and please report it");
	} else if (life.drew) {
		report(PASSED, "GPU %u: the blocks that every draw uses count", f->number);
	}
	return life;
}
