// SPDX-License-Identifier: MIT
/* Options, numbers and lists of names. Whether the names exist is for others to find. */
#include <err.h>

#include "cli.h"
#include "options.h"

int next_option(int argc, char **argv, const char *letters, const struct option *options,
		const char *usage)
{
	int option = getopt_long(argc, argv, letters, options, NULL);

	if (option == '?')
		exit(EXIT_USAGE);
	if (option == 'h') {
		fputs(usage, stdout);
		flush_output();
		exit(EXIT_SUCCESS);
	}
	return option < 0 ? 0 : option;
}

unsigned long number_argument(const char *option, const char *text, unsigned long least,
			      unsigned long most)
{
	unsigned long number = strtoul(text, NULL, 10);

	if (!*text || text[strspn(text, DIGITS)] || number < least || number > most)
		errx(EXIT_USAGE, "%s takes a whole number from %lu to %lu", option, least, most);
	return number;
}

static char *after_blanks(char *text)
{
	return text + strspn(text, BLANKS);
}

/* Commas between the slashes of PMU/TERMS/ belong to the name. */
static char *end_of_name(char *text)
{
	for (bool terms = false; *text && !strchr(terms ? "{}" : "{},\n", *text); text++)
		terms ^= *text == '/';
	return text;
}

/* Returns what follows the comma or line ends at @text, or NULL at the end of the list. */
static char *after_separator(char *text)
{
	char *next = after_blanks(text);

	if (!*next)
		return NULL;
	if (*next == ',')
		return next + 1;
	if (*next != '}' && memchr(text, '\n', next - text))
		return next;
	if (*next == '{' || *next == '}')
		errx(EXIT_USAGE, "a brace is out of place; a group is '{A,B}', and holds no other");
	errx(EXIT_USAGE, "only a comma may follow a group; give modifiers to its events");
}

size_t split_names(char *list, struct name **names)
{
	unsigned int groups = 0;
	bool inside = false;
	size_t count = 0;

	*names = NULL;
	while (list) {
		char *name = after_blanks(list), *end;
		bool closes;

		if (*name == '{' && !inside) {
			inside = true;
			groups++;
			name = after_blanks(name + 1);
		}
		end = end_of_name(name);
		closes = inside && *after_blanks(end) == '}';
		list = after_separator(closes ? after_blanks(end) + 1 : end);
		*end = '\0';
		*APPEND(*names, count) = (struct name){ trimmed(name), inside ? groups : 0 };
		inside &= !closes;
	}
	if (inside)
		errx(EXIT_USAGE, "a group lacks its '}'; give it as one argument, in quotes");
	return count;
}
