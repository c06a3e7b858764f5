// SPDX-License-Identifier: MIT
/* What the comparisons say of each block. */
#include <inttypes.h>
#include <stdio.h>

#include "doctor/internal.h"

#define USE_A_HOLD \
	"run perf and PAPI under amdgpu-perf hold; our command and library hold by themselves"
#define DISTRUST	"do not trust its events, and please report it"

static const char *remedy_for(const struct aperf_comparisons *list, const struct aperf_probes *survey,
			      const struct aperf_comparison *worst)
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

static struct aperf_block_verdict judge_wrong(const struct aperf_doctor *doctor, const char *remedy,
					      const struct aperf_comparison *worst)
{
	char finding[64] = "silent", expected[32] = "";
	bool silent = aperf_fit(worst) == SILENT;

	if (!silent)
		snprintf(finding, sizeof(finding), "wrong by a factor of %.3g", factor_of(worst));
	if (worst->total.value)
		snprintf(expected, sizeof(expected), " for %" PRIu64, worst->total.value);
	fail(doctor, remedy, "%s: %s: %s counted %" PRIu64 "%s, in the %s load on a %s ring",
	     amdgpu_perf_block_name(worst->total.block), finding, worst->total.event, worst->counted,
	     expected, aperf_load_name(worst->load), aperf_ring_name(worst->ring));
	return (struct aperf_block_verdict){
		silent ? BLOCK_SILENT : BLOCK_WRONG, .factor = factor_of(worst), .remedy = remedy,
	};
}

/* A block is judged as a hold leaves it, which is how amdgpu-perf counts. */
static struct aperf_block_verdict judge_block(const struct aperf_doctor *doctor,
					      const struct aperf_comparisons *list,
					      const struct aperf_comparison *worst)
{
	unsigned int block = worst->total.block, rings = missed_rings(list, block, CLOSED, HELD);
	const char *name = amdgpu_perf_block_name(block);

	if (aperf_fit(worst) == COUNTS) {
		note(doctor, "%s: untested: it counts%s, but no total is known", name,
		     rings ? " with hold" : "");
		return (struct aperf_block_verdict){ BLOCK_UNTESTED, .advanced = true };
	}
	if (!worst_of(list, block, CLOSED, APERF_RING_ANY)) {
		note(doctor, "%s: right with hold, and not tried without", name);
	} else if (rings) {
		advise(doctor, USE_A_HOLD, "%s: right with hold, which it needs on %s rings", name,
		       rings_name(rings));
	} else {
		pass(doctor, "%s: right", name);
		return (struct aperf_block_verdict){ BLOCK_RIGHT };
	}
	return (struct aperf_block_verdict){
		BLOCK_RIGHT_WITH_HOLD, .rings = rings, .remedy = USE_A_HOLD,
	};
}

void judge_blocks(const struct aperf_doctor *doctor, const struct aperf_comparisons *list,
		  const struct aperf_probes *survey,
		  struct aperf_block_verdict verdicts[GPMU_NR_BLOCKS])
{
	char moved[BLOCK_LIST_SIZE] = "", still[BLOCK_LIST_SIZE] = "";

	for (unsigned int block = 0; block < GPMU_NR_BLOCKS; block++) {
		const struct aperf_comparison *worst = worst_of(list, block, HELD, APERF_RING_ANY);
		struct aperf_block_verdict *verdict = &verdicts[block];

		if (worst && aperf_fit(worst) >= WRONG) {
			*verdict = judge_wrong(doctor, remedy_for(list, survey, worst), worst);
		} else if (worst) {
			*verdict = judge_block(doctor, list, worst);
		} else if (gpmu_block_counters(doctor->gpu->chip, block)) {
			verdict->kind = BLOCK_UNTESTED;
			verdict->advanced = block_advanced(survey, block);
			list_block(verdict->advanced ? moved : still, block);
		}
		verdict->window = window_of(list, block);
	}
	if (*moved)
		note(doctor, "untested, though they counted something:%s", moved);
	if (*still)
		note(doctor, "untested, and the loads may not use them:%s", still);
}
