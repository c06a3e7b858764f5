// SPDX-License-Identifier: MIT
/* No packet takes PERFCOUNTER_START back, so all that needs a closed window comes first. */
#include <unistd.h>

#include "../child.h"
#include "exercise.h"
#include "facts.h"
#include "life.h"
#include "report.h"
#include "setup.h"
#include "survey.h"
#include "trial.h"
#include "verdicts.h"
#include "window.h"

#define IDLE_US		100000

/* Windowed events, each beside one of its block that AMD says is not. */
static const struct {
	const char *windowed, *busy;
} pairs[] = {
	{ "ta_total_wavefronts", "ta_ta_busy" }, { "td_load_wavefront", "td_td_busy" },
	{ "td_load_instr", "td_td_busy" }, { "tcp_total_read", "tcp_gate_en1" },
	{ "tcp_req_read", "tcp_gate_en1" }, { "tcc_req", "tcc_busy" },
};

struct exam {
	struct trial trial;
	struct answers *answers;
	json_t *json;
	struct probes closed, held;	/* the surveys' counts */
	bool idle;			/* no other work was seen */
	bool swollen;			/* some was, and a count was above its total */
	bool spi_is_elsewhere;
};

/* SPI's busy cycles while no load runs: in a pause, or with @hold while a hold is sent. */
static uint64_t count_no_load(struct exam *exam, bool hold)
{
	struct trial *trial = &exam->trial;
	struct probes probes = { trial->gpu };
	uint64_t closures, cycles = 0;

	probes_add(&probes, "grbm_spi_busy");
	probes_add_all(&probes, NAMES("sq_waves", "ta_total_wavefronts", "tcc_req"));
	trial_check(trial, probes_start(&probes), "count");
	closures = pmu_number(trial->gpu, "health/closed_window");
	if (hold)
		trial_prepare(trial, HELD);
	else
		usleep(IDLE_US);
	if (!trial->failed && trial_check(trial, probes_read(&probes), "count")) {
		bool flagged = pmu_number(trial->gpu, "health/closed_window") != closures;

		cycles = count_of(&probes, "grbm_spi_busy");
		json_object_set_new(exam->json, hold ? "during_hold" : "idle", counts_json(&probes));
		if (!hold)
			exam->idle = !cycles;
		settle(exam->answers, NO_FALSE_ALARM, !flagged, flagged && exam->idle);
	}
	probes_free(&probes);
	return cycles;
}

/* Every block under a load that reaches every L2 channel, and one that reaches every CU. */
static void take_survey(struct exam *exam, enum state state, struct probes *blocks)
{
	struct trial *trial = &exam->trial;
	struct survey survey;

	if (!trial_load(trial, APERF_LOAD_READ, APERF_RING_ANY))
		return;
	if (trial_check(trial, survey_start(&survey, trial->gpu), "count") &&
	    trial_prepare(trial, state) && trial_run(trial, state) &&
	    trial_load(trial, APERF_LOAD_ALU, APERF_RING_ANY) && trial_run(trial, state) &&
	    trial_check(trial, survey_read(&survey), "count")) {
		json_object_set_new(exam->json, state_name(state), survey_json(&survey));
		if (state == HELD)
			survey_settle(&survey, true, exam->answers);
		probes_stop(&survey.blocks);
		*blocks = survey.blocks;
		survey.blocks = (struct probes){};
	}
	survey_free(&survey);
}

/* The load is a compute shader, so a filter for pixel shaders hides it from all that obey. */
static void try_stage_filter(struct exam *exam)
{
	uint64_t unfiltered = count_of(&exam->held, "tcc_req");
	struct trial *trial = &exam->trial;
	struct probes probes = { trial->gpu };

	probes_add_all(&probes, NAMES("sq_waves:stage=ps", "tcc_req"));
	if (trial_load(trial, APERF_LOAD_READ, APERF_RING_ANY) &&
	    trial_check(trial, probes_start(&probes), "count") && trial_prepare(trial, HELD) &&
	    trial_run(trial, HELD) && trial_check(trial, probes_read(&probes), "count")) {
		bool spared = count_of(&probes, "tcc_req") > unfiltered / 2;

		json_object_set_new(exam->json, "filtered", counts_json(&probes));
		settle(exam->answers, FILTER_SPARES_L2, unfiltered && spared, unfiltered && !spared);
	}
	probes_free(&probes);
}

static void compare(struct trial *trial, enum aperf_load_kind kind, enum state state)
{
	for (int ring = APERF_RING_GRAPHICS; ring < APERF_NR_RING_KINDS; ring++)
		if (trial_load(trial, kind, ring))
			trial_compare(trial, state);
}

static void compare_all(struct trial *trial, enum state state)
{
	for (int kind = 0; kind < APERF_NR_LOADS; kind++)
		compare(trial, kind, state);
}

static bool any_falls_short(const struct comparisons *list, enum state state)
{
	for_each_comparison(c, list)
		if (c->state == state && fit_of(c) >= WRONG && factor_of(c) <= 1)
			return true;
	return false;
}

/* SPI's event watches one compute pipe, and amdgpu chooses the ring anew for each run. */
static bool spi_looks_elsewhere(const struct comparisons *list)
{
	return fit_of(worst_of(list, BLOCK(SPI), HELD, APERF_RING_COMPUTE)) == SILENT &&
	       (fit_of(worst_of(list, BLOCK(SPI), HELD, APERF_RING_GRAPHICS)) == RIGHT ||
		fit_of(worst_of(list, BLOCK(SQ), HELD, APERF_RING_COMPUTE)) != SILENT);
}

/* Leaves out the comparisons that a healthy GPU may fail. */
static void excuse(struct exam *exam)
{
	const struct comparisons *list = &exam->trial.comparisons;

	exam->spi_is_elsewhere |= spi_looks_elsewhere(list);
	for_each_comparison(c, list) {
		bool swollen = !exam->idle && fit_of(c) == WRONG && factor_of(c) > 1;

		exam->swollen |= swollen;
		c->excused |= swollen || (exam->spi_is_elsewhere && c->total.block == BLOCK(SPI) &&
					  c->ring == APERF_RING_COMPUTE);
	}
}

static void tell_excuses(const struct exam *exam)
{
	if (exam->spi_is_elsewhere)
		note(exam->trial.gpu,
		     "SPI is not judged on compute rings: the load may have run on a pipe that it does not watch");
	if (exam->swollen)
		advise(exam->trial.gpu, "run this again while nothing else uses the GPU",
		       "counts above their totals are not judged, as the other work may have added to them");
}

static void run_loads(struct exam *exam)
{
	struct trial *trial = &exam->trial;
	bool alone = !aperf_hold_exists(trial->gpu);
	uint64_t cycles;

	/* Without a render node or a ring, this fails before anything has changed. */
	if (!trial_load(trial, APERF_LOAD_READ, APERF_RING_ANY))
		return;
	if (count_no_load(exam, false))
		note(trial->gpu, "other work is running on it, which adds to the counts");
	if (alone) {
		take_survey(exam, CLOSED, &exam->closed);
		compare_all(trial, CLOSED);
	} else {
		advise(trial->gpu, "end every other amdgpu-perf, and run this again",
		       "another program holds the window, so it is not tried closed");
	}

	cycles = count_no_load(exam, true);
	settle(exam->answers, HOLD_IS_QUIET, !trial->failed && !cycles, cycles && exam->idle);
	take_survey(exam, HELD, &exam->held);
	try_stage_filter(exam);
	compare_all(trial, HELD);
	excuse(exam);
	if (any_misses(&trial->comparisons, APERF_RING_ANY, CLOSED, HELD)) {
		compare(trial, APERF_LOAD_READ, REPROGRAMMED);
		compare(trial, APERF_LOAD_READ, RELEASED);
	}
	if (alone && any_falls_short(&trial->comparisons, HELD))
		compare_all(trial, OPENED);
}

static void settle_window(const struct comparisons *list, struct answers *answers)
{
	bool cured = any_misses(list, APERF_RING_ANY, CLOSED, HELD);
	bool closes = any_misses(list, APERF_RING_ANY, REPROGRAMMED, HELD);
	bool ends = any_misses(list, APERF_RING_ANY, RELEASED, HELD);
	bool tried = worst_of(list, BLOCK(SQ), CLOSED, APERF_RING_ANY);

	settle(answers, NEEDS_NO_HOLD, tried && !any_falls_short(list, CLOSED),
	       cured || any_misses(list, APERF_RING_ANY, CLOSED, OPENED));
	settle(answers, HOLD_REACHES_GRAPHICS, any_misses(list, APERF_RING_GRAPHICS, CLOSED, HELD),
	       any_misses(list, APERF_RING_GRAPHICS, HELD, OPENED));
	settle(answers, HOLD_REACHES_COMPUTE, any_misses(list, APERF_RING_COMPUTE, CLOSED, HELD),
	       any_misses(list, APERF_RING_COMPUTE, HELD, OPENED));
	settle(answers, OUTLASTS_REPROGRAMMING, cured && !closes, closes);
	settle(answers, ENDS_WITH_HOLD, ends, cured && !ends);
}

/* Only a silence that ends in another state is surely a closed window. */
static void settle_witnesses(const struct comparisons *list, struct answers *answers)
{
	settle(answers, NO_SILENCE_MISSED, false, false);
	for_each_comparison(c, list) {
		bool closed = is_bettered(list, c, HELD) || is_bettered(list, c, OPENED);

		if (c->doubted || c->excused)
			continue;
		if (fit_of(c) == RIGHT)
			settle(answers, NO_FALSE_ALARM, !c->flagged, c->flagged);
		else if (!c->counted)
			settle(answers, NO_SILENCE_MISSED, c->flagged, closed && !c->flagged);
	}
}

static void settle_counters(const struct exam *exam)
{
	const struct comparisons *list = &exam->trial.comparisons;
	bool clock = clock_ran(&exam->held), may_be_gated = clock_may_be_gated(exam->trial.gpu);
	struct answers *answers = exam->answers;

	settle(answers, HOST_COUNTS, clock, !clock && !may_be_gated);
	settle(answers, CLOCK_RUNS, may_be_gated && !any_falls_short(list, HELD),
	       may_be_gated && !clock);
	settle(answers, NEEDS_NO_SQG_BITS,
	       fit_of(worst_of(list, BLOCK(SQ), HELD, APERF_RING_ANY)) == RIGHT, false);
	settle(answers, BUSY_IS_UNWINDOWED, false, false);
	for (size_t i = 0; exam->closed.count && i < ARRAY_SIZE(pairs); i++) {
		bool busy = count_of(&exam->closed, pairs[i].busy);

		if (any_probed(&exam->closed, NAMES(pairs[i].windowed)) &&
		    !count_of(&exam->closed, pairs[i].windowed))
			settle(answers, BUSY_IS_UNWINDOWED, busy,
			       !busy && count_of(&exam->held, pairs[i].busy));
	}
}

void check_exercise(const struct amdgpu_perf_gpu *gpu, struct answers *answers)
{
	struct exam exam = { { gpu }, answers, allocated(json_object()) };
	const struct comparisons *list = &exam.trial.comparisons;
	struct probes awake = { gpu };

	/* From here on a signal waits until the hold can be ended. */
	signals_open();
	/* With no event open, GFXOFF could close the window between two loads. */
	probes_add_selector(&awake, BLOCK(CPC), 0);
	if (trial_check(&exam.trial, probes_start(&awake), "count"))
		run_loads(&exam);
	trial_release(&exam.trial);

	if (!exam.trial.failed) {
		excuse(&exam);
		tell_excuses(&exam);
		json_object_set_new(exam.json, "blocks", judge_blocks(list, &exam.held));
		json_object_set_new(exam.json, "window", json_pack("s?", judge_window(list, gpu)));
		json_object_set_new(exam.json, "hold_misses", judge_reach(list, gpu));
		settle_counters(&exam);
		settle_window(list, answers);
		settle_witnesses(list, answers);
	}
	json_object_set_new(exam.json, "comparisons", comparisons_json(list));
	report_set(gpu, "exercise", exam.json);
	trial_free(&exam.trial);
	probes_free(&exam.closed);
	probes_free(&exam.held);
	probes_free(&awake);
}
