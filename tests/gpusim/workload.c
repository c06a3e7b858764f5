// SPDX-License-Identifier: MIT
/* The workloads of "gpusim run". */
#include <inttypes.h>
#include <string.h>
#include <strings.h>

#include "command.h"
#include "emit.h"

#define CHANNEL_LINES	4096		/* what one channel holds */
#define WAVE_LANES	64
#define WAVE_LINES	4		/* a lane touches four bytes */
#define WAVE_VALU	8
#define WAVE_MATRIX	16		/* instructions, in matmul */
#define MATRIX_CYCLES	64
#define MATRIX_MOPS	32		/* 32 x 32 x 8 multiply-adds, in 512s of operations */
#define TRIANGLE_PIXELS	256
#define TILE_PIXELS	64
#define QUAD_PIXELS	4

#define MAX_BYTES	(16ULL << 30)
#define MAX_PASSES	(1U << 20)

struct job {
	const char *name;
	uint64_t bytes, passes;
	uint64_t stride;		/* from one line touched to the next */
	bool writes, draws, matrix;
	struct queue queue;
};

static const struct job jobs[] = {
	{ "stream",	64 << 20,	1, LINE_BYTES },
	{ "reuse",	1 << 20,	4, LINE_BYTES },
	{ "stride",	16 << 20,	1, 4096 },
	{ "draw",	8 << 20,	1, LINE_BYTES, .writes = true, .draws = true },
	{ "fill",	64 << 20,	1, LINE_BYTES, .writes = true },
	{ "matmul",	1 << 20,	4, LINE_BYTES, .matrix = true },
};

static void launch(struct emitter *e, enum stage shader, uint64_t waves)
{
	emit_launch(e, shader, waves);
	emit_valu(e, waves * WAVE_VALU, WAVE_LANES);
	emit_spread(e, SQ_INSTS_FMA, waves * WAVE_VALU / 2);
}

static void multiply(struct emitter *e, uint64_t instructions)
{
	emit_valu(e, instructions, WAVE_LANES);
	emit_spread(e, SQ_MATRIX_CYCLES, instructions * MATRIX_CYCLES);
	emit_spread(e, SQ_MATRIX_MOPS, instructions * MATRIX_MOPS);
}

static void draw(struct emitter *e, uint64_t waves, uint64_t pixels)
{
	uint64_t triangles = (pixels + TRIANGLE_PIXELS - 1) / TRIANGLE_PIXELS;

	launch(e, e->gpu->chip->generation >= GFX11 ? GS : VS,
	       (3 * triangles + WAVE_LANES - 1) / WAVE_LANES);
	emit_spread(e, PA_SU_INPUT_PRIM, triangles);
	launch(e, PS, waves);
	emit_spread(e, PA_SC_QUADS, pixels / QUAD_PIXELS);
	emit_spread(e, DB_TILES, (pixels + TILE_PIXELS - 1) / TILE_PIXELS);
	emit_spread(e, DB_QUADS, pixels / QUAD_PIXELS);
	emit_spread(e, CB_DRAWN_PIXEL, pixels);
}

static void access_l2(struct emitter *e, const struct job *job)
{
	uint64_t lines[MAX_XCCS * MAX_INSTANCES] = {};
	unsigned int channels = emit_channels(e);

	for (uint64_t line = 0; line < job->bytes / LINE_BYTES; line++)
		lines[line * job->stride / CHANNEL_STRIDE % channels]++;

	for (unsigned int channel = 0; channel < channels; channel++) {
		uint64_t requests = lines[channel] * job->passes;
		uint64_t misses = lines[channel] <= CHANNEL_LINES ? lines[channel] : requests;

		emit_l2(e, channel, job->writes, requests - misses, misses);
		if (job->writes)
			emit_store(e, channel, misses);
		else
			emit_fetch(e, channel, misses, job->stride == LINE_BYTES);
	}
}

static void play(struct emitter *e, const struct job *job)
{
	uint64_t lines = job->bytes / LINE_BYTES * job->passes;
	uint64_t waves = (lines + WAVE_LINES - 1) / WAVE_LINES;
	uint64_t lanes = lines * (WAVE_LANES / WAVE_LINES);

	if (job->draws) {
		draw(e, waves, lanes);
	} else {
		launch(e, CS, waves);
		emit_memory(e, job->writes, waves, lanes, lines);
	}
	if (job->matrix)
		multiply(e, waves * WAVE_MATRIX);
	access_l2(e, job);
	emit_end(e);
}

static int parse_option(struct job *job, const char *name, const char *text, FILE *out)
{
	const struct {
		const char *name;
		uint64_t *value, step, max;
	} options[] = {
		{ "--bytes", &job->bytes, LINE_BYTES, MAX_BYTES },
		{ "--passes", &job->passes, 1, MAX_PASSES },
		{ "--stride", &job->stride, LINE_BYTES, MAX_BYTES },
	};

	for (size_t i = 0; i < ARRAY_SIZE(options); i++) {
		uint64_t *value = options[i].value;

		if (strcmp(name, options[i].name) != 0)
			continue;
		if (text && parse_number(text, options[i].max, value) && *value &&
		    !(*value % options[i].step))
			return 0;
		return bad_usage(out, "%s takes a positive multiple of %" PRIu64 " up to %" PRIu64,
				 name, options[i].step, options[i].max);
	}
	return bad_usage(out, "no option '%s'", name);
}

/* On RDNA, tcc_* means GL2C. */
static void print_total(const char *name, uint64_t total, FILE *out)
{
	static const char gl2c[] = "gl2c_";

	if (!name)
		return;
	fprintf(out, "%s %" PRIu64 "\n", name, total);
	if (!strncmp(name, gl2c, strlen(gl2c)))
		fprintf(out, "tcc_%s %" PRIu64 "\n", name + strlen(gl2c), total);
}

int workload_run(struct gpu *gpu, char **words, FILE *out)
{
	struct job job = {};
	struct emitter e;

	for (size_t i = 0; words[0] && i < ARRAY_SIZE(jobs); i++)
		if (!strcasecmp(words[0], jobs[i].name))
			job = jobs[i];
	if (!job.name)
		return bad_usage(out, "the workloads are stream, reuse, stride, draw, fill and matmul");
	job.queue = queue_default(gpu->chip);
	for (words++; *words; words += 2) {
		int status = strcmp(words[0], "--queue") != 0 ?
			     parse_option(&job, words[0], words[1], out) :
			     queue_parse(gpu->chip, words[1], &job.queue, out);

		if (status)
			return status;
	}

	emit_begin(&e, gpu, job.queue, ANY);
	if (!emit_has(&e, job.draws ? CB_DRAWN_PIXEL : job.matrix ? SQ_MATRIX_CYCLES : L2_REQ))
		return bad_usage(out, "%s cannot %s", gpu->chip->name, job.name);
	if (job.draws && job.queue.kind != QUEUE_GFX)
		return bad_usage(out, "only the graphics ring can draw");

	play(&e, &job);
	for (int event = 0; event < NR_EVENTS; event++)
		print_total(e.ids[event].name, e.totals[event], out);
	return 0;
}
