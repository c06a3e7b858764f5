// SPDX-License-Identifier: MIT
/* From the command line to a request. Whether the names exist is for the plan to find. */
#include <err.h>
#include <limits.h>
#include <stdlib.h>
#include <string.h>
#include <strings.h>

#include "cli.h"
#include "metric/metric.h"
#include "selection.h"

#define MAX_ITEMS	1000
#define MIN_INTERVAL_MS	10
#define MAX_INTERVAL_MS	(24 * 3600 * 1000)

static const char *const per_names[] = {
	[PER_GPU] = "gpu", [PER_SE] = "se", [PER_INSTANCE] = "instance", [PER_XCC] = "xcc",
	[PER_PARTITION] = "partition", [PER_STAGE] = "stage",
};

const char *per_name(enum per per)
{
	return per_names[per];
}

static void add_item(struct selection *s, const char *name, bool metric, unsigned int braces)
{
	if (s->request.nr_items == MAX_ITEMS)
		errx(EXIT_USAGE, "at most %d events and metrics can be named", MAX_ITEMS);
	*APPEND(s->items, s->request.nr_items) = (struct item){ name, metric, .braces = braces };
}

static void add_items(struct selection *s, char *list, bool metric)
{
	size_t before = s->request.nr_items;
	struct name *names;
	size_t count = split_names(list, &names);
	unsigned int earlier = s->braces;

	for (const struct name *name = names; name < names + count; name++) {
		if (name->group)
			s->braces = earlier + name->group;
		if (*name->text)
			add_item(s, name->text, metric, name->group ? s->braces : 0);
	}
	free(names);
	if (s->request.nr_items == before)
		errx(EXIT_USAGE, "%s names nothing; amdgpu-perf list shows what there is",
		     metric ? "-M" : "-e");
}

static enum per parse_per(const char *text)
{
	for (size_t i = 0; i < ARRAY_SIZE(per_names); i++)
		if (!strcasecmp(text, per_names[i]))
			return i;
	errx(EXIT_USAGE, "--per takes se, instance, xcc, partition or stage");
}

static struct metrics *definitions(struct selection *s)
{
	if (!s->request.metrics)
		s->request.metrics = metrics_new();
	return s->request.metrics;
}

void selection_option(struct selection *s, int option, char *argument)
{
	switch (option) {
	case 'e':
	case 'M':
		add_items(s, argument, option == 'M');
		break;
	case OPTION_METRICS_FILE:
		if (metrics_load(definitions(s), argument))
			errx(EXIT_FAILURE, "%s", metric_error());
		break;
	case OPTION_GPU:
		while (argument)
			*APPEND(s->gpus, s->request.nr_gpus) =
				number_argument("--gpu", trimmed(strsep(&argument, ",")), 0, INT_MAX);
		break;
	case OPTION_NO_HOLD:
		s->request.no_hold = true;
		break;
	case OPTION_PER:
		s->per = parse_per(argument);
		break;
	case 'I':
		s->request.interval_ns =
			number_argument("-I", argument, MIN_INTERVAL_MS, MAX_INTERVAL_MS) * NS_PER_MS;
		break;
	}
}

void selection_finish(struct selection *s)
{
	if (!s->request.nr_items)
		add_item(s, s->per == PER_STAGE ? "waves" : "overview", true, 0);
	for (size_t i = 0; i < s->request.nr_items; i++) {
		s->items[i].per = s->per;
		if (s->items[i].metric || s->per == PER_STAGE)
			definitions(s);
	}
	s->request.items = s->items;
	s->request.gpus = s->gpus;
}

void selection_free(struct selection *s)
{
	if (s->request.metrics)
		metrics_free(s->request.metrics);
	free(s->items);
	free(s->gpus);
}
