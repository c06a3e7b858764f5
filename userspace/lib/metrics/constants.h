/* SPDX-License-Identifier: MIT */
/* How many dies, shader engines and compute units a filter chooses. */
#ifndef APERF_METRICS_CONSTANTS_H
#define APERF_METRICS_CONSTANTS_H

#include "metrics/resolve.h"

/* Whether instance N of the one block is instance N of the other. */
bool same_instances(unsigned int block, unsigned int other);
/* Sets the constants before SECONDS. @filter's instances are those of @block. */
int count_constants(const struct amdgpu_perf_gpu *gpu, const struct aperf_filter *filter,
		    unsigned int block, double constants[SECONDS]);

#endif
