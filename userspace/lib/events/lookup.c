// SPDX-License-Identifier: MIT
/* Look-ups in the name tables. Spellings are in lower case. */
#include <amdgpu-perf/amdgpu-perf.h>

#include "events/events.h"

unsigned int aperf_variant(const struct gpmu_chip *chip)
{
	for (unsigned int i = 0; i < aperf_nr_chip_variants; i++)
		if (!strcmp(aperf_strings + aperf_chip_variants[i].chip, chip->name))
			return aperf_chip_variants[i].variant;
	return aperf_no_variant;
}

/* The first of @count sorted rows that does not come before @key. */
static unsigned int lower_bound(unsigned int count, int (*compare)(unsigned int, const void *),
				const void *key)
{
	unsigned int low = 0, high = count;

	while (low < high) {
		unsigned int middle = low + (high - low) / 2;

		if (compare(middle, key) < 0)
			low = middle + 1;
		else
			high = middle;
	}
	return low;
}

static int by_text(unsigned int row, const void *text)
{
	return strcmp(aperf_strings + aperf_spellings[row].text, text);
}

const struct amdgpu_perf_event *aperf_find(unsigned int variant, const char *spelling)
{
	for (unsigned int row = lower_bound(aperf_nr_spellings, by_text, spelling);
	     row < aperf_nr_spellings && !by_text(row, spelling); row++)
		if (aperf_variant_in(variant, aperf_spellings[row].variant_set))
			return &aperf_events[aperf_spellings[row].event];
	return NULL;
}

static int by_number(unsigned int row, const void *key)
{
	const struct amdgpu_perf_event *event = &aperf_events[row], *wanted = key;

	return event->block - wanted->block ?: event->selector - wanted->selector;
}

const struct amdgpu_perf_event *aperf_find_number(unsigned int variant, unsigned int block,
						  unsigned int selector)
{
	const struct amdgpu_perf_event key = { .block = block, .selector = selector };

	for (unsigned int row = lower_bound(aperf_nr_events, by_number, &key);
	     row < aperf_nr_events && !by_number(row, &key); row++)
		if (aperf_variant_in(variant, aperf_events[row].variant_set) &&
		    !aperf_events[row].synonym)
			return &aperf_events[row];
	return NULL;
}

const char *amdgpu_perf_chip_name(unsigned int index)
{
	const struct gpmu_chip *chip = gpmu_chip_at(index);

	return chip ? chip->name : NULL;
}

#define BLOCK_NAME(id, NAME, name) \
	[id] = #name,

const char *amdgpu_perf_block_name(unsigned int block)
{
	static const char *const names[] = { AMDGPU_PERF_BLOCKS(BLOCK_NAME) };

	return block < ARRAY_SIZE(names) ? names[block] : NULL;
}

const char *amdgpu_perf_event_name(const struct amdgpu_perf_event *event)
{
	return aperf_strings + event->name;
}

const char *amdgpu_perf_event_description(const struct amdgpu_perf_event *event)
{
	return aperf_strings + event->description;
}

unsigned int amdgpu_perf_event_block(const struct amdgpu_perf_event *event)
{
	return event->block;
}

unsigned int amdgpu_perf_event_selector(const struct amdgpu_perf_event *event)
{
	return event->selector;
}

int amdgpu_perf_event_is_alias(const struct amdgpu_perf_event *event)
{
	return event->alias;
}
