// SPDX-License-Identifier: MIT
/* amdgpu-perf doctor: does counting work on this machine, and if not, why not? */
#include <limits.h>

#include "../child.h"
#include "../options.h"
#include "command.h"
#include "exercise.h"
#include "facts.h"
#include "report.h"
#include "setup.h"

static const char usage[] =
	"usage: amdgpu-perf doctor [--gpu N] [--exercise] [--json] [-- COMMAND]\n"
	"\n"
	"Checks the set-up, and the counters under known loads or while COMMAND\n"
	"gives the GPU work to do.\n"
	"\n"
	"  --gpu N     only this GPU\n"
	"  --exercise  run loads with known totals, and judge each block\n"
	"  --json      write the report as one JSON document\n";

struct plan {
	long gpu;	/* -1 for all */
	bool exercise, json;
	char **command;
};

static void choose_gpus(struct gpus *gpus, long only)
{
	struct amdgpu_perf_gpu *gpu;

	gpus_open(gpus, NULL);
	if (only < 0)
		return;
	gpu = gpus_named(gpus, only);
	while (gpus->count)
		amdgpu_perf_gpu_close(gpus->gpu[--gpus->count]);
	gpus->gpu[gpus->count++] = gpu;
}

/* One that cannot count does not keep the others from the loads. */
static void keep_usable(struct gpus *gpus)
{
	size_t usable = 0;

	for (size_t i = 0; i < gpus->count; i++) {
		if (check_gpu(gpus->gpu[i])) {
			gpus->gpu[usable++] = gpus->gpu[i];
		} else {
			describe_health(gpus->gpu[i]);
			amdgpu_perf_gpu_close(gpus->gpu[i]);
		}
	}
	gpus->count = usable;
}

static void check_counters(const struct gpus *gpus, const struct plan *plan)
{
	struct answers *answers = allocated(calloc(gpus->count, sizeof(*answers)));

	raise_file_limit();
	if (*plan->command)
		check_command(gpus, plan->command, answers);
	else if (!plan->exercise)
		note(NULL, "no counter was tested: add --exercise, or -- COMMAND to keep the GPU busy");
	if (plan->exercise)
		report_section("Known loads");
	for (size_t i = 0; plan->exercise && i < gpus->count; i++)
		check_exercise(gpus->gpu[i], &answers[i]);
	for (size_t i = 0; i < gpus->count; i++) {
		describe_health(gpus->gpu[i]);
		report_answers(gpus->gpu[i], &answers[i]);
	}
	free(answers);
}

int doctor_main(int argc, char **argv)
{
	static const struct option options[] = {
		{ "gpu", required_argument, NULL, 'g' },
		{ "exercise", no_argument, NULL, 'x' },
		{ "json", no_argument, NULL, 'j' },
		HELP_OPTION,
		{}
	};
	struct plan plan = { .gpu = -1 };
	struct gpus gpus;
	int option;

	while ((option = next_option(argc, argv, "+h", options, usage))) {
		if (option == 'g')
			plan.gpu = (long)number_argument("--gpu", optarg, 0, INT_MAX);
		plan.exercise |= option == 'x';
		plan.json |= option == 'j';
	}
	plan.command = argv + optind;

	report_open(plan.json, versions());
	report_section("Set-up");
	if (check_machine()) {
		choose_gpus(&gpus, plan.gpu);
		keep_usable(&gpus);
		if (gpus.count)
			check_counters(&gpus, &plan);
		gpus_close(&gpus);
	}
	return report_close();
}
