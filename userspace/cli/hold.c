// SPDX-License-Identifier: MIT
/* amdgpu-perf hold: keeps the counting window open for perf, PAPI and other programs. */
#include <poll.h>

#include "common/options.h"

/* Between looks at whether the packets failed, or did not help. */
#define TICK_MS	1000

static const char usage[] =
	"usage: amdgpu-perf hold [--gpu LIST] [-- COMMAND]\n"
	"\n"
	"Keeps the GPUs' counting windows open while COMMAND runs, or until interrupted,\n"
	"so that perf and PAPI see the work of shaders and caches.\n";

/* A failure exits from anywhere, and must leave no window held. */
static struct held {
	struct amdgpu_perf_gpu gpu;
	struct amdgpu_perf_hold *hold;
	bool failing;
} *holds;
static size_t nr_holds;

static void release_all(void)
{
	for_each(held, holds, nr_holds)
		amdgpu_perf_hold_close(held->hold);
	free(holds);
}

static int renew(struct held *held)
{
	int result = amdgpu_perf_hold_renew(held->hold);
	bool failing = result < 0 && amdgpu_perf_gpu_is_bound(&held->gpu);

	if (failing && !held->failing)
		warnx("cannot hold the window: %s", amdgpu_perf_error());
	held->failing = failing;
	return result;
}

/* A GPU that cannot be held is a failure if it was asked for by number, or if all are so. */
static bool take_all(const struct aperf_gpu_numbers *chosen)
{
	struct aperf_gpus gpus;
	size_t taken = 0;

	must(aperf_gpus_find(&gpus, chosen));
	atexit(release_all);
	for_each(gpu, gpus.gpu, gpus.count) {
		must(APPEND(holds, nr_holds, (struct held){ *gpu }));
		must(amdgpu_perf_hold_open(gpu, &holds[nr_holds - 1].hold));
		/*
		 * A GPU that powers down forgets its window, so a disabled event keeps it awake
		 * until we exit. Whoever may open none can still hold the window for one who
		 * may: the GPU then wakes when they count, and its counters restart.
		 */
		aperf_open_named(gpu, "grbm_count", true);
		taken += renew(&holds[nr_holds - 1]) >= 0;
	}
	free(gpus.gpu);
	return chosen->count ? taken == nr_holds : taken;
}

static int hold(char **command)
{
	struct pollfd fds[1 + nr_holds];
	struct child child;

	fds[0] = (struct pollfd){ signals_open(), POLLIN };
	child_prepare(&child, command);
	child_release(&child);
	if (!*command)
		warnx("holding the window open until interrupted");
	while (!child_ended(&child)) {
		for (size_t i = 0; i < nr_holds; i++) {
			/* If the module has been unloaded, its files poll as ready for ever. */
			int fd = renew(&holds[i]) == -ENODEV ? -1 : amdgpu_perf_hold_fd(holds[i].hold);

			fds[1 + i] = (struct pollfd){ fd, POLLPRI };
		}
		poll(fds, 1 + nr_holds, TICK_MS);
	}
	return child.status;
}

int hold_main(int argc, char **argv)
{
	struct aperf_gpu_numbers chosen = {};
	char **command = parse_options(argc, argv, usage,
				       (struct option_row[]){ OPT_GPUS(&chosen), {} });
	bool taken;

	signals_open();
	taken = take_all(&chosen);
	free(chosen.numbers);
	return taken ? hold(command) : EXIT_FAILURE;
}
