// SPDX-License-Identifier: MIT
/*
 * gpusim-host: the model's process. It serves one PCI function for each GPU
 * and one for the mailbox, until QEMU goes away.
 */
#include <err.h>
#include <getopt.h>
#include <limits.h>
#include <poll.h>
#include <stdlib.h>
#include <string.h>
#include <sys/param.h>
#include <sys/socket.h>

#include "command.h"
#include "mailbox.h"
#include "proxy.h"

#define MAX_GPUS	16
#define INDEX_PATIENCE	10	/* seconds */

/* In milliseconds: the pause in the guest's accesses after which the rings go on. */
static const int pauses[] = { [IDLE] = 1000, [WAITING] = 10, [BUSY] = 1 };
#define ACCESSES_PER_SLICE	64	/* if there is no such pause */

#define EXIT_VIOLATION	3

enum { VRAM_BAR = 0, DOORBELL_BAR = 2, REGISTER_BAR = 5 };

static const char usage[] =
	"usage: gpusim-host --firmware DIRECTORY GPU...\n"
	"       gpusim-host --interrupts FD --socket FD... [--trace FILE] GPU...\n"
	"GPU is CHIP[,OPTION=VALUE]...; each takes a socket, and the mailbox takes the last.";

static struct gpu *gpus[MAX_GPUS + 1];
static struct function functions[MAX_GPUS + 1];

static uint64_t memory_access(void *memory, const struct access *access)
{
	uint64_t value = 0;

	if (access->write)
		memcpy((char *)memory + access->offset, &access->value, access->size);
	else
		memcpy(&value, (char *)memory + access->offset, access->size);
	return value;
}

static uint64_t gpu_bar_access(void *owner, unsigned int bar, const struct access *access)
{
	struct gpu *gpu = owner;

	if (bar == REGISTER_BAR)
		return gpu_access(gpu, access->write, access->offset, access->size, access->value);
	if (bar == VRAM_BAR)
		return memory_access(gpu->vram, access);
	if (gpu->bare)
		return board_access(gpu, access->write, access->offset, access->value);
	if (access->write)
		rings_doorbell(gpu, access->offset, access->value);
	return 0;
}

static void gpu_function_reset(void *owner)
{
	gpu_reset(owner);
}

static uint64_t mailbox_access(void *owner, unsigned int bar, const struct access *access)
{
	struct mailbox *box = owner;
	uint64_t value = memory_access(box, access);
	char request[sizeof(box->text) + 1] = "", *words[sizeof(request)];
	size_t count = 0;
	FILE *out;

	if (!access->write || access->offset != offsetof(struct mailbox, length))
		return value;

	memcpy(request, box->text, sizeof(box->text));
	for (size_t at = 0; at < box->length && at < sizeof(box->text);
	     at += strlen(request + at) + 1)
		words[count++] = request + at;
	words[count] = NULL;

	memset(box->text, 0, sizeof(box->text));
	out = fmemopen(box->text, sizeof(box->text), "w");
	if (!out)
		err(1, "mailbox");
	box->status = command_run(gpus, words, out);
	fclose(out);
	box->length = strnlen((char *)box->text, sizeof(box->text));
	return 0;
}

/* Under emulation the proxy passes on no interrupt, so each is a line for the guest's init. */
static void interrupt(struct gpu *gpu, int socket)
{
	char line[16];

	if (gpu->engines.interrupt)
		send(socket, line, snprintf(line, sizeof(line), "%u\n", gpu->number),
		     MSG_DONTWAIT | MSG_NOSIGNAL);
	gpu->engines.interrupt = false;
}

/* The guest stands still during an access, so accesses come before the rings' work. */
static void loop(struct pollfd *waits, unsigned int nr_gpus, int interrupts)
{
	unsigned int rounds = 0;
	int timeout = 0, ready;

	while ((ready = poll(waits, nr_gpus + 1, timeout)) >= 0) {
		bool works = !ready || !(++rounds % ACCESSES_PER_SLICE);
		enum progress progress = IDLE;

		for (unsigned int i = 0; i <= nr_gpus; i++)
			if (waits[i].revents && !proxy_serve(&functions[i]))
				return;
		for (unsigned int i = 0; i < nr_gpus; i++) {
			if (works)
				rings_work(gpus[i]);
			progress = MAX(progress, gpus[i]->engines.progress);
			interrupt(gpus[i], interrupts);
			gpu_check_index(gpus[i], INDEX_PATIENCE);
		}
		timeout = progress == BUSY && !ready ? 0 : pauses[progress];
	}
	err(1, "poll");
}

static void serve(const int *sockets, unsigned int nr_gpus, int interrupts)
{
	static struct mailbox box;
	struct pollfd waits[MAX_GPUS + 1];

	for (unsigned int i = 0; i < nr_gpus; i++)
		functions[i] = (struct function){
			.vendor = 0x1002, .device = gpus[i]->chip->device_id, .class = 0x0380,
			.bar_sizes = {
				[VRAM_BAR]	= VRAM_BYTES,
				[DOORBELL_BAR]	= DOORBELL_BYTES,
				[REGISTER_BAR]	= chip_register_bytes(gpus[i]->chip),
			},
			.owner = gpus[i], .access = gpu_bar_access, .reset = gpu_function_reset,
			.vanished = &gpus[i]->vanished,
		};
	functions[nr_gpus] = (struct function){
		.vendor = MAILBOX_VENDOR, .device = MAILBOX_DEVICE, .class = 0x0880,
		.bar_sizes = { sizeof(box) }, .owner = &box, .access = mailbox_access,
	};
	for (unsigned int i = 0; i <= nr_gpus; i++) {
		functions[i].socket = sockets[i];
		proxy_init(&functions[i]);
		waits[i] = (struct pollfd){ .fd = sockets[i], .events = POLLIN };
	}
	loop(waits, nr_gpus, interrupts);
}

int main(int argc, char **argv)
{
	static const struct option options[] = {
		{ "firmware", required_argument, NULL, 'f' },
		{ "interrupts", required_argument, NULL, 'i' },
		{ "socket", required_argument, NULL, 's' },
		{ "trace", required_argument, NULL, 't' },
		{}
	};
	int sockets[MAX_GPUS + 1] = {}, interrupts = -1, option, status = 0;
	unsigned int nr_sockets = 0, nr_gpus;
	const char *firmware = NULL;
	FILE *trace = NULL;
	uint64_t fd;

	while ((option = getopt_long(argc, argv, "", options, NULL)) != -1) {
		if (option == 'f') {
			firmware = optarg;
		} else if (option == 't' && !trace) {
			trace = fopen(optarg, "w");
			if (!trace)
				err(1, "%s", optarg);
		} else if (option == 'i' && parse_number(optarg, INT_MAX, &fd)) {
			interrupts = (int)fd;
		} else if (option == 's' && nr_sockets <= MAX_GPUS &&
			   parse_number(optarg, INT_MAX, &fd)) {
			sockets[nr_sockets++] = (int)fd;
		} else {
			errx(2, "%s", usage);
		}
	}
	nr_gpus = argc - optind;
	if (nr_gpus > MAX_GPUS)
		errx(2, "there is room for %d GPUs", MAX_GPUS);
	if (!nr_gpus || nr_sockets != (firmware ? 0 : nr_gpus + 1))
		errx(2, "%s", usage);

	for (unsigned int i = 0; i < nr_gpus; i++) {
		gpus[i] = gpu_create(i, argv[optind + i]);
		gpus[i]->trace = trace;
		gpus[i]->trace_number = nr_gpus > 1;
		if (firmware)
			firmware_write(gpus[i]->chip, firmware);
	}
	if (!firmware)
		serve(sockets, nr_gpus, interrupts);

	for (unsigned int i = 0; i < nr_gpus; i++) {
		gpu_check_index(gpus[i], 0);
		if (gpus[i]->violations)
			status = EXIT_VIOLATION;
	}
	if (trace && (ferror(trace) || fclose(trace)))
		err(1, "cannot write the trace");
	return status;
}
