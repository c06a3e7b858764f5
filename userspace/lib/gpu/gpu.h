/* SPDX-License-Identifier: MIT */
/* GPUs, as sysfs shows the module's PMUs. */
#ifndef APERF_GPU_GPU_H
#define APERF_GPU_GPU_H

#include <limits.h>

#include "events/lookup.h"
#include "events/spec.h"
#include "util/array.h"
#include "util/error.h"
#include "util/file.h"

/* Constant once open, so threads may share it, and a copy serves as well. */
struct amdgpu_perf_gpu {
	unsigned int number;
	const struct gpmu_chip *chip;
	unsigned int variant;	/* chooses its rows of the name tables */
	uint32_t type;		/* of its PMU */
	char pci_address[32];
	char path[PATH_MAX];	/* of its PMU; "" if it is assumed */
};

/* GPUs by number. With none, it stands for every GPU. */
struct aperf_gpu_numbers {
	unsigned int *numbers;
	size_t count;
};

/* The caller frees @gpu. */
struct aperf_gpus {
	struct amdgpu_perf_gpu *gpu;
	size_t count;
};

static inline bool is_assumed(const struct amdgpu_perf_gpu *gpu)
{
	return !*gpu->path;
}

/* As amdgpu_perf_gpu_open() and amdgpu_perf_gpu_assume(), into the caller's memory. */
int aperf_gpu_find(struct amdgpu_perf_gpu *gpu, unsigned int number);
int aperf_gpu_assume(struct amdgpu_perf_gpu *gpu, unsigned int number, const char *chip);
/* Fails for an assumed GPU. */
int aperf_real(const struct amdgpu_perf_gpu *gpu);

bool aperf_is_chosen(const struct aperf_gpu_numbers *chosen, unsigned int number);
/* The GPUs that are @chosen, in order; or else all that amdgpu is bound to, at least one. */
int aperf_gpus_find(struct aperf_gpus *gpus, const struct aperf_gpu_numbers *chosen);

/* The number in a file of the PMU's directory, or 0. */
uint64_t aperf_pmu_value(const struct amdgpu_perf_gpu *gpu, const char *file);
/* For such a file that is read often: returns a descriptor, and reads that afresh. */
int aperf_pmu_file_open(const struct amdgpu_perf_gpu *gpu, const char *file);
int aperf_pmu_file_read(int fd, const char *file, uint64_t *value);

#endif
