/* SPDX-License-Identifier: MIT */
/* A PCI function that QEMU reaches through a socket. */
#ifndef GPUSIM_PROXY_H
#define GPUSIM_PROXY_H

#include <stdbool.h>
#include <stdint.h>

#define NR_BARS	6

struct access {
	bool write;
	uint64_t offset, value;
	unsigned int size;
};

struct function {
	int socket;
	uint16_t vendor, device, class;
	uint32_t bar_sizes[NR_BARS];

	void *owner;
	uint64_t (*access)(void *owner, unsigned int bar, const struct access *access);
	void (*reset)(void *owner);	/* optional */
	const bool *vanished;		/* optional: configuration space is gone too */

	uint8_t config[256];
};

void proxy_init(struct function *function);
/* Answer one message; false once QEMU has gone. */
bool proxy_serve(struct function *function);

#endif
