// SPDX-License-Identifier: MIT
/*
 * Command processors, copy engines and a scheduler that pass amdgpu's ring and
 * fence tests. They store single values and skip all other work. They raise no
 * interrupt: amdgpu's fence timer finds the results.
 */
#include "bringup.h"

#define ADDRESS_MASK	((1ULL << 48) - 1)
#define UCONFIG_START	0xc000
#define SCRATCH_REG0	0xc040
#define XCC_DOORBELLS	0x100	/* in bytes */
#define MAX_RING_ORDER	20	/* far beyond amdgpu's */
#define MES_PACKET	64	/* dwords; of other packets we need only 6 */

/* A queue descriptor holds copies of the queue's registers. */
#define MQD_REGISTERS	128
#define MQD_LENGTH	18

enum {
	CP_NOP = 0x10, CP_WRITE_DATA = 0x37, CP_INDIRECT_BUFFER = 0x3f,
	CP_EVENT_WRITE_EOP = 0x47, CP_RELEASE_MEM = 0x49, CP_SET_UCONFIG_REG = 0x79,
	CP_MAP_QUEUES = 0xa2,
};

enum {
	SDMA_NOP, SDMA_COPY, SDMA_WRITE, SDMA_INDIRECT = 4, SDMA_FENCE, SDMA_TRAP,
	SDMA_POLL = 8, SDMA_COND_EXE, SDMA_FILL = 11, SDMA_SRBM_WRITE = 14, SDMA_GCR = 17,
};

/* Dwords after the header. Later engines append more: amdgpu's zeros there pass for NOPs. */
static const uint8_t sdma_operands[256] = {
	[SDMA_COPY] = 6, [SDMA_WRITE] = 4, [SDMA_INDIRECT] = 3, [SDMA_FENCE] = 3,
	[SDMA_POLL] = 5, [SDMA_COND_EXE] = 4, [SDMA_FILL] = 4, [SDMA_SRBM_WRITE] = 2,
	[SDMA_GCR] = 4,
};

enum { MES_SET_HW_RSRC, MES_ADD_QUEUE = 2, MES_REMOVE_QUEUE, MES_QUERY = 11, MES_MISC = 14 };

/* Where a request says how to acknowledge it: before gfx12, and from it on. */
static const uint8_t mes_status[256][2] = {
	[MES_SET_HW_RSRC] = { 50, 50 }, [MES_ADD_QUEUE] = { 37, 38 },
	[MES_REMOVE_QUEUE] = { 5, 6 }, [MES_QUERY] = { 2, 2 }, [MES_MISC] = { 2, 2 },
};

/* The packets that are left in a ring or an indirect buffer, in dwords. */
struct stream {
	uint64_t base;
	uint32_t position, left, mask;
	uint32_t *registers;		/* of the XCC that runs them */
};

#define for_each_ring(r, gpu) \
	for (const struct ring *(r) = board_of((gpu)->chip)->platform->rings; (r)->engine; (r)++)

static uint64_t pair(uint32_t lo, uint32_t hi)
{
	return lo | (uint64_t)hi << 32;
}

/* amdgpu numbers the live XCCs from 0. Returns NULL past the last. */
static uint32_t *registers_of(struct gpu *gpu, unsigned int logical_xcc)
{
	for (size_t xcc = 0; xcc < gpu->chip->xccs; xcc++)
		if ((live_xccs(gpu) & BIT(xcc)) && !logical_xcc--)
			return &gpu->storage[xcc * XCC_DWORDS];
	return NULL;
}

/* VRAM is at the start of the GPU's addresses; the GART maps guest memory. */
static uint32_t *dword_at(struct gpu *gpu, uint64_t address)
{
	const struct platform *platform = board_of(gpu->chip)->platform;
	const uint32_t *registers = registers_of(gpu, 0);
	const uint32_t *table = &registers[platform->gart_table];
	const uint32_t *start = &registers[platform->gart_start];
	uint64_t slot, entry;

	address &= ADDRESS_MASK & ~3ULL;
	if (address < VRAM_BYTES)
		return (uint32_t *)&gpu->vram[address];

	if (gpu->chip->generation < GFX9)
		slot = ((uint64_t)*table << 12) + 8 * ((address >> 12) - *start);
	else
		slot = (pair(table[0], table[1]) & ~0xfffULL) +
		       8 * ((address >> 12) - pair(start[0], start[1]));
	if (slot >= VRAM_BYTES)
		return NULL;
	entry = *(uint64_t *)&gpu->vram[slot];
	if (!(entry & 1))
		return NULL;
	return guest_memory((entry & ADDRESS_MASK & ~0xfffULL) | (address & 0xfff), 4);
}

static uint32_t load(struct gpu *gpu, uint64_t base, uint32_t index)
{
	const uint32_t *dword = dword_at(gpu, base + 4ULL * index);

	return dword ? *dword : 0;
}

static void store(struct gpu *gpu, uint32_t lo, uint32_t hi, uint32_t value)
{
	uint32_t *dword = dword_at(gpu, pair(lo, hi));

	if (dword)
		*dword = value;
}

static void indirect_buffer(const uint32_t *p, struct stream *call)
{
	*call = (struct stream){ pair(p[1], p[2]), 0, p[3] & 0xfffff, ~0U, call->registers };
}

/* Load a queue's registers from its descriptor, if it is one of ours. */
static bool map_queue(struct gpu *gpu, uint32_t doorbell, uint64_t descriptor)
{
	for_each_ring(ring, gpu) {
		if (!ring->mapped || ring->doorbell != doorbell)
			continue;
		for (uint32_t i = 0; i < MQD_LENGTH; i++)
			gpu->storage[ring->mapped + i] = load(gpu, descriptor, MQD_REGISTERS + i);
		return true;
	}
	return false;
}

/* Run the packet @p and return its length. An indirect buffer is left in @call. */
static uint32_t cp_packet(struct gpu *gpu, const uint32_t *p, struct stream *call)
{
	uint32_t opcode = p[0] >> 8 & 0xff, count = p[0] >> 16 & 0x3fff;

	if (p[0] >> 30 != 3 || (opcode == CP_NOP && count == 0x3fff))
		return 1;
	if (opcode == CP_SET_UCONFIG_REG && UCONFIG_START + p[1] == SCRATCH_REG0)
		call->registers[SCRATCH_REG0] = p[2];
	else if ((opcode == CP_WRITE_DATA && (p[1] >> 8 & 0xf)) || opcode == CP_EVENT_WRITE_EOP)
		store(gpu, p[2], p[3], p[4]);
	else if (opcode == CP_WRITE_DATA && p[2] == SCRATCH_REG0)
		call->registers[SCRATCH_REG0] = p[4];
	else if (opcode == CP_RELEASE_MEM)
		store(gpu, p[3], p[4], p[5]);
	else if (opcode == CP_INDIRECT_BUFFER)
		indirect_buffer(p, call);
	else if (opcode == CP_MAP_QUEUES)
		map_queue(gpu, p[2], pair(p[3], p[4]));
	return count + 2;
}

static uint32_t sdma_packet(struct gpu *gpu, const uint32_t *p, struct stream *call)
{
	uint32_t opcode = p[0] & 0xff;

	if (opcode == SDMA_NOP)
		return 1 + (p[0] >> 16 & 0x3fff);
	if (opcode == SDMA_WRITE)
		store(gpu, p[1], p[2], p[4]);
	else if (opcode == SDMA_FENCE)
		store(gpu, p[1], p[2], p[3]);
	else if (opcode == SDMA_INDIRECT)
		indirect_buffer(p, call);
	return 1 + sdma_operands[opcode];
}

static uint32_t mes_packet(struct gpu *gpu, const uint32_t *p, struct stream *call)
{
	uint32_t opcode = p[0] >> 4 & 0xff;
	const uint32_t *status = &p[mes_status[opcode][gpu->chip->generation >= GFX12]];

	/* The ring is padded with the command processor's NOPs. */
	if (p[0] >> 30 == 3)
		return cp_packet(gpu, p, call);
	/* The queues of amdgpu's self-test get no answer, which ends it early. */
	if (opcode == MES_ADD_QUEUE && !map_queue(gpu, 4 * p[18], pair(p[20], p[21])))
		return MES_PACKET;
	if (status != p)
		store(gpu, status[0], status[1], status[2]);
	return MES_PACKET;
}

static void step(struct gpu *gpu, enum engine engine, struct stream *stream, struct stream *call)
{
	static uint32_t (*const packet[])(struct gpu *, const uint32_t *, struct stream *) = {
		[CP] = cp_packet, [SDMA] = sdma_packet, [MES] = mes_packet,
	};
	uint32_t p[MES_PACKET] = {}, length;

	for (uint32_t i = 0; i < (engine == MES ? MES_PACKET : 6); i++)
		p[i] = load(gpu, stream->base, (stream->position + i) & stream->mask);
	length = packet[engine](gpu, p, call);
	stream->position += length;
	stream->left -= length < stream->left ? length : stream->left;
}

/* A copy engine's pointers count bytes. */
static void run(struct gpu *gpu, const struct ring *ring, uint32_t *registers,
		uint32_t write_pointer)
{
	uint32_t control = registers[ring->control];
	uint32_t *read_pointer = &registers[ring->read_pointer];
	uint32_t unit = ring->engine == SDMA ? 4 : 1;
	uint32_t order = ring->engine == SDMA ? control >> 1 & 0x1f : (control & 0x1f) + 1;
	struct stream call = { .registers = registers }, nested = call, stream = {
		.base = pair(registers[ring->base_lo], registers[ring->base_hi]) << 8,
		.position = *read_pointer / unit,
		.mask = (1ULL << order) - 1,
	};

	if (order > MAX_RING_ORDER)
		return;
	stream.left = (write_pointer / unit - stream.position) & stream.mask;
	while (stream.left) {
		step(gpu, ring->engine, &stream, &call);
		while (call.left)
			step(gpu, ring->engine, &call, &nested);
	}
	*read_pointer = (stream.position & stream.mask) * unit;
}

/* Each XCC has a command processor of its own; the other engines are in none. */
static bool in_every_xcc(const struct gpu *gpu, const struct ring *ring)
{
	return ring->engine == CP && gpu->chip->xccs > 1;
}

void rings_written(struct gpu *gpu, uint32_t reg)
{
	for_each_ring(ring, gpu) {
		uint32_t first = in_every_xcc(gpu, ring) ? reg - reg % XCC_DWORDS : 0;

		/* amdgpu writes this only when it stops a ring or starts it over. */
		if (reg == first + ring->control)
			gpu->storage[first + ring->read_pointer] = 0;
		if (reg && reg == ring->write_pointer)
			run(gpu, ring, gpu->storage, gpu->storage[reg]);
	}
}

void rings_doorbell(struct gpu *gpu, uint32_t offset, uint64_t position)
{
	uint32_t *xcc = registers_of(gpu, offset / XCC_DOORBELLS);

	if (!board_of(gpu->chip))
		return;
	for_each_ring(ring, gpu) {
		if (!in_every_xcc(gpu, ring) && offset == ring->doorbell)
			run(gpu, ring, gpu->storage, position);
		if (in_every_xcc(gpu, ring) && xcc && offset % XCC_DOORBELLS == ring->doorbell)
			run(gpu, ring, xcc, position);
	}
}
