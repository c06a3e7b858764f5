// SPDX-License-Identifier: MIT
/* Between an event's fields and struct perf_event_attr, and from there back to a name. */
#include <inttypes.h>
#include <stdarg.h>
#include <stdio.h>
#include <string.h>

#include "internal.h"

const struct aperf_axis aperf_axes[APERF_NR_AXES] = {
	[APERF_XCC]	 = { "xcc",	 BIT(GPMU_AXIS_XCC),	     false, AMDGPU_PERF_XCC_MASK },
	[APERF_SE]	 = { "se",	 BIT(GPMU_AXIS_SE),	     false, AMDGPU_PERF_SE_MASK },
	[APERF_SH]	 = { "sh",	 BIT(GPMU_AXIS_SH),	     false, AMDGPU_PERF_SH_MASK },
	[APERF_INSTANCE] = { "instance", BIT(GPMU_AXIS_INSTANCE), true,  AMDGPU_PERF_INSTANCE_MASK },
};

void aperf_pack(const struct aperf_spec *spec, struct perf_event_attr *attr)
{
	attr->config = AMDGPU_PERF_FIELD(AMDGPU_PERF_BLOCK, spec->block) |
		       AMDGPU_PERF_FIELD(AMDGPU_PERF_SELECTOR, spec->selector) |
		       AMDGPU_PERF_FIELD(AMDGPU_PERF_STAGES, spec->stages);
	attr->config1 = 0;
	for (int i = 0; i < APERF_NR_AXES; i++)
		*(aperf_axes[i].in_config1 ? &attr->config1 : &attr->config) |=
			AMDGPU_PERF_FIELD(aperf_axes[i].field, spec->masks[i]);
}

static void unpack(const struct perf_event_attr *attr, struct aperf_spec *spec)
{
	spec->block = FIELD_OF(AMDGPU_PERF_BLOCK, attr->config);
	spec->selector = FIELD_OF(AMDGPU_PERF_SELECTOR, attr->config);
	spec->stages = FIELD_OF(AMDGPU_PERF_STAGES, attr->config);
	for (int i = 0; i < APERF_NR_AXES; i++)
		spec->masks[i] = FIELD_OF(aperf_axes[i].field,
					   aperf_axes[i].in_config1 ? attr->config1 : attr->config);
}

int amdgpu_perf_encode(const struct amdgpu_perf_gpu *gpu, const char *name,
		       struct perf_event_attr *attr)
{
	struct aperf_spec spec;
	int error = aperf_parse(gpu, name, &spec);

	if (error)
		return error;
	attr->type = gpu->type;
	aperf_pack(&spec, attr);
	return 0;
}

/* The longest name and all modifiers fit; the tables' generator sees to that. */
static PRINTF(2) void append(char name[AMDGPU_PERF_NAME_SIZE], const char *format, ...)
{
	size_t length = strlen(name);
	va_list args;

	va_start(args, format);
	vsnprintf(name + length, AMDGPU_PERF_NAME_SIZE - length, format, args);
	va_end(args);
}

static void spell(const struct amdgpu_perf_gpu *gpu, const struct aperf_spec *spec,
		  char name[AMDGPU_PERF_NAME_SIZE])
{
	const struct amdgpu_perf_event *event;
	const char *separator = ":stage=";

	event = aperf_find_number(gpu->variant, spec->block, spec->selector);
	if (event)
		append(name, "%s", amdgpu_perf_event_name(event));
	else if (spec->block == AMDGPU_PERF_BLOCK_SQ && aperf_mesa_renames_sq(gpu->chip))
		append(name, "sq_wgp_%03u", spec->selector);
	else
		append(name, "%s_%03u", amdgpu_perf_block_name(spec->block), spec->selector);

	for (int i = 0; i < APERF_NR_AXES; i++) {
		uint64_t mask = spec->masks[i];

		if (mask & (mask - 1))
			append(name, ":%s_mask=%#" PRIx64, aperf_axes[i].name, mask);
		else if (mask)
			append(name, ":%s=%d", aperf_axes[i].name, __builtin_ctzll(mask));
	}
	for (int i = 0; i < NR_STAGES; i++) {
		if (spec->stages >> i & 1) {
			append(name, "%s%s", separator, stage_name(i));
			separator = "+";
		}
	}
}

int amdgpu_perf_decode(const struct amdgpu_perf_gpu *gpu, const struct perf_event_attr *attr,
		       char *name, size_t size)
{
	char whole[AMDGPU_PERF_NAME_SIZE] = "";
	struct perf_event_attr again;
	struct aperf_spec spec;
	int error;

	unpack(attr, &spec);
	aperf_pack(&spec, &again);
	if (again.config != attr->config)
		return aperf_fail(EINVAL, "config %#llx has the reserved bits %#llx", attr->config,
				  attr->config ^ again.config);
	if (!amdgpu_perf_block_name(spec.block))
		return aperf_fail(ENOENT, "no block has the id %#x", spec.block);
	spell(gpu, &spec, whole);
	error = aperf_check(gpu, whole, &spec);
	if (error)
		return error;
	if ((size_t)snprintf(name, size, "%s", whole) >= size)
		return aperf_fail(ERANGE, "%s does not fit in %zu bytes", whole, size);
	return 0;
}
