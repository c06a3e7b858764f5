// SPDX-License-Identifier: MIT
/*
 * The command processor's packets. The layouts are those of amdgpu's cikd.h,
 * soc15d.h and nvd.h, and of PAL's PM4 headers. A packet has done all its work
 * before the next begins, so those that only wait for earlier ones do nothing.
 */
#include <inttypes.h>

#include "dispatch.h"
#include "l2.h"

#define ONE_DWORD_NOP	0xffff1000
#define UCONFIG_START	0xc000
#define COMPUTE_START	0x200	/* among the SH registers */
#define NR_SH_REGISTERS	0x400

#define IB_CHAIN	BIT(20)
#define ONE_ADDRESS	BIT(16)	/* in WRITE_DATA */
#define COPY_64_BITS	BIT(16)
#define WAIT_ON_MEMORY	BIT(4)
#define CLOCK_PERIOD	10	/* nanoseconds */

/* The sources and destinations of WRITE_DATA and COPY_DATA */
enum { SEL_REGISTER, SEL_MEMORY, SEL_L2, SEL_IMMEDIATE = 5, SEL_CLOCK = 9 };
#define SEL_MEMORY_ASYNC	5

/* Those of DMA_DATA */
enum { DMA_MEMORY, DMA_GDS, DMA_DATA, DMA_NOWHERE = DMA_DATA, DMA_L2 };

/* What an event at the end of the pipe writes */
enum { SEND_NOTHING, SEND_32_BITS, SEND_64_BITS, SEND_CLOCK };

enum { PERFCOUNTER_START = 0x17, PERFCOUNTER_STOP };

static uint64_t clock_now(void)
{
	return monotonic_ns() / CLOCK_PERIOD;
}

static void store_aligned(struct processor *proc, uint64_t address, uint64_t value, size_t size)
{
	if (address % size)
		proc_refuse(proc, "a packet writes %zu bytes at %#" PRIx64 ", which is unaligned",
			     size, address);
	proc_store(proc, address, &value, size);
}

static void set_sh(struct processor *proc, uint32_t reg, uint32_t value)
{
	if (reg >= NR_SH_REGISTERS)
		proc_refuse(proc, "SET_SH_REG has no register at offset %#x", reg);
	else if (reg - COMPUTE_START < NR_COMPUTE_REGISTERS)
		proc->compute[reg - COMPUTE_START] = value;
	if (reg == COMPUTE_START + PERFCOUNT_ENABLE)
		window_enable(proc->gpu, proc->xcc, proc_queue(proc), value & 1);
}

static void set_sh_reg(struct processor *proc, const uint32_t *p, uint32_t length)
{
	for (uint32_t i = 2; i < length; i++)
		set_sh(proc, field(p[1], 15, 0) + i - 2, p[i]);
}

static void set_sh_reg_pairs(struct processor *proc, const uint32_t *p, uint32_t length)
{
	for (uint32_t i = 1; i + 1 < length; i += 2)
		set_sh(proc, field(p[i], 15, 0), p[i + 1]);
}

static void set_uconfig_reg(struct processor *proc, const uint32_t *p, uint32_t length)
{
	for (uint32_t i = 2; i < length; i++)
		proc_write_register(proc, UCONFIG_START + field(p[1], 15, 0) + i - 2, p[i]);
}

static void set_base(struct processor *proc, const uint32_t *p, uint32_t length)
{
	proc->indirect_base = pair(p[2], p[3]);
}

static void dispatch_direct(struct processor *proc, const uint32_t *p, uint32_t length)
{
	dispatch_begin(proc, &p[1], p[4]);
}

/* A compute ring gives the address of the sizes, and the graphics ring an offset. */
static void dispatch_indirect(struct processor *proc, const uint32_t *p, uint32_t length)
{
	uint64_t address = length > 3 ? pair(p[1], p[2]) : proc->indirect_base + p[1];
	uint32_t sizes[3];

	for (size_t i = 0; i < ARRAY_SIZE(sizes); i++)
		sizes[i] = proc_load(proc, address + 4 * i);
	dispatch_begin(proc, sizes, p[length - 1]);
}

/* Only the kernel chooses the VMID. A chained buffer takes the place of its caller. */
static void indirect_buffer(struct processor *proc, const uint32_t *p, uint32_t length)
{
	unsigned int vmid = proc->depth ? proc_vm(proc).vmid : field(p[3], 27, 24);

	if (proc->depth && (p[3] & IB_CHAIN))
		proc->depth--;
	proc_call(proc, pair(p[1] & ~3U, p[2]), field(p[3], 19, 0), vmid);
}

static void write_data(struct processor *proc, const uint32_t *p, uint32_t length)
{
	for (uint32_t i = 4; i < length; i++) {
		uint32_t offset = p[1] & ONE_ADDRESS ? 0 : i - 4;

		if (field(p[1], 11, 8) == SEL_REGISTER)
			proc_write_register(proc, p[2] + offset, p[i]);
		else
			store_aligned(proc, pair(p[2], p[3]) + 4ULL * offset, p[i], 4);
	}
}

static void copy_data(struct processor *proc, const uint32_t *p, uint32_t length)
{
	uint32_t from = field(p[1], 3, 0), to = field(p[1], 11, 8);
	size_t size = p[1] & COPY_64_BITS ? 8 : 4;
	uint64_t source = pair(p[2], p[3]), target = pair(p[4], p[5]);

	if (to != SEL_MEMORY && to != SEL_L2 && to != SEL_MEMORY_ASYNC)
		proc_refuse(proc, "the model has no destination %u for COPY_DATA", to);
	else if (from == SEL_MEMORY || from == SEL_L2)
		proc_copy(proc, target, source, size);
	else if (from == SEL_IMMEDIATE || from == SEL_CLOCK)
		store_aligned(proc, target, from == SEL_CLOCK ? clock_now() : source, size);
	else
		proc_refuse(proc, "the model has no source %u for COPY_DATA", from);
}

static void dma_data(struct processor *proc, const uint32_t *p, uint32_t length)
{
	uint32_t from = field(p[1], 30, 29), to = field(p[1], 21, 20);
	uint32_t size = field(p[6], proc->gpu->chip->generation < GFX9 ? 20 : 25, 0);

	if (from == DMA_GDS || to == DMA_GDS)
		proc_refuse(proc, "the model has no GDS for DMA_DATA");
	else if (to != DMA_NOWHERE && from == DMA_DATA)
		proc_fill(proc, pair(p[4], p[5]), p[2], size);
	else if (to != DMA_NOWHERE)
		proc_copy(proc, pair(p[4], p[5]), pair(p[2], p[3]), size);
}

/* Only a client's wait on memory can block. What the others wait for is done already. */
static void wait_reg_mem(struct processor *proc, const uint32_t *p, uint32_t length)
{
	if (proc_vm(proc).vmid && (p[1] & WAIT_ON_MEMORY)) {
		uint32_t value = proc_load(proc, pair(p[2], p[3])) & p[5], goal = p[4];
		const bool met[8] = {
			true, value < goal, value <= goal, value == goal, value != goal,
			value >= goal, value > goal,
		};

		proc->waiting = !proc->refused && !met[field(p[1], 2, 0)];
	}
}

static void event_write(struct processor *proc, const uint32_t *p, uint32_t length)
{
	if (field(p[1], 5, 0) == PERFCOUNTER_START)
		window_start(proc->gpu, proc->xcc, proc_queue(proc));
	else if (field(p[1], 5, 0) == PERFCOUNTER_STOP)
		window_stop(proc->gpu, proc->xcc, proc_queue(proc));
}

static void acquire_mem(struct processor *proc, const uint32_t *p, uint32_t length)
{
	l2_invalidate(proc->gpu);
}

static void end_of_pipe(struct processor *proc, uint32_t selects, uint64_t address, uint64_t value)
{
	uint32_t send = field(selects, 31, 29), interrupt = field(selects, 25, 24);

	l2_invalidate(proc->gpu);
	if (send != SEND_NOTHING)
		store_aligned(proc, address, send >= SEND_CLOCK ? clock_now() : value,
			      send == SEND_32_BITS ? 4 : 8);
	if (interrupt == 1 || interrupt == 2)
		proc->gpu->engines.interrupt = true;
}

static void event_write_eop(struct processor *proc, const uint32_t *p, uint32_t length)
{
	end_of_pipe(proc, p[3], pair(p[2], field(p[3], 15, 0)), pair(p[4], p[5]));
}

static void release_mem(struct processor *proc, const uint32_t *p, uint32_t length)
{
	end_of_pipe(proc, p[2], pair(p[3], p[4]), pair(p[5], p[6]));
}

static void map_queues(struct processor *proc, const uint32_t *p, uint32_t length)
{
	proc_refuse(proc, "MAP_QUEUES is the kernel's");
	if (!proc->refused)
		rings_map(proc, 4 * field(p[2], 22, 2), pair(p[3], p[4]));
}

#define GRAPHICS_ONLY	true

static const struct packet {
	const char *name;
	uint32_t length;	/* at least */
	void (*run)(struct processor *proc, const uint32_t *p, uint32_t length);
	bool graphics_only;
	enum generation since;
} packets[256] = {
	[0x10] = { "NOP", 1 },
	[0x11] = { "SET_BASE", 4, set_base },
	[0x12] = { "CLEAR_STATE", 2 },
	[0x15] = { "DISPATCH_DIRECT", 5, dispatch_direct },
	[0x16] = { "DISPATCH_INDIRECT", 3, dispatch_indirect },
	[0x28] = { "CONTEXT_CONTROL", 3 },
	[0x37] = { "WRITE_DATA", 5, write_data },
	[0x3c] = { "WAIT_REG_MEM", 7, wait_reg_mem },
	[0x3f] = { "INDIRECT_BUFFER", 4, indirect_buffer },
	[0x40] = { "COPY_DATA", 6, copy_data },
	[0x42] = { "PFP_SYNC_ME", 2, NULL, GRAPHICS_ONLY },
	[0x43] = { "SURFACE_SYNC", 5, acquire_mem },
	[0x46] = { "EVENT_WRITE", 2, event_write },
	[0x47] = { "EVENT_WRITE_EOP", 6, event_write_eop, GRAPHICS_ONLY },
	[0x49] = { "RELEASE_MEM", 7, release_mem },
	[0x50] = { "DMA_DATA", 7, dma_data },
	[0x58] = { "ACQUIRE_MEM", 7, acquire_mem },
	[0x68] = { "SET_CONFIG_REG", 3 },
	[0x69] = { "SET_CONTEXT_REG", 3, NULL, GRAPHICS_ONLY },
	[0x76] = { "SET_SH_REG", 3, set_sh_reg },
	[0x79] = { "SET_UCONFIG_REG", 3, set_uconfig_reg },
	[0x7a] = { "SET_UCONFIG_REG_INDEX", 3, set_uconfig_reg, .since = GFX9 },
	[0x9b] = { "SET_SH_REG_INDEX", 3, set_sh_reg, .since = GFX8 },
	[0xa2] = { "MAP_QUEUES", 7, map_queues },
	[0xba] = { "SET_SH_REG_PAIRS", 3, set_sh_reg_pairs, .since = GFX11 },
};

static uint32_t cp_length(const struct processor *proc, const uint32_t *p)
{
	if (p[0] >> 30 != 3 || (p[0] & ~0xffU) == ONE_DWORD_NOP)
		return 1;
	return field(p[0], 29, 16) + 2;
}

/* The kernel's other packets are skipped. Type 2 is padding. */
static void cp_run(struct processor *proc, const uint32_t *p, uint32_t length)
{
	const struct packet *packet = &packets[field(p[0], 15, 8)];

	if (p[0] >> 30 == 2)
		return;
	if (p[0] >> 30 != 3)
		proc_refuse(proc, "0x%08x is not the header of a packet", p[0]);
	else if (!packet->name)
		proc_refuse(proc, "the model knows no packet %#04x", field(p[0], 15, 8));
	else if (proc->gpu->chip->generation < packet->since)
		proc_refuse(proc, "%s has no %s", proc->gpu->chip->name, packet->name);
	else if (packet->graphics_only && proc->ring->engine != GRAPHICS)
		proc_refuse(proc, "%s needs the graphics ring", packet->name);
	else if (length < packet->length)
		proc_refuse(proc, "%s has %u dwords, and needs %u", packet->name, length,
			     packet->length);
	else if (packet->run)
		packet->run(proc, p, length);
}

const struct decoder cp_decoder = { cp_length, cp_run };
