/* SPDX-License-Identifier: MIT */
/* KFD's profiler lock, which sets the compute enable of ROCm's queues. */
#ifndef APERF_KFD_H
#define APERF_KFD_H

#include "internal.h"

/* All zero to begin with. */
struct aperf_kfd {
	bool open, locked;
	int fd;
	unsigned long request;
};

/*
 * Takes the lock if that is safe and allowed, and nobody else has it. None of
 * those is an error: the module's witnesses tell if ROCm's work is missed.
 */
void aperf_kfd_lock(struct aperf_kfd *kfd, const struct amdgpu_perf_gpu *gpu);
void aperf_kfd_unlock(struct aperf_kfd *kfd, const struct amdgpu_perf_gpu *gpu);
void aperf_kfd_close(struct aperf_kfd *kfd);

#endif
