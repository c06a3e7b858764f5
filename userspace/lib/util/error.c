// SPDX-License-Identifier: MIT
/*
 * The library's one way to fail: a function returns a negative errno, and leaves one
 * line for amdgpu_perf_error(). Nothing in the library prints or exits.
 */
#include <stdarg.h>
#include <stdio.h>

#include "util/util.h"

static _Thread_local char message[APERF_ERROR_SIZE];

const char *amdgpu_perf_error(void)
{
	return message;
}

void aperf_say(const char *format, ...)
{
	char text[sizeof(message)];
	int error = errno;
	va_list args;

	va_start(args, format);
	vsnprintf(text, sizeof(text), format, args);
	va_end(args);
	/* It quotes the caller's text, and must stay one line that is safe to print. */
	if (aperf_check_text(text))
		aperf_printable(text);
	memcpy(message, text, strlen(text) + 1);
	errno = error;
}
