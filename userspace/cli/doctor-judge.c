// SPDX-License-Identifier: MIT
/* What doctor makes of the counts: laws, and the answers to unknowns.rst. */
#include <string.h>

#include "doctor.h"

/* Other work goes on between two sweeps, and the vendor does not define its events exactly. */
#define TOLERANCE	0.05
#define MAX_GHZ		4

static double count_of(const struct findings *f, const char *name)
{
	const struct probes *probes = &f->exam->blocks;

	for (size_t i = 0; i < probes->count; i++)
		if (!strcmp(probes->names[i], name))
			return (double)probes->counts[i];
	return 0;
}

bool any_name_advanced(const struct findings *f, const char *const *names)
{
	while (*names && !count_of(f, *names))
		names++;
	return *names;
}

bool any_block_alive(const struct findings *f, const unsigned int *blocks)
{
	while (*blocks < NR_BLOCK_IDS && !f->alive[*blocks])
		blocks++;
	return *blocks < NR_BLOCK_IDS;
}

struct parts {
	double sum;
	unsigned int units, silent;
};

static struct parts parts_of(const struct findings *f, const char *name)
{
	const struct probes *probes = &f->exam->parts;
	size_t length = strlen(name);
	struct parts parts = {};

	for (size_t i = 0; i < probes->count; i++) {
		if (strncmp(probes->names[i], name, length) != 0 || probes->names[i][length] != ':')
			continue;
		parts.sum += (double)probes->counts[i];
		parts.units++;
		parts.silent += !probes->counts[i];
	}
	return parts;
}

static void list_blocks(const struct findings *f, bool alive, const char *heading)
{
	char list[NR_BLOCK_IDS * 8] = "";
	int length = 0;

	for (unsigned int block = 0; block < NR_BLOCK_IDS; block++)
		if (f->probed[block] && f->alive[block] == alive)
			length += snprintf(list + length, sizeof(list) - length, " %s",
					   amdgpu_perf_block_name(block));
	if (length)
		report(NOTED, "GPU %u: %s:%s", f->number, heading, list);
}

static void law(const struct findings *f, bool holds, const char *text, double left, double right)
{
	report(holds ? PASSED : FAILED, "GPU %u: %s%s (%.0f and %.0f)", f->number,
	       holds ? "" : "broken law: ", text, left, right);
}

static void at_most(const struct findings *f, const char *text, double left, double right)
{
	law(f, left <= right * (1 + TOLERANCE), text, left, right);
}

static void equal(const struct findings *f, const char *text, double left, double right)
{
	law(f, left <= right * (1 + TOLERANCE) && right <= left * (1 + TOLERANCE), text, left, right);
}

static void check_laws(const struct findings *f)
{
	double ns = (double)amdgpu_perf_region_time(f->exam->blocks.region);
	int dies = amdgpu_perf_block_units(f->exam->gpu, BLOCK(GRBM), NULL, 0);
	char text[128];

	for (size_t i = 0; i < NR_SPLIT_EVENTS; i++) {
		snprintf(text, sizeof(text), "the parts of %s sum to the whole", split_events[i]);
		equal(f, text, parts_of(f, split_events[i]).sum, count_of(f, split_events[i]));
	}
	equal(f, "L2 hits plus misses match requests",
	      count_of(f, "tcc_hit") + count_of(f, "tcc_miss"), count_of(f, "tcc_req"));
	at_most(f, "busy cycles are at most all cycles", count_of(f, "grbm_gui_active"),
		count_of(f, "grbm_count"));
	at_most(f, "cycles are at most what the time allows", count_of(f, "grbm_count") / dies,
		MAX_GHZ * ns);
	at_most(f, "SPI launched no more compute waves than SQ saw", count_of(f, "spi_csn_wave"),
		count_of(f, "sq_waves"));
}

static void list_unknowns(const struct findings *f, const struct life *life)
{
	bool may_be_gated = clock_may_be_gated(f->exam->gpu);
	bool silence = life->busy && !life->shaders_count;
	const struct {
		const char *question;
		bool yes, no;
	} unknowns[] = {
		{ "the host can start and latch the counters", f->clock, !f->clock && !may_be_gated },
		{ "the window is open, and SQ needs no SQG bits", life->shaders_count,
		  silence && !may_be_gated },
		{ "RDNA's clock runs without a profiling level", may_be_gated && life->shaders_count,
		  may_be_gated && (silence || !f->clock) },
		{ "graphics blocks latch without a sample event", life->graphics_count,
		  life->drew && !may_be_gated },
		{ "every CU that amdgpu lists answers at its number",
		  f->alive[BLOCK(TA)] && !parts_of(f, "ta_ta_busy").silent },
		{ "memory-side blocks can be read while they run",
		  ANY_ALIVE(f, BLOCK(ATC), BLOCK(ATCL2), BLOCK(MCVML2), BLOCK(RPB), BLOCK(GUS),
			    BLOCK(MC), BLOCK(UMCCH)) },
	};

	printf("\nUnknowns that this run settled on the %s\n", amdgpu_perf_gpu_chip(f->exam->gpu));
	for (size_t i = 0; i < ARRAY_SIZE(unknowns); i++)
		printf("%-6s%s\n", unknowns[i].yes ? "yes" : unknowns[i].no ? "no" : "?",
		       unknowns[i].question);
}

void exam_judge(const struct exam *exam)
{
	struct findings f = { .exam = exam, .number = amdgpu_perf_gpu_number(exam->gpu) };
	struct life life;

	for (size_t i = 0; i < exam->blocks.count; i++) {
		struct perf_event_attr attr;

		must(amdgpu_perf_encode(exam->gpu, exam->blocks.names[i], &attr));
		f.probed[block_of(&attr)] = true;
		f.alive[block_of(&attr)] |= exam->blocks.counts[i] > 0;
	}
	f.clock = f.alive[BLOCK(CPC)] || ANY_ADVANCED(&f, "grbm_count");
	if (exam->doubt)
		report(NOTED, "%s", exam->doubt);
	list_blocks(&f, true, "blocks that counted");
	list_blocks(&f, false, "silent blocks, which this load may not use");
	life = check_life(&f);
	if (life.shaders_count)
		check_laws(&f);
	list_unknowns(&f, &life);
}
