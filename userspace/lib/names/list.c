// SPDX-License-Identifier: MIT
/* Lists of names, such as "a,{b,c}". Whether the names exist is for others to find. */
#include "names/names.h"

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

/* Moves past the comma or the line ends at @text. */
static int take_separator(struct aperf_list *list, char *text)
{
	char *next = after_blanks(text);

	list->rest = *next ? next + (*next == ',') : NULL;
	if (!*next && list->inside)
		return aperf_fail(EINVAL, "a group lacks its '}'; give it as one argument, in quotes");
	if (!*next || *next == ',' || (*next != '}' && memchr(text, '\n', next - text)))
		return 0;
	if (*next == '{' || *next == '}')
		return aperf_fail(EINVAL,
				  "a brace is out of place; a group is '{A,B}', and holds no other");
	return aperf_fail(EINVAL, "only a comma may follow a group; give modifiers to its events");
}

int aperf_list_next(struct aperf_list *list)
{
	char *name, *end, *after;

	if (!list->rest)
		return 0;
	name = after_blanks(list->rest);
	if (*name == '{' && !list->inside) {
		list->inside = true;
		list->groups++;
		name = after_blanks(name + 1);
	}
	list->group = list->inside ? list->groups : 0;
	end = end_of_name(name);
	after = end;
	if (list->inside && *after_blanks(end) == '}') {
		list->inside = false;
		after = after_blanks(end) + 1;
	}
	if (take_separator(list, after))
		return -EINVAL;
	*end = '\0';
	list->name = trimmed(name);
	return 1;
}
