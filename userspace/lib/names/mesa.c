// SPDX-License-Identifier: MIT
/*
 * Mesa's numbered names, as ac_init_block_names() in its ac_perfcounter.c makes
 * them: BLOCK[_STAGE][ENGINE_][INDEX]_SELECTOR, in decimal. The selector has
 * three digits or more, which tells a counter's name from a group's (TA1_5).
 */
#include <limits.h>
#include <stdlib.h>

#include "names/internal.h"

#define SELECTOR_DIGITS	3

struct numbered {
	unsigned int stages;
	unsigned int nr_indices;
	unsigned long indices[2], selector;
};

/* Returns how many digits it took. A number that is too large becomes ULONG_MAX. */
static size_t take_number(const char **text, unsigned long *value)
{
	size_t digits = strspn(*text, DIGITS);

	*value = strtoul(*text, NULL, 10);
	*text += digits;
	return digits;
}

/* What follows the block's name. */
static bool parse_rest(const char *text, struct numbered *n)
{
	const char *last = strrchr(text, '_');

	*n = (struct numbered){};
	if (!last)
		return false;
	for (int i = 0; i < NR_STAGES && !n->stages; i++) {
		if (*text == '_' && !strncmp(text + 1, aperf_stage_name(i), 2)) {
			n->stages = 1U << i;
			text += 3;
		}
	}
	while (text < last) {
		if (n->nr_indices == 2 || (n->nr_indices && *text++ != '_') ||
		    !take_number(&text, &n->indices[n->nr_indices++]))
			return false;
	}
	return text++ == last && take_number(&text, &n->selector) >= SELECTOR_DIGITS && !*text;
}

/* From gfx11, Mesa's SQ is our SQG, and its SQ_WGP our SQ. */
static bool renames_sq(const struct gpmu_chip *chip)
{
	return gpmu_block_counters(chip, AMDGPU_PERF_BLOCK_SQG);
}

const char *aperf_numbered_block(const struct gpmu_chip *chip, unsigned int block)
{
	return block == BLOCK(SQ) && renames_sq(chip) ? "sq_wgp" : amdgpu_perf_block_name(block);
}

/* The longest name wins: GE1_004 is of the block GE1, and not of the first GE. */
static int parse_block(const struct gpmu_chip *chip, const char *word, struct numbered *n)
{
	size_t longest = 0;
	int block = -1;

	for (unsigned int i = 0; i < aperf_nr_block_spellings; i++) {
		const char *name = aperf_strings + aperf_block_spellings[i].text;
		size_t length = strlen(name);
		struct numbered rest;

		if (length <= longest || strncmp(word, name, length) != 0 ||
		    !parse_rest(word + length, &rest) ||
		    (!strcmp(name, "sq_wgp") && !renames_sq(chip)))
			continue;
		longest = length;
		block = aperf_block_spellings[i].block;
		if (!strcmp(name, "sq") && renames_sq(chip))
			block = AMDGPU_PERF_BLOCK_SQG;
		*n = rest;
	}
	return block;
}

static int set_index(const char *word, int axis, unsigned long index, struct aperf_spec *spec)
{
	unsigned long count = __builtin_popcountll(gpmu_axes[axis].field);

	if (index >= count)
		return aperf_fail(EINVAL, "%s: %s takes a number from 0 to %lu", word,
				  gpmu_axes[axis].name, count - 1);
	spec->filter.units.masks[axis] = 1ULL << index;
	return 0;
}

int aperf_parse_numbered(const struct gpmu_chip *chip, const char *word, struct aperf_spec *spec)
{
	struct numbered n;
	int block = parse_block(chip, word, &n), error = 0;

	if (block < 0)
		return 0;
	*spec = (struct aperf_spec){ block, n.selector < UINT_MAX ? n.selector : UINT_MAX };
	spec->filter.stages = n.stages;
	if (n.nr_indices == 2)
		error = set_index(word, GPMU_AXIS_SE, n.indices[0], spec) ?:
			set_index(word, GPMU_AXIS_INSTANCE, n.indices[1], spec);
	else if (n.nr_indices && (gpmu_block_axes(chip, block) & BIT(GPMU_AXIS_INSTANCE)))
		error = set_index(word, GPMU_AXIS_INSTANCE, n.indices[0], spec);
	else if (n.nr_indices)
		error = set_index(word, GPMU_AXIS_SE, n.indices[0], spec);
	return error ?: 1;
}
