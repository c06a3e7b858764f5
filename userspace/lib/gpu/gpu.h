/* SPDX-License-Identifier: MIT */
/* GPUs, as sysfs shows the module's PMUs. */
#ifndef APERF_GPU_GPU_H
#define APERF_GPU_GPU_H

#include <limits.h>

#include "events/events.h"
#include "util/util.h"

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

/* open.c. @attr has all but the size, the type and the configs. */
int aperf_open(const struct amdgpu_perf_gpu *gpu, const struct aperf_spec *spec,
	       struct perf_event_attr attr, int group_fd);
/* An event by itself, by a name in the tables. */
int aperf_open_named(const struct amdgpu_perf_gpu *gpu, const char *name, bool disabled);

/* units.c */
#define MAX_PARTITIONS	8

/*
 * Returns how many live units the block has, in order of their axes. The caller frees
 * @units. Each is a filter with one bit on every axis that the block has.
 */
int aperf_block_units(const struct amdgpu_perf_gpu *gpu, unsigned int block,
		      struct aperf_filter **units);
/* The same, but it opens no event, so the module may not have read the fuses yet. */
int aperf_listed_units(const struct amdgpu_perf_gpu *gpu, unsigned int block,
		       struct aperf_filter **units);

/* These work in place, and return how many are left. The first keeps those that @filter chooses. */
int aperf_units_filter(struct aperf_filter *units, int count, const struct aperf_filter *filter);
/* Merges the units that differ only outside @axes. */
int aperf_units_merge(struct aperf_filter *units, int count, unsigned int axes);
/* The numbers that any of the units has on @axis. */
u64 aperf_units_mask(const struct aperf_filter *units, int count, unsigned int axis);

/* system.c. Events that Linux itself offers around a GPU: its IOMMU's, and its data fabric's. */
struct aperf_system_event {
	char name[2 * NAME_MAX];	/* such as "amd_iommu/mem_trans_total/" */
	const char *block, *description;
	struct perf_event_attr attr;	/* only type and the configs */
	int cpu;
};

/* They are spelled as for perf, PMU/TERMS/, and no event of ours has a slash. */
static inline bool is_system_event(const char *name)
{
	return strchr(name, '/');
}

int aperf_system_parse(const struct amdgpu_perf_gpu *gpu, const char *name,
		       struct aperf_system_event *event);
/* Returns how many the GPU has; the caller frees the array. */
int aperf_system_list(const struct amdgpu_perf_gpu *gpu, struct aperf_system_event **events);
/* Returns a descriptor. @attr is as for aperf_open(). */
int aperf_system_open(const struct aperf_system_event *event, struct perf_event_attr attr);

#endif
