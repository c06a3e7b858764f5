/* SPDX-License-Identifier: MIT */
/* What to say of a name that a chip does not have. */
#ifndef APERF_NAMES_SUGGEST_H
#define APERF_NAMES_SUGGEST_H

#include "gpu/gpu.h"

/* Fails with -ENOENT, and says what the user may have meant. */
int aperf_unknown(const struct amdgpu_perf_gpu *gpu, const char *word);

#endif
