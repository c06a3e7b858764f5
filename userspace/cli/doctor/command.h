/* SPDX-License-Identifier: MIT */
/* The counters under a load of the user's, whose totals nobody knows. */
#ifndef AMDGPU_PERF_DOCTOR_COMMAND_H
#define AMDGPU_PERF_DOCTOR_COMMAND_H

#include "unknowns.h"

/* Runs @argv once for all the GPUs. @answers follow them. */
void check_command(const struct gpus *gpus, char **argv, struct answers *answers);

#endif
