// SPDX-License-Identifier: MIT
/*
 * Prints libpfm4's events/amdgpu_events.h. It is built from the library's own
 * tables and the module's, so that the three cannot disagree.
 */
#include <err.h>
#include <stdio.h>
#include <stdlib.h>

#include "gpu/gpu.h"

/* Each axis has two modifiers: one unit by its number, and several by a mask. Then comes stage. */
#define STAGE_MODIFIER	(2 * GPMU_NR_AXES)

static void print_modifiers(void)
{
	static const char *const descriptions[GPMU_NR_AXES][2] = {
		[GPMU_AXIS_XCC] = { "die", "dies" },
		[GPMU_AXIS_SE] = { "shader engine", "shader engines" },
		[GPMU_AXIS_SH] = { "shader array of each engine", "shader arrays" },
		[GPMU_AXIS_INSTANCE] = { "instance, such as an L2 channel or a CU", "instances" },
	};

	printf("#define AMDGPU_ATTR_STAGE\t%d\n\n", STAGE_MODIFIER);
	puts("static const pfmlib_attr_desc_t amdgpu_mods[] = {");
	for (int axis = 0; axis < GPMU_NR_AXES; axis++)
		printf("\tPFM_ATTR_I(\"%1$s\", \"count only this %2$s\"),\n"
		       "\tPFM_ATTR_I(\"%1$s_mask\", \"count only the %3$s in this mask\"),\n",
		       gpmu_axes[axis].name, descriptions[axis][0], descriptions[axis][1]);
	puts("\tPFM_ATTR_I(\"stage\", \"count only these shader stages: ps, vs, gs, es, hs, ls, cs, joined by +\"),\n"
	     "\tPFM_ATTR_NULL\n};\n\n"
	     "static const struct amdgpu_field amdgpu_fields[] = {");
	for (int n = 0; n < STAGE_MODIFIER; n++)
		printf("\t{ %#llxULL, %u, %d },\n", gpmu_axes[n / 2].field, gpmu_axes[n / 2].word, n % 2);
	puts("\t{ AMDGPU_PERF_STAGES, 0, 1 },\n};\n");
	printf("static const char *const amdgpu_stages[] = {");
	for (unsigned int stage = 0; stage < NR_STAGES; stage++)
		printf(" \"%s\",", aperf_stage_name(stage));
	puts(" };\n");
}

static void print_string(const char *member, const char *text)
{
	printf(".%s = \"", member);
	for (; *text; text++)
		printf(*text == '"' || *text == '\\' || *text == '?' ? "\\%c" : "%c", *text);
	printf("\", ");
}

static void print_entries(void)
{
	const struct amdgpu_perf_event *original = aperf_events;

	if (aperf_nr_events > UINT16_MAX)
		errx(EXIT_FAILURE, "too many events for the indices of struct amdgpu_chip");
	puts("static const struct amdgpu_entry amdgpu_pe[] = {");
	for (const struct amdgpu_perf_event *e = aperf_events; e < aperf_events + aperf_nr_events;
	     e++) {
		printf("\t{ ");
		print_string("name", amdgpu_perf_event_name(e));
		if (*amdgpu_perf_event_description(e))
			print_string("desc", amdgpu_perf_event_description(e));
		if (e->synonym)
			print_string("equiv", amdgpu_perf_event_name(original));
		else
			original = e;
		printf(".block = 0x%02x, .selector = %u },\n", e->block, e->selector);
	}
	puts("};");
}

static void print_indices(const char *chip)
{
	const struct amdgpu_perf_event *event = NULL;
	struct amdgpu_perf_gpu *gpu;

	if (amdgpu_perf_gpu_assume(0, chip, &gpu))
		errx(EXIT_FAILURE, "%s", amdgpu_perf_error());
	printf("\nstatic const uint16_t amdgpu_%s_events[] = {", chip);
	for (int n = 0; (event = amdgpu_perf_event_next(gpu, event)); n++)
		printf("%s%td,", n % 12 ? " " : "\n\t", event - aperf_events);
	puts("\n};");
	amdgpu_perf_gpu_close(gpu);
}

static void print_block(const struct gpmu_chip *chip, unsigned int block)
{
	unsigned int stages = gpmu_block_stages(chip, block);
	unsigned int modifiers = stages ? BIT(STAGE_MODIFIER) : 0;

	for (int axis = 0; axis < GPMU_NR_AXES; axis++)
		if (gpmu_block_axes(chip, block) & BIT(axis))
			modifiers |= 3U << 2 * axis;
	printf("\t\t[0x%02x] = { %u, %#x, %#x },\t/* %s */\n", block,
	       gpmu_block_counters(chip, block), modifiers, stages, amdgpu_perf_block_name(block));
}

static void print_chip(const struct gpmu_chip *chip)
{
	printf("\t{ .name = \"%1$s\",\n"
	       "\t  .desc = \"AMD GPU (%1$s)\",\n"
	       "\t  .events = amdgpu_%1$s_events,\n"
	       "\t  .num_events = LIBPFM_ARRAY_SIZE(amdgpu_%1$s_events),\n"
	       "\t  .blocks = {\n", chip->name);
	for (unsigned int block = 0; block < GPMU_NR_BLOCKS; block++)
		if (gpmu_block_counters(chip, block))
			print_block(chip, block);
	puts("\t} },");
}

int main(void)
{
	puts("/*\n"
	     " * Generated from amdgpu-perf's event tables; do not edit. The names and\n"
	     " * numbers are from AMD's MIT-licensed sources, which those tables credit.\n"
	     " */");
	print_modifiers();
	print_entries();
	for (unsigned int n = 0; gpmu_chip_at(n); n++)
		print_indices(gpmu_chip_at(n)->name);
	puts("\nstatic const struct amdgpu_chip amdgpu_chips[] = {");
	for (unsigned int n = 0; gpmu_chip_at(n); n++)
		print_chip(gpmu_chip_at(n));
	puts("\t{ .name = NULL }\n};");
	if (fflush(stdout) || ferror(stdout))
		err(EXIT_FAILURE, "cannot write the tables");
	return EXIT_SUCCESS;
}
