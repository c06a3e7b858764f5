// SPDX-License-Identifier: MIT
/*
 * Command processors and copy engines that pass amdgpu's ring and fence tests.
 * They store single values and skip all other work. They raise no interrupt:
 * amdgpu's fence timer finds the results.
 */
#include "bringup.h"

#define ADDRESS_MASK	((1ULL << 48) - 1)
#define UCONFIG_START	0xc000

enum {
	CP_NOP = 0x10, CP_WRITE_DATA = 0x37, CP_INDIRECT_BUFFER = 0x3f,
	CP_EVENT_WRITE_EOP = 0x47, CP_RELEASE_MEM = 0x49, CP_SET_UCONFIG_REG = 0x79,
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

/* The packets that are left in a ring or an indirect buffer, in dwords. */
struct stream {
	uint64_t base;
	uint32_t position, left, mask;
};

static uint64_t pair(uint32_t lo, uint32_t hi)
{
	return lo | (uint64_t)hi << 32;
}

/* VRAM is at the start of the GPU's addresses; the GART maps guest memory. */
static uint32_t *dword_at(struct gpu *gpu, uint64_t address)
{
	const struct platform *platform = board_of(gpu->chip)->platform;
	const uint32_t *table = &gpu->storage[platform->gart_table];
	const uint32_t *start = &gpu->storage[platform->gart_start];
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

static void store(struct gpu *gpu, uint32_t lo, uint32_t hi, uint32_t value)
{
	uint32_t *dword = dword_at(gpu, pair(lo, hi));

	if (dword)
		*dword = value;
}

static struct stream indirect_buffer(const uint32_t *p)
{
	return (struct stream){ pair(p[1], p[2]), 0, p[3] & 0xfffff, ~0U };
}

/* Run the packet @p and return its length. An indirect buffer is left in @call. */
static uint32_t cp_packet(struct gpu *gpu, const uint32_t *p, struct stream *call)
{
	uint32_t opcode = p[0] >> 8 & 0xff, count = p[0] >> 16 & 0x3fff;

	if (p[0] >> 30 != 3 || (opcode == CP_NOP && count == 0x3fff))
		return 1;
	if (opcode == CP_SET_UCONFIG_REG)
		gpu->storage[UCONFIG_START + (p[1] & 0xffff)] = p[2];
	else if (opcode == CP_WRITE_DATA && (p[1] >> 8 & 0xf))
		store(gpu, p[2], p[3], p[4]);
	else if (opcode == CP_EVENT_WRITE_EOP)
		store(gpu, p[2], p[3], p[4]);
	else if (opcode == CP_RELEASE_MEM)
		store(gpu, p[3], p[4], p[5]);
	else if (opcode == CP_INDIRECT_BUFFER)
		*call = indirect_buffer(p);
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
		*call = indirect_buffer(p);
	return 1 + sdma_operands[opcode];
}

static void step(struct gpu *gpu, enum engine engine, struct stream *stream, struct stream *call)
{
	uint32_t p[6], length;

	for (size_t i = 0; i < ARRAY_SIZE(p); i++) {
		const uint32_t *dword =
			dword_at(gpu, stream->base + 4 * ((stream->position + i) & stream->mask));

		p[i] = dword ? *dword : 0;
	}
	length = engine == CP ? cp_packet(gpu, p, call) : sdma_packet(gpu, p, call);
	stream->position += length;
	stream->left -= length < stream->left ? length : stream->left;
}

/* A copy engine's pointers count bytes. */
static void run(struct gpu *gpu, const struct ring *ring, uint32_t write_pointer)
{
	uint32_t control = gpu->storage[ring->control];
	uint32_t *read_pointer = &gpu->storage[ring->read_pointer];
	uint32_t unit = ring->engine == SDMA ? 4 : 1;
	uint32_t order = ring->engine == SDMA ? control >> 1 & 0x1f : (control & 0x1f) + 1;
	struct stream call = {}, nested, stream = {
		.base = pair(gpu->storage[ring->base_lo], gpu->storage[ring->base_hi]) << 8,
		.position = *read_pointer / unit,
		.mask = (1ULL << order) - 1,
	};

	stream.left = (write_pointer / unit - stream.position) & stream.mask;
	while (stream.left) {
		step(gpu, ring->engine, &stream, &call);
		while (call.left)
			step(gpu, ring->engine, &call, &nested);
	}
	*read_pointer = (stream.position & stream.mask) * unit;
}

#define for_each_ring(r, board)							\
	for (const struct ring *(r) = (board)->platform->rings;			\
	     (r) < (board)->platform->rings + MAX_RINGS && (r)->engine; (r)++)

void rings_written(struct gpu *gpu, uint32_t reg)
{
	const struct board *board = board_of(gpu->chip);

	for_each_ring(ring, board) {
		/* amdgpu writes this only when it stops a ring or starts it over. */
		if (reg == ring->control)
			gpu->storage[ring->read_pointer] = 0;
		if (reg && reg == ring->write_pointer)
			run(gpu, ring, gpu->storage[reg]);
	}
}

void rings_doorbell(struct gpu *gpu, uint32_t offset, uint64_t position)
{
	const struct board *board = board_of(gpu->chip);

	if (!board)
		return;
	for_each_ring(ring, board)
		if (offset == ring->doorbell)
			run(gpu, ring, position);
}
