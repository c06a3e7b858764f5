/* SPDX-License-Identifier: MIT */
/* gpusim as a function: no process is started, so the caller stays on its CPU. */
#ifndef GUEST_MODEL_H
#define GUEST_MODEL_H

#include <stdarg.h>
#include <stdio.h>
#include <string.h>

#include "../../gpusim/client.h"

/* Runs a command that must succeed. Its output lasts until the next call. */
__attribute__((format(printf, 1, 2)))
static inline const char *gpusim(const char *format, ...)
{
	static struct mailbox box;
	char *text = (char *)box.text;
	va_list args;

	va_start(args, format);
	box.length = vsnprintf(text, sizeof(box.text), format, args) + 1;
	va_end(args);
	if (box.length > sizeof(box.text))
		errx(1, "gpusim: the command is too long");
	for (char *space = text; (space = strchr(space, ' '));)
		*space++ = '\0';

	mailbox_call(&box);
	text[box.length < sizeof(box.text) ? box.length : sizeof(box.text) - 1] = '\0';
	if (box.status)
		errx(1, "%s", text);
	return text;
}

#endif
