// SPDX-License-Identifier: MIT
/* Text, whatever the program's locale. */
#include <errno.h>
#include <iconv.h>
#include <stdarg.h>
#include <stdint.h>
#include <stdio.h>

#include "util/util.h"

#define LAST_CHARACTER	0x10ffff

const char *aperf_after_word(const char *text, const char *word)
{
	while (*word)
		if (lower_case(*text++) != lower_case(*word++))
			return NULL;
	return text;
}

bool aperf_same_word(const char *a, const char *b)
{
	const char *rest = aperf_after_word(a, b);

	return rest && !*rest;
}

void aperf_append(char *text, size_t size, const char *format, ...)
{
	size_t length = strlen(text);
	va_list args;

	va_start(args, format);
	vsnprintf(text + length, size - length, format, args);
	va_end(args);
}

static bool is_printable(char c)
{
	return c >= ' ' && c <= '~';
}

int aperf_check_text(const char *text)
{
	iconv_t decoder;
	int error = 0;

	while (is_printable(*text))
		text++;
	if (!*text)
		return 0;
	decoder = iconv_open("WCHAR_T", "UTF-8");
	if ((intptr_t)decoder == -1)
		return -ENOMEM;
	for (size_t left = strlen(text); left && error != -EILSEQ;) {
		uint32_t c = 0;
		size_t room = sizeof(c);

		iconv(decoder, (char **)&text, &left, &(char *){ (char *)&c }, &room);
		if (room || c > LAST_CHARACTER)
			error = -EILSEQ;
		else if (c < ' ' || (c > '~' && c < 0xa0))
			error = -EINVAL;
	}
	iconv_close(decoder);
	return error;
}

char *aperf_printable(char *text)
{
	for (char *c = text; *c; c++)
		if (!is_printable(*c))
			*c = '?';
	return text;
}
