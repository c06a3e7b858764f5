// SPDX-License-Identifier: MIT
/* profile COMMAND: the L2 hit rate and the read bandwidth of every GPU while COMMAND runs. */
#include <err.h>
#include <stdio.h>
#include <stdlib.h>

#include <amdgpu-perf/amdgpu-perf.h>

int main(int argc, char **argv)
{
	const struct amdgpu_perf_value *v;
	struct amdgpu_perf_profile *profile;
	int status;

	if (argc != 2)
		errx(2, "usage: profile COMMAND");
	if (amdgpu_perf_profile_create(&profile) ||
	    amdgpu_perf_profile_add_metrics(profile, "l2_hit_rate,read_bandwidth") ||
	    amdgpu_perf_profile_start(profile))
		errx(1, "%s", amdgpu_perf_error());
	status = system(argv[1]);
	if (amdgpu_perf_profile_read(profile) < 0)
		errx(1, "%s", amdgpu_perf_error());

	for (unsigned int i = 0; (v = amdgpu_perf_profile_value(profile, i)); i++)
		printf("GPU %u: %s %.6g %s in %.6f s, %s%s\n", v->gpu, v->name, v->value, v->unit,
		       (double)v->ns / 1e9, v->exact ? "exact" : "inexact ", v->doubts);
	amdgpu_perf_profile_close(profile);
	return status != 0;
}
