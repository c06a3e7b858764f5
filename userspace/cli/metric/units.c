// SPDX-License-Identifier: MIT
/* Where a block's units are, and how many compute units a part of a GPU has. */
#include <stdlib.h>
#include <string.h>

#include "internal.h"

#define SYSFS_SIZE	4096
#define MAX_UNITS	4096

static const __u64 fields[NR_AXES] = {
	[AXIS_XCC]	= AMDGPU_PERF_XCC_MASK,
	[AXIS_SE]	= AMDGPU_PERF_SE_MASK,
	[AXIS_SH]	= AMDGPU_PERF_SH_MASK,
	[AXIS_INSTANCE]	= AMDGPU_PERF_INSTANCE_MASK,
	[AXIS_STAGE]	= AMDGPU_PERF_STAGES,
};

static unsigned int block_of(const struct term *term)
{
	return FIELD_OF(AMDGPU_PERF_BLOCK, term->config);
}

struct scope scope_of(const struct term *term)
{
	struct scope scope;

	for (int i = 0; i < NR_AXES; i++)
		scope.on[i] = FIELD_OF(fields[i], i == AXIS_INSTANCE ? term->config1 : term->config);
	return scope;
}

struct perf_event_attr scope_event(const struct term *term, const struct scope *scope)
{
	struct perf_event_attr attr = {
		.config = term->config & (AMDGPU_PERF_BLOCK | AMDGPU_PERF_SELECTOR),
	};

	for (int i = 0; i < NR_AXES; i++)
		*(i == AXIS_INSTANCE ? &attr.config1 : &attr.config) |=
			AMDGPU_PERF_FIELD(fields[i], scope->on[i]) & fields[i];
	return attr;
}

bool scope_holds(const struct scope *scope, const struct scope *unit)
{
	for (int i = 0; i < NR_AXES; i++)
		if (scope->on[i] && unit->on[i] && !(scope->on[i] & unit->on[i]))
			return false;
	return true;
}

/* A GPU that is not here refuses a mask only if the block lacks the axis. */
unsigned int block_axes(const struct amdgpu_perf_gpu *gpu, const struct term *term)
{
	struct amdgpu_perf_gpu *assumed;
	char name[AMDGPU_PERF_NAME_SIZE];
	unsigned int axes = 0;

	must(amdgpu_perf_gpu_assume(0, amdgpu_perf_gpu_chip(gpu), &assumed));
	for (int i = 0; i < NR_AXES; i++) {
		struct perf_event_attr attr;
		struct scope scope = {};

		scope.on[i] = i == AXIS_STAGE ? FIELD_OF(AMDGPU_PERF_STAGES, AMDGPU_PERF_STAGE_CS) : 1;
		attr = scope_event(term, &scope);
		if (!amdgpu_perf_decode(assumed, &attr, name, sizeof(name)))
			axes |= 1U << i;
	}
	amdgpu_perf_gpu_close(assumed);
	return axes;
}

/* The block that stands for all whose instances are the same things. */
static unsigned int instance_kind(const struct term *term)
{
	switch (block_of(term)) {
	case AMDGPU_PERF_BLOCK_TD:
	case AMDGPU_PERF_BLOCK_TCP:
		return AMDGPU_PERF_BLOCK_TA;
	case AMDGPU_PERF_BLOCK_DB:
		return AMDGPU_PERF_BLOCK_CB;
	default:
		return block_of(term);
	}
}

bool same_instances(const struct term *a, const struct term *b)
{
	return instance_kind(a) == instance_kind(b);
}

int block_units(const struct amdgpu_perf_gpu *gpu, const struct term *term, struct scope **units)
{
	struct amdgpu_perf_unit found[MAX_UNITS];
	int count = amdgpu_perf_block_units(gpu, block_of(term), found, MAX_UNITS);

	*units = NULL;
	if (count < 0)
		return metric_fail(ENXIO, "%s", amdgpu_perf_error());
	if (count > MAX_UNITS)
		return metric_fail(ENXIO, "a block has more than %d units", MAX_UNITS);
	*units = allocated(calloc(count + 1, sizeof(**units)));
	for (int i = 0; i < count; i++)
		(*units)[i] = (struct scope){ {
			unit_mask(found[i].xcc) ?: 1, unit_mask(found[i].se), unit_mask(found[i].sh),
			unit_mask(found[i].instance),
		} };
	return count;
}

static int read_topology(const struct amdgpu_perf_gpu *gpu, const char *name, char text[SYSFS_SIZE])
{
	const char *pmu = amdgpu_perf_gpu_path(gpu);

	if (!read_small_file(text, SYSFS_SIZE, "%s/topology/%s", pmu, name))
		return metric_fail(ENXIO, "%s/topology/%s: %s", pmu, name, strerror(errno));
	return 0;
}

static bool next_mask(char **text, uint64_t *mask)
{
	const char *start = *text;

	*mask = strtoull(start, text, 16);
	return *text != start;
}

/* The compute units of an array that @part's instances stand for. */
static uint64_t cus_of(const struct scope *part, const struct term *lead)
{
	uint64_t instances = part->on[AXIS_INSTANCE], cus = 0;

	if (instances && instance_kind(lead) == AMDGPU_PERF_BLOCK_TA)
		return instances;
	if (!instances || block_of(lead) != AMDGPU_PERF_BLOCK_SQ)
		return UINT64_MAX;
	for (int wgp = 0; wgp < 32; wgp++)
		cus |= 3 * (instances >> wgp & 1) << 2 * wgp;
	return cus;
}

int part_constants(const struct amdgpu_perf_gpu *gpu, const struct scope *part,
		   const struct term *lead, double *constants)
{
	char engines[SYSFS_SIZE], arrays[SYSFS_SIZE], masks[SYSFS_SIZE], *at = masks;
	uint64_t ses, shs, cus, last_xcc = UINT64_MAX, last_se = UINT64_MAX;
	int error;

	/* This has the module read the fuses, if it has not yet. */
	amdgpu_perf_block_units(gpu, AMDGPU_PERF_BLOCK_GRBM, NULL, 0);
	error = read_topology(gpu, "shader_engines", engines) ?:
		read_topology(gpu, "arrays_per_engine", arrays) ?:
		read_topology(gpu, "cu_masks", masks);
	if (error)
		return error;
	ses = strtoull(engines, NULL, 10) ?: 1;
	shs = strtoull(arrays, NULL, 10) ?: 1;
	memset(constants, 0, SECONDS * sizeof(*constants));
	for (uint64_t array = 0; next_mask(&at, &cus); array++) {
		uint64_t se = array / shs, xcc = se / ses;
		struct scope scope = { {
			1ULL << xcc % 64, 1ULL << se % ses % 64, 1ULL << array % shs % 64,
		} };

		cus &= cus_of(part, lead);
		if (!cus || !scope_holds(part, &scope))
			continue;
		constants[NR_CUS] += __builtin_popcountll(cus);
		constants[NR_SES] += se != last_se;
		constants[NR_XCCS] += xcc != last_xcc;
		last_se = se;
		last_xcc = xcc;
	}
	return 0;
}
