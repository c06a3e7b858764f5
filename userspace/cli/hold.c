// SPDX-License-Identifier: MIT
/* amdgpu-perf hold: keeps the counting window open for perf, PAPI and other programs. */
#include <err.h>
#include <errno.h>
#include <linux/perf_event.h>
#include <sys/param.h>
#include <unistd.h>

#include "child.h"
#include "cli.h"
#include "selection.h"

/* Between looks at whether the packets failed, or did not help. */
#define TICK_MS	1000

static const char usage[] =
	"usage: amdgpu-perf hold [--gpu LIST] [-- COMMAND]\n"
	"\n"
	"Keeps the GPUs' counting windows open while COMMAND runs, or until interrupted,\n"
	"so that perf and PAPI see the work of shaders and caches.\n"
	"\n"
	GPU_USAGE;

struct held {
	struct amdgpu_perf_gpu *gpu;
	struct amdgpu_perf_hold *hold;
	int event;		/* keeps the GPU awake, or is negative */
	bool failing;
};

struct helds {
	struct held *held;
	size_t count;
};

static void release(struct helds *helds)
{
	for (struct held *held = helds->held; held < helds->held + helds->count; held++) {
		hold_release(held->hold);
		if (held->event >= 0)
			close(held->event);
		amdgpu_perf_gpu_close(held->gpu);
	}
	free(helds->held);
}

/* A GPU that powers down forgets its window. The event is disabled, so it takes no counter. */
static int keep_awake(const struct amdgpu_perf_gpu *gpu)
{
	struct perf_event_attr attr = { .size = sizeof(attr), .disabled = true };

	return amdgpu_perf_encode(gpu, "grbm_count", &attr) ?: amdgpu_perf_open(gpu, &attr, -1);
}

static int renew(struct held *held)
{
	int error = MIN(amdgpu_perf_hold_renew(held->hold), 0);
	bool failing = error && amdgpu_perf_gpu_is_bound(held->gpu);

	if (failing && !held->failing)
		warnx("cannot hold the window: %s", amdgpu_perf_error());
	held->failing = failing;
	return error;
}

/*
 * Whoever may not open events can still hold the window for one who may: the GPU then
 * wakes when they count, and its counters restart.
 */
static bool take(struct helds *helds, struct amdgpu_perf_gpu *gpu)
{
	struct held *held = APPEND(helds->held, helds->count);

	*held = (struct held){ gpu, hold_take(gpu), keep_awake(gpu) };
	return !renew(held);
}

/* A GPU that cannot be held is a failure if it was asked for by number, or if all are so. */
static bool take_all(struct helds *helds, const struct selection *selection)
{
	size_t chosen = selection->request.nr_gpus, taken = 0;
	struct gpus gpus;

	gpus_open(&gpus, NULL);
	for (size_t i = 0; i < (chosen ?: gpus.count); i++) {
		unsigned int number = chosen ? selection->gpus[i] : amdgpu_perf_gpu_number(gpus.gpu[i]);

		taken += take(helds, gpus_named(&gpus, number));
	}
	gpus_close(&gpus);
	return taken && taken >= chosen;
}

static int hold(struct helds *helds, char **command)
{
	struct pollfd *fds = allocated(calloc(1 + helds->count, sizeof(*fds)));
	struct child child;

	fds[0] = (struct pollfd){ signals_open(), POLLIN };
	child_prepare(&child, command);
	child_release(&child);
	if (!*command)
		warnx("holding the window open until interrupted");
	while (!child_ended(&child, fds[0].fd)) {
		for (size_t i = 0; i < helds->count; i++) {
			struct held *held = &helds->held[i];
			/* If the module has been unloaded, its files poll as ready for ever. */
			bool gone = renew(held) == -ENODEV;

			fds[1 + i] = (struct pollfd){ gone ? -1 : amdgpu_perf_hold_fd(held->hold), POLLPRI };
		}
		poll(fds, 1 + helds->count, TICK_MS);
	}
	free(fds);
	return child.status;
}

int hold_main(int argc, char **argv)
{
	static const struct option options[] = { GPU_OPTION, HELP_OPTION, {} };
	struct selection selection = {};
	struct helds helds = {};
	int option, status;

	while ((option = next_option(argc, argv, "+h", options, usage)))
		selection_option(&selection, option, optarg);
	signals_open();
	status = take_all(&helds, &selection) ? hold(&helds, argv + optind) : EXIT_FAILURE;
	release(&helds);
	selection_free(&selection);
	return status;
}
