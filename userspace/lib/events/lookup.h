/* SPDX-License-Identifier: MIT */
/* Look-ups in the name tables. Spellings are in lower case. */
#ifndef APERF_EVENTS_LOOKUP_H
#define APERF_EVENTS_LOOKUP_H

#include "chips/chips.h"
#include "events/tables.h"

/* The chip's bit in the tables' rows; 0 for a chip that has no table. */
uint64_t aperf_variant(const struct gpmu_chip *chip);
const struct amdgpu_perf_event *aperf_find(uint64_t variant, const char *spelling);
const struct amdgpu_perf_event *aperf_find_number(uint64_t variant, unsigned int block,
						  unsigned int selector);

#endif
