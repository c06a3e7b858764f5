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
	uint64_t totals[NR_EVENTS];
};

static void emit(struct run *run, enum event event, struct place where, enum stage stage,
		 uint64_t count)
{
	const struct event_id *id = &run->gpu->chip->events[event];
	const struct work work = {
		chip_block(run->gpu->chip, id->block), id->selector, where, stage, count
	};

	run->totals[event] += count * counters_add(run->gpu, &work);
}

/* Deal @count out among the live units, as evenly as it goes. */
static void spread(struct run *run, enum event event, enum stage stage, uint64_t count)
{
	const struct chip *chip = run->gpu->chip;
	const struct block *block = chip_block(chip, chip->events[event].block);
	unsigned int units = bank_of(run->gpu, block)->nr_units;

	for_each_unit(unit, run->gpu, block, EVERYWHERE) {
		uint64_t share = units ? count / units-- : 0;

		emit(run, event, unit->at, stage, share);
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
	unsigned int channels = run->gpu->chip->tccs;
	uint64_t lines[MAX_INSTANCES] = {}, cycles = 0;

	for (uint64_t line = 0; line < job->bytes / LINE_BYTES; line++)
		lines[line * job->stride / CHANNEL_STRIDE % channels]++;

	for (unsigned int channel = 0; channel < channels; channel++) {
		struct place at = { .instance = (int)channel };
		uint64_t requests = lines[channel] * job->passes;
		uint64_t misses = lines[channel] <= CHANNEL_LINES ? lines[channel] : requests;

		emit(run, TCC_REQ, at, CS, requests);
		emit(run, job->draws ? TCC_WRITE : TCC_READ, at, CS, requests);
		emit(run, TCC_HIT, at, CS, requests - misses);
		emit(run, TCC_MISS, at, CS, misses);
		emit(run, TCC_EA_RDREQ, at, CS, job->draws ? 0 : misses);
		if (cycles < requests + misses * MISS_CYCLES)
			cycles = requests + misses * MISS_CYCLES;
	}
	return cycles;
}

static void play(struct run *run, const struct job *job)
{
	uint64_t cycles = access_l2(run, job);
	uint64_t waves = (run->totals[TCC_REQ] + WAVE_LINES - 1) / WAVE_LINES;
	uint64_t lanes = run->totals[TCC_REQ] * (WAVE_LANES / WAVE_LINES);

	spread(run, GRBM_COUNT, CS, cycles);
	spread(run, GRBM_GUI_ACTIVE, CS, cycles);
	if (job->draws) {
		uint64_t triangles = (lanes + TRIANGLE_PIXELS - 1) / TRIANGLE_PIXELS;

		spread(run, PA_SU_INPUT_PRIM, VS, triangles);
		launch(run, SPI_VS_WAVE, VS, (3 * triangles + WAVE_LANES - 1) / WAVE_LANES);
		launch(run, SPI_PS_WAVE, PS, waves);
		spread(run, CB_DRAWN_PIXEL, PS, lanes);
	} else {
		launch(run, SPI_CS_WAVE, CS, waves);
		spread(run, SQ_INSTS_VMEM_RD, CS, waves);
		spread(run, TCP_TOTAL_READ, CS, lanes);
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

int workload_run(struct gpu *gpu, char **words, FILE *out)
{
	struct run run = { gpu };
	struct job job = {};

	for (size_t i = 0; words[0] && i < ARRAY_SIZE(jobs); i++)
		if (!strcasecmp(words[0], jobs[i].name))
			job = jobs[i];
	if (!gpu->chip->events)
		return bad_usage(out, "%s has no workloads", gpu->chip->name);
	if (!job.name)
		return bad_usage(out, "the workloads are stream, reuse, stride and draw");
	for (words++; *words; words += 2) {
		int status = parse_option(&job, words[0], words[1], out);

		if (status)
			return status;
	}

	play(&run, &job);
	for (int event = 0; event < NR_EVENTS; event++)
		fprintf(out, "%s %" PRIu64 "\n", gpu->chip->events[event].name, run.totals[event]);
	return 0;
}
