// SPDX-License-Identifier: MIT
/* first-lookup LIBRARY CHIP EVENT: microseconds to load the library, and then to encode. */
#include <dlfcn.h>
#include <err.h>
#include <linux/perf_event.h>
#include <stdio.h>
#include <time.h>

#include <amdgpu-perf/amdgpu-perf.h>

#define CALL(library, function)	((typeof(&(function)))dlsym(library, #function))

static double now(void)
{
	struct timespec time;

	clock_gettime(CLOCK_THREAD_CPUTIME_ID, &time);
	return (double)time.tv_sec * 1e6 + (double)time.tv_nsec / 1e3;
}

int main(int argc, char **argv)
{
	struct perf_event_attr attr;
	struct amdgpu_perf_gpu *gpu;
	double start, loaded;
	void *library;

	if (argc != 4)
		errx(2, "usage: first-lookup LIBRARY CHIP EVENT");
	start = now();
	library = dlopen(argv[1], RTLD_NOW);
	if (!library)
		errx(1, "%s", dlerror());
	loaded = now();
	if (CALL(library, amdgpu_perf_gpu_assume)(0, argv[2], &gpu) ||
	    CALL(library, amdgpu_perf_encode)(gpu, argv[3], &attr))
		errx(1, "%s", CALL(library, amdgpu_perf_error)());
	printf("%f %f\n", loaded - start, now() - loaded);
	return 0;
}
