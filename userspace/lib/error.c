// SPDX-License-Identifier: MIT
/* Each thread's latest failure, in words. */
#include <stdarg.h>
#include <stdio.h>
#include <string.h>

#include "internal.h"

static _Thread_local char message[1024];

const char *amdgpu_perf_error(void)
{
	return message;
}

static void append(const char *format, va_list args)
{
	size_t length = strlen(message);

	vsnprintf(message + length, sizeof(message) - length, format, args);
	/* It quotes the caller's text, and must stay one line that is safe to print. */
	for (char *c = message + length; *c; c++)
		if (*c < ' ' || *c > '~')
			*c = '?';
}

void aperf_say(const char *format, ...)
{
	va_list args;

	message[0] = '\0';
	va_start(args, format);
	append(format, args);
	va_end(args);
}

void aperf_add(const char *format, ...)
{
	va_list args;

	va_start(args, format);
	append(format, args);
	va_end(args);
}

int aperf_fail_errno(const char *what)
{
	int error = errno;

	return aperf_fail(error, "%s: %m", what);
}

/* The set bits of @mask, as in "0-3,5". */
void aperf_add_numbers(uint64_t mask)
{
	for (const char *comma = ""; mask; comma = ",") {
		int first = __builtin_ctzll(mask), last = first;

		while (last < 63 && (mask >> (last + 1) & 1))
			last++;
		aperf_add("%s%d", comma, first);
		if (last > first)
			aperf_add("-%d", last);
		mask &= ~1ULL << last;
	}
}
