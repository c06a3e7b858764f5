// SPDX-License-Identifier: MIT
/* The files of userspace/metrics, which the assembler copies into the command. */
#include <err.h>
#include <stdlib.h>
#include <string.h>

#include "internal.h"

#define EMBED(name)							\
	asm(".pushsection .rodata\n"					\
	    ".globl builtin_" #name "\n"				\
	    "builtin_" #name ":\n"					\
	    ".incbin \"userspace/metrics/" #name ".metrics\"\n"		\
	    ".byte 0\n"							\
	    ".popsection");
BUILTIN_FILES(EMBED)

#define ROW(name)	{ #name ".metrics", builtin_##name },

struct metrics *metrics_new(void)
{
	static const struct {
		const char *path, *text;
	} files[] = { BUILTIN_FILES(ROW) };
	struct metrics *metrics = allocated(calloc(1, sizeof(*metrics)));

	metrics->end = &metrics->definitions;
	for (size_t i = 0; i < ARRAY_SIZE(files); i++)
		if (metrics_read(metrics, files[i].path, allocated(strdup(files[i].text)),
				 strlen(files[i].text), 0))
			errx(EXIT_FAILURE, "%s", metric_error());
	return metrics;
}
