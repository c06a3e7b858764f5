/* SPDX-License-Identifier: MIT */
/* The command is options and output over the library. A failure prints one line and exits. */
#ifndef APERF_CLI_CLI_H
#define APERF_CLI_CLI_H

#include <err.h>
#include <stdio.h>

#include "gpu/gpu.h"

#define EXIT_USAGE	2

/* Exits with @status if the library's @result is a failure. */
static inline int must_or(int status, int result)
{
	if (result < 0)
		errx(status, "%s", amdgpu_perf_error());
	return result;
}

static inline int must(int result)
{
	return must_or(EXIT_FAILURE, result);
}

static inline void *allocated(void *memory)
{
	if (!memory)
		errx(EXIT_FAILURE, "out of memory");
	return memory;
}

/* Fails if any of the output was lost. @path is NULL for standard output. */
static inline void flush_output(FILE *file, const char *path)
{
	if (fflush(file) || ferror(file))
		err(EXIT_FAILURE, "cannot write %s", path ?: "the output");
}

#endif
