/* SPDX-License-Identifier: MIT */
/* A chip's sets and metrics, as JSON. */
#ifndef APERF_CLI_LIST_DESCRIBE_H
#define APERF_CLI_LIST_DESCRIBE_H

#include <jansson.h>

#include "metrics/metrics.h"

/* Adds an object for each to @array. Fails as the library does. */
int describe_metrics(struct aperf_metrics *metrics, const struct amdgpu_perf_gpu *gpu, json_t *array);

#endif
