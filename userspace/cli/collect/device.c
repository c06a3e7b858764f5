// SPDX-License-Identifier: MIT
/*
 * One GPU's intervals. The module keeps open events through a reset or an
 * unbind, so nothing is reopened for those; health/ shows them.
 */
#include <errno.h>

#include "../cli.h"
#include "device.h"

/* A refused open may cost the GPU a self-test, and the kernel log a line. */
#define RETRY_NS	(10 * NS_PER_S)

static void set_values(struct device *device)
{
	tally_rows(&device->plan, INTERVAL, device->collector->interval_ns);
	tally_rows(&device->plan, TOTAL, device->collector->elapsed_ns);
}

void device_clear(struct device *device)
{
	struct group *group;

	for_each_group(group, device) {
		tally_clear(group, INTERVAL, device->collector->interval_ns);
		tally_clear(group, TOTAL, device->collector->elapsed_ns);
	}
	set_values(device);
}

/* Fails only if the GPU has gone. A refusal is noted, and leaves the groups closed. */
static int open_events(struct device *device)
{
	int error = groups_open(device);

	if (error == -ENXIO)
		return error;
	free(device->source.refusal);
	device->source.refusal = error ? allocated(strdup(amdgpu_perf_error())) : NULL;
	device->retry_ns = monotonic_ns() + RETRY_NS;
	window_open(device);
	return 0;
}

/* Gives the device a new plan. If the GPU goes meanwhile, it keeps the old one. */
static int replan(struct device *device, bool lenient)
{
	struct plan old = device->plan, made;
	int error;

	plan_make(&device->plan, device->request, device->source.gpu, lenient);
	error = open_events(device);
	made = device->plan;
	if (!error) {
		device->plan = old;
		groups_close(device);
	}
	plan_free(&device->plan);
	device->plan = error ? old : made;
	if (error)
		return error;

	device->source.rows = made.rows;
	device->source.nr_rows = made.nr_rows;
	device->source.nr_passes = made.nr_passes;
	device->source.generation++;
	device->next_turn_ns = NEVER;
	device_clear(device);
	return 0;
}

struct device *device_open(const struct collector *c, const struct request *request,
			   struct amdgpu_perf_gpu *gpu, bool lenient)
{
	struct device *device = allocated(malloc(sizeof(*device)));

	*device = (struct device){ { gpu, amdgpu_perf_gpu_number(gpu), .present = true }, c, request };
	health_open(device);
	if (!replan(device, lenient))
		return device;
	device_close(device);
	return NULL;
}

void device_start(struct device *device, unsigned int run)
{
	struct reading reading;
	struct group *group;

	rotation_enter(device, device->request->replay ? run : 0);
	window_renew(device);
	health_read_foreign(device, device->foreign);
	device->source.paused = health_is_paused(device);
	device->source.present = amdgpu_perf_gpu_is_bound(device->source.gpu);
	device->sampled_ns = monotonic_ns();
	for_each_group(group, device) {
		group_read(device, group, &reading);
		tally_begin(group, &reading);
	}
	window_begin(device);
	rotation_begin_round(device);
}

/* An interval is in doubt if health moved from before its first reading until after its last. */
void device_sample(struct device *device)
{
	struct reading *readings = allocated(reallocarray(NULL, device->plan.nr_groups + 1,
							  sizeof(*readings)));
	uint64_t all = UINT64_MAX >> (MAX_PASSES - device->plan.nr_passes);
	uint64_t before[MAX_HEALTH] = {}, after[MAX_HEALTH] = {}, now_ns;
	struct source *source = &device->source;
	bool was_present = source->present, was_paused = source->paused;
	struct circumstances circumstances;
	struct group *group;

	health_read_foreign(device, before);
	source->paused = health_is_paused(device);
	now_ns = monotonic_ns();
	for_each_group(group, device)
		group_read(device, group, &readings[group - device->plan.groups]);
	health_read_foreign(device, after);
	source->present = amdgpu_perf_gpu_is_bound(source->gpu);

	circumstances = (struct circumstances){
		.elapsed_ns = now_ns - device->sampled_ns, .absent = !was_present && !source->present,
		/* That file moves only as a pause begins, but it names the cause. */
		.doubts = was_paused ? device->pauses : 0,
	};
	for (size_t i = 0; i < source->nr_health; i++)
		circumstances.doubts |= (uint32_t)(after[i] != device->foreign[i]) << i;
	circumstances.doubts &= ~device->throttled;
	window_judge(device, &circumstances);
	circumstances.lost = circumstances.doubts & ~doubt_of(device, device->reprograms) &
			     ~doubt_of(device, device->blind_ns);
	memcpy(device->foreign, before, sizeof(before));
	device->sampled_ns = now_ns;

	for_each_group(group, device) {
		if (device->request->replay && !group->on)
			tally_clear(group, INTERVAL, circumstances.elapsed_ns);
		else
			tally_group(group, &readings[group - device->plan.groups],
				    group->on && (device->request->replay || group->passes == all),
				    &circumstances);
	}
	free(readings);

	/* The pass that is on begins the next round. Early samples must not hold it there. */
	if (device->turns >= device->plan.nr_passes)
		rotation_begin_round(device);
}

void device_evaluate(struct device *device, unsigned int run)
{
	const struct source *source = &device->source;
	bool opened = false;

	set_values(device);
	if (!source->present)
		return;
	if (plan_outdated(&device->plan, device->request, source->gpu))
		opened = !replan(device, true);
	else if (source->refusal && !source->paused && monotonic_ns() >= device->retry_ns)
		opened = !open_events(device);
	if (opened)
		device_start(device, run);
}

void device_close(struct device *device)
{
	window_close(device);
	groups_close(device);
	plan_free(&device->plan);
	amdgpu_perf_health_close(device->health);
	amdgpu_perf_gpu_close(device->source.gpu);
	free(device->source.refusal);
	free(device);
}
