/* SPDX-License-Identifier: MIT */
/* The files of userspace/metrics, which the assembler copies into the library. */
#ifndef APERF_METRICS_BUILTIN_H
#define APERF_METRICS_BUILTIN_H

struct builtin_file {
	const char *path, *text;
};

/* In the order of reading. The last has no path. */
extern const struct builtin_file builtin_files[];

#endif
