/* SPDX-License-Identifier: MIT */
/* Events by name: WORD[:MODIFIER=VALUE]..., in any letter case. */
#ifndef APERF_NAMES_PARSE_H
#define APERF_NAMES_PARSE_H

#include "gpu/gpu.h"

/* Fails as amdgpu_perf_encode() does. */
int aperf_parse(const struct amdgpu_perf_gpu *gpu, const char *name, struct aperf_spec *spec);

#endif
