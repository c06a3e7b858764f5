/* SPDX-License-Identifier: MIT */
/* Look-ups in the name tables. Spellings are in lower case. */
#ifndef APERF_EVENTS_LOOKUP_H
#define APERF_EVENTS_LOOKUP_H

#include "chips/chips.h"
#include "events/tables.h"

/* A chip that has no table gets aperf_no_variant. */
unsigned int aperf_variant(const struct gpmu_chip *chip);
const struct amdgpu_perf_event *aperf_find(unsigned int variant, const char *spelling);
const struct amdgpu_perf_event *aperf_find_number(unsigned int variant, unsigned int block,
						  unsigned int selector);

#endif
