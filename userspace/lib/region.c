// SPDX-License-Identifier: MIT
/*
 * A region is a pinned group. perf never lets one take turns: it counts, or
 * else reads as the end of the file until it is enabled again.
 */
#include <stdio.h>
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
	struct amdgpu_perf_hold *hold;	/* NULL if it needs none, or is to have none */
	bool lacks_hold, reopened;	/* since the last reading */
	bool left_closed;		/* a window of its blocks was found so, and not yet opened */
	struct reading *previous, *latest;
	size_t count;
	struct member {
		int fd;
		bool windowed;
	} members[];			/* the leader first */
};

static size_t reading_size(size_t count)
{
	return sizeof(struct reading) + count * sizeof(uint64_t);
}

static int open_events(struct amdgpu_perf_region *region, const struct amdgpu_perf_gpu *gpu,
		       const char *const *names, size_t count, bool windowed_blocks[GPMU_NR_BLOCKS])
{
	for (; region->count < count; region->count++) {
		const char *name = names[region->count];
		struct member *member = &region->members[region->count];
		bool leader = !region->count;
		unsigned int block;
		struct perf_event_attr attr = {
			.size		= sizeof(attr),
			.read_format	= PERF_FORMAT_GROUP | PERF_FORMAT_TOTAL_TIME_ENABLED,
			.disabled	= leader,
			.pinned		= leader,
		};
		int fd = amdgpu_perf_encode(gpu, name, &attr) ?:
			 amdgpu_perf_open(gpu, &attr, leader ? -1 : region->members[0].fd);

		if (fd < 0)
			return fd;
		block = FIELD_OF(AMDGPU_PERF_BLOCK, attr.config);
		*member = (struct member){ fd, amdgpu_perf_event_is_windowed(gpu, &attr) };
		region->blocks[block] = true;
		windowed_blocks[block] |= member->windowed;
	}
	return 0;
}

static int open_window(struct amdgpu_perf_region *region, const struct amdgpu_perf_gpu *gpu,
		       const bool blocks[GPMU_NR_BLOCKS])
{
	int error = 0;

	for (unsigned int block = 0; !error && block < GPMU_NR_BLOCKS; block++) {
		if (blocks[block] && !region->hold)
			error = amdgpu_perf_hold_open(gpu, &region->hold);
		if (blocks[block] && !error)
			error = aperf_health_watch_window(region->health, gpu, block);
	}
	/* The module has not been reloaded since an upgrade. */
	return error == -ENOTSUP ? 0 : error;
}

static int enable(struct amdgpu_perf_region *region)
{
	if (ioctl(region->members[0].fd, PERF_EVENT_IOC_ENABLE, 0))
		return aperf_fail_errno("cannot start the events");
	return 0;
}

int amdgpu_perf_region_open(const struct amdgpu_perf_gpu *gpu, const char *const *names,
			    size_t count, struct amdgpu_perf_region **result)
{
	bool windowed_blocks[GPMU_NR_BLOCKS] = {};
	struct amdgpu_perf_region *region;
	int error;

	*result = NULL;
	error = aperf_real(gpu) ?: amdgpu_perf_check_group(gpu, names, count);
	if (error)
		return error;
	region = calloc(1, sizeof(*region) + count * sizeof(*region->members));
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
	error = error ?: open_events(region, gpu, names, count, windowed_blocks) ?:
		amdgpu_perf_health_open(gpu, &region->health) ?:
		open_window(region, gpu, windowed_blocks) ?: enable(region) ?:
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
	length = read(region->members[0].fd, reading, reading_size(region->count));
	if (length <= 0)
		return length ? aperf_fail_errno("cannot read the events") : busy(region);
	region->previous = region->latest;
	region->latest = reading;
	result = aperf_health_after(region->health);
	region->started = result >= 0;
	return result;
}

void amdgpu_perf_region_no_hold(struct amdgpu_perf_region *region)
{
	amdgpu_perf_hold_close(region->hold);
	region->hold = NULL;
}

/* With no ring to send packets to, there is no work that they could help to count. */
static void renew_hold(struct amdgpu_perf_region *region)
{
	int result = region->hold ? amdgpu_perf_hold_renew(region->hold) : 0;

	region->lacks_hold = result < 0 && result != -EOPNOTSUPP;
	region->reopened = result > 0 && region->left_closed;
	region->left_closed &= result <= 0;
}

int amdgpu_perf_region_start(struct amdgpu_perf_region *region)
{
	int result = enable(region);

	if (!result) {
		renew_hold(region);
		/* That was before the first reading. */
		region->reopened = false;
		result = take_reading(region);
	}
	region->previous->ns = region->latest->ns;
	return result < 0 ? result : 0;
}

int amdgpu_perf_region_read(struct amdgpu_perf_region *region, uint64_t *counts)
{
	bool lacked_hold = region->lacks_hold, reopened = region->reopened, partial = false;
	char reason[256] = "";
	int moved;

	if (!region->started)
		return aperf_fail(EINVAL, "the region is not started");
	moved = take_reading(region);
	if (moved < 0)
		return moved;
	/* The witnesses answer for a zero, but cannot tell if only some work was counted. */
	for (size_t i = 0; i < region->count; i++) {
		counts[i] = region->latest->totals[i] - region->previous->totals[i];
		partial |= (lacked_hold || reopened) && region->members[i].windowed && counts[i];
	}
	region->left_closed |= aperf_health_found_closed(region->health);
	renew_hold(region);
	if (!moved && !partial)
		return 0;

	if (region->lacks_hold)
		snprintf(reason, sizeof(reason), ": %s", amdgpu_perf_error());
	aperf_say("the counts of GPU %u may be inexact", region->gpu);
	if (moved) {
		aperf_add(", since its health/ moved:");
		aperf_health_add_moved(region->health);
	}
	if (reopened)
		aperf_add("; closed_window, until the hold's packets arrived");
	if (lacked_hold)
		aperf_add("; no_hold%s", reason);
	return -ESTALE;
}

uint64_t amdgpu_perf_region_time(const struct amdgpu_perf_region *region)
{
	return region->latest->ns - region->previous->ns;
}

int amdgpu_perf_region_stop(struct amdgpu_perf_region *region)
{
	region->started = false;
	if (ioctl(region->members[0].fd, PERF_EVENT_IOC_DISABLE, 0))
		return aperf_fail_errno("cannot stop the events");
	return 0;
}

void amdgpu_perf_region_close(struct amdgpu_perf_region *region)
{
	if (!region)
		return;
	amdgpu_perf_hold_close(region->hold);
	/* Members that outlived their leader would start to count on their own. */
	while (region->count)
		close(region->members[--region->count].fd);
	amdgpu_perf_health_close(region->health);
	free(region->previous);
	free(region->latest);
	free(region);
}
