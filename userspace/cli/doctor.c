// SPDX-License-Identifier: MIT
/* amdgpu-perf doctor: does counting work on this machine, and if not, why not? */
#include <err.h>
#include <getopt.h>
#include <limits.h>
#include <poll.h>
#include <stdarg.h>
#include <stdlib.h>
#include <string.h>
#include <sys/utsname.h>

#include "child.h"
#include "doctor.h"

static const char usage[] =
	"usage: amdgpu-perf doctor [--gpu N] [-- COMMAND]\n"
	"\n"
	"Checks the set-up, and the counters while COMMAND gives the GPU work to do.\n"
	"\n"
	"  --gpu N  only this GPU\n";

static unsigned int failures;

void report(enum verdict verdict, const char *format, ...)
{
	static const char *const words[] = { [PASSED] = "ok", [NOTED] = "note", [FAILED] = "FAIL" };
	va_list args;

	failures += verdict == FAILED;
	printf("%-6s", words[verdict]);
	va_start(args, format);
	vprintf(format, args);
	va_end(args);
	putchar('\n');
}

void remedy(const char *text)
{
	printf("      remedy: %s\n", text);
}

const char *first_line(const char *format, ...)
{
	static char line[256];
	char path[PATH_MAX];
	va_list args;
	FILE *file;

	va_start(args, format);
	vsnprintf(path, sizeof(path), format, args);
	va_end(args);
	file = fopen(path, "re");
	if (!file || !fgets(line, sizeof(line), file))
		*line = '\0';
	if (file)
		fclose(file);
	line[strcspn(line, "\n")] = '\0';
	return printable(line);
}

static void run_load(struct child *child)
{
	struct pollfd signals = { signals_open(), POLLIN };

	fflush(stdout);
	child_release(child);
	while (!child_ended(child, signals.fd))
		poll(&signals, 1, -1);
}

/* The command's output comes between the set-up and the verdicts. */
static void examine(const struct gpus *gpus, char **command)
{
	struct exam *exams = NULL;
	size_t count = 0;
	struct child child;

	fflush(stdout);
	raise_file_limit();
	child_prepare(&child, command);
	for (size_t i = 0; i < gpus->count; i++)
		exam_start(APPEND(exams, count), gpus->gpu[i]);
	run_load(&child);
	for (size_t i = 0; i < count; i++)
		exam_finish(&exams[i]);

	puts("\nUnder load");
	if (child.status && !child.interrupted)
		report(FAILED, "the load ended with status %d, so it may have done no work",
		       child.status);
	for (size_t i = 0; i < count; i++) {
		exam_judge(&exams[i]);
		exam_free(&exams[i]);
	}
	free(exams);
}

static void check_gpus(const char *only, char **command)
{
	bool usable = true;
	struct gpus gpus;

	gpus_open(&gpus, NULL);
	if (only) {
		struct amdgpu_perf_gpu *gpu = gpus_named(&gpus, strtoul(only, NULL, 10));

		while (gpus.count)
			amdgpu_perf_gpu_close(gpus.gpu[--gpus.count]);
		gpus.gpu[gpus.count++] = gpu;
	}
	for (size_t i = 0; i < gpus.count; i++) {
		if (check_gpu(gpus.gpu[i]))
			time_a_read(gpus.gpu[i]);
		else
			usable = false;
	}
	if (usable && *command)
		examine(&gpus, command);
	else if (usable)
		report(NOTED, "no counter was tested: add -- COMMAND, which should keep the GPU busy");
	gpus_close(&gpus);
}

int doctor_main(int argc, char **argv)
{
	static const struct option options[] = {
		{ "gpu", required_argument, NULL, 'g' },
		{ "help", no_argument, NULL, 'h' },
		{}
	};
	const char *only = NULL;
	struct utsname system;
	int option;

	while ((option = getopt_long(argc, argv, "+h", options, NULL)) != -1) {
		if (option == 'h')
			fputs(usage, stdout);
		if (option != 'g')
			return option == 'h' ? EXIT_SUCCESS : EXIT_USAGE;
		if (!*optarg || optarg[strspn(optarg, "0123456789")] || strlen(optarg) > 9)
			errx(EXIT_USAGE, "--gpu takes a GPU's number, not '%s'", printable(optarg));
		only = optarg;
	}

	/* What follows the numbers can name a person or a firm. */
	uname(&system);
	printf("amdgpu-perf %s doctor, on Linux %.*s\n\nSet-up\n", VERSION,
	       (int)strspn(system.release, "0123456789."), system.release);
	if (check_machine())
		check_gpus(only, argv + optind);

	if (failures)
		printf("\n%u failed.", failures);
	else
		printf("\nNothing failed.");
	puts(" This report holds nothing personal: please paste it into a bug report.");
	return failures ? EXIT_FAILURE : EXIT_SUCCESS;
}
