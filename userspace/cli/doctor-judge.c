// SPDX-License-Identifier: MIT
/* What doctor makes of the counts: faults, laws, and the unknowns of hardware.rst. */
#include <string.h>

#include "doctor.h"

/* Other work goes on between two sweeps, and the vendor does not define its events exactly. */
#define TOLERANCE	0.05
#define MAX_GHZ		4

#define BLOCK(name)	AMDGPU_PERF_BLOCK_##name

struct findings {
	const struct exam *exam;
	unsigned int number;
	bool probed[NR_BLOCK_IDS], alive[NR_BLOCK_IDS];
	bool rdna, profiling;
};

static double count_of(const struct findings *f, const char *name)
{
	const struct probes *probes = &f->exam->blocks;

	for (size_t i = 0; i < probes->count; i++)
		if (!strcmp(probes->names[i], name))
			return (double)probes->counts[i];
	return 0;
}

static bool advanced(const struct findings *f, const char *name)
{
	return count_of(f, name) > 0;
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

/* Every load from memory goes through TA and TCP. */
static bool window_is_open(const struct findings *f)
{
	bool loads = advanced(f, "sq_insts_vmem_rd") || advanced(f, "sq_insts_tex_load");

	return f->alive[BLOCK(SQ)] && (!loads || (f->alive[BLOCK(TA)] && f->alive[BLOCK(TCP)]));
}

/* Returns whether there was work, and the blocks that every shader uses counted it. */
static bool check_life(const struct findings *f)
{
	bool clock = advanced(f, "grbm_count"), l2 = advanced(f, "tcc_req");

	if (clock && !advanced(f, "grbm_gui_active")) {
		report(NOTED, "GPU %u: it was idle, so only its clock was tested", f->number);
	} else if (f->rdna && !f->profiling && (!clock || !l2)) {
		report(FAILED, "GPU %u: gated clock, most likely: %s stood still at power level %s",
		       f->number, clock ? "the L2's counters" : "even the cycle count",
		       power_level(f->exam->gpu));
		remedy("write profile_standard to its power_dpm_force_performance_level, and run this again");
	} else if (!clock) {
		report(FAILED, "GPU %u: ignored latch, or start: even the cycle count stood still",
		       f->number);
		remedy("none is known: the module cannot count on this chip, so please report it");
	} else if (!window_is_open(f) || !l2) {
		report(FAILED, "GPU %u: closed window: it was busy, but not all of SQ, TA, TCP and L2 counted",
		       f->number);
		remedy("if the load ran shaders, do not trust the silent blocks, and please report it");
	} else {
		report(PASSED, "GPU %u: the blocks that every shader uses count", f->number);
		return true;
	}
	return false;
}

static void law(const struct findings *f, bool holds, const char *text, double left, double right)
{
	report(holds ? PASSED : FAILED, "GPU %u: %s (%.0f and %.0f)", f->number, text, left, right);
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

static bool any_alive(const struct findings *f, const unsigned int *blocks, size_t count)
{
	while (count--)
		if (f->alive[blocks[count]])
			return true;
	return false;
}

#define ANY_ALIVE(f, ...) any_alive(f, (unsigned int[]){ __VA_ARGS__ }, \
				    sizeof((unsigned int[]){ __VA_ARGS__ }) / sizeof(unsigned int))

static void list_unknowns(const struct findings *f)
{
	bool clock = advanced(f, "grbm_count"), busy = advanced(f, "grbm_gui_active");
	bool l2 = advanced(f, "tcc_req"), may_be_gated = f->rdna && !f->profiling;
	const struct {
		const char *question;
		bool yes, no;
	} unknowns[] = {
		{ "the host can start and latch the counters", clock, !clock && !may_be_gated },
		{ "the window is open", window_is_open(f), busy && l2 && !window_is_open(f) },
		{ "RDNA's clock runs without a profiling level", may_be_gated && l2,
		  may_be_gated && (busy || !clock) && !l2 },
		{ "graphics blocks latch without a sample event",
		  ANY_ALIVE(f, BLOCK(CB), BLOCK(DB), BLOCK(PA_SU), BLOCK(PA_SC)) },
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
	struct findings f = {
		.exam		= exam,
		.number		= amdgpu_perf_gpu_number(exam->gpu),
		.rdna		= amdgpu_perf_block_counters(exam->gpu, BLOCK(GL2C)),
		.profiling	= !strncmp(power_level(exam->gpu), "profile", strlen("profile")),
	};

	for (size_t i = 0; i < exam->blocks.count; i++) {
		struct perf_event_attr attr;

		must(amdgpu_perf_encode(exam->gpu, exam->blocks.names[i], &attr));
		f.probed[block_of(&attr)] = true;
		f.alive[block_of(&attr)] |= exam->blocks.counts[i] > 0;
	}
	if (exam->doubt)
		report(NOTED, "%s", exam->doubt);
	list_blocks(&f, true, "blocks that counted");
	list_blocks(&f, false, "silent blocks, which this load may not use");
	if (check_life(&f))
		check_laws(&f);
	list_unknowns(&f);
}
