// SPDX-License-Identifier: MIT
/*
 * Plays a script against the model, with no QEMU: replay GPU <SCRIPT. A line is
 * "W ADDRESS VALUE [SIZE]" or "R ADDRESS", in hexadecimal, "reset", or a gpusim
 * command. Reads print their value; violations go to standard error.
 */
#include <err.h>
#include <stdlib.h>
#include <string.h>

#include "command.h"

static struct gpu *gpus[2];

static uint32_t hex(const char *word, uint32_t otherwise)
{
	return word ? strtoul(word, NULL, 16) : otherwise;
}

int main(int argc, char **argv)
{
	char line[256];
	int status = 0;

	if (argc != 2)
		errx(2, "usage: replay GPU <SCRIPT");
	gpus[0] = gpu_create(0, argv[1]);

	while (!status && fgets(line, sizeof(line), stdin)) {
		char *words[sizeof(line)] = { strtok(line, "\n ") };

		for (size_t i = 0; words[i]; i++)
			words[i + 1] = strtok(NULL, "\n ");
		if (!words[0])
			continue;
		if (!strcmp(words[0], "W"))
			gpu_access(gpus[0], true, hex(words[1], 0), hex(words[3], 4),
				   hex(words[2], 0));
		else if (!strcmp(words[0], "R"))
			printf("%u\n", gpu_access(gpus[0], false, hex(words[1], 0), 4, 0));
		else if (!strcmp(words[0], "reset"))
			gpu_reset(gpus[0]);
		else
			status = command_run(gpus, words, stdout);
	}
	gpu_check_index(gpus[0], 0);
	return status;
}
