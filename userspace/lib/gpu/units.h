/* SPDX-License-Identifier: MIT */
/* What lives on one GPU: each block's units, and the compute partitions. */
#ifndef APERF_GPU_UNITS_H
#define APERF_GPU_UNITS_H

#include "gpu/gpu.h"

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

#endif
