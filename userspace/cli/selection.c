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

#define BLANKS		" \t\r\n"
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

unsigned long number_argument(const char *option, const char *text, unsigned long least,
			      unsigned long most)
{
	unsigned long number = strtoul(text, NULL, 10);

	if (!*text || text[strspn(text, "0123456789")] || number < least || number > most)
		errx(EXIT_USAGE, "%s takes a whole number from %lu to %lu", option, least, most);
	return number;
}

uint64_t interval_argument(const char *text)
{
	return number_argument("-I", text, MIN_INTERVAL_MS, MAX_INTERVAL_MS) * NS_PER_MS;
}

static char *trimmed(char *text)
{
	char *end;

	text += strspn(text, BLANKS);
	for (end = strchr(text, '\0'); end > text && strchr(BLANKS, end[-1]); end--)
		end[-1] = '\0';
	return text;
}

/* Names end at commas and line ends, but not at those between the slashes of PMU/TERMS/. */
static char *take_name(char **list)
{
	char *name = *list, *end = name;

	for (bool terms = false; *end && (terms || !strchr(",\n", *end)); end++)
		terms ^= *end == '/';
	*list = *end ? end + 1 : NULL;
	*end = '\0';
	return trimmed(name);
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
	bool inside = false;

	while (list) {
		char *name = take_name(&list), *brace;
		bool closes;

		if (*name == '{' && !inside) {
			inside = true;
			s->braces++;
			name++;
		}
		brace = strpbrk(name, "{}");
		closes = inside && brace && !strcmp(brace, "}");
		if (brace && !closes)
			errx(EXIT_USAGE, "a brace is out of place; a group is '{A,B}', and holds no other");
		if (closes)
			*brace = '\0';
		name = trimmed(name);
		if (*name)
			add_item(s, name, metric, inside ? s->braces : 0);
		inside &= !closes;
	}
	if (inside)
		errx(EXIT_USAGE, "a group lacks its '}'; give it as one argument, in quotes");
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

bool selection_option(struct selection *s, int option, char *argument)
{
	switch (option) {
	case 'e':
	case 'M':
		add_items(s, argument, option == 'M');
		return true;
	case OPTION_METRICS_FILE:
		if (metrics_load(definitions(s), argument))
			errx(EXIT_FAILURE, "%s", metric_error());
		return true;
	case OPTION_GPU:
		while (argument)
			*APPEND(s->gpus, s->request.nr_gpus) =
				number_argument("--gpu", trimmed(strsep(&argument, ",")), 0, INT_MAX);
		return true;
	case OPTION_PER:
		s->per = parse_per(argument);
		return true;
	default:
		return false;
	}
}

void selection_finish(struct selection *s, const char *metric)
{
	if (!s->request.nr_items)
		add_item(s, metric, true, 0);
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
