// SPDX-License-Identifier: MIT
/* amdgpu-perf: picks the subcommand. */
#include "common/json.h"

static const struct command {
	const char *name, *summary;
	int (*main)(int argc, char **argv);
} commands[] = {
	{ "load", "load the kernel module", load_main },
	{ "btf", "describe an amdgpu that DKMS built", btf_main },
	{ "list", "list the events", list_main },
	{ "encode", "spell events for perf stat -e", encode_main },
	{ "stat", "count events and metrics", stat_main },
	{ "record", "write a timeline for Perfetto", record_main },
	{ "top", "watch the GPUs live", top_main },
	{ "export", "serve counts to Prometheus", export_main },
	{ "hold", "keep the window open for perf", hold_main },
	{ "exercise", "run a load with known totals", exercise_main },
	{ "doctor", "check the set-up and the hardware", doctor_main },
};

static int help(FILE *out)
{
	fputs("usage: amdgpu-perf COMMAND [--help] ...\n\n", out);
	for (size_t i = 0; i < ARRAY_SIZE(commands); i++)
		fprintf(out, "  %-10s%s\n", commands[i].name, commands[i].summary);
	return out == stdout ? EXIT_SUCCESS : EXIT_USAGE;
}

static int dispatch(int argc, char **argv)
{
	if (argc < 2)
		return help(stderr);
	if (!strcmp(argv[1], "--help") || !strcmp(argv[1], "-h"))
		return help(stdout);
	for (size_t i = 0; i < ARRAY_SIZE(commands); i++) {
		if (!strcmp(argv[1], commands[i].name)) {
			argv[1] = argv[0];	/* the name in getopt's messages */
			return commands[i].main(argc - 1, argv + 1);
		}
	}
	errx(EXIT_USAGE, "no command '%s'; see amdgpu-perf --help", argv[1]);
}

/* jansson would leave out of the output whatever it has no memory for. */
static void *json_malloc(size_t size)
{
	return allocated(malloc(size));
}

int main(int argc, char **argv)
{
	int status;

	json_set_alloc_funcs(json_malloc, free);
	status = dispatch(argc, argv);
	flush_output(stdout, NULL);
	return status;
}
