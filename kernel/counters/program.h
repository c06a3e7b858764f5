/* SPDX-License-Identifier: GPL-2.0-only */
/* From the allocator's slots to the counters that the hardware is set to. */
#ifndef GPMU_PROGRAM_H
#define GPMU_PROGRAM_H

#include "chips/slots.h"
#include "hw/hw.h"

/* These two leave the program's stages to the caller. */
void gpmu_program_assign(struct gpmu_program *program, const struct gpmu_slots *slots);
bool gpmu_program_serves(const struct gpmu_program *program, const struct gpmu_slots *slots);
/* The counter of @program that has the select's count, or -ENOENT. */
int gpmu_program_counter(const struct gpmu_program *program, unsigned int block,
			 const struct gpmu_select *select);

#endif
