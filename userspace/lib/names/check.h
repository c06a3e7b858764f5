/* SPDX-License-Identifier: MIT */
/* The module refuses a bad event with a bare EINVAL. This asks the same tables, and says why. */
#ifndef APERF_NAMES_CHECK_H
#define APERF_NAMES_CHECK_H

#include "gpu/gpu.h"

/* The name, with modifiers, that parses to @spec. Returns @name. */
char *aperf_spell(const struct amdgpu_perf_gpu *gpu, const struct aperf_spec *spec,
		  char name[AMDGPU_PERF_NAME_SIZE]);
/* Would the module take this event? @name is for the message; if it is NULL, it is spelled. */
int aperf_check(const struct amdgpu_perf_gpu *gpu, const char *name, const struct aperf_spec *spec);

#endif
