// SPDX-License-Identifier: MIT
/* What lives on one GPU, as sysfs shows it: each block's units, and the partitions. */
#include <stdlib.h>
#include <string.h>
#include <unistd.h>

#include "internal.h"

#define RENDER_NODE	" renderD"

int aperf_read_units(const struct amdgpu_perf_gpu *gpu, unsigned int block,
		     char text[APERF_UNITS_SIZE])
{
	errno = -aperf_read(text, APERF_UNITS_SIZE, "%s/units/%s", gpu->path,
			    amdgpu_perf_block_name(block));
	return errno && errno != ENOENT ? aperf_fail_errno(gpu->path) : 0;
}

bool aperf_next_place(char **text, uint64_t place[APERF_NR_AXES])
{
	for (int i = 0; i < APERF_NR_AXES; i++) {
		const char *start = *text;
		uint64_t n = strtoull(start, text, 0);

		if (*text == start)
			return false;
		place[i] = i == APERF_INSTANCE ? n : 1ULL << n % 64;
	}
	return true;
}

static int number_on(unsigned int axes, int axis, const uint64_t place[APERF_NR_AXES])
{
	return axes & aperf_axes[axis].flag ? __builtin_ctzll(place[axis]) : -1;
}

/* The module reads the fuses for its first event. If we may open none, we cannot count either. */
static void confirm_units(const struct amdgpu_perf_gpu *gpu)
{
	struct perf_event_attr attr = { .size = sizeof(attr) };
	char text[16];
	int fd;

	if (aperf_read(text, sizeof(text), "%s/topology/confirmed", gpu->path) || *text != '0' ||
	    amdgpu_perf_encode(gpu, "grbm_count", &attr))
		return;
	fd = amdgpu_perf_open(gpu, &attr, -1);
	if (fd >= 0)
		close(fd);
}

int amdgpu_perf_block_units(const struct amdgpu_perf_gpu *gpu, unsigned int block,
			    struct amdgpu_perf_unit *units, size_t max)
{
	unsigned int axes = gpmu_block_axes(gpu->chip, block);
	char text[APERF_UNITS_SIZE], *rest = text;
	uint64_t place[APERF_NR_AXES];
	size_t count = 0;
	int error;

	if (!gpmu_block_counters(gpu->chip, block))
		return 0;
	error = aperf_real(gpu);
	if (error)
		return error;
	confirm_units(gpu);
	error = aperf_read_units(gpu, block, text);
	if (error)
		return error;

	while (aperf_next_place(&rest, place)) {
		for (; place[APERF_INSTANCE]; place[APERF_INSTANCE] &= place[APERF_INSTANCE] - 1) {
			if (count++ >= max)
				continue;
			*units++ = (struct amdgpu_perf_unit){
				number_on(axes, APERF_XCC, place), number_on(axes, APERF_SE, place),
				number_on(axes, APERF_SH, place),
				number_on(axes, APERF_INSTANCE, place),
			};
		}
	}
	return (int)count;
}

/* A line is "0xXCC_MASK renderD128". */
int amdgpu_perf_gpu_partitions(const struct amdgpu_perf_gpu *gpu,
			       struct amdgpu_perf_partition *partitions, size_t max)
{
	char text[APERF_UNITS_SIZE], *rest = text;
	int error = aperf_real(gpu);
	size_t count = 0;

	if (error)
		return error;
	errno = -aperf_read(text, sizeof(text), "%s/topology/partitions", gpu->path);
	if (errno && errno != ENOENT && errno != ENODEV)
		return aperf_fail_errno(gpu->path);

	while (rest) {
		char *line = strsep(&rest, "\n");
		struct amdgpu_perf_partition partition = { strtoul(line, &line, 16), -1 };

		if (!strncmp(line, RENDER_NODE, strlen(RENDER_NODE)))
			partition.render_node = (int)strtol(line + strlen(RENDER_NODE), NULL, 10);
		if (partition.xcc_mask && count++ < max)
			*partitions++ = partition;
	}
	return (int)count;
}
