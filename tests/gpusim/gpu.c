// SPDX-License-Identifier: MIT
/* A GPU's options, its register bus, and the record of violations. */
#include <ctype.h>
#include <err.h>
#include <errno.h>
#include <inttypes.h>
#include <stdarg.h>
#include <stdlib.h>
#include <string.h>
#include <strings.h>

#include "gpu.h"

#define MAX_REPORTS	20

/* Decimal, or hexadecimal after 0x: a leading zero does not mean octal. */
bool parse_number(const char *text, uint64_t max, uint64_t *number)
{
	char *end;

	errno = 0;
	*number = strtoull(text, &end, strncasecmp(text, "0x", 2) ? 10 : 16);
	return isdigit((unsigned char)*text) && !*end && !errno && *number <= max;
}

/* An option's value, which must fit in @bits; a bad one ends the program. */
uint32_t option_value(const char *name, const char *text, unsigned int bits)
{
	uint64_t value, max = (1ULL << bits) - 1;

	if (!text || !parse_number(text, max, &value))
		errx(2, "%s needs a number from 0 to %#" PRIx64, name, max);
	return value;
}

/* An option that decides what the GPU is made of, or what state it starts in. */
static bool early_option(struct gpu *gpu, const char *name, const char *text)
{
	const struct {
		const char *name;
		bool *flag;
	} flags[] = {
		{ "vf", &gpu->virtual_function },
		{ "sq_sticks", &gpu->sq_sticks },
		{ "starts_closed", &gpu->starts_closed },
		{ "bare", &gpu->bare },
	};

	for (size_t i = 0; i < ARRAY_SIZE(flags); i++) {
		if (!strcasecmp(name, flags[i].name)) {
			*flags[i].flag = option_value(name, text, 1);
			return true;
		}
	}
	return harvest_option(gpu, name, text) || fuses_option(gpu, name, text) ||
	       power_option(gpu, name, text) || faults_option(gpu, name, text);
}

static void build(struct gpu *gpu, const char *spec)
{
	if (!live_xccs(gpu))
		errx(2, "'%s' leaves no compute unit", spec);
	for (unsigned int xcc = 0; xcc < gpu->chip->xccs; xcc++)
		if (live_ses(gpu, (int)xcc) && !live_tccs(gpu, (int)xcc))
			errx(2, "'%s' leaves no L2 channel", spec);
	counters_create(gpu);
	gpu_reset(gpu);
}

/* @spec is CHIP[,OPTION=VALUE]...; a bad one ends the program. */
struct gpu *gpu_create(unsigned int number, const char *spec)
{
	struct { char *name, *text; } *late = calloc(strlen(spec) + 1, sizeof(*late)), *option;
	struct gpu *gpu = calloc(1, sizeof(*gpu));
	char *copy = strdup(spec), *rest = copy, *word;

	if (!gpu || !copy || !late)
		err(1, "GPU %u", number);
	gpu->number = number;

	word = strsep(&rest, ",");
	gpu->chip = chip_find(word);
	if (!gpu->chip) {
		char names[1024];

		chip_list(names, sizeof(names));
		errx(2, "no chip '%s'; there are %s", word, names);
	}
	for (option = late; (word = strsep(&rest, ","));) {
		char *name = strsep(&word, "=");

		if (!early_option(gpu, name, word))
			*option++ = (typeof(*option)){ name, word };
	}
	build(gpu, spec);
	for (option = late; option->name; option++)
		if (!unknowns_option(gpu, option->name, option->text) &&
		    !collisions_option(gpu, option->name, option->text))
			errx(2, "%s has no option '%s'", gpu->chip->name, option->name);
	free(late);
	free(copy);
	return gpu;
}

void gpu_reset(struct gpu *gpu)
{
	rates_settle(gpu);
	if (!gpu->unknowns.reset_keeps)
		counters_reset(gpu);
	for (int xcc = 0; xcc < MAX_XCCS; xcc++) {
		gpu->xccs[xcc].index = INDEX_DEFAULT;
		window_close(gpu, xcc);
	}
	power_reset(gpu);
	bringup_reset(gpu);
}

void violation(struct gpu *gpu, const char *format, ...)
{
	char text[200];
	va_list args;

	gpu->stats.violations++;
	if (gpu->violations++ >= MAX_REPORTS)
		return;
	va_start(args, format);
	vsnprintf(text, sizeof(text), format, args);
	va_end(args);
	warnx("violation on GPU %u: %s", gpu->number, text);
}

/* No register says that a sequence is over, so wait for @patience seconds. */
void gpu_check_index(struct gpu *gpu, time_t patience)
{
	for (struct xcc *xcc = gpu->xccs; xcc < gpu->xccs + gpu->chip->xccs; xcc++) {
		if (xcc->index == INDEX_DEFAULT || xcc->foreign_index || gpu->vanished ||
		    time(NULL) - xcc->index_moved < patience)
			continue;
		violation(gpu, "GRBM_GFX_INDEX was left at %#010x", xcc->index);
		xcc->index_moved = time(NULL);
	}
}

uint32_t gpu_access(struct gpu *gpu, bool write, uint64_t address,
		    unsigned int size, uint32_t value)
{
	if (write) {
		gpu->stats.writes++;
	} else {
		gpu->stats.reads++;
		gpu->now++;
		value = 0;
	}
	counters_tick(gpu);
	if (gpu->drip.count)
		counters_add(gpu, &gpu->drip);
	/* A sweep, which only moves the index and reads samples, changes nothing. */
	if (write && address % XCC_BYTES != GRBM_GFX_INDEX)
		rates_settle(gpu);

	if (gpu->powered_off)
		violation(gpu, "access to %#" PRIx64 " while the power is off", address);
	if (size != 4 || address % 4 || address >= chip_register_bytes(gpu->chip))
		violation(gpu, "%u-byte access at %#" PRIx64, size, address);
	else if (gpu->vanished || gpu->powered_off || gpu->power.hung)
		value = write ? value : UINT32_MAX;
	else if (!power_access(gpu, write, address, &value) &&
		 !bringup_excuses(gpu, write, address, value) &&
		 !counters_access(gpu, write, address, &value) &&
		 !fuses_access(gpu, write, address, &value))
		bringup_access(gpu, write, address, &value);

	if (gpu->trace) {
		fprintf(gpu->trace, "%c 0x%05" PRIx64 " 0x%08x", write ? 'W' : 'R',
			address, value);
		if (gpu->trace_number)
			fprintf(gpu->trace, " %u", gpu->number);
		fputc('\n', gpu->trace);
	}
	collisions_step(gpu);
	return value;
}
