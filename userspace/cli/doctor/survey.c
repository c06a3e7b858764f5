// SPDX-License-Identifier: MIT
#include <errno.h>
#include <inttypes.h>

#include "facts.h"
#include "life.h"
#include "report.h"
#include "survey.h"

/* Other work goes on between two sweeps, and the vendor does not define its events exactly. */
#define TOLERANCE	0.05
#define MAX_GHZ		4

static const char *const split_events[] = { "tcc_req", "sq_waves", "ta_total_wavefronts" };

static const unsigned int memory_side[] = {
	BLOCK(ATC), BLOCK(ATCL2), BLOCK(MCVML2), BLOCK(RPB), BLOCK(GUS), BLOCK(MC), BLOCK(UMCCH),
};

/* The parts only share the blocks' counters, so they fit beside them however much that is. */
int survey_start(struct survey *survey, const struct amdgpu_perf_gpu *gpu)
{
	*survey = (struct survey){ { gpu }, { gpu } };
	add_life_probes(&survey->blocks);
	probes_add_all(&survey->blocks, NAMES("tcc_req", "tcc_hit", "tcc_miss", "tcc_busy"));
	probes_add(&survey->blocks, "tcp_gate_en1");
	probes_add_other_blocks(&survey->blocks);
	for (size_t i = 0; i < ARRAY_SIZE(split_events); i++)
		probes_add_parts(&survey->parts, split_events[i]);
	return probes_start(&survey->blocks) ?: probes_start(&survey->parts);
}

int survey_read(struct survey *survey)
{
	int error = probes_read(&survey->parts);

	return error && error != -ESTALE ? error : probes_read(&survey->blocks) ?: error;
}

void survey_free(struct survey *survey)
{
	probes_free(&survey->parts);
	probes_free(&survey->blocks);
}

json_t *survey_json(const struct survey *survey)
{
	return json_pack("{s:I s:o s:o}",
			 "ns", (json_int_t)amdgpu_perf_region_time(survey->blocks.region),
			 "counts", counts_json(&survey->blocks), "parts", counts_json(&survey->parts));
}

static void settle_units(const struct survey *survey, const char *event, bool everywhere,
			 struct answers *answers, enum unknown unknown)
{
	struct parts parts = parts_of(&survey->parts, event);

	settle(answers, unknown, parts.sum && !parts.silent, everywhere && parts.silent);
}

void survey_settle(const struct survey *survey, bool everywhere, struct answers *answers)
{
	settle_units(survey, "ta_total_wavefronts", everywhere, answers, EVERY_CU);
	settle_units(survey, "tcc_req", everywhere, answers, EVERY_CHANNEL);
	for (size_t i = 0; i < ARRAY_SIZE(memory_side); i++)
		settle(answers, MEMORY_SIDE, block_advanced(&survey->blocks, memory_side[i]), false);
}

static bool at_most(uint64_t left, uint64_t right)
{
	return (double)left <= (double)right * (1 + TOLERANCE);
}

static bool equal(uint64_t one, uint64_t other)
{
	return at_most(one, other) && at_most(other, one);
}

static void law(const struct probes *probes, const char *text, uint64_t left,
		bool (*relation)(uint64_t, uint64_t), uint64_t right)
{
	if (relation(left, right))
		pass(probes->gpu, "%s (%" PRIu64 " and %" PRIu64 ")",
		     text, left, right);
	else
		fail(probes->gpu, NULL, "broken law: %s (%" PRIu64 " and %" PRIu64 ")", text, left, right);
}

void check_laws(const struct survey *survey)
{
	const struct probes *p = &survey->blocks;
	int dies = amdgpu_perf_block_units(p->gpu, BLOCK(GRBM), NULL, 0);
	char text[128];

	for (size_t i = 0; i < ARRAY_SIZE(split_events); i++) {
		snprintf(text, sizeof(text), "the parts of %s sum to the whole", split_events[i]);
		law(p, text, parts_of(&survey->parts, split_events[i]).sum, equal,
		    count_of(p, split_events[i]));
	}
	law(p, "L2 hits plus misses match requests",
	    count_of(p, "tcc_hit") + count_of(p, "tcc_miss"), equal, count_of(p, "tcc_req"));
	law(p, "busy cycles are at most all cycles",
	    count_of(p, "grbm_gui_active"), at_most, count_of(p, "grbm_count"));
	law(p, "cycles are at most what the time allows",
	    count_of(p, "grbm_count") / dies, at_most, MAX_GHZ * amdgpu_perf_region_time(p->region));
	law(p, "SPI launched no more compute waves than SQ saw",
	    count_of(p, "spi_csn_wave"), at_most, count_of(p, "sq_waves"));
}
