// SPDX-License-Identifier: MIT
/* amdgpu-perf exercise: runs one of the library's loads, and prints its known totals. */
#include <err.h>
#include <errno.h>
#include <inttypes.h>
#include <jansson.h>
#include <limits.h>

#include "../lib/exercise.h"
#include "cli.h"
#include "options.h"

static const char usage[] =
	"usage: amdgpu-perf exercise alu|read|write [--gpu N] [--waves N] [--bytes N] [--json]\n"
	"\n"
	"  --gpu N    the GPU to run it on; by default the first\n"
	"  --waves N  how many waves alu launches\n"
	"  --bytes N  how much read reads, or write writes\n"
	"  --json     print JSON\n";

#define QUANTITY(name)	{ #name, offsetof(struct aperf_load_totals, name) }

static const struct quantity {
	const char *name;
	size_t offset;
} quantities[] = {
	QUANTITY(dispatches), QUANTITY(waves), QUANTITY(valu_instructions),
	QUANTITY(load_instructions), QUANTITY(store_instructions),
	QUANTITY(bytes_read), QUANTITY(bytes_reread), QUANTITY(bytes_written),
};

static uint64_t amount(const struct aperf_load_totals *totals, const struct quantity *quantity)
{
	return *(const uint64_t *)((const char *)totals + quantity->offset);
}

static void print_text(const struct amdgpu_perf_gpu *gpu, const char *load,
		       const struct aperf_load_totals *totals)
{
	printf("The %s load ran on a %s ring of GPU %u (%s), and its output is right.\n\n", load,
	       aperf_ring_name(totals->ring), amdgpu_perf_gpu_number(gpu), amdgpu_perf_gpu_chip(gpu));
	for (size_t i = 0; i < ARRAY_SIZE(quantities); i++)
		printf("  %-20s %12" PRIu64 "\n", quantities[i].name, amount(totals, &quantities[i]));

	printf("\n  %-20s %12s %10s\n", "event", "should count", "within");
	for (size_t i = 0; i < totals->nr_events; i++) {
		const struct aperf_total *total = &totals->events[i];

		printf("  %-20s %12" PRIu64 " %10" PRIu64 "\n", total->event, total->value,
		       total->tolerance);
	}
}

static void print_json(const struct amdgpu_perf_gpu *gpu, const char *load,
		       const struct aperf_load_totals *totals)
{
	json_t *events = allocated(json_object());
	json_t *json = allocated(json_pack("{s:s, s:i, s:s, s:s}", "load", load,
					   "gpu", amdgpu_perf_gpu_number(gpu),
					   "chip", amdgpu_perf_gpu_chip(gpu),
					   "ring", aperf_ring_name(totals->ring)));

	for (size_t i = 0; i < ARRAY_SIZE(quantities); i++)
		json_object_set_new(json, quantities[i].name,
				    json_integer((json_int_t)amount(totals, &quantities[i])));
	for (size_t i = 0; i < totals->nr_events; i++) {
		const struct aperf_total *total = &totals->events[i];

		json_object_set_new(events, total->event,
				    json_pack("{s:s, s:I, s:I}",
					      "block", amdgpu_perf_block_name(total->block),
					      "value", (json_int_t)total->value,
					      "tolerance", (json_int_t)total->tolerance));
	}
	json_object_set_new(json, "events", events);
	json_dumpf(json, stdout, JSON_INDENT(2));
	putchar('\n');
	json_decref(json);
}

static enum aperf_load_kind load_named(const char *name)
{
	for (int kind = 0; kind < APERF_NR_LOADS; kind++)
		if (!strcmp(name, aperf_load_name(kind)))
			return kind;
	errx(EXIT_USAGE, "exercise runs one load; they are alu, read or write");
}

/* The first is the first that amdgpu is bound to. */
static struct amdgpu_perf_gpu *open_gpu(long number)
{
	int count = must(amdgpu_perf_gpu_count()), error = -ENXIO;
	struct amdgpu_perf_gpu *gpu = NULL;

	if (number >= 0)
		error = amdgpu_perf_gpu_open(number, &gpu);
	for (int i = 0; number < 0 && i < count && error == -ENXIO; i++)
		error = amdgpu_perf_gpu_open(i, &gpu);
	must(error);
	return gpu;
}

static void exercise(long number, const struct aperf_load_options *options, bool json)
{
	struct amdgpu_perf_gpu *gpu = open_gpu(number);
	struct aperf_load *load;

	/* After a failure, amdgpu frees the rest as the process exits. */
	must(aperf_load_open(gpu, options, &load));
	must(aperf_load_run(load, APERF_WINDOW_UNTOUCHED));
	(json ? print_json : print_text)(gpu, aperf_load_name(options->kind), aperf_load_totals(load));
	aperf_load_close(load);
	amdgpu_perf_gpu_close(gpu);
}

int exercise_main(int argc, char **argv)
{
	static const struct option options[] = {
		{ "gpu", required_argument, NULL, 'g' },
		{ "waves", required_argument, NULL, 'w' },
		{ "bytes", required_argument, NULL, 'b' },
		{ "json", no_argument, NULL, 'j' },
		HELP_OPTION,
		{}
	};
	struct aperf_load_options load = {};
	bool json = false;
	long gpu = -1;
	int option;

	while ((option = next_option(argc, argv, "h", options, usage))) {
		switch (option) {
		case 'g':
			gpu = (long)number_argument("--gpu", optarg, 0, INT_MAX);
			break;
		case 'w':
			load.waves = number_argument("--waves", optarg, 1, APERF_MAX_WAVES);
			break;
		case 'b':
			load.bytes = number_argument("--bytes", optarg, APERF_BYTES_STEP,
						     APERF_MAX_BYTES);
			break;
		default:
			json = true;
		}
	}
	load.kind = load_named(optind == argc - 1 ? argv[optind] : "");
	if (aperf_load_check_options(&load))
		errx(EXIT_USAGE, "%s", amdgpu_perf_error());
	exercise(gpu, &load, json);
	return EXIT_SUCCESS;
}
