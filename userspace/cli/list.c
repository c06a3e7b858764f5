// SPDX-License-Identifier: MIT
/* amdgpu-perf list: the events or metrics of each chip. */
#include <err.h>
#include <fnmatch.h>
#include <jansson.h>
#include <stdbool.h>
#include <stdlib.h>
#include <string.h>

#include "cli.h"
#include "collect/system.h"
#include "metric/metric.h"
#include "options.h"

static const char usage[] =
	"usage: amdgpu-perf list [PATTERN] [--chip CHIP] [--all] [--json]\n"
	"                        [--metrics] [--metrics-file FILE]...\n"
	"\n"
	"  PATTERN      a part of a name, or a whole name with the wildcards * ? [ ]\n"
	"  --chip CHIP  list CHIP's events, which needs no GPU\n"
	"  --all        also list the events that perf does not know by name\n"
	"  --json       print an array of objects\n"
	"  --metrics    list the metrics and their sets instead of the events\n"
	"  --metrics-file FILE\n"
	"               the same, with those that FILE defines\n";

struct listing {
	const char *pattern;
	bool all;
	struct metrics *metrics;	/* NULL for events */
	json_t *json;		/* NULL for text */
	unsigned int shown, left_out;

	struct gpus gpus;
	size_t first;		/* the first GPU of the chip that is being listed */
	bool headed;		/* that chip has its heading */
};

static bool matches(const char *pattern, const char *name)
{
	if (strpbrk(pattern, "*?["))
		return !fnmatch(pattern, name, FNM_CASEFOLD);
	return strcasestr(name, pattern);
}

static bool same_chip(const struct gpus *gpus, size_t a, size_t b)
{
	return !strcmp(amdgpu_perf_gpu_chip(gpus->gpu[a]), amdgpu_perf_gpu_chip(gpus->gpu[b]));
}

static void print_heading(const struct gpus *gpus, size_t first)
{
	const char *separator = ":";

	printf("%s", amdgpu_perf_gpu_chip(gpus->gpu[first]));
	for (size_t i = first; i < gpus->count; i++) {
		const char *address = amdgpu_perf_gpu_pci_address(gpus->gpu[i]);

		if (*address && same_chip(gpus, first, i)) {
			printf("%s amdgpu%u at %s", separator, amdgpu_perf_gpu_number(gpus->gpu[i]),
			       address);
			separator = ",";
		}
	}
	putchar('\n');
}

struct entry {
	const char *name, *block, *description;
	unsigned int selector;
	bool alias;
};

static void print_entry(const struct entry *entry)
{
	printf("  %-40s %-6s %4u%s%s\n", entry->name, entry->block, entry->selector,
	       *entry->description ? "  " : "", entry->description);
}

static json_t *entry_json(const struct amdgpu_perf_gpu *gpu, const struct entry *entry)
{
	return json_pack("{ss ss si ss sb ss?}",
			 "name", entry->name,
			 "block", entry->block,
			 "selector", entry->selector,
			 "chip", amdgpu_perf_gpu_chip(gpu),
			 "alias", entry->alias,
			 "description", *entry->description ? entry->description : NULL);
}

/* Takes over @json. Returns whether the caller is to print the entry as text. */
static bool show(struct listing *listing, json_t *json)
{
	listing->shown++;
	if (listing->json) {
		if (json_array_append_new(listing->json, json))
			allocated(NULL);
		return false;
	}
	json_decref(json);
	if (!listing->headed)
		print_heading(&listing->gpus, listing->first);
	listing->headed = true;
	return true;
}

static void list_entry(struct listing *listing, const struct amdgpu_perf_gpu *gpu,
		       const struct entry *entry)
{
	if (!matches(listing->pattern, entry->name))
		return;
	if (!listing->all && !entry->alias)
		listing->left_out++;
	else if (show(listing, entry_json(gpu, entry)))
		print_entry(entry);
}

static void list_events(struct listing *listing, const struct amdgpu_perf_gpu *gpu)
{
	const struct amdgpu_perf_event *event = NULL;
	struct system_event *others;
	size_t nr_others = system_list(gpu, &others);

	while ((event = amdgpu_perf_event_next(gpu, event)))
		list_entry(listing, gpu, &(struct entry){
			amdgpu_perf_event_name(event),
			amdgpu_perf_block_name(amdgpu_perf_event_block(event)),
			amdgpu_perf_event_description(event), amdgpu_perf_event_selector(event),
			amdgpu_perf_event_is_alias(event),
		});
	for (size_t i = 0; i < nr_others; i++)
		list_entry(listing, gpu, &(struct entry){
			others[i].name, others[i].block, others[i].description, others[i].selector, true
		});
	free(others);
}

static const char *text_of(const json_t *object, const char *key)
{
	return json_string_value(json_object_get(object, key)) ?: "";
}

static void print_metric(const json_t *metric)
{
	const json_t *members = json_object_get(metric, "metrics");

	printf("  %-32s %-17s %s%s\n", text_of(metric, "name"),
	       members ? "(set)" : text_of(metric, "unit"), text_of(metric, "description"),
	       json_is_true(json_object_get(metric, "unverified")) ? " (unverified)" : "");
	for (size_t i = 0; i < json_array_size(members); i++)
		printf("%*s%s%s", i ? 1 : 6, "", json_string_value(json_array_get(members, i)),
		       i + 1 == json_array_size(members) ? "\n" : "");
}

static void list_metrics(struct listing *listing, const struct amdgpu_perf_gpu *gpu)
{
	json_t *all, *metric;
	size_t i;

	if (metrics_describe(listing->metrics, gpu, &all))
		errx(EXIT_FAILURE, "%s", metric_error());
	json_array_foreach(all, i, metric) {
		if (matches(listing->pattern, text_of(metric, "name")) &&
		    show(listing, json_incref(metric)))
			print_metric(metric);
	}
	json_decref(all);
}

static void list(struct listing *listing, const char *chip)
{
	struct gpus *gpus = &listing->gpus;

	gpus_open(gpus, chip);
	for (size_t i = 0; i < gpus->count; i++) {
		listing->first = 0;
		listing->headed = false;
		while (!same_chip(gpus, listing->first, i))
			listing->first++;
		if (listing->first == i)
			(listing->metrics ? list_metrics : list_events)(listing, gpus->gpu[i]);
	}
	gpus_close(gpus);

	/* main() reports a failure to write. */
	if (listing->json) {
		json_dumpf(listing->json, stdout, JSON_INDENT(2));
		putchar('\n');
	} else if (listing->left_out) {
		fflush(stdout);
		warnx("%u more with --all", listing->left_out);
	} else if (!listing->shown) {
		warnx("no %s matches", listing->metrics ? "metric" : "event");
	}
}

int list_main(int argc, char **argv)
{
	static const struct option options[] = {
		{ "chip", required_argument, NULL, 'c' },
		{ "all", no_argument, NULL, 'a' },
		{ "json", no_argument, NULL, 'j' },
		{ "metrics", no_argument, NULL, 'm' },
		{ "metrics-file", required_argument, NULL, 'f' },
		HELP_OPTION,
		{}
	};
	struct listing listing = {};
	const char *chip = NULL;
	bool json = false;
	int option;

	while ((option = next_option(argc, argv, "h", options, usage))) {
		switch (option) {
		case 'c':
			chip = optarg;
			break;
		case 'a':
			listing.all = true;
			break;
		case 'j':
			json = true;
			break;
		case 'm':
		case 'f':
			listing.metrics = listing.metrics ?: metrics_new();
			if (option == 'f' && metrics_load(listing.metrics, optarg))
				errx(EXIT_FAILURE, "%s", metric_error());
			break;
		}
	}
	if (argc - optind > 1)
		errx(EXIT_USAGE, "list takes one pattern; quote it if it has wildcards");

	listing.pattern = argv[optind] ?: "";
	listing.json = json ? allocated(json_array()) : NULL;
	list(&listing, chip);
	json_decref(listing.json);
	metrics_free(listing.metrics);
	return EXIT_SUCCESS;
}
