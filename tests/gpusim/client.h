/* SPDX-License-Identifier: MIT */
/* The guest's end of the mailbox. */
#ifndef GPUSIM_CLIENT_H
#define GPUSIM_CLIENT_H

#include <err.h>
#include <fcntl.h>
#include <stddef.h>
#include <sys/file.h>
#include <sys/mman.h>

#include "mailbox.h"

/* The guest's init links this to the mailbox's BAR. */
#define MAILBOX_PATH	"/dev/gpusim"

/* Replace the request in @box with its answer. Threads and forks share the lock: take turns. */
static inline void mailbox_call(struct mailbox *box)
{
	static volatile struct mailbox *device;
	static int fd;

	if (!device) {
		fd = open(MAILBOX_PATH, O_RDWR | O_CLOEXEC);
		device = mmap(NULL, sizeof(*box), PROT_READ | PROT_WRITE, MAP_SHARED, fd, 0);
	}
	if (device == MAP_FAILED || flock(fd, LOCK_EX))
		err(1, MAILBOX_PATH);

	for (size_t i = 0; 8 * i < box->length; i++)
		device->text[i] = box->text[i];
	device->length = box->length;
	box->length = device->length;
	box->status = device->status;
	for (size_t i = 0; 8 * i < box->length; i++)
		box->text[i] = device->text[i];
	flock(fd, LOCK_UN);
}

#endif
