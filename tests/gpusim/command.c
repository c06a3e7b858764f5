// SPDX-License-Identifier: MIT
/* What the guest's gpusim command does. */
#include <inttypes.h>
#include <stdarg.h>
#include <string.h>
#include <strings.h>

#include "command.h"

static const char usage[] =
	"usage: gpusim [-g GPU] add BLOCK SELECTOR COUNT [--se N] [--sh N] [--instance N]\n"
	"                           [--xcc N] [--stage ps|vs|gs|es|hs|ls|cs]\n"
	"       gpusim [-g GPU] drip BLOCK SELECTOR COUNT [as for add]\n"
	"       gpusim [-g GPU] rate BLOCK SELECTOR PER_SECOND [as for add]\n"
	"       gpusim [-g GPU] rate off\n"
	"       gpusim [-g GPU] total BLOCK SELECTOR\n"
	"       gpusim [-g GPU] run stream|reuse|stride|draw [--bytes N] [--passes N]\n"
	"                           [--stride N]\n"
	"       gpusim [-g GPU] stats [--reset]\n"
	"A lone + separates commands; -g holds until the next.";

static const char *const stage_names[NR_STAGES] = { "ps", "vs", "gs", "es", "hs", "ls", "cs" };

int bad_usage(FILE *out, const char *format, ...)
{
	va_list args;

	fputs("gpusim: ", out);
	va_start(args, format);
	vfprintf(out, format, args);
	va_end(args);
	fputc('\n', out);
	return 2;
}

static int parse_event(struct gpu *gpu, char **words, struct work *work, FILE *out)
{
	uint64_t selector;

	*work = (struct work){ .where = EVERYWHERE, .stage = CS };
	if (!words[0] || !words[1])
		return bad_usage(out, "%s", usage);
	work->block = chip_block(gpu->chip, words[0]);
	if (!work->block)
		return bad_usage(out, "%s has no block '%s'", gpu->chip->name, words[0]);
	if (!parse_number(words[1], MAX_SELECTORS - 1, &selector))
		return bad_usage(out, "selector '%s' is not a number below %d", words[1],
				 MAX_SELECTORS);
	work->selector = selector;
	return 0;
}

static int parse_option(struct work *work, const char *name, const char *text, FILE *out)
{
	const struct block *block = work->block;
	const struct {
		const char *name;
		int *index;
		bool exists;
	} axes[] = {
		{ "--se", &work->where.se, block->scope != GLOBAL || block->counter_per_se },
		{ "--sh", &work->where.sh, block->scope == PER_SH },
		{ "--instance", &work->where.instance, block->instances != SINGLE },
		{ "--xcc", &work->where.xcc, true },
	};
	uint64_t number;

	if (!text)
		return bad_usage(out, "%s needs a value", name);
	if (!strcmp(name, "--stage")) {
		for (work->stage = 0; work->stage < NR_STAGES; work->stage++)
			if (!strcasecmp(text, stage_names[work->stage]))
				return 0;
		return bad_usage(out, "no stage '%s'", text);
	}
	for (size_t i = 0; i < ARRAY_SIZE(axes); i++) {
		if (strcmp(name, axes[i].name) != 0)
			continue;
		if (!parse_number(text, axes[i].exists ? 255 : 0, &number))
			return bad_usage(out, "%s has no unit at %s %s", block->name, name, text);
		*axes[i].index = (int)number;
		return 0;
	}
	return bad_usage(out, "no option '%s'", name);
}

static int parse_work(struct gpu *gpu, char **words, struct work *work, FILE *out)
{
	int status = parse_event(gpu, words, work, out);
	struct work probe;

	if (status)
		return status;
	if (!words[2] || !parse_number(words[2], UINT64_MAX, &work->count))
		return bad_usage(out, "COUNT must be a number below 2^64");
	for (words += 3; *words; words += 2) {
		status = parse_option(work, words[0], words[1], out);
		if (status)
			return status;
	}

	probe = *work;
	probe.count = 0;
	if (!counters_add(gpu, &probe))
		return bad_usage(out, "%s has no live unit there", work->block->name);
	return 0;
}

static int add(struct gpu *gpu, char **words, FILE *out)
{
	struct work work;
	int status = parse_work(gpu, words, &work, out);

	if (!status)
		counters_add(gpu, &work);
	return status;
}

static int drip(struct gpu *gpu, char **words, FILE *out)
{
	struct work work;
	int status = parse_work(gpu, words, &work, out);

	if (!status)
		gpu->drip = work;
	return status;
}

static int rate(struct gpu *gpu, char **words, FILE *out)
{
	struct work work;
	int status;

	if (words[0] && !strcasecmp(words[0], "off") && !words[1]) {
		gpu->nr_rates = 0;
		return 0;
	}
	status = parse_work(gpu, words, &work, out);
	if (!status && !rates_set(gpu, &work))
		return bad_usage(out, "a GPU takes %d rates at once", MAX_RATES);
	return status;
}

static int total(struct gpu *gpu, char **words, FILE *out)
{
	struct work work;
	int status = parse_event(gpu, words, &work, out);

	if (status)
		return status;
	if (words[2])
		return bad_usage(out, "%s", usage);
	fprintf(out, "%" PRIu64 "\n", bank_of(gpu, work.block)->truth[work.selector]);
	return 0;
}

static int stats(struct gpu *gpu, char **words, FILE *out)
{
	const struct stats *s = &gpu->stats;

	if (words[0] && (strcmp(words[0], "--reset") != 0 || words[1]))
		return bad_usage(out, "%s", usage);
	fprintf(out, "reads %" PRIu64 "\nwrites %" PRIu64 "\n", s->reads, s->writes);
	fprintf(out, "select_writes %" PRIu64 "\nviolations %" PRIu64 "\n",
		s->select_writes, s->violations);
	if (words[0])
		gpu->stats = (struct stats){};
	return 0;
}

static int run_one(struct gpu *gpu, char **words, FILE *out)
{
	static const struct {
		const char *name;
		int (*run)(struct gpu *gpu, char **words, FILE *out);
	} commands[] = {
		{ "add", add }, { "drip", drip }, { "rate", rate }, { "total", total },
		{ "run", workload_run }, { "stats", stats },
	};

	rates_settle(gpu);
	for (size_t i = 0; words[0] && i < ARRAY_SIZE(commands); i++)
		if (!strcmp(words[0], commands[i].name))
			return commands[i].run(gpu, words + 1, out);
	return bad_usage(out, "%s", usage);
}

int command_run(struct gpu **gpus, char **words, FILE *out)
{
	uint64_t number = 0, count = 1;
	bool more = true;
	int status = 0;

	while (gpus[count])
		count++;
	while (more && !status) {
		char **end = words;

		while (*end && strcmp(*end, "+") != 0)
			end++;
		more = *end;
		*end = NULL;
		if (words[0] && !strcmp(words[0], "-g")) {
			if (!words[1] || !parse_number(words[1], count - 1, &number))
				return bad_usage(out, "-g takes a GPU from 0 to %" PRIu64,
						 count - 1);
			words += 2;
		}
		status = run_one(gpus[number], words, out);
		words = end + 1;
	}
	return status;
}
