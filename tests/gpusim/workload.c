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
#define TRIANGLE_PIXELS	256
#define MISS_CYCLES	4

#define MAX_BYTES	(16ULL << 30)
#define MAX_PASSES	(1U << 20)

struct job {
	const char *name;
	uint64_t bytes, passes;
	uint64_t stride;		/* from one line touched to the next */
	bool draws;
};

static const struct job jobs[] = {
	{ "stream",	64 << 20,	1, LINE_BYTES },
	{ "reuse",	1 << 20,	4, LINE_BYTES },
	{ "stride",	16 << 20,	1, 4096 },
	{ "draw",	8 << 20,	1, LINE_BYTES, true },
};

struct run {
	struct gpu *gpu;
	struct event_id ids[NR_EVENTS];		/* nameless where the chip has none */
	uint64_t totals[NR_EVENTS];
};

static struct bank *bank_with(const struct run *run, enum event event)
{
	return bank_find(run->gpu, run->ids[event].block);
}

static void emit(struct run *run, enum event event, struct place where, enum stage stage,
		 uint64_t count)
{
	struct work work = { NULL, run->ids[event].selector, where, stage, count };

	if (!run->ids[event].name)
		return;
	work.bank = bank_with(run, event);
	run->totals[event] += count * counters_add(run->gpu, &work);
}

/* Deal @count out among the live units, as evenly as it goes. */
static void spread(struct run *run, enum event event, enum stage stage, uint64_t count)
{
	const struct bank *bank = bank_with(run, event);

	for (unsigned int i = 0; i < bank->nr_units; i++) {
		uint64_t share = count / (bank->nr_units - i);

		emit(run, event, bank->units[i].at, stage, share);
		count -= share;
	}
}

static void launch(struct run *run, enum event launches, enum stage stage, uint64_t waves)
{
	spread(run, launches, stage, waves);
	spread(run, SQ_WAVES, stage, waves);
	spread(run, SQ_INSTS_VALU, stage, waves * WAVE_VALU);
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
		emit(run, job->draws ? L2_WRITE : L2_READ, at, CS, requests);
		emit(run, L2_HIT, at, CS, requests - misses);
		emit(run, L2_MISS, at, CS, misses);
		emit(run, L2_FETCH, at, CS, job->draws ? 0 : misses);
		emit(run, L2_FETCH_64B, at, CS, job->draws ? 0 : misses);
		if (cycles < requests + misses * MISS_CYCLES)
			cycles = requests + misses * MISS_CYCLES;
	}
	return cycles;
}

static void play(struct run *run, const struct job *job)
{
	const struct chip *chip = run->gpu->chip;
	enum stage vertex = chip->generation >= GFX11 ? GS : VS;
	uint64_t cycles = access_l2(run, job);
	uint64_t waves = (run->totals[L2_REQ] + WAVE_LINES - 1) / WAVE_LINES;
	uint64_t lanes = run->totals[L2_REQ] * (WAVE_LANES / WAVE_LINES);

	emit(run, GRBM_COUNT, EVERYWHERE, CS, cycles);
	emit(run, GRBM_GUI_ACTIVE, EVERYWHERE, CS, cycles);
	if (job->draws) {
		uint64_t triangles = (lanes + TRIANGLE_PIXELS - 1) / TRIANGLE_PIXELS;

		spread(run, PA_SU_INPUT_PRIM, vertex, triangles);
		launch(run, SPI_VERTEX_WAVE, vertex, (3 * triangles + WAVE_LANES - 1) / WAVE_LANES);
		launch(run, SPI_PS_WAVE, PS, waves);
		spread(run, CB_DRAWN_PIXEL, PS, lanes);
	} else {
		launch(run, SPI_CS_WAVE, CS, waves);
		spread(run, SQ_INSTS_LOAD, CS, waves);
		spread(run, TCP_READ, CS, chip_has_wgps(chip) ? run->totals[L2_REQ] : lanes);
	}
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
		return bad_usage(out, "the workloads are stream, reuse, stride and draw");
	for (words++; *words; words += 2) {
		int status = parse_option(&job, words[0], words[1], out);

		if (status)
			return status;
	}

	for (int event = 0; event < NR_EVENTS; event++)
		if (!event_find(gpu->chip, event, &run.ids[event]))
			run.ids[event].name = NULL;
	if (!run.ids[job.draws ? CB_DRAWN_PIXEL : L2_REQ].name)
		return bad_usage(out, "%s cannot %s", gpu->chip->name, job.name);

	play(&run, &job);
	for (int event = 0; event < NR_EVENTS; event++)
		print_total(run.ids[event].name, run.totals[event], out);
	return 0;
}
