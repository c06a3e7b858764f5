// SPDX-License-Identifier: MIT
/* amdgpu-perf btf: runs a script, since it must read dkms.conf, which is one. */
#include <unistd.h>

#include "common/cli.h"

/* The build gives BTF_SCRIPT, which is relative to the command's directory. */
int btf_main(int argc, char **argv)
{
	char *command = realpath("/proc/self/exe", NULL), script[PATH_MAX];

	if (!command)
		err(EXIT_FAILURE, "cannot find the command's own directory");
	*strrchr(command, '/') = '\0';
	snprintf(script, sizeof(script), "%s/" BTF_SCRIPT, command);
	execv(script, argv);
	err(EXIT_FAILURE, "cannot run %s", script);
}
