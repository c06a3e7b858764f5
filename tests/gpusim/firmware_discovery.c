// SPDX-License-Identifier: MIT
/*
 * The IP discovery table, in the layout of amdgpu's discovery.h: a chip's
 * blocks with their versions and register bases, and its topology.
 */
#include <string.h>

#include "bringup.h"

#define MAX_IP_BLOCKS	32
#define GC_ID		11

struct ip_entry {
	uint16_t id;
	uint8_t instance, nr_bases, major, minor, revision, harvested;
	uint32_t bases[NR_BASES];
};

struct table_info {
	uint16_t offset, checksum, size, padding;
};

struct discovery {
	uint32_t signature;
	uint16_t major, minor, checksum, size;
	struct table_info tables[6];
	struct {
		uint32_t signature;
		uint16_t version, size;
		uint32_t id;
		uint16_t nr_dies;
		struct { uint16_t id, offset; } dies[16];
		uint16_t padding;
		struct { uint16_t id, nr_entries; } die;
		struct ip_entry entries[MAX_IP_BLOCKS];
	} blocks;
	struct {
		uint32_t id;
		uint16_t major, minor;
		uint32_t size;
		/* In version 2, an array's CUs and an engine's arrays. */
		uint32_t ses, wgps, more_wgps;
		uint32_t rbs, tccs;
		uint32_t sizes[10];	/* which amdgpu only passes on */
		uint32_t scan_converters, shs, packers, gl2as;
	} graphics;
	struct {
		uint32_t signature, version, list[32];
	} harvest;
};

static uint16_t byte_sum(const struct discovery *table, size_t offset, size_t size)
{
	uint16_t sum = 0;

	for (size_t i = 0; i < size; i++)
		sum += ((const uint8_t *)table)[offset + i];
	return sum;
}

static struct table_info describe(const struct discovery *table, size_t offset, size_t size)
{
	return (struct table_info){ offset, byte_sum(table, offset, size), size };
}

#define DESCRIBE(table, member) \
	describe(table, offsetof(struct discovery, member), sizeof((table)->member))

/* Each instance's registers lie @stride after those of the one before. */
static void add_block(struct discovery *table, const struct ip_block *block,
		      unsigned int instances, uint32_t stride)
{
	for (unsigned int i = 0; i < instances; i++) {
		struct ip_entry *entry = &table->blocks.entries[table->blocks.die.nr_entries++];

		*entry = (struct ip_entry){ block->id, i, NR_BASES, block->major, block->minor,
					    block->revision };
		for (size_t base = 0; base < NR_BASES; base++)
			entry->bases[base] = block->bases[base] + i * stride;
	}
}

void discovery_build(const struct gpu *gpu, const struct platform *platform, uint8_t *image)
{
	const struct chip *chip = gpu->chip;
	const size_t summed = offsetof(struct discovery, size);
	bool wgps = chip_has_wgps(chip);
	struct discovery table = {
		.signature = 0x28211407, .major = 1, .size = sizeof(table),
		.blocks = {
			.signature = 0x53445049, .version = 2, .size = sizeof(table.blocks),
			.nr_dies = 1, .dies = { { 0, offsetof(struct discovery, blocks.die) } },
		},
		.graphics = {
			.id = 0x4347, .major = wgps ? 1 : 2, .size = sizeof(table.graphics),
			.ses		= chip->ses,
			.wgps		= wgps ? chip->cus / 2 : chip->cus,
			.more_wgps	= wgps ? 0 : chip->shs,
			.rbs		= chip->rbs * chip->shs,
			.tccs		= chip->tccs,
			.sizes		= { 256, 32, 32, 1792, 2048, 1, 64, 10, 32, 64 },
			.scan_converters = chip->shs,
			.shs		= chip->shs,
			.packers	= 1,
		},
		.harvest = { .signature = 0x56524148 },
	};
	const struct ip_block graphics = {
		GC_ID, chip->ip.major, chip->ip.minor, chip->ip.revision,
		{ wgps ? 0x1260 : 0x2000, 0xa000, 0x1c000, 0x2402c00 },
	};
	uint32_t *harvested = table.harvest.list;

	add_block(&table, &graphics, chip->xccs, XCC_DWORDS);
	/* The model counts in none of MI300's copy engines, but amdgpu needs a die's worth. */
	add_block(&table, &platform->sdma, chip->dmas ?: 4, SDMA_STRIDE);
	for (const struct ip_block *block = platform->ip_blocks; block->id; block++)
		add_block(&table, block, 1, 0);
	for (unsigned int xcc = 0; xcc < chip->xccs; xcc++)
		if (!(live_xccs(gpu) & BIT(xcc)))
			*harvested++ = GC_ID | xcc << 16;

	table.tables[0] = DESCRIBE(&table, blocks);
	table.tables[1] = DESCRIBE(&table, graphics);
	table.tables[2] = DESCRIBE(&table, harvest);
	table.checksum = byte_sum(&table, summed, sizeof(table) - summed);
	memcpy(image, &table, sizeof(table));
}
