// SPDX-License-Identifier: MIT
/* What every subcommand uses: failing in one line, text, and growing arrays. */
#include <err.h>
#include <limits.h>
#include <stdarg.h>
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

char *trimmed(char *text)
{
	text += strspn(text, BLANKS);
	text[trimmed_length(text)] = '\0';
	return text;
}

bool read_small_file(char *text, size_t size, const char *path_format, ...)
{
	char path[PATH_MAX];
	size_t length;
	va_list args;
	bool failed;
	FILE *file;

	va_start(args, path_format);
	vsnprintf(path, sizeof(path), path_format, args);
	va_end(args);
	file = fopen(path, "re");
	if (!file)
		return false;
	length = fread(text, 1, size - 1, file);
	text[length - (length && text[length - 1] == '\n')] = '\0';
	failed = ferror(file);
	fclose(file);
	return !failed;
}

void flush_output(void)
{
	if (fflush(stdout) || ferror(stdout))
		err(EXIT_FAILURE, "cannot write the output");
}

/* The room doubles whenever the count is a power of two. */
void *grown(void *array, size_t count, size_t size)
{
	return count & (count - 1) ? array : allocated(reallocarray(array, 2 * count ?: 1, size));
}
