// SPDX-License-Identifier: MIT
/* amdgpu-perf btf: runs btf.sh. That is a script because it must read dkms.conf, which is one. */
#include <err.h>
#include <stdlib.h>
#include <string.h>
#include <unistd.h>

#include "cli.h"

extern char btf_script[];
asm(".pushsection .rodata\n"
	"btf_script:\n"
	".incbin \"userspace/cli/btf.sh\"\n"
	".byte 0\n"
	".popsection");

int btf_main(int argc, char **argv)
{
	static char *const bash[] = { "bash", "-c", btf_script };
	char **words = allocated(calloc(ARRAY_SIZE(bash) + argc + 1, sizeof(*words)));

	memcpy(words, bash, sizeof(bash));
	memcpy(words + ARRAY_SIZE(bash), argv, argc * sizeof(*argv));
	execvp(*words, words);
	err(EXIT_FAILURE, "cannot run bash");
}
