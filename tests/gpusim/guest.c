// SPDX-License-Identifier: MIT
/* gpusim, the guest's command: it passes its arguments to the model. */
#include <err.h>
#include <fcntl.h>
#include <stdio.h>
#include <string.h>
#include <sys/file.h>
#include <sys/mman.h>

#include "mailbox.h"

/* The guest's init links this to the mailbox's BAR. */
#define DEVICE	"/dev/gpusim"

int main(int argc, char **argv)
{
	volatile struct mailbox *device;
	struct mailbox box = {};
	char *text = (char *)box.text;
	FILE *out;
	int fd;

	for (int i = 1; i < argc; i++) {
		size_t size = strlen(argv[i]) + 1;

		if (size > sizeof(box.text) - box.length)
			errx(2, "arguments are limited to %zu bytes", sizeof(box.text));
		memcpy(text + box.length, argv[i], size);
		box.length += size;
	}

	fd = open(DEVICE, O_RDWR);
	if (fd < 0 || flock(fd, LOCK_EX))
		err(1, DEVICE);
	device = mmap(NULL, sizeof(box), PROT_READ | PROT_WRITE, MAP_SHARED, fd, 0);
	if (device == MAP_FAILED)
		err(1, DEVICE);

	for (size_t i = 0; 8 * i < box.length; i++)
		device->text[i] = box.text[i];
	device->length = box.length;
	box.length = device->length;
	box.status = device->status;
	for (size_t i = 0; 8 * i < box.length; i++)
		box.text[i] = device->text[i];
	flock(fd, LOCK_UN);

	out = box.status ? stderr : stdout;
	if (fwrite(text, 1, box.length, out) != box.length || fflush(out))
		err(1, "output");
	return (int)box.status;
}
