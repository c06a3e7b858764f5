// SPDX-License-Identifier: MIT
/*
 * The module refuses a bad event or group with a bare EINVAL. These checks ask
 * the same chip tables, and give the reason.
 */
#include <stdlib.h>
#include <string.h>

#include "internal.h"

#define ALL_STAGES	FIELD_OF(AMDGPU_PERF_STAGES, UINT64_MAX)

static int check_selector(const struct gpmu_chip *chip, const char *name,
			  const struct aperf_spec *spec)
{
	const char *block = amdgpu_perf_block_name(spec->block);
	const char *absence = gpmu_block_absence(chip, spec->block);
	unsigned int selectors = gpmu_block_selectors(chip, spec->block);

	if (absence)
		return aperf_fail(ENOENT, "%s: %s does not offer the block %s: %s", name, chip->name,
				  block, absence);
	if (spec->selector >= selectors)
		return aperf_fail(ENOENT, "%s: the last selector of %s on %s is %u", name, block,
				  chip->name, selectors - 1);
	if (!gpmu_selector_valid(chip, spec->block, spec->selector))
		return aperf_fail(ENOENT, "%s: %s on %s has no selector %u", name, block, chip->name,
				  spec->selector);
	return 0;
}

static int check_modifiers(const struct gpmu_chip *chip, const char *name,
			   const struct aperf_spec *spec)
{
	unsigned int axes = gpmu_block_axes(chip, spec->block);
	unsigned int stages = gpmu_block_stages(chip, spec->block);
	const char *wrong = spec->stages && !stages ? "stage" : NULL;

	for (int i = 0; i < APERF_NR_AXES; i++)
		if (spec->masks[i] && !(axes & aperf_axes[i].flag))
			wrong = aperf_axes[i].name;
	if (wrong) {
		aperf_say("%s: %s on %s cannot be split by %s", name,
			  amdgpu_perf_block_name(spec->block), chip->name, wrong);
		aperf_add(axes || stages ? "; it takes" : "; there is only one");
		for (int i = 0; i < APERF_NR_AXES; i++)
			if (axes & aperf_axes[i].flag)
				aperf_add(" %s=", aperf_axes[i].name);
		if (stages)
			aperf_add(" stage=");
		return -EINVAL;
	}
	if (spec->stages & ~stages) {
		aperf_say("%s: the stages of %s are", name, chip->name);
		for (int i = 0; i < NR_STAGES; i++)
			if (stages >> i & 1)
				aperf_add(" %s", stage_name(i));
		return -EINVAL;
	}
	return 0;
}

/* What lives on @axis, among the units that the first @depth of @spec's masks choose. */
static uint64_t live(char *units, const struct aperf_spec *spec, int depth, int axis)
{
	uint64_t place[APERF_NR_AXES], found = 0;

	while (aperf_next_place(&units, place)) {
		bool chosen = true;

		for (int i = 0; i < depth; i++)
			chosen &= !spec->masks[i] || (spec->masks[i] & place[i]);
		if (chosen)
			found |= place[axis];
	}
	return found;
}

/* Each bit of a mask must match a chosen unit. The fault is sought outermost first. */
static int check_units(const struct amdgpu_perf_gpu *gpu, const char *name,
		       const struct aperf_spec *spec)
{
	const char *block = amdgpu_perf_block_name(spec->block);
	char units[APERF_UNITS_SIZE];
	int error = aperf_read_units(gpu, spec->block, units);

	if (error)
		return error;
	if (!*units)
		return aperf_fail(ENOENT, "%s: GPU %u has no live %s", name, gpu->number, block);

	for (int depth = 0; depth < APERF_NR_AXES; depth++) {
		for (int axis = depth; axis >= 0; axis--) {
			uint64_t there = live(units, spec, axis == depth ? depth : depth + 1, axis);
			uint64_t missing = spec->masks[axis] & ~there;

			if (!missing)
				continue;
			aperf_say("%s: %s %d is harvested or absent on GPU %u; for this choice, %s has %s ",
				  name, aperf_axes[axis].name, __builtin_ctzll(missing),
				  gpu->number, block, aperf_axes[axis].name);
			aperf_add_numbers(there);
			return -EINVAL;
		}
	}
	return 0;
}

int aperf_check(const struct amdgpu_perf_gpu *gpu, const char *name,
		const struct aperf_spec *spec)
{
	return check_selector(gpu->chip, name, spec) ?: check_modifiers(gpu->chip, name, spec) ?:
	       *gpu->path ? check_units(gpu, name, spec) : 0;
}

/* The stage filter that an event needs; 0 if any will do. */
static unsigned int filter(const struct gpmu_chip *chip, const struct aperf_spec *spec)
{
	if (!gpmu_block_filtered(chip, spec->block))
		return 0;
	/* To name all the stages that there are is to name none. */
	if (!spec->stages || spec->stages == gpmu_block_stages(chip, spec->block))
		return ALL_STAGES;
	return spec->stages;
}

static int check_filters(const struct gpmu_chip *chip, const char *const *names,
			 const struct aperf_spec *specs, size_t count)
{
	size_t first = 0;

	for (size_t i = 1; i < count; i++) {
		unsigned int old = filter(chip, &specs[first]), new = filter(chip, &specs[i]);

		if (!old)
			first = i;
		else if (new && new != old)
			return aperf_fail(ENOSPC,
					  "%s and %s cannot count together: they need different shader stages, and a GPU has one stage filter",
					  names[first], names[i]);
	}
	return 0;
}

static int by_counter(const void *a, const void *b)
{
	const struct aperf_spec *x = a, *y = b;

	return (int)(x->block - y->block) ?: (int)(x->selector - y->selector);
}

/* What a group needs of a block. */
struct demand {
	unsigned int counters;
	unsigned int levels;	/* each takes two, from an even one */
	unsigned int evens;	/* levels, and selectors that odd counters lack */
};

static void add_demand(const struct gpmu_chip *chip, const struct aperf_spec *spec,
		       struct demand *demand)
{
	bool level = gpmu_selector_accumulator(chip, spec->block, spec->selector);

	demand->counters += 1 + level;
	demand->levels += level;
	demand->evens += level || gpmu_selector_counters(chip, spec->block, spec->selector) !=
				  BIT(gpmu_block_counters(chip, spec->block)) - 1;
}

static int check_demand(const struct gpmu_chip *chip, unsigned int block,
			const struct demand *demand)
{
	unsigned int all = gpmu_block_counters(chip, block), even = (all + 1) / 2;
	bool too_many = demand->counters > all;

	if (!too_many && demand->evens <= even)
		return 0;
	return aperf_fail(ENOSPC,
			  "the block %s is oversubscribed: these events need %u of its %scounters at once, and %s has %u%s",
			  amdgpu_perf_block_name(block), too_many ? demand->counters : demand->evens,
			  too_many ? "" : "even-numbered ", chip->name, too_many ? all : even,
			  too_many && demand->levels ? "; a level event takes two" : "");
}

/* Events with the same selector share a counter. Sorts @specs. */
static int check_counters(const struct gpmu_chip *chip, struct aperf_spec *specs, size_t count)
{
	struct demand demands[GPMU_NR_BLOCKS] = {};
	int error = 0;

	qsort(specs, count, sizeof(*specs), by_counter);
	for (size_t i = 0; i < count; i++)
		if (!i || by_counter(&specs[i - 1], &specs[i]))
			add_demand(chip, &specs[i], &demands[specs[i].block]);
	for (size_t i = 0; !error && i < count; i++)
		error = check_demand(chip, specs[i].block, &demands[specs[i].block]);
	return error;
}

int amdgpu_perf_check_group(const struct amdgpu_perf_gpu *gpu, const char *const *names,
			    size_t count)
{
	struct aperf_spec *specs;
	int error = 0;

	if (!count)
		return aperf_fail(EINVAL, "a group needs an event");
	if (count > AMDGPU_PERF_MAX_GROUP)
		return aperf_fail(E2BIG, "a group has at most %d events, not %zu",
				  AMDGPU_PERF_MAX_GROUP, count);
	specs = calloc(count, sizeof(*specs));
	if (!specs)
		return aperf_fail(ENOMEM, "out of memory");
	for (size_t i = 0; !error && i < count; i++)
		error = aperf_parse(gpu, names[i], &specs[i]);
	error = error ?: check_filters(gpu->chip, names, specs, count) ?:
		check_counters(gpu->chip, specs, count);
	free(specs);
	return error;
}
