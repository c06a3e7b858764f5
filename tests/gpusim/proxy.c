// SPDX-License-Identifier: MIT
/*
 * The transport: the far end of QEMU's x-pci-proxy-dev. The protocol is
 * private to QEMU, and no other file knows it.
 */
#include <err.h>
#include <inttypes.h>
#include <linux/pci_regs.h>
#include <string.h>
#include <sys/mman.h>
#include <sys/socket.h>
#include <unistd.h>

#include "gpu.h"
#include "proxy.h"

#define MAX_REGIONS	8

/* Where AMD GPUs take a reset in configuration space. */
#define CONFIG_RESET	0x7c

enum {
	MEMORY_MAP, REPLY, CONFIG_WRITE, CONFIG_READ, BAR_WRITE, BAR_READ, INTERRUPTS, RESET
};

struct message {
	struct {
		int command;
		size_t size;
	} head;
	union {
		uint64_t reply;
		struct {
			uint32_t offset, value;
			int size;
		} config;
		struct {
			uint64_t address, value;
			unsigned int size;
			bool memory;
		} bar;
		struct {
			uint64_t addresses[MAX_REGIONS], sizes[MAX_REGIONS];
			off_t offsets[MAX_REGIONS];
		} map;
	};
};

static struct region {
	uint64_t address, size;
	char *mapping;
} regions[MAX_REGIONS];

void *guest_memory(uint64_t address, size_t size)
{
	for (const struct region *r = regions; r < regions + MAX_REGIONS; r++)
		if (address >= r->address && address - r->address + size <= r->size)
			return r->mapping + (address - r->address);
	return NULL;
}

static void map_memory(const struct message *message, const int *fds, size_t nr_fds)
{
	for (size_t i = 0; i < MAX_REGIONS; i++) {
		struct region *r = &regions[i];

		if (r->size)
			munmap(r->mapping, r->size);
		r->size = 0;
		if (i >= nr_fds)
			continue;
		r->address = message->map.addresses[i];
		r->size = message->map.sizes[i];
		r->mapping = mmap(NULL, r->size, PROT_READ | PROT_WRITE, MAP_SHARED, fds[i],
				  message->map.offsets[i]);
		if (r->mapping == MAP_FAILED)
			err(1, "guest memory");
	}
}

void proxy_init(struct function *function)
{
	memcpy(&function->config[PCI_VENDOR_ID], &function->vendor, 2);
	memcpy(&function->config[PCI_DEVICE_ID], &function->device, 2);
	memcpy(&function->config[PCI_CLASS_DEVICE], &function->class, 2);
	function->config[PCI_INTERRUPT_PIN] = 1;
}

static uint8_t writable_bits(const struct function *function, uint32_t offset)
{
	uint32_t bar = (offset - PCI_BASE_ADDRESS_0) / 4;

	if (bar < NR_BARS)
		return -function->bar_sizes[bar] >> 8 * (offset % 4);
	return offset == PCI_COMMAND || offset == PCI_INTERRUPT_LINE ? 0xff : 0;
}

static uint32_t config_access(struct function *function, const struct message *message)
{
	bool write = message->head.command == CONFIG_WRITE;
	uint32_t value = 0;

	if (function->vanished && *function->vanished)
		return UINT32_MAX;
	for (int i = 0; i < message->config.size; i++) {
		uint8_t offset = message->config.offset + i;
		uint8_t mask = write ? writable_bits(function, offset) : 0;
		uint8_t *byte = &function->config[offset];

		*byte = (*byte & ~mask) | (message->config.value >> 8 * i & mask);
		value |= (uint32_t)*byte << 8 * i;
	}
	if (write && message->config.offset == CONFIG_RESET && function->reset)
		function->reset(function->owner);
	return value;
}

static uint64_t bar_access(struct function *function, const struct message *message)
{
	for (size_t bar = 0; bar < NR_BARS; bar++) {
		struct access access = {
			.write	= message->head.command == BAR_WRITE,
			.value	= message->bar.value,
			.size	= message->bar.size,
		};
		uint32_t base;

		memcpy(&base, &function->config[PCI_BASE_ADDRESS_0 + 4 * bar], 4);
		access.offset = message->bar.address - base;
		if (access.offset < function->bar_sizes[bar] &&
		    access.offset + access.size <= function->bar_sizes[bar])
			return function->access(function->owner, bar, &access);
	}
	errx(1, "access at %#" PRIx64 " is in no BAR", message->bar.address);
}

static bool receive(int socket, struct message *message, int *fds, size_t *nr_fds)
{
	union {
		struct cmsghdr head;
		char bytes[CMSG_SPACE(MAX_REGIONS * sizeof(int))];
	} control;
	struct iovec head = { &message->head, sizeof(message->head) };
	struct msghdr header = {
		.msg_iov = &head, .msg_iovlen = 1,
		.msg_control = &control, .msg_controllen = sizeof(control),
	};
	size_t size;

	if (recvmsg(socket, &header, MSG_WAITALL) != sizeof(message->head))
		return false;
	*nr_fds = header.msg_controllen ? (control.head.cmsg_len - CMSG_LEN(0)) / sizeof(int) : 0;
	memcpy(fds, CMSG_DATA(&control.head), *nr_fds * sizeof(int));

	size = message->head.size;
	if (size > sizeof(message->map))
		errx(1, "QEMU sent %zu bytes: it speaks another version of the protocol", size);
	return !size || recv(socket, &message->map, size, MSG_WAITALL) == (ssize_t)size;
}

bool proxy_serve(struct function *function)
{
	struct message message = {}, answer = { .head = { REPLY, sizeof(answer.reply) } };
	int fds[MAX_REGIONS];
	size_t nr_fds;

	if (!receive(function->socket, &message, fds, &nr_fds))
		return false;

	switch (message.head.command) {
	case MEMORY_MAP:
	case INTERRUPTS:
		if (message.head.command == MEMORY_MAP)
			map_memory(&message, fds, nr_fds);
		while (nr_fds--)
			close(fds[nr_fds]);
		return true;
	case CONFIG_WRITE:
	case CONFIG_READ:
		answer.reply = config_access(function, &message);
		break;
	case BAR_WRITE:
	case BAR_READ:
		answer.reply = bar_access(function, &message);
		break;
	case RESET:
		if (function->reset)
			function->reset(function->owner);
		break;
	default:
		errx(1, "QEMU sent the unknown command %d", message.head.command);
	}
	return send(function->socket, &answer, sizeof(answer.head) + sizeof(answer.reply),
		    MSG_NOSIGNAL) > 0;
}
