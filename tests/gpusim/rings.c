// SPDX-License-Identifier: MIT
/*
 * A command processor that passes amdgpu's ring and fence tests. It runs the
 * kernel queue and the graphics ring, and raises no interrupt: amdgpu's fence
 * timer finds the results.
 */
#include "gpu.h"

/* Register numbers are dwords here, as in packets. */
#define FB_LOCATION_BASE	0x1a82c
#define PAGE_TABLE_BASE		0x28eb
#define PAGE_TABLE_START	0x290b
#define UCONFIG_START		0xc000

#define OP_NOP			0x10
#define OP_WRITE_DATA		0x37
#define OP_INDIRECT_BUFFER	0x3f
#define OP_RELEASE_MEM		0x49
#define OP_SET_UCONFIG_REG	0x79

#define ADDRESS_MASK		((1ULL << 48) - 1)

static const struct ring {
	uint32_t doorbell;
	uint32_t base_lo, base_hi, control, report;
} rings[] = {
	{ 0x000, 0x324d, 0x324e, 0x3256, 0x3250 },	/* kernel queue */
	{ 0x458, 0x3040, 0x30b1, 0x3041, 0x3043 },	/* graphics */
};

/* Packets in a ring or an indirect buffer; positions wrap by @mask. */
struct stream {
	uint64_t base, position, end, mask;
};

static uint64_t pair(uint32_t lo, uint32_t hi)
{
	return lo | (uint64_t)hi << 32;
}

static uint64_t reg_pair(const struct gpu *gpu, uint32_t reg)
{
	return pair(gpu->storage[reg], gpu->storage[reg + 1]);
}

/* A GPU address is in VRAM, or reaches guest memory through the GART. */
static uint32_t *dword_at(struct gpu *gpu, uint64_t address)
{
	uint64_t vram = (uint64_t)gpu->storage[FB_LOCATION_BASE] << 24;
	uint64_t page, slot, entry;

	address &= ADDRESS_MASK & ~3ULL;
	if (address - vram < VRAM_BYTES)
		return (uint32_t *)&gpu->vram[address - vram];

	page = (address >> 12) - reg_pair(gpu, PAGE_TABLE_START);
	slot = (reg_pair(gpu, PAGE_TABLE_BASE) & ~0xfffULL) + 8 * page;
	if (slot >= VRAM_BYTES)
		return NULL;
	entry = *(uint64_t *)&gpu->vram[slot];
	if (!(entry & 1))
		return NULL;
	return guest_memory((entry & ADDRESS_MASK & ~0xfffULL) | (address & 0xfff), 4);
}

static void store(struct gpu *gpu, uint64_t address, uint32_t value)
{
	uint32_t *dword = dword_at(gpu, address);

	if (dword)
		*dword = value;
}

/* Run packets up to the next indirect buffer, which is returned in @call. */
static bool run(struct gpu *gpu, struct stream *stream, struct stream *call)
{
	while (stream->position < stream->end) {
		uint32_t p[8], opcode, count;

		for (size_t i = 0; i < ARRAY_SIZE(p); i++) {
			const uint32_t *dword =
				dword_at(gpu, stream->base + 4 * ((stream->position + i) &
								  stream->mask));

			p[i] = dword ? *dword : 0;
		}
		opcode = p[0] >> 8 & 0xff;
		count = p[0] >> 16 & 0x3fff;
		if (p[0] >> 30 != 3 || (opcode == OP_NOP && count == 0x3fff)) {
			stream->position++;
			continue;
		}
		stream->position += count + 2;

		if (opcode == OP_SET_UCONFIG_REG) {
			gpu->storage[UCONFIG_START + (p[1] & 0xffff)] = p[2];
		} else if (opcode == OP_WRITE_DATA && (p[1] >> 8 & 0xf)) {
			store(gpu, pair(p[2], p[3]), p[4]);
		} else if (opcode == OP_RELEASE_MEM) {
			store(gpu, pair(p[3], p[4]), p[5]);
		} else if (opcode == OP_INDIRECT_BUFFER) {
			*call = (struct stream){ pair(p[1], p[2]), 0, p[3] & 0xfffff, ~0ULL };
			return true;
		}
	}
	return false;
}

void rings_doorbell(struct gpu *gpu, uint32_t offset, uint64_t position)
{
	for (size_t i = 0; i < ARRAY_SIZE(rings); i++) {
		const struct ring *ring = &rings[i];
		uint64_t *done = &gpu->ring_positions[i];
		struct stream stream, call, nested;

		if (ring->doorbell != offset)
			continue;
		stream = (struct stream){
			.base = pair(gpu->storage[ring->base_lo], gpu->storage[ring->base_hi]) << 8,
			/* A driver that binds again starts over. */
			.position = position < *done ? 0 : *done,
			.end = position,
			.mask = (2ULL << (gpu->storage[ring->control] & 0x1f)) - 1,
		};
		while (run(gpu, &stream, &call))
			run(gpu, &call, &nested);
		*done = position;
		store(gpu, reg_pair(gpu, ring->report), position & stream.mask);
	}
}
