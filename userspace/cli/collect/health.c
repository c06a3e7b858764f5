// SPDX-License-Identifier: MIT
/* What casts doubt on a GPU's counts: health/, less our own doing, and the pause switch. */
#include <err.h>

#include "../cli.h"
#include "device.h"

void health_open(struct device *device)
{
	struct source *source = &device->source;

	must(amdgpu_perf_health_open(source->gpu, &device->health));
	for (; source->nr_health < MAX_HEALTH; source->nr_health++) {
		struct health *health = &source->health[source->nr_health];

		health->name = amdgpu_perf_health_name(device->health, source->nr_health);
		if (!health->name)
			break;
		if (!strcmp(health->name, "reprograms"))
			device->reprograms = health;
		if (!strcmp(health->name, "blind_ns"))
			device->blind_ns = health;
		if (!strcmp(health->name, "closed_window"))
			device->closed_window = health;
		if (!strcmp(health->name, "pauses"))
			device->pauses = doubt_of(device, health);
		if (!strcmp(health->name, "throttled"))
			device->throttled = doubt_of(device, health);
	}
	if (!device->reprograms || !device->blind_ns)
		errx(EXIT_FAILURE, "%s/health is incomplete", amdgpu_perf_gpu_path(source->gpu));
}

const char *doubt_name(const struct source *source, unsigned int bit)
{
	return 1U << bit == DOUBT_NO_HOLD ? "no_hold" : source->health[bit].name;
}

const char *doubts_advice(const struct source *source, uint32_t doubts)
{
	const struct device *device = (const struct device *)source;

	if (!(doubts & doubt_of(device, device->closed_window)))
		return NULL;
	return device->window.hold && !source->hold_failure ?
	       "closed_window: a busy block counted nothing; amdgpu-perf doctor --exercise says why" :
	       "closed_window: a busy block counted nothing, and its window was not held open";
}

bool health_is_paused(const struct device *device)
{
	char text[8];

	return read_small_file(text, sizeof(text), "%s/paused",
			       amdgpu_perf_gpu_path(device->source.gpu)) && *text == '1';
}

uint64_t health_read(const struct device *device, const struct health *health)
{
	uint64_t value;

	must(amdgpu_perf_health_read(device->health, health - device->source.health, &value));
	return value;
}

void health_read_foreign(struct device *device, uint64_t foreign[MAX_HEALTH])
{
	for (size_t i = 0; i < device->source.nr_health; i++) {
		struct health *health = &device->source.health[i];

		health->value = health_read(device, health);
		foreign[i] = health->value - health->own;
	}
}
