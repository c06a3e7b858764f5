// SPDX-License-Identifier: MIT
/* The command's holds. A failure exits from anywhere, and must leave no window held. */
#include "cli.h"

static struct amdgpu_perf_hold **holds;
static size_t nr_holds;

static void release_all(void)
{
	while (nr_holds)
		amdgpu_perf_hold_close(holds[--nr_holds]);
	free(holds);
}

struct amdgpu_perf_hold *hold_take(const struct amdgpu_perf_gpu *gpu)
{
	struct amdgpu_perf_hold *hold;

	must(amdgpu_perf_hold_open(gpu, &hold));
	if (!holds)
		atexit(release_all);
	*APPEND(holds, nr_holds) = hold;
	return hold;
}

void hold_release(struct amdgpu_perf_hold *hold)
{
	for (size_t i = 0; i < nr_holds; i++)
		if (holds[i] == hold)
			holds[i] = NULL;
	amdgpu_perf_hold_close(hold);
}
