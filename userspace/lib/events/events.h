/* SPDX-License-Identifier: MIT */
/* Events, as the tables name them and as a config encodes them. None of this needs a GPU. */
#ifndef APERF_EVENTS_EVENTS_H
#define APERF_EVENTS_EVENTS_H

#include <linux/perf_event.h>

#include "chips/chips.h"
#include "events/tables.h"

/* lookup.c. A chip that has no table gets aperf_no_variant. */
unsigned int aperf_variant(const struct gpmu_chip *chip);
const struct amdgpu_perf_event *aperf_find(unsigned int variant, const char *spelling);
const struct amdgpu_perf_event *aperf_find_number(unsigned int variant, unsigned int block,
						  unsigned int selector);

/* spec.c. The reverse of AMDGPU_PERF_FIELD(). */
#define FIELD_OF(field, word)	(((word) & (field)) >> __builtin_ctzll(field))

#define BLOCK(name)	AMDGPU_PERF_BLOCK_##name
#define NR_STAGES	7

/* In a mask of axes, the shader stage is one more after those of the units. */
#define APERF_AXIS_STAGE	GPMU_NR_AXES
#define APERF_NR_AXES		(GPMU_NR_AXES + 1)

/* What an event's modifiers choose. All zero chooses everything. */
struct aperf_filter {
	struct gpmu_unit_set units;
	unsigned int stages;		/* bit 0 is AMDGPU_PERF_STAGE_PS */
};

struct aperf_spec {
	unsigned int block, selector;
	struct aperf_filter filter;
};

const char *aperf_axis_name(unsigned int axis);
const char *aperf_stage_name(unsigned int stage);
/* BIT(axis) for each axis by which the block's events can be filtered. */
unsigned int aperf_block_axes(const struct gpmu_chip *chip, unsigned int block);

/* BIT(axis) for each axis on which it does not choose everything. */
unsigned int aperf_filter_axes(const struct aperf_filter *filter);
/* The filter on @axes alone. */
struct aperf_filter aperf_filter_on(const struct aperf_filter *filter, unsigned int axes);
/* Whether the two choose anything in common. */
bool aperf_filters_overlap(const struct aperf_filter *a, const struct aperf_filter *b);
/* Narrows @filter to what @other chooses too. They must overlap. */
void aperf_filter_narrow(struct aperf_filter *filter, const struct aperf_filter *other);
bool aperf_same_filter(const struct aperf_filter *a, const struct aperf_filter *b);
/* Adds the modifiers that give the filter, as in ":se=1:stage=cs". */
void aperf_filter_spell(const struct aperf_filter *filter, char *text, size_t size);

bool aperf_same_spec(const struct aperf_spec *a, const struct aperf_spec *b);
/* Sets config and config1. */
void aperf_pack(const struct aperf_spec *spec, struct perf_event_attr *attr);
struct aperf_spec aperf_unpack(const struct perf_event_attr *attr);

#endif
