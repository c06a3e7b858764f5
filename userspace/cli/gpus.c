// SPDX-License-Identifier: MIT
/*
 * Without --chip, a command is about every GPU that amdgpu is bound to. With
 * it, about those of that chip, or else about an assumed GPU 0.
 */
#include <err.h>
#include <errno.h>
#include <stdlib.h>
#include <strings.h>

#include "cli.h"

void gpus_open(struct gpus *gpus, const char *chip)
{
	int total = amdgpu_perf_gpu_count();

	if (total < 0 && !chip)
		errx(EXIT_FAILURE, "%s (or give --chip, which needs no GPU)", amdgpu_perf_error());
	*gpus = (struct gpus){ .chip = chip };
	gpus->gpu = allocated(calloc(total > 0 ? total : 1, sizeof(struct amdgpu_perf_gpu *)));

	for (int number = 0; number < total; number++) {
		struct amdgpu_perf_gpu *gpu;
		int error = amdgpu_perf_gpu_open(number, &gpu);

		/* One that is missing does not stop work on the others. */
		if (error == -ENXIO || (error && chip))
			continue;
		must(error);
		if (!chip || !strcasecmp(amdgpu_perf_gpu_chip(gpu), chip))
			gpus->gpu[gpus->count++] = gpu;
		else
			amdgpu_perf_gpu_close(gpu);
	}
	if (!gpus->count)
		must(chip ? amdgpu_perf_gpu_assume(0, chip, &gpus->gpu[gpus->count++]) : -ENXIO);
}

void gpus_close(struct gpus *gpus)
{
	while (gpus->count)
		amdgpu_perf_gpu_close(gpus->gpu[--gpus->count]);
	free(gpus->gpu);
}

struct amdgpu_perf_gpu *gpus_named(const struct gpus *gpus, unsigned int number)
{
	struct amdgpu_perf_gpu *gpu;

	if (!*amdgpu_perf_gpu_pci_address(gpus->gpu[0])) {
		must(amdgpu_perf_gpu_assume(number, gpus->chip, &gpu));
		return gpu;
	}
	must(amdgpu_perf_gpu_open(number, &gpu));
	if (gpus->chip && strcasecmp(amdgpu_perf_gpu_chip(gpu), gpus->chip) != 0)
		errx(EXIT_FAILURE, "GPU %u is a %s, not a %s", number, amdgpu_perf_gpu_chip(gpu),
		     gpus->chip);
	return gpu;
}
