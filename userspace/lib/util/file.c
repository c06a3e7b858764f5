// SPDX-License-Identifier: MIT
/* Reading small files. These set errno, and no message, as a missing file is often an answer. */
#include <errno.h>
#include <fcntl.h>
#include <limits.h>
#include <stdarg.h>
#include <stdio.h>
#include <unistd.h>

#include "util/util.h"

ssize_t aperf_read_bytes(const char *path, char *bytes, size_t size)
{
	int fd = open(path, O_RDONLY | O_CLOEXEC), error;
	ssize_t length = 0, more;

	if (fd < 0)
		return -errno;
	while ((more = read(fd, bytes + length, size - length)) > 0)
		length += more;
	error = errno;
	close(fd);
	errno = error;
	return more < 0 ? -error : length;
}

static int read_text(char *text, size_t size, const char *path_format, va_list args)
{
	char path[PATH_MAX];
	ssize_t length = -ENAMETOOLONG;

	errno = ENAMETOOLONG;
	if ((size_t)vsnprintf(path, sizeof(path), path_format, args) < sizeof(path))
		length = aperf_read_bytes(path, text, size - 1);
	text[length <= 0 ? 0 : length - (text[length - 1] == '\n')] = '\0';
	return length < 0 ? (int)length : 0;
}

int aperf_read(char *text, size_t size, const char *path_format, ...)
{
	va_list args;
	int error;

	va_start(args, path_format);
	error = read_text(text, size, path_format, args);
	va_end(args);
	return error;
}

uint64_t aperf_read_or(uint64_t otherwise, const char *path_format, ...)
{
	char text[32];
	va_list args;
	int error;

	va_start(args, path_format);
	error = read_text(text, sizeof(text), path_format, args);
	va_end(args);
	return error ? otherwise : strtoull(text, NULL, 10);
}
