// SPDX-License-Identifier: MIT
/* The latest failure, in words. */
#include <stdarg.h>

#include "internal.h"

static char message[2048];

const char *metric_error(void)
{
	return message;
}

/* The arguments may include the last message. */
void metric_say(const char *format, ...)
{
	char text[sizeof(message)];
	va_list args;

	va_start(args, format);
	vsnprintf(text, sizeof(text), format, args);
	va_end(args);
	/* It quotes the user, and must stay one line. */
	for (char *c = text; *c; c++)
		if ((unsigned char)*c < ' ' || *c == 0x7f)
			*c = '?';
	memcpy(message, text, sizeof(message));
}

int metric_blame(const struct metric_file *file, unsigned int line)
{
	return metric_fail(EINVAL, "%s:%u: %s", file->path, line, message);
}
