// SPDX-License-Identifier: MIT
/* Holds a GPU's counting window open, and finds the counts that a closed one may have spoilt. */
#include <err.h>
#include <errno.h>

#include "../cli.h"
#include "device.h"

/* The library knows when a hold is due, but says so by its descriptor for restarts only. */
#define RENEWAL_NS		NS_PER_S
/*
 * Every turn of a rotation restarts the counters, and to send packets so often would
 * disturb the work. So that is done only for a while after a window was found closed.
 */
#define ROTATION_RENEWAL_NS	(250 * NS_PER_MS)
#define AFTER_CLOSURE_NS	NS_PER_S

#define for_each_windowed(counter, group)							\
	for ((counter) = (group)->counters; (counter) < (group)->counters + (group)->nr_counters; \
	     (counter)++)									\
		if ((counter)->windowed)

static uint64_t all_closures(const struct device *device)
{
	return device->closed_window ? health_read(device, device->closed_window) : 0;
}

static void note_failure(struct device *device, int error)
{
	struct source *source = &device->source;
	/* With no ring to send packets to, there is no work that they could help to count. */
	bool failed = error && error != -EOPNOTSUPP;

	if (failed && !source->hold_failure && !device->request->quiet)
		warnx("counting without a hold on the window: %s", amdgpu_perf_error());
	free(source->hold_failure);
	source->hold_failure = failed ? allocated(strdup(amdgpu_perf_error())) : NULL;
	device->window.lacked_hold |= failed;
}

void window_open(struct device *device)
{
	struct counter *counter;
	struct group *group;
	bool needed = false;

	for_each_group(group, device)
		for_each_windowed(counter, group)
			needed = true;
	if (needed && !device->window.hold && !device->request->no_hold && !device->source.refusal)
		device->window.hold = hold_take(device->source.gpu);
}

void window_close(struct device *device)
{
	hold_release(device->window.hold);
	free(device->source.hold_failure);
}

void window_renew(struct device *device)
{
	int result;

	if (!device->window.hold)
		return;
	result = amdgpu_perf_hold_renew(device->window.hold);
	note_failure(device, result < 0 && amdgpu_perf_gpu_is_bound(device->source.gpu) ? result : 0);
	device->window.reopened |= result > 0;
	device->window.renewed_ns = monotonic_ns();
}

static bool is_rotating(const struct device *device)
{
	return device->next_turn_ns != NEVER;
}

int window_fd(const struct device *device)
{
	return device->window.hold && !is_rotating(device) ?
	       amdgpu_perf_hold_fd(device->window.hold) : -1;
}

uint64_t window_due_ns(const struct device *device)
{
	if (!device->window.hold)
		return NEVER;
	return device->window.renewed_ns + (is_rotating(device) ? ROTATION_RENEWAL_NS : RENEWAL_NS);
}

void window_turned(struct device *device)
{
	struct window *window = &device->window;
	struct reading reading;
	struct group *group;
	uint64_t closures;

	if (!window->hold)
		return;
	closures = all_closures(device);
	if (closures != window->closures_at_turn)
		window->renew_turns_until_ns = monotonic_ns() + AFTER_CLOSURE_NS;
	window->closures_at_turn = closures;
	if (monotonic_ns() >= window->renew_turns_until_ns)
		return;
	/* If the turn has closed the window, the module must see that before it opens again. */
	for_each_group(group, device)
		if (group->on)
			group_read(device, group, &reading);
	window_renew(device);
}

/* Brings the blocks' numbers up to date, and sets @closed for those that have moved. */
static void read_blocks(struct device *device, bool closed[NR_BLOCK_IDS])
{
	bool read[NR_BLOCK_IDS] = {};
	struct counter *counter;
	struct group *group;

	for_each_group(group, device) {
		for_each_windowed(counter, group) {
			unsigned int block = FIELD_OF(AMDGPU_PERF_BLOCK, counter->config);
			uint64_t *closures = &device->window.closures[block], before = *closures;

			if (read[block])
				continue;
			read[block] = true;
			must(amdgpu_perf_block_closures(device->source.gpu, block, closures));
			closed[block] = *closures != before;
		}
	}
}

/* In the interval in which a window opens again, what is counted hides that it was closed. */
static void add_reopened(struct window *window, bool closed[NR_BLOCK_IDS])
{
	for (unsigned int block = 0; block < NR_BLOCK_IDS; block++) {
		bool was_closed = window->left_closed[block];

		window->left_closed[block] = closed[block] || (was_closed && !window->reopened);
		closed[block] |= was_closed && window->reopened;
	}
	window->reopened = false;
}

/*
 * The module judges a window as it reads the counters, for the time up to then. So
 * unlike other doubts, one that arises during a reading is the earlier interval's alone.
 */
void window_judge(struct device *device, struct circumstances *circumstances)
{
	uint64_t closures = all_closures(device);
	struct window *window = &device->window;

	circumstances->lacked_hold = window->lacked_hold;
	window->lacked_hold = device->source.hold_failure;
	circumstances->closed_window = doubt_of(device, device->closed_window);
	circumstances->doubts &= ~circumstances->closed_window;
	if (closures != window->all_closures)
		read_blocks(device, circumstances->closed);
	window->all_closures = closures;
	add_reopened(window, circumstances->closed);
}

void window_begin(struct device *device)
{
	struct window *window = &device->window;
	bool closed[NR_BLOCK_IDS];

	window->lacked_hold = device->source.hold_failure;
	window->reopened = false;
	memset(window->left_closed, 0, sizeof(window->left_closed));
	window->all_closures = all_closures(device);
	window->closures_at_turn = window->all_closures;
	read_blocks(device, closed);
}
