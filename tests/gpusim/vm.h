/* SPDX-License-Identifier: MIT */
/* The GPU's address spaces. VMID 0 is the kernel's, and the others are its clients'. */
#ifndef GPUSIM_VM_H
#define GPUSIM_VM_H

#include "gpu.h"

#define PAGE_SHIFT	12
#define PAGE_BYTES	(1U << PAGE_SHIFT)
#define ADDRESS_MASK	((1ULL << 48) - 1)

/* As in a page table's entries. */
enum permission { EXECUTE = BIT(4), READ = BIT(5), WRITE = BIT(6) };

struct vm {
	struct gpu *gpu;
	uint32_t *registers;		/* of the XCC whose hub translates */
	uint32_t hub;			/* its VM_CONTEXT0_PAGE_TABLE_BASE_ADDR */
	unsigned int vmid;
};

/* Good up to the end of the page. NULL comes with a reason, such as "is not mapped". */
void *vm_translate(const struct vm *vm, uint64_t address, enum permission permission,
		   const char **reason);
bool vm_is_directory_register(const struct vm *vm, uint32_t reg);

static inline uint64_t pair(uint32_t lo, uint32_t hi)
{
	return lo | (uint64_t)hi << 32;
}

/* The bits from @high down to @low, as AMD's manuals give them. */
static inline uint32_t field(uint64_t word, unsigned int high, unsigned int low)
{
	return word >> low & ((2ULL << (high - low)) - 1);
}

#endif
