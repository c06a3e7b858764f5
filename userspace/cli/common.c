// SPDX-License-Identifier: MIT
/* What every subcommand uses: failing in one line, and growing arrays. */
#include <err.h>
#include <stdlib.h>

#include "cli.h"

int must(int result)
{
	if (result < 0)
		errx(EXIT_FAILURE, "%s", amdgpu_perf_error());
	return result;
}

void *allocated(void *memory)
{
	if (!memory)
		errx(EXIT_FAILURE, "out of memory");
	return memory;
}

char *printable(char *text)
{
	for (char *c = text; *c; c++)
		if (*c < ' ' || *c > '~')
			*c = '?';
	return text;
}

/* The room doubles whenever the count is a power of two. */
void *grown(void *array, size_t count, size_t size)
{
	return count & (count - 1) ? array : allocated(reallocarray(array, 2 * count ?: 1, size));
}
