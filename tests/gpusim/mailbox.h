/* SPDX-License-Identifier: MIT */
/*
 * The guest's channel to the model: a PCI function of its own, so that using
 * it touches no GPU register and never puts the caller to sleep.
 *
 * The guest writes its arguments to text, each ended by a NUL, and then their
 * length. When that write returns the command has run, and text holds its
 * output.
 */
#ifndef GPUSIM_MAILBOX_H
#define GPUSIM_MAILBOX_H

#include <stdint.h>

#define MAILBOX_VENDOR	0x1234
#define MAILBOX_DEVICE	0x6753
#define MAILBOX_BYTES	4096

struct mailbox {
	uint32_t length;
	uint32_t status;
	uint64_t text[MAILBOX_BYTES / 8 - 1];
};

#endif
