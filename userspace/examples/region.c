// SPDX-License-Identifier: MIT
/*
 * Count events by name on the first GPU around a region of code, with
 * libamdgpu-perf. Here the region is a shell command:
 *
 *	cc -o region ./region.c $(pkg-config --cflags --libs amdgpu-perf)
 *	region COMMAND EVENT...
 */
#include <err.h>
#include <inttypes.h>
#include <stdio.h>
#include <stdlib.h>

#include <amdgpu-perf/amdgpu-perf.h>

static void must(int result)
{
	if (result < 0)
		errx(1, "%s", amdgpu_perf_error());
}

int main(int argc, char **argv)
{
	const char *const *names = (const char *const *)argv + 2;
	uint64_t counts[AMDGPU_PERF_MAX_GROUP];
	struct amdgpu_perf_region *region;
	struct amdgpu_perf_gpu *gpu;
	int status;

	if (argc < 3)
		errx(2, "usage: region COMMAND EVENT...");
	must(amdgpu_perf_gpu_open(0, &gpu));
	must(amdgpu_perf_region_open(gpu, names, argc - 2, &region));

	must(amdgpu_perf_region_start(region));
	status = system(argv[1]);
	must(amdgpu_perf_region_read(region, counts));

	for (int i = 0; i < argc - 2; i++)
		printf("%" PRIu64 " %s\n", counts[i], names[i]);
	amdgpu_perf_region_close(region);
	amdgpu_perf_gpu_close(gpu);
	return status != 0;
}
