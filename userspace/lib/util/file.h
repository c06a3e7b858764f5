/* SPDX-License-Identifier: MIT */
/* Reading small files. These set errno, and no message, as a missing file is often an answer. */
#ifndef APERF_UTIL_FILE_H
#define APERF_UTIL_FILE_H

#include <stdint.h>
#include <stdlib.h>
#include <sys/types.h>

#include "util/text.h"

/* The most that a file of sysfs holds */
#define SYSFS_SIZE	4096

/* perf takes the same variable. */
static inline const char *sysfs(void)
{
	return secure_getenv("SYSFS_PATH") ?: "/sys";
}

/* Returns how many bytes it read, which is @size if the file may have more; or -errno. */
ssize_t aperf_read_bytes(const char *path, char *bytes, size_t size);
/* Reads a string, less its last newline. Returns 0; or -errno, and then @text is "". */
int aperf_read(char *text, size_t size, const char *path_format, ...) PRINTF(3);
/* A decimal number; @otherwise if the file cannot be read. */
uint64_t aperf_read_or(uint64_t otherwise, const char *path_format, ...) PRINTF(2);

#endif
