// SPDX-License-Identifier: MIT
#include "report.h"
#include "unknowns.h"

static const struct {
	const char *name, *question;
} questions[NR_UNKNOWNS] = {
	[HOST_COUNTS]	 = { "host_counts", "the host can start and latch the counters" },
	[CLOCK_RUNS]	 = { "clock_runs", "RDNA's clock runs without a profiling level" },
	[WINDOW_IS_OPEN] = { "window_is_open", "the window is open, and SQ needs no SQG bits" },
	[GRAPHICS_LATCH] = { "graphics_latch", "graphics blocks latch without a sample event" },
	[EVERY_CU]	 = { "every_cu", "every CU that amdgpu lists answers at its number" },
	[EVERY_CHANNEL]	 = { "every_channel", "every L2 channel answers at its number" },
	[MEMORY_SIDE]	 = { "memory_side", "memory-side blocks can be read while they run" },
};

void settle(struct answers *answers, enum unknown unknown, bool yes, bool no)
{
	answers->to[unknown].asked = true;
	answers->to[unknown].yes |= yes;
	answers->to[unknown].no |= no;
}

void report_answers(const struct amdgpu_perf_gpu *gpu, const struct answers *answers)
{
	json_t *all = json_object();

	for (size_t i = 0; i < NR_UNKNOWNS; i++) {
		json_t *answer = answers->to[i].no ? json_false() :
				 answers->to[i].yes ? json_true() : json_null();

		if (answers->to[i].asked)
			json_object_set_new(all, questions[i].name,
					    json_pack("{s:s s:o}", "question", questions[i].question,
						      "answer", answer));
	}
	if (json_object_size(all))
		report_set(gpu, "unknowns", json_incref(all));
	json_decref(all);
}
