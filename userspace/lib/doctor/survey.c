// SPDX-License-Identifier: MIT
/* A survey counts something of every block under one run of a load, whose totals may be unknown. */
#include <inttypes.h>
#include <stdio.h>

#include "doctor/internal.h"

/* Other work goes on between two sweeps, and AMD does not define its events exactly. */
#define TOLERANCE	0.05
#define MAX_GHZ		4

/* Each is of another block. */
static const char *const split_events[] = { "tcc_req", "sq_waves", "ta_total_wavefronts" };

static int keep_error(struct aperf_survey *survey, int error)
{
	survey->error = error;
	if (error)
		snprintf(survey->message, sizeof(survey->message), "%s",
			 anonymous_error(survey->blocks.gpu));
	return error;
}

/* The units' probes only share the blocks' counters, so they fit however many those take. */
int aperf_survey_start(struct aperf_survey *survey, const struct amdgpu_perf_gpu *gpu)
{
	*survey = (struct aperf_survey){ { gpu }, { gpu } };
	add_activity_probes(&survey->blocks);
	probes_add_all(&survey->blocks,
		       NAMES("tcc_req", "tcc_hit", "tcc_miss", "tcc_busy", "tcp_gate_en1"));
	probes_add_other_blocks(&survey->blocks);
	for_each(event, split_events, ARRAY_SIZE(split_events))
		probes_add_units(&survey->units, *event);
	return keep_error(survey, probes_start(&survey->blocks) ?: probes_start(&survey->units));
}

int aperf_survey_read(struct aperf_survey *survey)
{
	int error;

	if (survey->error)
		return aperf_fail(-survey->error, "%s", survey->message);
	error = probes_read(&survey->units);
	if (survey->units.counted)
		error = probes_read(&survey->blocks) ?: error;
	return keep_error(survey, error);
}

void aperf_survey_free(struct aperf_survey *survey)
{
	probes_free(&survey->units);
	probes_free(&survey->blocks);
}

void survey_answer(struct aperf_doctor *doctor, const struct aperf_survey *survey, bool everywhere)
{
	static const unsigned int memory_side[] = {
		BLOCK(ATC), BLOCK(ATCL2), BLOCK(MCVML2), BLOCK(RPB), BLOCK(GUS), BLOCK(MC),
		BLOCK(UMCCH),
	};
	struct unit_counts cus = unit_counts_of(&survey->units, "ta_total_wavefronts");
	struct unit_counts channels = unit_counts_of(&survey->units, "tcc_req");

	answer(doctor, EVERY_CU, cus.sum && !cus.silent, everywhere && cus.silent);
	answer(doctor, EVERY_CHANNEL, channels.sum && !channels.silent, everywhere && channels.silent);
	for_each(block, memory_side, ARRAY_SIZE(memory_side))
		answer(doctor, MEMORY_SIDE, block_advanced(&survey->blocks, *block), false);
}

static bool at_most(uint64_t left, uint64_t right)
{
	return (double)left <= (double)right * (1 + TOLERANCE);
}

static bool equal(uint64_t one, uint64_t other)
{
	return at_most(one, other) && at_most(other, one);
}

static void check_relation(const struct aperf_doctor *doctor, const char *text, uint64_t left,
			   bool (*relation)(uint64_t, uint64_t), uint64_t right)
{
	if (relation(left, right))
		pass(doctor, "%s (%" PRIu64 " and %" PRIu64 ")", text, left, right);
	else
		fail(doctor, NULL, "broken law: %s (%" PRIu64 " and %" PRIu64 ")", text, left, right);
}

/* These hold between the counts whatever the load is. */
static void check_relations(const struct aperf_doctor *doctor, const struct aperf_survey *survey)
{
	const struct aperf_probes *p = &survey->blocks;
	int dies = amdgpu_perf_block_units(p->gpu, BLOCK(GRBM), NULL, 0);
	char text[128];

	for_each(event, split_events, ARRAY_SIZE(split_events)) {
		snprintf(text, sizeof(text), "the parts of %s sum to the whole", *event);
		check_relation(doctor, text, unit_counts_of(&survey->units, *event).sum, equal,
			       count_of(p, *event));
	}
	check_relation(doctor, "L2 hits plus misses match requests",
		       count_of(p, "tcc_hit") + count_of(p, "tcc_miss"), equal, count_of(p, "tcc_req"));
	check_relation(doctor, "busy cycles are at most all cycles",
		       count_of(p, "grbm_gui_active"), at_most, count_of(p, "grbm_count"));
	check_relation(doctor, "cycles are at most what the time allows",
		       count_of(p, "grbm_count") / (dies ?: 1), at_most, MAX_GHZ * p->ns);
	check_relation(doctor, "SPI launched no more compute waves than SQ saw",
		       count_of(p, "spi_csn_wave"), at_most, count_of(p, "sq_waves"));
}

static void list_blocks(const struct aperf_doctor *doctor, const struct aperf_probes *probes,
			bool advanced, const char *heading)
{
	char list[BLOCK_LIST_SIZE] = "";

	for (unsigned int block = 0; block < GPMU_NR_BLOCKS; block++)
		if (block_probed(probes, block) && block_advanced(probes, block) == advanced)
			list_block(list, block);
	if (*list)
		note(doctor, "%s:%s", heading, list);
}

void aperf_survey_judge(struct aperf_doctor *doctor, const struct aperf_survey *survey)
{
	if (!survey->blocks.counted) {
		fail(doctor, NULL, "it could not count: %s", survey->message);
		return;
	}
	if (survey->error)
		note(doctor, "%s", survey->message);
	list_blocks(doctor, &survey->blocks, true, "blocks that counted");
	list_blocks(doctor, &survey->blocks, false, "silent blocks, which this load may not use");
	if (check_activity(doctor, &survey->blocks))
		check_relations(doctor, survey);
	survey_answer(doctor, survey, false);
}
