/* SPDX-License-Identifier: MIT */
/* Whether events can count at once. The module's own allocator decides, and this says why not. */
#ifndef APERF_NAMES_GROUP_H
#define APERF_NAMES_GROUP_H

#include "chips/slots.h"
#include "gpu/gpu.h"

/* @nr_units matters only beside other groups, whose register reads the module limits. */
struct gpmu_claim aperf_claim(const struct amdgpu_perf_gpu *gpu, const struct aperf_spec *spec,
			      unsigned int nr_units);
/* Fails as amdgpu_perf_check_group() does. @names are for the message, and may be NULL. */
int aperf_check_group(const struct amdgpu_perf_gpu *gpu, const char *const *names,
		      const struct aperf_spec *specs, size_t count);
/* Parses and checks. Whatever the result, the caller frees @specs. */
int aperf_parse_group(const struct amdgpu_perf_gpu *gpu, const char *const *names, size_t count,
		      struct aperf_spec **specs);

#endif
