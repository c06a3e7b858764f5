// SPDX-License-Identifier: MIT
/* gpusim, the guest's command: it passes its arguments to the model. */
#include <stdio.h>
#include <string.h>

#include "client.h"

int main(int argc, char **argv)
{
	struct mailbox box = {};
	char *text = (char *)box.text;
	FILE *out;

	for (int i = 1; i < argc; i++) {
		size_t size = strlen(argv[i]) + 1;

		if (size > sizeof(box.text) - box.length)
			errx(2, "arguments are limited to %zu bytes", sizeof(box.text));
		memcpy(text + box.length, argv[i], size);
		box.length += size;
	}

	mailbox_call(&box);
	out = box.status ? stderr : stdout;
	if (fwrite(text, 1, box.length, out) != box.length || fflush(out))
		err(1, "output");
	return (int)box.status;
}
