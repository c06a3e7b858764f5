// SPDX-License-Identifier: MIT
/* What to say of a name that a chip does not have. */
#include <sys/param.h>

#include "names/internal.h"

#define MAX_SUGGESTIONS	3

/* Lists the chips that have @word, and returns whether there are any. */
static bool add_chips(const char *word)
{
	const struct gpmu_chip *chip;
	bool found = false;

	for (unsigned int n = 0; (chip = gpmu_chip_at(n)); n++) {
		const struct amdgpu_perf_event *event = aperf_find(aperf_variant(chip), word);

		if (event && gpmu_block_counters(chip, event->block)) {
			aperf_add("%s %s", found ? "," : "; it exists on", chip->name);
			found = true;
		}
	}
	return found;
}

/*
 * The characters to insert, delete, replace or swap to turn @a into @b, or
 * something over @limit. Both are shorter than AMDGPU_PERF_NAME_SIZE.
 */
static unsigned int distance(const char *a, const char *b, unsigned int limit)
{
	unsigned int rows[3][AMDGPU_PERF_NAME_SIZE], m = strlen(a), n = strlen(b);

	if ((m > n ? m - n : n - m) > limit)
		return limit + 1;
	for (unsigned int j = 0; j <= n; j++)
		rows[0][j] = j;
	for (unsigned int i = 1; i <= m; i++) {
		unsigned int *row = rows[i % 3], *up = rows[(i + 2) % 3], *up2 = rows[(i + 1) % 3];
		unsigned int best = i;

		row[0] = i;
		for (unsigned int j = 1; j <= n; j++) {
			row[j] = MIN(MIN(up[j], row[j - 1]) + 1, up[j - 1] + (a[i - 1] != b[j - 1]));
			if (i > 1 && j > 1 && a[i - 1] == b[j - 2] && a[i - 2] == b[j - 1])
				row[j] = MIN(row[j], up2[j - 2] + 1);
			best = MIN(best, row[j]);
		}
		if (best > limit)
			return best;
	}
	return rows[m % 3][n];
}

/* Lists the spellings that are nearest to @word, and returns whether any is near. */
static bool add_nearest(const struct amdgpu_perf_gpu *gpu, const char *word)
{
	unsigned int count = 0, best = MIN(strlen(word) / 4 + 1, 4);
	const char *nearest[MAX_SUGGESTIONS];

	for (unsigned int i = 0; i < aperf_nr_spellings; i++) {
		const struct aperf_spelling *spelling = &aperf_spellings[i];
		const char *text = aperf_strings + spelling->text;
		unsigned int edits;

		if (!aperf_variant_in(gpu->variant, spelling->variant_set))
			continue;
		edits = distance(word, text, best);
		if (edits > best || !gpmu_block_counters(gpu->chip, aperf_events[spelling->event].block))
			continue;
		if (edits < best)
			count = 0;
		best = edits;
		if (count < MAX_SUGGESTIONS)
			nearest[count++] = text;
	}
	for (unsigned int i = 0; i < count; i++)
		aperf_add("%s %s", !i ? "; did you mean" : i + 1 < count ? "," : " or", nearest[i]);
	if (count)
		aperf_add("?");
	return count;
}

int aperf_unknown(const struct amdgpu_perf_gpu *gpu, const char *word)
{
	bool elsewhere;

	aperf_say("%s has no event %s", gpu->chip->name, word);
	elsewhere = add_chips(word);
	if (!add_nearest(gpu, word) && !elsewhere)
		aperf_add("; see amdgpu-perf list --all");
	return -ENOENT;
}
