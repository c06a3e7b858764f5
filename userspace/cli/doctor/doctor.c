// SPDX-License-Identifier: MIT
/* amdgpu-perf doctor: does counting work on this machine, and if not, why not? */
#include <poll.h>

#include "common/options.h"
#include "doctor/doctor.h"
#include "facts.h"
#include "report.h"
#include "results.h"

static const char usage[] =
	"usage: amdgpu-perf doctor [--gpu N] [--exercise] [--json] [-- COMMAND]\n"
	"\n"
	"Checks the set-up, and the counters under known loads or while COMMAND\n"
	"gives the GPU work to do.\n";

static const struct aperf_doctor machine = { NULL, report_check };

/* Returns whether the GPU can count. */
static bool check_gpu(struct aperf_doctor *doctor)
{
	const struct amdgpu_perf_gpu *gpu = doctor->gpu;
	/* This has the module read the fuses, and so comes before the topology. */
	int cus = amdgpu_perf_block_units(gpu, BLOCK(TA), NULL, 0);
	json_t *facts = allocated(gpu_json(gpu));
	bool usable;

	note(doctor, "it is a %s, device %s, with %d CUs", gpu->chip->name, text_of(facts, "device"),
	     cus);
	report_add(gpu, facts);
	usable = aperf_check_gpu(doctor);
	if (*doctor->power_level)
		report_add(gpu, json_pack("{s:s}", "power_level", doctor->power_level));
	if (doctor->read_latency_us != 0)
		report_add(gpu, json_pack("{s:f}", "read_latency_us", doctor->read_latency_us));
	if (!usable)
		report_add(gpu, health_json(gpu));
	return usable;
}

/* The command runs once for all the GPUs. Its output comes between the set-up and the verdicts. */
static void check_under_command(struct aperf_doctor *doctors, size_t count, char **command)
{
	struct aperf_survey *surveys = allocated(calloc(count, sizeof(*surveys)));
	struct child child;

	child_prepare(&child, command);
	for (size_t i = 0; i < count; i++)
		aperf_survey_start(&surveys[i], doctors[i].gpu);
	child_release(&child);
	while (!child_ended(&child))
		poll(&(struct pollfd){ signals_open(), POLLIN }, 1, -1);
	for_each(survey, surveys, count)
		aperf_survey_read(survey);

	report_section("Under load");
	if (child.status && !child.interrupted)
		fail(&machine, NULL, "the load ended with status %d, so it may have done no work",
		     child.status);
	for (size_t i = 0; i < count; i++) {
		aperf_survey_judge(&doctors[i], &surveys[i]);
		report_add(doctors[i].gpu, json_pack("{s:o*}", "under_load", survey_json(&surveys[i])));
		aperf_survey_free(&surveys[i]);
	}
	free(surveys);
}

static void check_under_known_loads(struct aperf_doctor *doctors, size_t count)
{
	report_section("Known loads");
	/* From here on a signal waits until the hold can be ended. */
	signals_open();
	for_each(doctor, doctors, count) {
		struct aperf_exercise results = {};

		aperf_exercise_run(doctor, &results);
		report_add(doctor->gpu, json_pack("{s:o}", "exercise", exercise_json(&results)));
		aperf_exercise_free(&results);
	}
}

/* A GPU that cannot count does not keep the others from the loads. */
static void check_gpus(const struct aperf_gpu_numbers *chosen, char **command, bool exercise)
{
	struct aperf_doctor *doctors = NULL;
	struct aperf_gpus gpus;
	size_t count = 0;

	must(aperf_gpus_find(&gpus, chosen));
	raise_file_limit();
	for_each(gpu, gpus.gpu, gpus.count) {
		struct aperf_doctor doctor = { gpu, report_check, interrupted };

		if (check_gpu(&doctor))
			must(APPEND(doctors, count, doctor));
	}
	if (count && *command)
		check_under_command(doctors, count, command);
	if (count && exercise)
		check_under_known_loads(doctors, count);
	if (count && !*command && !exercise)
		note(&machine,
		     "no counter was tested: add --exercise, or -- COMMAND to keep the GPU busy");
	for_each(doctor, doctors, count) {
		report_add(doctor->gpu, health_json(doctor->gpu));
		report_answers(doctor);
	}
	free(doctors);
	free(gpus.gpu);
}

int doctor_main(int argc, char **argv)
{
	struct aperf_gpu_numbers chosen = {};
	bool exercise = false, json = false;
	char **command = parse_options(argc, argv, usage, (struct option_row[]){
		OPT_ONE_GPU(&chosen, "only this GPU"),
		OPT_FLAG("exercise", &exercise, "run loads with known totals, and judge each block"),
		OPT_JSON(&json, "write the report as one JSON document"),
		{}
	});

	report_open(json, versions_json());
	report_section("Set-up");
	if (aperf_check_machine(&machine))
		check_gpus(&chosen, command, exercise);
	free(chosen.numbers);
	return report_close();
}
