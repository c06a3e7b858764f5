// SPDX-License-Identifier: MIT
/*
 * Prints libpfm4's events/amdgpu_events.h. It is built from the library's own
 * tables and the module's, so that the three cannot disagree.
 */
#include <ctype.h>
#include <err.h>
#include <stdio.h>
#include <stdlib.h>

#include "internal.h"

static void print_string(const char *member, const char *text)
{
	printf(".%s = \"", member);
	for (; *text; text++)
		printf(*text == '"' || *text == '\\' || *text == '?' ? "\\%c" : "%c", *text);
	printf("\", ");
}

static void print_entries(void)
{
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
			print_string("equiv", amdgpu_perf_event_name(aperf_find_number(e->variants,
										       e->block,
										       e->selector)));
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
	printf("\t\t[0x%02x] = { %u, 0", block, gpmu_block_counters(chip, block));
	for (int i = 0; i < APERF_NR_AXES; i++) {
		if (!(gpmu_block_axes(chip, block) & aperf_axes[i].flag))
			continue;
		printf(" | AMDGPU_BY(");
		for (const char *c = aperf_axes[i].name; *c; c++)
			putchar(toupper(*c));
		putchar(')');
	}
	printf(", %#x },\t/* %s */\n", gpmu_block_stages(chip, block), amdgpu_perf_block_name(block));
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
