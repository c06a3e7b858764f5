// SPDX-License-Identifier: MIT
/* amdgpu-perf doctor: does counting work on this machine, and if not, why not? */
#include <limits.h>
#include <poll.h>
#include <stdarg.h>
#include <stdlib.h>
#include <string.h>
#include <sys/utsname.h>

#include "child.h"
#include "doctor.h"
#include "options.h"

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

	va_start(args, format);
	vsnprintf(path, sizeof(path), format, args);
	va_end(args);
	if (!read_small_file(line, sizeof(line), "%s", path))
		*line = '\0';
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

/* @only is a GPU's number, or -1. One that cannot count does not keep the others from the load. */
static void check_gpus(long only, char **command)
{
	size_t usable = 0;
	struct gpus gpus;

	gpus_open(&gpus, NULL);
	if (only >= 0) {
		struct amdgpu_perf_gpu *gpu = gpus_named(&gpus, only);

		while (gpus.count)
			amdgpu_perf_gpu_close(gpus.gpu[--gpus.count]);
		gpus.gpu[gpus.count++] = gpu;
	}
	for (size_t i = 0; i < gpus.count; i++) {
		if (check_gpu(gpus.gpu[i])) {
			time_a_read(gpus.gpu[i]);
			gpus.gpu[usable++] = gpus.gpu[i];
		} else {
			amdgpu_perf_gpu_close(gpus.gpu[i]);
		}
	}
	gpus.count = usable;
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
		HELP_OPTION,
		{}
	};
	struct utsname system;
	long only = -1;

	while (next_option(argc, argv, "+h", options, usage))
		only = (long)number_argument("--gpu", optarg, 0, INT_MAX);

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
