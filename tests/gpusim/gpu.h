/* SPDX-License-Identifier: MIT */
/* One simulated GPU, and what the parts of the model offer each other. */
#ifndef GPUSIM_GPU_H
#define GPUSIM_GPU_H

#include <stdio.h>
#include <time.h>

#include "chip.h"

#define MAX_SES		4
#define MAX_SHS		1
#define MAX_INSTANCES	16

#define REGISTER_BYTES	(512U << 10)
#define DOORBELL_BYTES	(2U << 20)
#define VRAM_BYTES	(64U << 20)

#define INDEX_DEFAULT	0xe0000000U

/* On an axis of a place: every unit. */
#define ANY		(-1)

struct place {
	int se, sh, instance;
};

/* In the order of SQ_PERFCOUNTER_CTRL's bits. */
enum stage { PS, VS, GS, ES, HS, LS, CS, NR_STAGES };

/* Something that happens, @count times in each live unit at @where. */
struct work {
	const struct block *block;
	unsigned int selector;
	struct place where;
	enum stage stage;
	uint64_t count;
};

struct counter {
	uint32_t select, select1;
	uint64_t live;
	uint64_t shown;		/* the last sample: all that LO and HI reveal */
};

struct unit {
	struct counter counters[MAX_COUNTERS];
	uint32_t controls[MAX_CONTROLS];
};

struct stats {
	uint64_t reads, writes, select_writes, violations;
};

struct gpu {
	unsigned int number;
	const struct chip *chip;

	/* Options */
	uint32_t absent_ses, absent_cus[MAX_SES], absent_rbs;
	bool virtual_function;
	bool bare;		/* no bring-up: other registers are faults */

	/* What a reset clears */
	uint32_t index, cp_cntl, rlc_cntl, clock;
	struct unit units[MAX_BLOCKS][MAX_SES][MAX_SHS][MAX_INSTANCES];
	uint32_t storage[REGISTER_BYTES / 4];
	uint64_t ring_positions[2];

	uint8_t vram[VRAM_BYTES];

	/* The judge's notes */
	struct stats stats;
	uint64_t violations;	/* unlike stats.violations, never reset */
	time_t index_moved;
	uint64_t truth[MAX_BLOCKS][MAX_SELECTORS];
	struct work drip;	/* happens at every register access */
	FILE *trace;
	bool trace_number;
};

/* gpu.c: options, the register bus and the verdict */
struct gpu *gpu_create(unsigned int number, const char *spec);
void gpu_reset(struct gpu *gpu);
uint32_t gpu_access(struct gpu *gpu, bool write, uint64_t address,
		    unsigned int size, uint32_t value);
void gpu_check_index(struct gpu *gpu, time_t patience);
__attribute__((format(printf, 2, 3)))
void violation(struct gpu *gpu, const char *format, ...);
bool parse_number(const char *text, uint64_t max, uint64_t *number);

/* units.c: which units exist, and which the index reaches */
uint32_t live_cus(const struct gpu *gpu, int se);
uint32_t live_rbs(const struct gpu *gpu, int se);
struct unit *unit_at(struct gpu *gpu, const struct block *block, struct place at);
struct unit *unit_next(struct gpu *gpu, const struct block *block,
		       struct place where, struct place *at);
struct place index_place(const struct gpu *gpu);
bool index_reaches(struct gpu *gpu, const struct block *block, bool write,
		   uint32_t address, struct place *where);

#define EVERYWHERE	((struct place){ ANY, ANY, ANY })

/* Visit the live units at @where; @at names each one's place. */
#define for_each_unit(u, at, gpu, block, where)					\
	for (struct place at = { 0, 0, -1 }; ((u) = unit_next(gpu, block, where, &(at)));)

/* counters.c: the counters. An access returns false if it is not theirs. */
void counters_reset(struct gpu *gpu);
bool counters_access(struct gpu *gpu, bool write, uint32_t address, uint32_t *value);
bool counters_running(const struct gpu *gpu);
unsigned int counters_add(struct gpu *gpu, const struct work *work);

/* bringup.c and rings.c: the rest of a GPU, as far as amdgpu needs it */
void bringup_reset(struct gpu *gpu);
bool fuses_access(struct gpu *gpu, bool write, uint32_t address, uint32_t *value);
void bringup_access(struct gpu *gpu, bool write, uint32_t address, uint32_t *value);
void rings_doorbell(struct gpu *gpu, uint32_t offset, uint64_t position);

/* firmware.c */
void firmware_write(const struct chip *chip, const char *directory);

/* The transport's: where guest memory is mapped, or NULL. */
void *guest_memory(uint64_t address, size_t size);

#endif
