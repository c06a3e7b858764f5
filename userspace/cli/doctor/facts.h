/* SPDX-License-Identifier: MIT */
/* What the report says of the machine and its GPUs. None of it names a person or a board. */
#ifndef APERF_CLI_DOCTOR_FACTS_H
#define APERF_CLI_DOCTOR_FACTS_H

#include "common/json.h"

json_t *versions_json(void);
/* What the GPU is */
json_t *gpu_json(const struct amdgpu_perf_gpu *gpu);
/* Its health/ and closed_windows/ by now */
json_t *health_json(const struct amdgpu_perf_gpu *gpu);

#endif
