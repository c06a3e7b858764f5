/* SPDX-License-Identifier: MIT */
/* Lists of names, such as "a,{b,c}". Whether the names exist is for others to find. */
#ifndef APERF_NAMES_LIST_H
#define APERF_NAMES_LIST_H

#include <stdbool.h>

/* Starts as all zero, but for @rest, which it cuts up. */
struct aperf_list {
	char *rest;		/* NULL after the last name */
	unsigned int groups;	/* the pairs of braces so far */
	bool inside;		/* the last name was in braces that have not closed */

	const char *name;	/* the last name; "" before a comma too many */
	unsigned int group;	/* the braces that hold it, from 1; or 0 */
};

/* Takes the next name, and returns 1; or 0 after the last, or -EINVAL. */
int aperf_list_next(struct aperf_list *list);

#endif
