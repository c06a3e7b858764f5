// SPDX-License-Identifier: MIT
#include <linux/perf_event.h>

#include "facts.h"
#include "probes.h"

#define PROBES_PER_BLOCK	2
#define NR_XCCS			16

/* The events that are likeliest to advance have these words in their names. */
static const char *const lively_words[] = { "_cycle", "_busy", "_clk", "_req" };

static __u64 config_of(const struct probes *probes, const char *name)
{
	struct perf_event_attr attr;

	must(amdgpu_perf_encode(probes->gpu, name, &attr));
	return attr.config;
}

static unsigned int block_of(const struct probes *probes, const char *name)
{
	return FIELD_OF(AMDGPU_PERF_BLOCK, config_of(probes, name));
}

/* Returns probes->count if it is not there. */
static size_t find(const struct probes *probes, const char *name)
{
	size_t i = 0;

	while (i < probes->count && strcmp(probes->names[i], name) != 0)
		i++;
	return i;
}

static void append(struct probes *probes, const char *name)
{
	*APPEND(probes->names, probes->count) = allocated(strdup(name));
}

bool probes_add(struct probes *probes, const char *name)
{
	if (find(probes, name) < probes->count)
		return true;
	append(probes, name);
	if (!amdgpu_perf_check_group(probes->gpu, (const char *const *)probes->names, probes->count))
		return true;
	free(probes->names[--probes->count]);
	return false;
}

void probes_add_all(struct probes *probes, const char *const *names)
{
	while (*names)
		probes_add(probes, *names++);
}

void probes_add_parts(struct probes *probes, const char *event)
{
	struct amdgpu_perf_unit units[AMDGPU_PERF_MAX_GROUP];
	int count = amdgpu_perf_block_units(probes->gpu, block_of(probes, event), units,
					    ARRAY_SIZE(units));

	for (int i = 0; i < count; i++) {
		const struct {
			const char *name;
			int number;
		} axes[] = {
			{ "xcc", units[i].xcc }, { "se", units[i].se }, { "sh", units[i].sh },
			{ "instance", units[i].instance },
		};
		char name[AMDGPU_PERF_NAME_SIZE];
		int length = snprintf(name, sizeof(name), "%s", event);

		for (size_t axis = 0; axis < ARRAY_SIZE(axes); axis++)
			if (axes[axis].number >= 0)
				length += snprintf(name + length, sizeof(name) - length, ":%s=%d",
						   axes[axis].name, axes[axis].number);
		append(probes, name);
	}
}

bool probes_add_selector(struct probes *probes, unsigned int block, unsigned int selector)
{
	struct perf_event_attr attr = {
		.config = AMDGPU_PERF_FIELD(AMDGPU_PERF_BLOCK, block) | selector
	};
	char name[AMDGPU_PERF_NAME_SIZE];

	return !amdgpu_perf_decode(probes->gpu, &attr, name, sizeof(name)) &&
	       probes_add(probes, name);
}

void probes_add_other_blocks(struct probes *probes)
{
	unsigned int chosen[NR_BLOCK_IDS] = {};

	for (size_t i = 0; i < probes->count; i++)
		chosen[block_of(probes, probes->names[i])] = PROBES_PER_BLOCK;
	/* Cycles, which GRBM may not count on an idle GPU. Not every chip has a name for it. */
	chosen[BLOCK(CPC)] += probes_add_selector(probes, BLOCK(CPC), 0);

	for (size_t i = 0; i < ARRAY_SIZE(lively_words); i++) {
		const struct amdgpu_perf_event *event = NULL;

		while ((event = amdgpu_perf_event_next(probes->gpu, event))) {
			unsigned int block = amdgpu_perf_event_block(event);

			if (chosen[block] < PROBES_PER_BLOCK &&
			    strstr(amdgpu_perf_event_name(event), lively_words[i]))
				chosen[block] += probes_add(probes, amdgpu_perf_event_name(event));
		}
	}

	/* Where there are no names, any selector is as good as another. */
	for (unsigned int block = 0; block < NR_BLOCK_IDS; block++) {
		if (chosen[block] || !amdgpu_perf_block_counters(probes->gpu, block))
			continue;
		for (unsigned int selector = 0; selector < PROBES_PER_BLOCK; selector++)
			probes_add_selector(probes, block, selector);
	}
}

int probes_start(struct probes *probes)
{
	if (!probes->region) {
		int error = amdgpu_perf_region_open(probes->gpu, (const char *const *)probes->names,
						    probes->count, &probes->region);

		if (error)
			return error;
		amdgpu_perf_region_no_hold(probes->region);
		probes->counts = allocated(calloc(probes->count, sizeof(*probes->counts)));
	}
	return amdgpu_perf_region_start(probes->region);
}

int probes_read(struct probes *probes)
{
	return amdgpu_perf_region_read(probes->region, probes->counts);
}

void probes_stop(struct probes *probes)
{
	amdgpu_perf_region_stop(probes->region);
}

void probes_free(struct probes *probes)
{
	amdgpu_perf_region_close(probes->region);
	while (probes->count)
		free(probes->names[--probes->count]);
	free(probes->names);
	free(probes->counts);
	*probes = (struct probes){ probes->gpu };
}

uint64_t count_of(const struct probes *probes, const char *name)
{
	size_t i = find(probes, name);

	return i < probes->count ? probes->counts[i] : 0;
}

bool any_probed(const struct probes *probes, const char *const *names)
{
	while (*names && find(probes, *names) == probes->count)
		names++;
	return *names;
}

bool any_advanced(const struct probes *probes, const char *const *names)
{
	while (*names && !count_of(probes, *names))
		names++;
	return *names;
}

bool block_probed(const struct probes *probes, unsigned int block)
{
	for (size_t i = 0; i < probes->count; i++)
		if (block_of(probes, probes->names[i]) == block)
			return true;
	return false;
}

bool block_advanced(const struct probes *probes, unsigned int block)
{
	for (size_t i = 0; i < probes->count; i++)
		if (probes->counts[i] && block_of(probes, probes->names[i]) == block)
			return true;
	return false;
}

/* A queue may reach only some dies, so those that did nothing are left out. */
struct parts parts_of(const struct probes *probes, const char *event)
{
	struct parts dies[NR_XCCS] = {}, all = {};
	size_t length = strlen(event);

	for (size_t i = 0; i < probes->count; i++) {
		const char *name = probes->names[i];
		struct parts *die;
		__u64 xcc_mask;

		if (strncmp(name, event, length) != 0 || name[length] != ':')
			continue;
		xcc_mask = FIELD_OF(AMDGPU_PERF_XCC_MASK, config_of(probes, name));
		die = &dies[xcc_mask ? __builtin_ctzll(xcc_mask) : 0];
		die->sum += probes->counts[i];
		die->silent += !probes->counts[i];
	}
	for (size_t i = 0; i < NR_XCCS; i++) {
		all.sum += dies[i].sum;
		all.silent += dies[i].sum ? dies[i].silent : 0;
	}
	return all;
}

json_t *counts_json(const struct probes *probes)
{
	json_t *counts = json_object();

	for (size_t i = 0; i < probes->count; i++)
		json_object_set_new(counts, probes->names[i],
				    json_integer((json_int_t)probes->counts[i]));
	return counts;
}
