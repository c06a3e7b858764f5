// SPDX-License-Identifier: MIT
/*
 * A region is a pinned group. perf never lets one take turns: it counts, or
 * else reads as the end of the file until it is enabled again.
 */
#include <stdlib.h>
#include <string.h>
#include <sys/ioctl.h>
#include <unistd.h>

#include "internal.h"

struct reading {
	uint64_t members, ns, totals[];
};

struct amdgpu_perf_region {
	unsigned int gpu;
	bool started;
	bool blocks[GPMU_NR_BLOCKS];
	struct amdgpu_perf_health *health;
	struct reading *previous, *latest;
	size_t count;
	int fds[];		/* the leader first */
};

static size_t reading_size(size_t count)
{
	return sizeof(struct reading) + count * sizeof(uint64_t);
}

static int open_events(struct amdgpu_perf_region *region, const struct amdgpu_perf_gpu *gpu,
		       const char *const *names, size_t count)
{
	for (; region->count < count; region->count++) {
		const char *name = names[region->count];
		bool leader = !region->count;
		struct perf_event_attr attr = {
			.size		= sizeof(attr),
			.read_format	= PERF_FORMAT_GROUP | PERF_FORMAT_TOTAL_TIME_RUNNING,
			.disabled	= leader,
			.pinned		= leader,
		};
		int fd = amdgpu_perf_encode(gpu, name, &attr) ?:
			 amdgpu_perf_open(gpu, &attr, leader ? -1 : region->fds[0]);

		if (fd < 0)
			return fd;
		region->fds[region->count] = fd;
		region->blocks[FIELD_OF(AMDGPU_PERF_BLOCK, attr.config)] = true;
	}
	return 0;
}

static int enable(struct amdgpu_perf_region *region)
{
	if (ioctl(region->fds[0], PERF_EVENT_IOC_ENABLE, 0))
		return aperf_fail_errno("cannot start the events");
	return 0;
}

int amdgpu_perf_region_open(const struct amdgpu_perf_gpu *gpu, const char *const *names,
			    size_t count, struct amdgpu_perf_region **result)
{
	struct amdgpu_perf_region *region;
	int error;

	*result = NULL;
	error = aperf_real(gpu) ?: amdgpu_perf_check_group(gpu, names, count);
	if (error)
		return error;
	region = calloc(1, sizeof(*region) + count * sizeof(*region->fds));
	if (!region)
		return aperf_fail(ENOMEM, "out of memory");
	region->gpu = gpu->number;
	region->previous = calloc(1, reading_size(count));
	region->latest = calloc(1, reading_size(count));
	if (!region->previous || !region->latest)
		error = aperf_fail(ENOMEM, "out of memory");

	/*
	 * Programming a counter blinds all of the GPU's for a moment. They keep their
	 * selectors, so if it is done here, a start inside another region is harmless.
	 */
	error = error ?: open_events(region, gpu, names, count) ?:
		amdgpu_perf_health_open(gpu, &region->health) ?: enable(region) ?:
		amdgpu_perf_region_stop(region);
	if (error)
		amdgpu_perf_region_close(region);
	else
		*result = region;
	return error;
}

static int busy(const struct amdgpu_perf_region *region)
{
	const char *separator = "";

	aperf_say("other pinned events on GPU %u have the counters of ", region->gpu);
	for (unsigned int block = 0; block < GPMU_NR_BLOCKS; block++) {
		if (region->blocks[block]) {
			aperf_add("%s%s", separator, amdgpu_perf_block_name(block));
			separator = " or ";
		}
	}
	aperf_add(", or need another stage filter");
	return -EBUSY;
}

/* Returns how many files in health/ moved, or an error, after which it needs a new start. */
static int take_reading(struct amdgpu_perf_region *region)
{
	struct reading *reading = region->previous;
	int result = aperf_health_before(region->health);
	ssize_t length;

	region->started = false;
	if (result)
		return result;
	length = read(region->fds[0], reading, reading_size(region->count));
	if (length <= 0)
		return length ? aperf_fail_errno("cannot read the events") : busy(region);
	region->previous = region->latest;
	region->latest = reading;
	result = aperf_health_after(region->health);
	region->started = result >= 0;
	return result;
}

int amdgpu_perf_region_start(struct amdgpu_perf_region *region)
{
	int result = enable(region) ?: take_reading(region);

	region->previous->ns = region->latest->ns;
	return result < 0 ? result : 0;
}

int amdgpu_perf_region_read(struct amdgpu_perf_region *region, uint64_t *counts)
{
	int moved;

	if (!region->started)
		return aperf_fail(EINVAL, "the region is not started");
	moved = take_reading(region);
	if (moved < 0)
		return moved;
	for (size_t i = 0; i < region->count; i++)
		counts[i] = region->latest->totals[i] - region->previous->totals[i];
	if (!moved)
		return 0;
	aperf_say("the counts of GPU %u may be inexact, since its health/ moved:", region->gpu);
	aperf_health_add_moved(region->health);
	return -ESTALE;
}

uint64_t amdgpu_perf_region_time(const struct amdgpu_perf_region *region)
{
	return region->latest->ns - region->previous->ns;
}

int amdgpu_perf_region_stop(struct amdgpu_perf_region *region)
{
	region->started = false;
	if (ioctl(region->fds[0], PERF_EVENT_IOC_DISABLE, 0))
		return aperf_fail_errno("cannot stop the events");
	return 0;
}

void amdgpu_perf_region_close(struct amdgpu_perf_region *region)
{
	if (!region)
		return;
	/* Members that outlived their leader would start to count on their own. */
	while (region->count)
		close(region->fds[--region->count]);
	amdgpu_perf_health_close(region->health);
	free(region->previous);
	free(region->latest);
	free(region);
}
