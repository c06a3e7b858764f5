// SPDX-License-Identifier: MIT
/* amdgpu-perf stat: events and metrics around a command, or until interrupted. */
#include "common/measure.h"
#include "common/options.h"
#include "stat/output.h"

#define MAX_REPEATS	100000

static const char usage[] =
	"usage: amdgpu-perf stat [OPTION]... [-- COMMAND]\n"
	"\n"
	"Counts all that the GPUs do while COMMAND runs, or until interrupted.\n"
	"Without -e or -M it shows the overview.\n";

struct stat_options {
	struct aperf_request request;
	struct output output;
	const char *path;
	uint64_t repeats;
	bool summary;
};

static void print_plan(const struct aperf_device *device)
{
	const struct aperf_plan *plan = &device->plan;

	printf("GPU %u, %s: %u pass%s\n", device->gpu->number, device->gpu->chip->name,
	       plan->nr_passes, plan->nr_passes == 1 ? "" : "es");
	for_each_row(row, plan) {
		uint64_t passes = aperf_row_passes(plan, row);
		const char *separator = " in pass ";

		printf("  %s%s", row->name, row->label);
		for (; passes; passes &= passes - 1, separator = ",")
			printf("%s%d", separator, __builtin_ctzll(passes) + 1);
		puts(row->estimate ? " (estimate)" : "");
	}
}

static void print_rows(struct stat_options *o, const struct aperf_collector *c,
		       enum aperf_period period)
{
	output_begin(&o->output, c);
	for_each_device(device, c)
		for_each_row(row, &device->plan)
			output_line(&o->output, &(struct line){
				device, row, row->values[period], c->clock.ns[TOTAL], period == TOTAL
			});
	flush_output(o->output.file, o->path);
}

static void print_interval(const struct aperf_collector *c, void *options)
{
	print_rows(options, c, INTERVAL);
}

static void print_repeats(struct stat_options *o, const struct aperf_collector *c,
			  const struct repeats *repeats)
{
	output_begin(&o->output, c);
	for_each(s, repeats->series, repeats->count)
		if (s->runs && s->generation == s->device->generation)
			output_line(&o->output, &(struct line){
				s->device, &s->device->plan.rows[s->row], series_mean(s),
				repeats->elapsed_ns, true, &s->spread
			});
}

static void print_footer(FILE *file, const struct aperf_collector *c, const struct repeats *repeats,
			 unsigned int runs)
{
	for_each_device(device, c) {
		uint32_t doubts = 0;
		const char *advice;

		for_each(s, repeats->series, repeats->count)
			doubts |= s->device == device ? s->sum.doubts : 0;
		advice = aperf_doubts_advice(&device->doubts, doubts);
		if (advice)
			fprintf(file, "# GPU %u: %s\n", device->gpu->number, advice);
	}
	fprintf(file, "# %.3f s", (double)repeats->elapsed_ns / NS_PER_S);
	fprintf(file, runs > 1 ? " in %u runs\n" : "\n", runs);
}

static unsigned int runs_needed(const struct aperf_collector *c)
{
	unsigned int runs = 1;

	for_each_device(device, c)
		if (c->request->replay && runs < device->plan.nr_passes)
			runs = device->plan.nr_passes;
	return runs;
}

static bool goes_on(const struct measurement *m)
{
	return !m->child.status && !m->child.interrupted;
}

static int count(struct stat_options *o, char **command)
{
	uint64_t interval_ns = o->request.interval_ns;
	struct measurement m = { command, interval_ns, interval_ns ? print_interval : NULL, o };
	struct aperf_collector *c = open_measurement(&o->request);
	bool table = !o->output.json && !o->output.csv;
	struct repeats repeats = {};
	unsigned int runs = 0;

	/* Not before, so that a mistake in a name leaves an old file alone. */
	o->output.file = o->path ? fopen(o->path, "we") : stdout;
	if (!o->output.file)
		err(EXIT_FAILURE, "cannot write %s", o->path);

	for (unsigned int repeat = 0; repeat < (o->repeats ?: 1) && goes_on(&m); repeat++) {
		aperf_collector_reset(c);
		for (; c->clock.runs < runs_needed(c) && goes_on(&m); runs++)
			measure(c, &m);
		/* A run that was cut short would spoil the mean of those that were not. */
		if (goes_on(&m) || !repeat)
			repeats_add(&repeats, c);
	}

	if (o->repeats)
		print_repeats(o, c, &repeats);
	else if (!interval_ns || o->summary || table)
		print_rows(o, c, TOTAL);
	if (table)
		print_footer(o->output.file, c, &repeats, runs);
	flush_output(o->output.file, o->path);
	if (o->path && fclose(o->output.file))
		err(EXIT_FAILURE, "cannot write %s", o->path);
	free(repeats.series);
	return m.child.status;
}

static void check_reruns(const struct aperf_request *request, const char *option, char **command)
{
	if (!*command && !request->plan_only)
		errx(EXIT_USAGE, "%s reruns a command, so it needs one after --", option);
	if (request->interval_ns)
		errx(EXIT_USAGE, "%s gives totals over several runs, so it takes no -I", option);
}

int stat_main(int argc, char **argv)
{
	static struct stat_options o;
	enum aperf_per per = PER_GPU;
	char **command = parse_options(argc, argv, usage, (struct option_row[]){
		OPT_REQUEST(&o.request, &per),
		OPT_INTERVAL(&o.request.interval_ns, "print every MS milliseconds, at least 10"),
		OPT_FLAG("summary", &o.summary, "with -I, end JSON and CSV with the totals too"),
		{ 'r', "repeat", "N", "run COMMAND N times; print the mean and the spread", take_number,
		  &o.repeats, 1, MAX_REPEATS },
		OPT_FLAG("exact", &o.request.replay,
			 "run COMMAND once for each pass, and scale nothing"),
		OPT_FLAG("plan", &o.request.plan_only, "print the passes, and count nothing"),
		OPT_JSON(&o.output.json, "print a line of JSON for each value"),
		OPT_FLAG("csv", &o.output.csv, "print a line of CSV for each value"),
		OPT_OUTPUT(&o.path, "print to FILE"),
		{}
	});
	const struct aperf_collector *c;

	if (o.output.json && o.output.csv)
		errx(EXIT_USAGE, "give --json or --csv, not both");
	if (o.repeats)
		check_reruns(&o.request, "-r", command);
	if (o.request.replay)
		check_reruns(&o.request, "--exact", command);
	if (o.path && !strcmp(o.path, "-"))
		o.path = NULL;
	o.output.intervals = o.request.interval_ns;
	o.output.repeats = o.repeats;

	signals_open();
	finish_request(&o.request, per);
	if (!o.request.plan_only)
		return count(&o, command);
	c = open_collector(&o.request);
	for_each_device(device, c)
		print_plan(device);
	return EXIT_SUCCESS;
}
