/* SPDX-License-Identifier: MIT */
/* A subcommand's command line. What is wrong with it prints one line and exits with 2. */
#ifndef AMDGPU_PERF_OPTIONS_H
#define AMDGPU_PERF_OPTIONS_H

#include <getopt.h>
#include <stddef.h>

#define HELP_OPTION	{ "help", no_argument, NULL, 'h' }

/* getopt_long(), but it returns 0 after the last option. For 'h' it prints @usage and exits. */
int next_option(int argc, char **argv, const char *letters, const struct option *options,
		const char *usage);

/* A decimal argument. */
unsigned long number_argument(const char *option, const char *text, unsigned long least,
			      unsigned long most);

struct name {
	const char *text;	/* "" before a comma too many */
	unsigned int group;	/* which braces of the list hold it, from 1; or 0 */
};

/* Cuts up a list such as "a,{b,c}". Returns how many names, at least 1; the caller frees them. */
size_t split_names(char *list, struct name **names);

#endif
