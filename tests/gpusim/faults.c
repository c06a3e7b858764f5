// SPDX-License-Identifier: MIT
/* The switch that makes dispatches go wrong, as an option and as a command. */
#include <err.h>
#include <strings.h>

#include "command.h"

static const char usage[] = "fault takes hang, corrupt, forget or off";

static bool set(struct gpu *gpu, const char *text)
{
	static const char *const names[NR_FAULTS] = { "off", "hang", "corrupt", "forget" };

	for (enum fault fault = 0; text && fault < NR_FAULTS; fault++) {
		if (!strcasecmp(text, names[fault])) {
			gpu->engines.fault = fault;
			return true;
		}
	}
	return false;
}

bool faults_option(struct gpu *gpu, const char *name, const char *text)
{
	if (strcasecmp(name, "fault") != 0)
		return false;
	if (!set(gpu, text))
		errx(2, "%s", usage);
	return true;
}

int faults_command(struct gpu *gpu, char **words, FILE *out)
{
	return words[0] && !words[1] && set(gpu, words[0]) ? 0 : bad_usage(out, "%s", usage);
}
