/* SPDX-License-Identifier: MIT */
/* Text, whatever the program's locale. */
#ifndef APERF_UTIL_TEXT_H
#define APERF_UTIL_TEXT_H

#include <stdbool.h>
#include <string.h>

#define PRINTF(n)	__attribute__((format(printf, n, (n) + 1)))

#define BLANKS		" \t\r\n"
#define DIGITS		"0123456789"

/* Less the blanks at its end. */
static inline size_t trimmed_length(const char *text)
{
	size_t length = strlen(text);

	while (length && strchr(BLANKS, text[length - 1]))
		length--;
	return length;
}

/* Cuts the blanks off both ends. */
static inline char *trimmed(char *text)
{
	text += strspn(text, BLANKS);
	text[trimmed_length(text)] = '\0';
	return text;
}

/* Not tolower(), by which 'I' is not 'i' in every locale. */
static inline char lower_case(char c)
{
	return (char)(c >= 'A' && c <= 'Z' ? c - 'A' + 'a' : c);
}

/* The rest of @text if it begins with @word in any letter case; else NULL. */
const char *aperf_after_word(const char *text, const char *word);
bool aperf_same_word(const char *a, const char *b);
/* Adds to the string in @text as much as fits. */
void aperf_append(char *text, size_t size, const char *format, ...) PRINTF(3);
/* Gives -EILSEQ unless @text is UTF-8, and -EINVAL for a control character. Sets no message. */
int aperf_check_text(const char *text);
/* Puts '?' for all but printable ASCII. */
char *aperf_printable(char *text);

#endif
