// SPDX-License-Identifier: MIT
/* An event as the fields of its config and config1. */
#include "events/events.h"
#include "util/util.h"

const char *aperf_axis_name(unsigned int axis)
{
	return axis == APERF_AXIS_STAGE ? "stage" : gpmu_axes[axis].name;
}

const char *aperf_stage_name(unsigned int stage)
{
	static const char names[NR_STAGES][3] = { "ps", "vs", "gs", "es", "hs", "ls", "cs" };

	return names[stage];
}

unsigned int aperf_block_axes(const struct gpmu_chip *chip, unsigned int block)
{
	return gpmu_block_axes(chip, block) | !!gpmu_block_stages(chip, block) << APERF_AXIS_STAGE;
}

unsigned int aperf_filter_axes(const struct aperf_filter *filter)
{
	return gpmu_unit_set_axes(&filter->units) | !!filter->stages << APERF_AXIS_STAGE;
}

struct aperf_filter aperf_filter_on(const struct aperf_filter *filter, unsigned int axes)
{
	struct aperf_filter kept = { .stages = axes & BIT(APERF_AXIS_STAGE) ? filter->stages : 0 };

	for (int axis = 0; axis < GPMU_NR_AXES; axis++)
		if (axes & BIT(axis))
			kept.units.masks[axis] = filter->units.masks[axis];
	return kept;
}

/* A mask of 0 means all. */
static u64 common(u64 a, u64 b)
{
	return a && b ? a & b : a | b;
}

void aperf_filter_narrow(struct aperf_filter *filter, const struct aperf_filter *other)
{
	for (int axis = 0; axis < GPMU_NR_AXES; axis++)
		filter->units.masks[axis] = common(filter->units.masks[axis], other->units.masks[axis]);
	filter->stages = common(filter->stages, other->stages);
}

bool aperf_filters_overlap(const struct aperf_filter *a, const struct aperf_filter *b)
{
	struct aperf_filter both = *a;

	aperf_filter_narrow(&both, b);
	return aperf_filter_axes(&both) == (aperf_filter_axes(a) | aperf_filter_axes(b));
}

bool aperf_same_filter(const struct aperf_filter *a, const struct aperf_filter *b)
{
	return a->stages == b->stages && !memcmp(&a->units, &b->units, sizeof(a->units));
}

void aperf_filter_spell(const struct aperf_filter *filter, char *text, size_t size)
{
	const char *separator = ":stage=";

	for (int axis = 0; axis < GPMU_NR_AXES; axis++) {
		u64 mask = filter->units.masks[axis];

		if (mask & (mask - 1))
			aperf_append(text, size, ":%s_mask=%#llx", gpmu_axes[axis].name, mask);
		else if (mask)
			aperf_append(text, size, ":%s=%d", gpmu_axes[axis].name, __builtin_ctzll(mask));
	}
	for (int stage = 0; stage < NR_STAGES; stage++) {
		if (filter->stages & BIT(stage)) {
			aperf_append(text, size, "%s%s", separator, aperf_stage_name(stage));
			separator = "+";
		}
	}
}

bool aperf_same_spec(const struct aperf_spec *a, const struct aperf_spec *b)
{
	return a->block == b->block && a->selector == b->selector &&
	       aperf_same_filter(&a->filter, &b->filter);
}

void aperf_pack(const struct aperf_spec *spec, struct perf_event_attr *attr)
{
	attr->config = AMDGPU_PERF_FIELD(AMDGPU_PERF_BLOCK, spec->block) |
		       AMDGPU_PERF_FIELD(AMDGPU_PERF_SELECTOR, spec->selector) |
		       AMDGPU_PERF_FIELD(AMDGPU_PERF_STAGES, spec->filter.stages) |
		       gpmu_unit_set_encode(&spec->filter.units, 0);
	attr->config1 = gpmu_unit_set_encode(&spec->filter.units, 1);
}

struct aperf_spec aperf_unpack(const struct perf_event_attr *attr)
{
	return (struct aperf_spec){
		.block		= FIELD_OF(AMDGPU_PERF_BLOCK, attr->config),
		.selector	= FIELD_OF(AMDGPU_PERF_SELECTOR, attr->config),
		.filter.units	= gpmu_unit_set_decode(attr->config, attr->config1),
		.filter.stages	= FIELD_OF(AMDGPU_PERF_STAGES, attr->config),
	};
}
