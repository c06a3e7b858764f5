// SPDX-License-Identifier: MIT
/* The options that choose among the ways that the hardware may behave. */
#include <err.h>
#include <string.h>
#include <strings.h>

#include "gpu.h"

/* The position of @text among @words, which bars separate; a bad one ends the program. */
static unsigned int choose(const char *name, const char *text, const char *words)
{
	unsigned int n = 0;

	for (const char *word = words; text && *word; n++) {
		size_t length = strcspn(word, "|");

		if (strlen(text) == length && !strncasecmp(text, word, length))
			return n;
		word += length + !!word[length];
	}
	errx(2, "%s is one of %s", name, words);
}

bool unknowns_option(struct gpu *gpu, const char *name, const char *text)
{
	struct unknowns *its = &gpu->unknowns;
	const struct {
		const char *name, *words;
		unsigned int *choice;
	} options[] = {
		{ "free_clock", "cpc|grbm|none", &its->free_clock },
	};

	for (size_t i = 0; i < ARRAY_SIZE(options); i++) {
		if (!strcasecmp(name, options[i].name)) {
			*options[i].choice = choose(name, text, options[i].words);
			return true;
		}
	}
	return false;
}
