// SPDX-License-Identifier: MIT
/* Loading and unloading by system call, as the loader's own allocations are not to fail. */
#include <glob.h>
#include <sys/utsname.h>

#include "stress.h"

#define AMDGPU_USERS	"/sys/module/amdgpu/refcnt"

static char layout[4096];
static uint64_t other_users;
static int file;

/* Takes amdgpu's layout from the module that is loaded. */
void module_remember(void)
{
	FILE *out = fmemopen(layout, sizeof(layout), "w");
	struct utsname system;
	glob_t offsets;

	if (glob(MODULE "parameters/at_*", 0, NULL, &offsets))
		errx(1, "amdgpu_perf is not loaded");
	for (char **path = offsets.gl_pathv; *path; path++)
		fprintf(out, "%s=%" PRIu64 " ", strrchr(*path, '/') + 1, number_in(*path));
	globfree(&offsets);
	MUST(fclose(out));

	uname(&system);
	file = MUST(open(path_of("/lib/modules/%s/amdgpu_perf.ko", system.release),
			 O_RDONLY | O_CLOEXEC));
	other_users = number_in(AMDGPU_USERS) - 1;
}

static void check_gone(void)
{
	CHECK(exists(MODULE) || exists(PMUS "amdgpu0") || exists(PMUS "gputask0"), ==, false);
	CHECK(number_in(AMDGPU_USERS), ==, other_users);
}

/* Returns an errno, but only if *@injected, which says that allocation @fail_nth failed. */
int module_load(const char *parameters, unsigned int fail_nth, bool *injected)
{
	char all[sizeof(layout) + 100];
	int error;

	doing("loading");
	snprintf(all, sizeof(all), "%s%s", layout, parameters);
	inject_arm(fail_nth);
	error = error_of((int)syscall(SYS_finit_module, file, all, 0));
	*injected = inject_disarm() && fail_nth;

	/* ENODEV: no GPU was left. */
	errno = error;
	if (error && !(*injected && (error == ENOMEM || error == ENODEV)))
		err(1, "loading, with allocation %u to fail", fail_nth);
	if (error)
		check_gone();
	return error;
}

void module_unload(void)
{
	doing("unloading");
	MUST(syscall(SYS_delete_module, "amdgpu_perf", O_NONBLOCK));
	check_gone();
}
