// SPDX-License-Identifier: MIT
#include <inttypes.h>

#include "facts.h"
#include "report.h"
#include "setup.h"
#include "verdicts.h"
#include "window.h"

#define USE_A_HOLD \
	"run perf and PAPI under amdgpu-perf hold; our command and library hold by themselves"
#define DISTRUST	"do not trust its events, and please report it"

static json_t *rings_json(unsigned int rings)
{
	json_t *names = json_array();

	for (; rings; rings &= rings - 1)
		json_array_append_new(names, json_string(aperf_ring_name(__builtin_ctz(rings))));
	return names;
}

static const char *remedy_for(const struct comparisons *list, const struct probes *survey,
			      const struct comparison *worst)
{
	unsigned int block = worst->total.block;

	if (worst->doubted)
		return "health/ showed a fault in every run: end any other profiler, and run this again";
	if (missed_rings(list, block, HELD, OPENED))
		return "a hold does not open its window for all work, so " DISTRUST;
	if (factor_of(worst) > 1)
		return "make sure that nothing else uses the GPU, and run this again; if the factor stays, " DISTRUST;
	if (clock_may_be_gated(survey->gpu) && !block_advanced(survey, block))
		return UNGATE_CLOCK;
	return DISTRUST;
}

static json_t *condemn(const struct comparisons *list, const struct probes *survey,
		       const struct comparison *worst)
{
	const char *remedy = remedy_for(list, survey, worst);
	char finding[64] = "silent", expected[32] = "";
	bool silent = fit_of(worst) == SILENT;

	if (!silent)
		snprintf(finding, sizeof(finding), "wrong by a factor of %.3g", factor_of(worst));
	if (worst->total.value)
		snprintf(expected, sizeof(expected), " for %" PRIu64, worst->total.value);
	fail(survey->gpu, remedy, "%s: %s: %s counted %" PRIu64 "%s, in the %s load on a %s ring",
	     amdgpu_perf_block_name(worst->total.block), finding, worst->total.event, worst->counted,
	     expected, aperf_load_name(worst->load), aperf_ring_name(worst->ring));
	return json_pack("{s:s s:o* s:s}", "verdict", silent ? "silent" : "wrong by a factor",
			 "factor", silent ? NULL : json_real(factor_of(worst)), "remedy", remedy);
}

static json_t *untested(bool advanced)
{
	return json_pack("{s:s s:b}", "verdict", "untested", "advanced", advanced);
}

/* A block is judged as a hold leaves it, which is how amdgpu-perf counts. */
static json_t *judge_block(const struct comparisons *list, const struct probes *survey,
			   const struct comparison *worst)
{
	unsigned int block = worst->total.block, rings = missed_rings(list, block, CLOSED, HELD);
	const char *name = amdgpu_perf_block_name(block);

	if (fit_of(worst) >= WRONG)
		return condemn(list, survey, worst);
	if (fit_of(worst) == COUNTS) {
		note(survey->gpu, "%s: untested: it counts%s, but no total is known", name,
		     rings ? " with hold" : "");
		return untested(true);
	}
	if (!worst_of(list, block, CLOSED, APERF_RING_ANY)) {
		note(survey->gpu, "%s: right with hold, and not tried without", name);
	} else if (rings) {
		advise(survey->gpu, USE_A_HOLD, "%s: right with hold, which it needs on %s rings",
		       name, rings_name(rings));
	} else {
		pass(survey->gpu, "%s: right", name);
		return json_pack("{s:s}", "verdict", "right");
	}
	return json_pack("{s:s s:o s:s}", "verdict", "right with hold", "rings", rings_json(rings),
			 "remedy", USE_A_HOLD);
}

json_t *judge_blocks(const struct comparisons *list, const struct probes *survey)
{
	char moved[BLOCK_LIST_SIZE] = "", still[BLOCK_LIST_SIZE] = "";
	json_t *blocks = json_object();

	for (unsigned int block = 0; block < NR_BLOCK_IDS; block++) {
		const struct comparison *worst = worst_of(list, block, HELD, APERF_RING_ANY);
		const char *window = window_of(list, block);
		json_t *verdict;

		if (worst) {
			verdict = judge_block(list, survey, worst);
		} else if (amdgpu_perf_block_counters(survey->gpu, block)) {
			list_block(block_advanced(survey, block) ? moved : still, block);
			verdict = untested(block_advanced(survey, block));
		} else {
			continue;
		}
		if (window)
			json_object_set_new(verdict, "window", json_string(window));
		json_object_set_new(blocks, amdgpu_perf_block_name(block), verdict);
	}
	if (*moved)
		note(survey->gpu, "untested, though they counted something:%s", moved);
	if (*still)
		note(survey->gpu, "untested, and the loads may not use them:%s", still);
	return blocks;
}
