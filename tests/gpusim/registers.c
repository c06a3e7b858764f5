// SPDX-License-Identifier: MIT
/* A GPU's counter registers, by address. */
#include <err.h>
#include <stdlib.h>

#include "scheme.h"

#define MAX_REGISTERS	2048

static void add(struct gpu *gpu, uint32_t address, struct reg reg)
{
	const struct block *block = reg.bank->block;

	if (!address)
		return;
	if (gpu->nr_registers == MAX_REGISTERS)
		errx(1, "%s has too many registers", gpu->chip->name);
	reg.address = address + (block->offset ? block->offset(reg.unit) : 0);
	if (block->reach == BY_ENGINE) {
		reg.unit = (int)reg.n;
		reg.n = 0;
	}
	gpu->registers[gpu->nr_registers++] = reg;
}

static void add_set(struct gpu *gpu, struct bank *bank, int instance)
{
	const struct block *block = bank->block, *row = bank->addresses;
	uint32_t lo_to_hi = row->hi ? row->hi - row->lo[0] : 4;
	bool has_hi = block->width != 32 || block->reach == BY_TILE;

	for (unsigned int n = 0; n < MAX_COUNTERS; n++) {
		const uint32_t addresses[] = {
			[SELECT]	= row->select[n],
			[SELECT1]	= row->select1[n],
			[LO]		= row->lo[n],
			[HI]		= row->lo[n] && has_hi ? row->lo[n] + lo_to_hi : 0,
			[CONTROL]	= n < MAX_CONTROLS ? row->controls[n] : 0,
		};

		for (unsigned int kind = SELECT; kind <= CONTROL; kind++)
			add(gpu, addresses[kind], (struct reg){ 0, bank, kind, n, instance });
	}
}

static int by_address(const void *a, const void *b)
{
	return (int)((const struct reg *)a)->address - (int)((const struct reg *)b)->address;
}

void registers_create(struct gpu *gpu)
{
	gpu->registers = calloc(MAX_REGISTERS, sizeof(*gpu->registers));
	if (!gpu->registers)
		err(1, "registers");
	for_each_bank(bank, gpu) {
		unsigned int sets = bank->block->reach == BY_ADDRESS ? bank->nr_units : 1;

		for (unsigned int set = 0; set < sets; set++)
			add_set(gpu, bank, (int)set);
	}

	qsort(gpu->registers, gpu->nr_registers, sizeof(*gpu->registers), by_address);
	for (unsigned int i = 1; i < gpu->nr_registers; i++)
		if (gpu->registers[i].address == gpu->registers[i - 1].address)
			errx(1, "%s has two registers at %#x", gpu->chip->name,
			     gpu->registers[i].address);
}

const struct reg *register_find(const struct gpu *gpu, uint32_t address)
{
	const struct reg key = { address };

	return bsearch(&key, gpu->registers, gpu->nr_registers, sizeof(key), by_address);
}
