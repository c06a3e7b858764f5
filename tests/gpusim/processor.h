/* SPDX-License-Identifier: MIT */
/* A ring at work, and what the engines that run its packets offer each other. */
#ifndef GPUSIM_PROCESSOR_H
#define GPUSIM_PROCESSOR_H

#include "bringup.h"
#include "vm.h"

#define MAX_STREAMS	3	/* the ring, an indirect buffer, and one that it calls */
#define PACKET_HEAD	4	/* dwords that tell any packet's length */
#define MQD_LENGTH	18

/* A queue's own registers, from COMPUTE_DISPATCH_INITIATOR on. */
#define NR_COMPUTE_REGISTERS	0x80

/* The packets that are left in a ring or an indirect buffer, in dwords. */
struct stream {
	uint64_t base;
	uint32_t position, left, mask;
	unsigned int vmid;
};

/* What runs one ring. */
struct processor {
	struct gpu *gpu;
	const struct ring *ring;
	int xcc;
	uint32_t *registers;			/* of that XCC */
	uint32_t descriptor[MQD_LENGTH];	/* a mapped ring's registers */

	struct stream streams[MAX_STREAMS];
	unsigned int depth;			/* of the stream that is running */
	bool refused;				/* the rest of the client's buffer is skipped */
	bool waiting;				/* the last packet is to be tried again */

	uint32_t compute[NR_COMPUTE_REGISTERS];
	uint64_t indirect_base;			/* from SET_BASE */
	struct dispatch *dispatch;		/* that is running */
};

struct decoder {
	uint32_t (*length)(const struct processor *proc, const uint32_t *head);
	void (*run)(struct processor *proc, const uint32_t *packet, uint32_t length);
};

/* packets_cp.c, packets_sdma.c and packets_mes.c */
extern const struct decoder cp_decoder, sdma_decoder, mes_decoder;

/* processor.c. A client's bad access is refused, and the kernel's does nothing. */
struct vm proc_vm(const struct processor *proc);
struct queue proc_queue(const struct processor *proc);
__attribute__((format(printf, 2, 3)))
void proc_refuse(struct processor *proc, const char *format, ...);
void *proc_memory(struct processor *proc, uint64_t address, enum permission permission);
uint32_t proc_load(struct processor *proc, uint64_t address);
void proc_store(struct processor *proc, uint64_t address, const void *data, size_t size);
void proc_copy(struct processor *proc, uint64_t to, uint64_t from, size_t size);
void proc_fill(struct processor *proc, uint64_t to, uint32_t pattern, size_t size);
void proc_write_register(struct processor *proc, uint32_t reg, uint32_t value);
void proc_call(struct processor *proc, uint64_t base, uint32_t length, unsigned int vmid);
void proc_stop(struct processor *proc);
enum progress proc_run(struct processor *proc);

/* rings.c */
bool rings_map(struct processor *mapper, uint32_t doorbell, uint64_t descriptor);

#endif
