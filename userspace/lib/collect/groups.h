/* SPDX-License-Identifier: MIT */
/* A plan's groups as perf events. A group that is not open reads as one that never ran. */
#ifndef APERF_COLLECT_GROUPS_H
#define APERF_COLLECT_GROUPS_H

#include "collect/plan.h"
#include "count/doubts.h"

/* Fails as amdgpu_perf_open() does, and then no group is open. */
int groups_open(struct aperf_plan *plan, struct aperf_doubts *doubts);
void groups_close(struct aperf_plan *plan);
int group_switch(const struct amdgpu_perf_gpu *gpu, struct group *group, bool on);
/* Sets the latest readings of all groups, or only of those that are on. */
int groups_read(const struct amdgpu_perf_gpu *gpu, struct aperf_plan *plan, bool all);

#endif
