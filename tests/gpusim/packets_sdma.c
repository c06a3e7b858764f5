// SPDX-License-Identifier: MIT
/*
 * The copy engines, as far as amdgpu uses them: to fill page tables, and to
 * clear and move buffers. The layouts are those of cik_sdma.c and sdma_v*.c.
 */
#include "processor.h"

enum {
	NOP, COPY, WRITE_LINEAR, INDIRECT = 4, FENCE, TRAP, POLL = 8, COND_EXE, FILL = 11,
	PTE_PDE, SRBM_WRITE = 14, GCR = 17,
};

#define FILL_DWORDS	2
#define COPY_HAS_CPV	BIT(19)	/* gfx12: a dword on compression follows */

/* From gfx9 on, a count is one less than it means. */
static uint32_t count(const struct processor *proc, uint32_t word)
{
	return field(word, 29, 0) + (proc->gpu->chip->generation >= GFX9);
}

static void copy(struct processor *proc, const uint32_t *p)
{
	proc_copy(proc, pair(p[5], p[6]), pair(p[3], p[4]), count(proc, p[1]));
}

static void write_linear(struct processor *proc, const uint32_t *p)
{
	proc_store(proc, pair(p[1], p[2]), &p[4], 4UL * count(proc, p[3]));
}

static void indirect(struct processor *proc, const uint32_t *p)
{
	proc_call(proc, pair(p[1], p[2]), field(p[3], 19, 0), field(p[0], 19, 16));
}

static void fence(struct processor *proc, const uint32_t *p)
{
	proc_store(proc, pair(p[1], p[2]), &p[3], 4);
}

static void trap(struct processor *proc, const uint32_t *p)
{
	proc->gpu->engines.interrupt = true;
}

static void fill(struct processor *proc, const uint32_t *p)
{
	uint32_t pattern = field(p[0], 31, 30) == FILL_DWORDS ? p[3] : field(p[3], 7, 0) * 0x01010101;

	proc_fill(proc, pair(p[1], p[2]), pattern, count(proc, p[4]));
}

static void pte_pde(struct processor *proc, const uint32_t *p)
{
	for (uint64_t i = 0; i < count(proc, p[9]); i++) {
		uint64_t entry = (pair(p[5], p[6]) + i * p[7]) | pair(p[3], p[4]);

		proc_store(proc, pair(p[1], p[2]) + 8 * i, &entry, 8);
	}
}

static void srbm_write(struct processor *proc, const uint32_t *p)
{
	proc_write_register(proc, proc->gpu->chip->generation < GFX12 ? p[1] : p[1] / 4, p[2]);
}

#define FOR_CLIENTS	true

/* Later engines append more operands: amdgpu's zeros there pass for NOPs. */
static const struct {
	size_t operands;
	void (*run)(struct processor *proc, const uint32_t *p);
	bool for_clients;
} packets[256] = {
	[NOP]		= { 0, NULL, FOR_CLIENTS },
	[COPY]		= { 6, copy, FOR_CLIENTS },
	[WRITE_LINEAR]	= { 3, write_linear, FOR_CLIENTS },
	[INDIRECT]	= { 3, indirect },
	[FENCE]		= { 3, fence, FOR_CLIENTS },
	[TRAP]		= { 0, trap, FOR_CLIENTS },
	[POLL]		= { 5 },
	[COND_EXE]	= { 4 },
	[FILL]		= { 4, fill, FOR_CLIENTS },
	[PTE_PDE]	= { 9, pte_pde },
	[SRBM_WRITE]	= { 2, srbm_write },
	[GCR]		= { 4, NULL, FOR_CLIENTS },
};

static uint32_t sdma_length(const struct processor *proc, const uint32_t *p)
{
	uint32_t opcode = field(p[0], 7, 0), length = 1 + packets[opcode].operands;

	if (opcode == NOP)
		return length + field(p[0], 29, 16);
	if (opcode == WRITE_LINEAR)
		return length + count(proc, p[3]);
	return length + (opcode == COPY && (p[0] & COPY_HAS_CPV));
}

static void sdma_run(struct processor *proc, const uint32_t *p, uint32_t length)
{
	uint32_t opcode = field(p[0], 7, 0);

	if (!packets[opcode].for_clients || (opcode != GCR && field(p[0], 15, 8)))
		proc_refuse(proc, "the model runs no packet %#010x for a client", p[0]);
	if (packets[opcode].run && !proc->refused)
		packets[opcode].run(proc, p);
}

const struct decoder sdma_decoder = { sdma_length, sdma_run };
