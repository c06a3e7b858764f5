/* SPDX-License-Identifier: MIT */
/*
 * The name tables, which tools/events/library.py writes. They hold no pointer,
 * so loading them costs nothing: a string is an offset into aperf_strings.
 *
 * Chips share most of their rows. Those with the very same events form a
 * variant. Each row names the set of variants that it holds for, as the offset
 * of a bitmap in aperf_variant_sets.
 */
#ifndef APERF_TABLES_H
#define APERF_TABLES_H

#include <stdbool.h>
#include <stdint.h>

/* Sorted by block and selector. */
struct amdgpu_perf_event {
	uint32_t variant_set;
	uint32_t name, description;
	uint16_t selector;
	uint8_t block;
	bool alias;
	bool synonym;		/* a second alias of the event before it */
};

/* Every accepted spelling, in lower case, sorted. */
struct aperf_spelling {
	uint32_t variant_set;
	uint32_t text;
	uint32_t event;		/* index; never a synonym */
};

struct aperf_chip_variant {
	uint32_t chip;
	uint32_t variant;
};

/* Our names for blocks, and AMD's and Mesa's, in lower case. */
struct aperf_block_spelling {
	uint32_t text;
	uint8_t block;
};

extern const char aperf_strings[];
extern const uint8_t aperf_variant_sets[];
extern const unsigned int aperf_no_variant;	/* is in no set */
extern const struct amdgpu_perf_event aperf_events[];
extern const struct aperf_spelling aperf_spellings[];
extern const struct aperf_chip_variant aperf_chip_variants[];
extern const struct aperf_block_spelling aperf_block_spellings[];
extern const unsigned int aperf_nr_events, aperf_nr_spellings, aperf_nr_chip_variants,
			  aperf_nr_block_spellings;

static inline bool aperf_variant_in(unsigned int variant, uint32_t set)
{
	return aperf_variant_sets[set + variant / 8] >> variant % 8 & 1;
}

#endif
