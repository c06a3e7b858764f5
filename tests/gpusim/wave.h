/* SPDX-License-Identifier: MIT */
/* A wave, and the interpreter that runs it. */
#ifndef GPUSIM_WAVE_H
#define GPUSIM_WAVE_H

#include "isa.h"
#include "l2.h"
#include "processor.h"

#define MAX_LANES	64
#define NR_DECODED	1024

/* What waves have done. The pairs are of loads and of stores. */
struct wave_counts {
	uint64_t waves, instructions[NR_UNIT_KINDS];
	uint64_t accesses[2], lanes[2], requests[2];
	struct l2_traffic l2;
};

/* What the waves of a dispatch have in common. */
struct program {
	struct processor *proc;
	struct vm vm;
	unsigned int lanes;
	unsigned int nr_sgprs, nr_vgprs;	/* by COMPUTE_PGM_RSRC1 */
	bool uses_vcc, uses_last_sgprs;		/* which are the same before gfx10 */
	struct wave_counts counts;

	/* Instructions that have passed their checks, by their address. */
	struct decoded {
		uint64_t address;
		struct instruction instruction;
	} decoded[NR_DECODED];
};

struct wave {
	bool running;
	uint64_t pc;
	bool scc;
	uint32_t scalars[NR_SCALARS];
	uint32_t vgprs[NR_VGPRS][MAX_LANES];

	/* Accesses are numbered from 1, and complete in order. */
	uint64_t issued, completed;
	uint64_t loaded_by[NR_VGPRS];
};

/* wave.c: run until the wave ends or is refused, or @budget is used up. Returns what is left. */
int wave_run(struct program *program, struct wave *wave, int budget);
__attribute__((format(printf, 4, 5)))
void wave_refuse(struct program *program, struct wave *wave, const struct instruction *in,
		 const char *format, ...);
uint32_t wave_scalar(const struct wave *wave, struct operand operand);
uint64_t wave_exec(const struct program *program, const struct wave *wave);

/* wave_memory.c */
void wave_access(struct program *program, struct wave *wave, const struct instruction *in);

#endif
