// SPDX-License-Identifier: MIT
/* amdgpu-perf stat: events and metrics around a command, or until interrupted. */
#include <err.h>
#include <math.h>
#include <stdlib.h>
#include <string.h>

#include "cli.h"
#include "measure.h"
#include "output.h"
#include "selection.h"

#define MAX_REPEATS	100000

static const char usage[] =
	"usage: amdgpu-perf stat [OPTION]... [-- COMMAND]\n"
	"\n"
	"Counts all that the GPUs do while COMMAND runs, or until interrupted.\n"
	"Without -e or -M it shows the overview.\n"
	"\n"
	SELECTION_USAGE
	"  -I, --interval MS    print every MS milliseconds, at least 10\n"
	"  --summary            with -I, end JSON and CSV with the totals too\n"
	"  -r, --repeat N       run COMMAND N times; print the mean and the spread\n"
	"  --exact              run COMMAND once for each pass, and scale nothing\n"
	"  --plan               print the passes, and count nothing\n"
	"  --json, --csv        print a line of JSON, or of CSV, for each value\n"
	"  -o, --output FILE    print to FILE\n";

struct stat_options {
	struct selection selection;
	struct output output;
	const char *path;
	unsigned int repeats;
	bool summary, plan;
};

/* One row over the repeats. */
struct series {
	const struct source *source;
	unsigned int generation;
	size_t row;
	struct spread spread;
	struct value sum;	/* share and ns are sums; doubts and exact are of all */
	unsigned int runs;
};

struct repeats {
	struct series *series;
	size_t count;
	unsigned int runs;
	uint64_t elapsed_ns;
};

static void flush(const struct stat_options *o)
{
	if (fflush(o->output.file) || ferror(o->output.file))
		err(EXIT_FAILURE, "cannot write %s", o->path ?: "the output");
}

static void print_rows(struct stat_options *o, const struct collector *c, bool total)
{
	output_begin(&o->output, c);
	for (size_t i = 0; i < c->nr_sources; i++) {
		const struct source *source = c->sources[i];

		for (const struct row *row = source->rows; row < source->rows + source->nr_rows; row++)
			output_line(&o->output, &(struct line){
				source, row, total ? row->total : row->interval, c->elapsed_ns, total
			});
	}
	flush(o);
}

static void print_interval(const struct collector *c, void *options)
{
	print_rows(options, c, false);
}

static void print_advice(const struct stat_options *o, const struct source *source,
			 const struct repeats *repeats)
{
	uint32_t doubts = 0;
	const char *advice;

	for (const struct series *s = repeats->series; s < repeats->series + repeats->count; s++)
		doubts |= s->source == source ? s->sum.doubts : 0;
	advice = doubts_advice(source, doubts);
	if (advice)
		fprintf(o->output.file, "# GPU %u: %s\n", source->number, advice);
}

static void print_footer(const struct stat_options *o, const struct collector *c,
			 const struct repeats *repeats)
{
	if (o->output.format != FORMAT_TABLE)
		return;
	for (size_t i = 0; i < c->nr_sources; i++)
		print_advice(o, c->sources[i], repeats);
	fprintf(o->output.file, "# %.3f s", (double)repeats->elapsed_ns / NS_PER_S);
	fprintf(o->output.file, repeats->runs > 1 ? " in %u runs\n" : "\n", repeats->runs);
}

/* Repeats */

/* A GPU that comes late, or is repartitioned, begins series of its own. */
static struct series *series_of(struct repeats *repeats, const struct source *source)
{
	size_t first = 0;

	while (first < repeats->count && (repeats->series[first].source != source ||
					  repeats->series[first].generation != source->generation))
		first++;
	for (size_t row = repeats->count - first; row < source->nr_rows; row++)
		*APPEND(repeats->series, repeats->count) =
			(struct series){ source, source->generation, row, .sum.exact = true };
	return repeats->series + first;
}

static void add_repeat(struct repeats *repeats, const struct collector *c)
{
	for (size_t i = 0; i < c->nr_sources; i++) {
		const struct source *source = c->sources[i];
		struct series *series = series_of(repeats, source);

		for (size_t row = 0; row < source->nr_rows; row++, series++) {
			const struct value *value = &source->rows[row].total;

			spread_add(&series->spread, value->value);
			series->sum.share += value->share;
			series->sum.ns += value->ns;
			series->sum.doubts |= value->doubts;
			series->sum.exact &= value->exact;
			series->runs++;
		}
	}
	repeats->elapsed_ns += c->elapsed_ns;
}

static void print_repeats(struct stat_options *o, const struct collector *c,
			  const struct repeats *repeats)
{
	output_begin(&o->output, c);
	for (const struct series *s = repeats->series; s < repeats->series + repeats->count; s++) {
		struct value mean = s->sum;

		if (!s->runs || s->generation != s->source->generation)
			continue;
		mean.value = s->spread.runs ? s->spread.mean : NAN;
		mean.count = mean.value >= 0 && mean.value < 0x1p63 ? (uint64_t)mean.value : 0;
		mean.share /= s->runs;
		mean.ns /= s->runs;
		output_line(&o->output, &(struct line){
			s->source, &s->source->rows[s->row], mean, repeats->elapsed_ns, true, &s->spread
		});
	}
}

/* Counting */

static unsigned int runs_needed(const struct stat_options *o, const struct collector *c)
{
	unsigned int runs = 1;

	for (size_t i = 0; o->selection.request.replay && i < c->nr_sources; i++)
		if (runs < c->sources[i]->nr_passes)
			runs = c->sources[i]->nr_passes;
	return runs;
}

static bool goes_on(const struct measurement *m)
{
	return !m->child.status && !m->child.interrupted;
}

static int count(struct stat_options *o, char **command)
{
	const struct request *request = &o->selection.request;
	struct measurement m = {
		command, request->interval_ns, request->interval_ns ? print_interval : NULL, o
	};
	struct collector *c = measure_open(request);
	struct repeats repeats = {};

	/* Not before, so that a mistake in a name leaves an old file alone. */
	o->output.file = o->path ? fopen(o->path, "we") : stdout;
	if (!o->output.file)
		err(EXIT_FAILURE, "cannot write %s", o->path);

	for (unsigned int repeat = 0; repeat < (o->repeats ?: 1) && goes_on(&m); repeat++) {
		collector_reset(c);
		for (unsigned int run = 0; run < runs_needed(o, c) && goes_on(&m); run++) {
			measure(c, &m);
			repeats.runs++;
		}
		/* A run that was cut short would spoil the mean of those that were not. */
		if (goes_on(&m) || !repeat)
			add_repeat(&repeats, c);
	}

	if (o->repeats)
		print_repeats(o, c, &repeats);
	else if (!request->interval_ns || o->summary || o->output.format == FORMAT_TABLE)
		print_rows(o, c, true);
	print_footer(o, c, &repeats);
	flush(o);
	if (o->path && fclose(o->output.file))
		err(EXIT_FAILURE, "cannot write %s", o->path);
	free(repeats.series);
	collector_close(c);
	return m.child.status;
}

/* Options */

static void set_format(struct output *output, enum format format)
{
	if (output->format != FORMAT_TABLE && output->format != format)
		errx(EXIT_USAGE, "give --json or --csv, not both");
	output->format = format;
}

static void check_reruns(const struct stat_options *o, const char *option, char **command)
{
	if (!*command && !o->plan)
		errx(EXIT_USAGE, "%s reruns a command, so it needs one after --", option);
	if (o->selection.request.interval_ns)
		errx(EXIT_USAGE, "%s gives totals over several runs, so it takes no -I", option);
}

static void parse(struct stat_options *o, int argc, char **argv)
{
	static const struct option options[] = {
		SELECTION_OPTIONS,
		INTERVAL_OPTION,
		{ "summary", no_argument, NULL, 's' },
		{ "repeat", required_argument, NULL, 'r' },
		{ "exact", no_argument, NULL, 'x' },
		{ "plan", no_argument, NULL, 'p' },
		{ "json", no_argument, NULL, 'j' },
		{ "csv", no_argument, NULL, 'c' },
		{ "output", required_argument, NULL, 'o' },
		HELP_OPTION,
		{}
	};
	int option;

	while ((option = next_option(argc, argv, "+" SELECTION_LETTERS "I:r:o:h", options, usage))) {
		switch (option) {
		case 's':
			o->summary = true;
			break;
		case 'r':
			o->repeats = number_argument("-r", optarg, 1, MAX_REPEATS);
			break;
		case 'x':
			o->selection.request.replay = true;
			break;
		case 'p':
			o->plan = true;
			break;
		case 'j':
		case 'c':
			set_format(&o->output, option == 'j' ? FORMAT_JSON : FORMAT_CSV);
			break;
		case 'o':
			o->path = strcmp(optarg, "-") ? optarg : NULL;
			break;
		default:
			selection_option(&o->selection, option, optarg);
		}
	}
	o->output.intervals = o->selection.request.interval_ns;
	o->output.repeats = o->repeats;
	if (o->repeats)
		check_reruns(o, "-r", argv + optind);
	if (o->selection.request.replay)
		check_reruns(o, "--exact", argv + optind);
}

int stat_main(int argc, char **argv)
{
	struct stat_options o = {};
	int status = EXIT_SUCCESS;

	parse(&o, argc, argv);
	signals_open();
	selection_finish(&o.selection);
	if (o.plan)
		collector_explain(&o.selection.request, stdout);
	else
		status = count(&o, argv + optind);
	selection_free(&o.selection);
	return status;
}
