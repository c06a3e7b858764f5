/* SPDX-License-Identifier: MIT */
/*
 * The library's one way to fail: a function returns a negative errno, and leaves one
 * line for amdgpu_perf_error(). Nothing in the library prints or exits.
 */
#ifndef APERF_UTIL_ERROR_H
#define APERF_UTIL_ERROR_H

#include <errno.h>

#include <amdgpu-perf/amdgpu-perf.h>

#include "util/text.h"

#define APERF_ERROR_SIZE	2048

/* Sets the message. The arguments may include the previous one. */
void aperf_say(const char *format, ...) PRINTF(1);
#define aperf_add(format, ...)	aperf_say("%s" format, amdgpu_perf_error(), ##__VA_ARGS__)
#define aperf_fail(error, ...)	(aperf_say(__VA_ARGS__), -(error))
#define aperf_no_memory()	aperf_fail(ENOMEM, "out of memory")
/* Sets the message, with errno's text after it, and returns -errno. */
#define aperf_fail_errno(format, ...)	aperf_fail(errno, format ": %m", ##__VA_ARGS__)

#endif
