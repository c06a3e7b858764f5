// SPDX-License-Identifier: MIT
/*
 * Small workloads whose events agree with one another: hits and misses add up
 * to requests, waves to their instructions. They are not a timing model.
 */
#include <inttypes.h>
#include <string.h>
#include <strings.h>

#include "command.h"

#define LINE_BYTES	64
#define CHANNEL_STRIDE	256		/* consecutive bytes in one L2 channel */
#define CHANNEL_LINES	4096		/* what one channel holds */
#define WAVE_LANES	64
#define WAVE_LINES	4		/* a lane touches four bytes */
#define WAVE_VALU	8
#define WAVE_TA_CYCLES	4
#define WAVE_MATRIX	16		/* instructions, in matmul */
#define MATRIX_CYCLES	64
#define MATRIX_MOPS	32		/* 32 x 32 x 8 multiply-adds, in 512s of operations */
#define TRIANGLE_PIXELS	256
#define TILE_PIXELS	64
#define QUAD_PIXELS	4
#define MISS_CYCLES	4

#define MAX_BYTES	(16ULL << 30)
#define MAX_PASSES	(1U << 20)

struct job {
	const char *name;
	uint64_t bytes, passes;
	uint64_t stride;		/* from one line touched to the next */
	bool writes, draws, matrix;
};

static const struct job jobs[] = {
	{ "stream",	64 << 20,	1, LINE_BYTES },
	{ "reuse",	1 << 20,	4, LINE_BYTES },
	{ "stride",	16 << 20,	1, 4096 },
	{ "draw",	8 << 20,	1, LINE_BYTES, .writes = true, .draws = true },
	{ "fill",	64 << 20,	1, LINE_BYTES, .writes = true },
	{ "matmul",	1 << 20,	4, LINE_BYTES, .matrix = true },
};

struct run {
	struct gpu *gpu;
	struct event_id ids[NR_EVENTS];		/* nameless where the chip has none */
	uint64_t totals[NR_EVENTS];
};

static bool has(const struct run *run, enum event event)
{
	return run->ids[event].name;
}

static struct bank *bank_with(const struct run *run, enum event event)
{
	return bank_find(run->gpu, run->ids[event].block);
}

static void emit(struct run *run, enum event event, struct place where, enum stage stage,
		 uint64_t count)
{
	struct work work = { NULL, run->ids[event].selector, where, stage, count };

	if (!has(run, event))
		return;
	work.bank = bank_with(run, event);
	run->totals[event] += count * counters_add(run->gpu, &work);
}

/* Deal @count out among the live units, as evenly as it goes. */
static void spread(struct run *run, enum event event, enum stage stage, uint64_t count)
{
	const struct bank *bank = has(run, event) ? bank_with(run, event) : NULL;

	for (unsigned int i = 0; bank && i < bank->nr_units; i++) {
		uint64_t share = count / (bank->nr_units - i);

		emit(run, event, bank->units[i].at, stage, share);
		count -= share;
	}
}

/* Time is in fours of cycles up to CDNA. On RDNA it is in cycles, and 64 lanes take two. */
static void issue_valu(struct run *run, enum stage stage, uint64_t instructions)
{
	spread(run, SQ_INSTS_VALU, stage, instructions);
	spread(run, SQ_VALU_TIME, stage, instructions * (chip_has_wgps(run->gpu->chip) ? 2 : 1));
	spread(run, SQ_VALU_LANES, stage, instructions * WAVE_LANES);
}

static void launch(struct run *run, enum event launches, enum stage stage, uint64_t waves)
{
	spread(run, launches, stage, waves);
	spread(run, SQ_WAVES, stage, waves);
	spread(run, SQG_WAVES, stage, waves);
	issue_valu(run, stage, waves * WAVE_VALU);
	spread(run, SQ_INSTS_FMA, stage, waves * WAVE_VALU / 2);
}

static void multiply(struct run *run, uint64_t instructions)
{
	issue_valu(run, CS, instructions);
	spread(run, SQ_MATRIX_CYCLES, CS, instructions * MATRIX_CYCLES);
	spread(run, SQ_MATRIX_MOPS, CS, instructions * MATRIX_MOPS);
}

/* Up to gfx8 a request is of 32 bytes. Later chips join adjacent lines, as far as they can. */
static void fetch(struct run *run, struct place at, uint64_t lines, bool adjacent)
{
	uint64_t second = has(run, L2_FETCH_1) ? lines / 2 : 0, fours = 0, twos = 0;

	if (adjacent && has(run, L2_FETCH_256B))
		fours = lines / 4;
	lines -= second + 4 * fours;
	if (adjacent && (has(run, L2_FETCH_128B) || has(run, L2_BUBBLE)))
		twos = lines / 2;
	lines -= 2 * twos;

	emit(run, L2_FETCH, at, CS, run->gpu->chip->generation <= GFX8 ? 2 * lines :
									 lines + twos + fours);
	emit(run, L2_FETCH_1, at, CS, second);
	emit(run, L2_FETCH_64B, at, CS, lines);
	emit(run, L2_FETCH_128B, at, CS, twos);
	emit(run, L2_BUBBLE, at, CS, twos);
	emit(run, L2_FETCH_256B, at, CS, fours);
}

static void store(struct run *run, struct place at, uint64_t lines)
{
	uint64_t second = has(run, L2_STORE_1) ? lines / 2 : 0;

	lines -= second;
	emit(run, L2_STORE, at, CS, has(run, L2_STORE_64B) ? lines : 2 * lines);
	emit(run, L2_STORE_64B, at, CS, lines);
	emit(run, L2_STORE_1, at, CS, second);
	emit(run, L2_STORE_64B_1, at, CS, second);
}

/* Returns the cycles that the busiest channel takes. */
static uint64_t access_l2(struct run *run, const struct job *job)
{
	const struct bank *l2 = bank_with(run, L2_REQ);
	unsigned int channels = l2->nr_units;
	uint64_t lines[MAX_XCCS * MAX_INSTANCES] = {}, cycles = 0;

	for (uint64_t line = 0; line < job->bytes / LINE_BYTES; line++)
		lines[line * job->stride / CHANNEL_STRIDE % channels]++;

	for (unsigned int channel = 0; channel < channels; channel++) {
		struct place at = l2->units[channel].at;
		uint64_t requests = lines[channel] * job->passes;
		uint64_t misses = lines[channel] <= CHANNEL_LINES ? lines[channel] : requests;

		emit(run, L2_REQ, at, CS, requests);
		emit(run, job->writes ? L2_WRITE : L2_READ, at, CS, requests);
		emit(run, L2_HIT, at, CS, requests - misses);
		emit(run, L2_MISS, at, CS, misses);
		if (job->writes)
			store(run, at, misses);
		else
			fetch(run, at, misses, job->stride == LINE_BYTES);
		if (cycles < requests + misses * MISS_CYCLES)
			cycles = requests + misses * MISS_CYCLES;
	}
	return cycles;
}

/* The cycles in which the SIMDs are half busy: a CU has four, or on RDNA two. */
static uint64_t shader_cycles(const struct run *run)
{
	const struct chip *chip = run->gpu->chip;
	uint64_t cus = 0, simds, busy = run->totals[SQ_VALU_TIME] * (chip_has_wgps(chip) ? 1 : 4);

	for (int xcc = 0; xcc < (int)chip->xccs; xcc++)
		for (int se = 0; se < (int)chip->ses; se++)
			for (int sh = 0; sh < (int)chip->shs; sh++)
				cus += __builtin_popcount(live_cus(run->gpu, xcc, se, sh));
	simds = cus * (chip_has_wgps(chip) ? 2 : 4);
	if (busy < run->totals[SQ_MATRIX_CYCLES])
		busy = run->totals[SQ_MATRIX_CYCLES];
	return simds ? (2 * busy + simds - 1) / simds : 0;
}

static void play(struct run *run, const struct job *job)
{
	const struct chip *chip = run->gpu->chip;
	enum stage vertex = chip->generation >= GFX11 ? GS : VS;
	uint64_t cycles = access_l2(run, job);
	uint64_t waves = (run->totals[L2_REQ] + WAVE_LINES - 1) / WAVE_LINES;
	uint64_t lanes = run->totals[L2_REQ] * (WAVE_LANES / WAVE_LINES);

	if (job->draws) {
		uint64_t triangles = (lanes + TRIANGLE_PIXELS - 1) / TRIANGLE_PIXELS;

		spread(run, PA_SU_INPUT_PRIM, vertex, triangles);
		launch(run, SPI_VERTEX_WAVE, vertex, (3 * triangles + WAVE_LANES - 1) / WAVE_LANES);
		launch(run, SPI_PS_WAVE, PS, waves);
		spread(run, PA_SC_QUADS, PS, lanes / QUAD_PIXELS);
		spread(run, DB_TILES, PS, (lanes + TILE_PIXELS - 1) / TILE_PIXELS);
		spread(run, DB_QUADS, PS, lanes / QUAD_PIXELS);
		spread(run, CB_DRAWN_PIXEL, PS, lanes);
	} else {
		launch(run, SPI_CS_WAVE, CS, waves);
		spread(run, job->writes ? SQ_INSTS_STORE : SQ_INSTS_LOAD, CS, waves);
		spread(run, TA_BUSY, CS, waves * WAVE_TA_CYCLES);
		spread(run, TD_BUSY, CS, waves * WAVE_TA_CYCLES);
		spread(run, job->writes ? TCP_WRITE : TCP_READ, CS,
		       chip_has_wgps(chip) ? run->totals[L2_REQ] : lanes);
		spread(run, GL1A_BUSY, CS, run->totals[L2_REQ]);
		spread(run, GL1C_REQ, CS, run->totals[L2_REQ]);
		spread(run, UTCL1_REQ, CS, run->totals[L2_REQ]);
	}
	if (job->matrix)
		multiply(run, waves * WAVE_MATRIX);

	if (cycles < shader_cycles(run))
		cycles = shader_cycles(run);
	emit(run, GRBM_COUNT, EVERYWHERE, CS, cycles);
	emit(run, GRBM_GUI_ACTIVE, EVERYWHERE, CS, cycles);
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
	struct run run = { gpu };
	struct job job = {};

	for (size_t i = 0; words[0] && i < ARRAY_SIZE(jobs); i++)
		if (!strcasecmp(words[0], jobs[i].name))
			job = jobs[i];
	if (!job.name)
		return bad_usage(out, "the workloads are stream, reuse, stride, draw, fill and matmul");
	for (words++; *words; words += 2) {
		int status = parse_option(&job, words[0], words[1], out);

		if (status)
			return status;
	}

	for (int event = 0; event < NR_EVENTS; event++)
		if (!event_find(gpu->chip, event, &run.ids[event]))
			run.ids[event].name = NULL;
	if (!has(&run, job.draws ? CB_DRAWN_PIXEL : job.matrix ? SQ_MATRIX_CYCLES : L2_REQ))
		return bad_usage(out, "%s cannot %s", gpu->chip->name, job.name);

	play(&run, &job);
	for (int event = 0; event < NR_EVENTS; event++)
		print_total(run.ids[event].name, run.totals[event], out);
	return 0;
}
