// SPDX-License-Identifier: MIT
/* Fails each allocation of an operation in turn, until the operation has no more. */
#include "stress.h"

static const struct walk {
	const char *name;
	enum { NOBODY, GPU, SOFTWARE } leader;
	bool task_bound, forks;
} walks[] = {
	{ "failed-open" },
	{ "failed-join",		GPU },
	{ "failed-software-join",	SOFTWARE },
	{ "failed-task-open",		NOBODY, true },
	{ "failed-task-join",		GPU, true },
	{ "failed-task-software-join",	SOFTWARE, true },
	{ "failed-fork",		GPU, true, .forks = true },
};

static int open_for(const struct walk *walk, struct request request, int leader)
{
	request.attr.inherit = walk->forks;
	return request_open(&request, leader);
}

static int fork_and_exit(void)
{
	pid_t child = fork();

	if (!child)
		_exit(0);
	return child;
}

/* Returns whether there was an @nth allocation. */
static bool step(const struct walk *walk, unsigned int nth)
{
	struct gpu *gpu = shared->gpus;
	struct target target = walk->task_bound ? SELF : DEVICE;
	struct request request = signal_request(gpu, &gpu->signals[0], target), first = request;
	int leader = ALONE, fd, result;
	bool injected;

	if (walk->leader == SOFTWARE)
		first.attr = (struct perf_event_attr){ .type = PERF_TYPE_SOFTWARE };
	if (walk->leader != NOBODY)
		leader = MUST(open_for(walk, first, ALONE));
	fd = walk->forks ? MUST(open_for(walk, request, leader)) : -1;

	inject_arm(nth);
	result = walk->forks ? fork_and_exit() : (fd = open_for(walk, request, leader));
	injected = inject_disarm();
	if (result < 0 && !(injected && errno == ENOMEM))
		err(1, "%s, at allocation %u", walk->name, nth);
	if (result < 0)
		count_one(walk->name);
	else if (walk->forks)
		reap(result, 0);

	close(fd);
	close(leader);
	return injected;
}

static void check_counting(void)
{
	struct witness witness = witness_open(shared->gpus, shared->gpus->signals, DEVICE);

	check_recovery(&witness);
	close(witness.fd);
	await_all_idle();
}

void walk_opens(void)
{
	for (const struct walk *walk = walks; walk < walks + ARRAY_SIZE(walks); walk++) {
		unsigned int nth = 1;

		do
			doing(walk->name);
		while (step(walk, nth++));
		await_all_idle();
	}
	check_counting();
}

/* With one GPU, so that losing it fails the load. A load is slow, so some may be left out. */
void walk_load(unsigned int stride)
{
	bool injected = true;

	module_unload();
	for (unsigned int i = 1; i < shared->nr_gpus; i++)
		put(DRIVER "unbind", shared->gpus[i].address);

	inject_only_large(true);
	for (unsigned int nth = 1; injected; nth += stride) {
		int error = module_load("", nth, &injected);

		if (error)
			count_one(error == ENODEV ? "failed-attach" : "failed-load");
		else if (injected)
			module_unload();
	}
	inject_only_large(false);

	for (unsigned int i = 1; i < shared->nr_gpus; i++)
		put(DRIVER "bind", shared->gpus[i].address);
	gpus_find_types();
	check_counting();
}
