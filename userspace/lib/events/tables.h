/* SPDX-License-Identifier: MIT */
/*
 * The name tables, which tools/events/library.py writes. They hold no pointer,
 * so loading them costs nothing: a string is an offset into aperf_strings.
 *
 * Chips share most of their rows. Those with the very same events form a
 * variant, and each row has a bit for every variant that it holds for.
 */
#ifndef APERF_TABLES_H
#define APERF_TABLES_H

#include <stdbool.h>
#include <stdint.h>

/* Sorted by block and selector. */
struct amdgpu_perf_event {
	uint64_t variants;
	uint32_t name, description;
	uint16_t selector;
	uint8_t block;
	bool alias;
	bool synonym;		/* a second alias of the event before it */
};

/* Every accepted spelling, in lower case, sorted. */
struct aperf_spelling {
	uint64_t variants;
	uint32_t text;
	uint32_t event;		/* index; never a synonym */
};

struct aperf_chip_variant {
	uint32_t chip;
	uint8_t bit;
};

/* Our names for blocks, and AMD's and Mesa's, in lower case. */
struct aperf_block_spelling {
	uint32_t text;
	uint8_t block;
};

extern const char aperf_strings[];
extern const struct amdgpu_perf_event aperf_events[];
extern const struct aperf_spelling aperf_spellings[];
extern const struct aperf_chip_variant aperf_chip_variants[];
extern const struct aperf_block_spelling aperf_block_spellings[];
extern const unsigned int aperf_nr_events, aperf_nr_spellings, aperf_nr_chip_variants,
			  aperf_nr_block_spellings;

#endif
