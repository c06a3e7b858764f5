// SPDX-License-Identifier: MIT
/* The options that choose among the ways that the hardware may behave. */
#include <err.h>
#include <string.h>
#include <strings.h>

#include "gpu.h"

/* The position of @text among @words, which bars separate; a bad one ends the program. */
static unsigned int choose(const char *name, const char *text, const char *words)
{
	unsigned int n = 0;

	for (const char *word = words; text && *word; n++) {
		size_t length = strcspn(word, "|");

		if (strlen(text) == length && !strncasecmp(text, word, length))
			return n;
		word += length + !!word[length];
	}
	errx(2, "%s is one of %s", name, words);
}

static bool gpu_option(struct unknowns *its, const char *name, const char *text)
{
	const struct {
		const char *name, *words;
		unsigned int *choice;
	} options[] = {
		{ "absent_unit", "neighbour|zero|ones|hangs", &its->absent_unit },
		{ "broadcast_read", "first|indexed|junk", &its->broadcast_read },
		{ "control", "acts|ignored|inert", &its->control },
		{ "cu_numbers", "physical|compacted", &its->compacted },
		{ "free_clock", "cpc|grbm|none", &its->free_clock },
		{ "gfxoff_read", "ones|zero|hangs", &its->gfxoff_read },
		{ "gfxoff_state", "lost|kept", &its->gfxoff_keeps },
		{ "graphics_latch", "write|event", &its->graphics_need_event },
		{ "grbm_read", "unneeded|needed", &its->grbm_read_needed },
		{ "l2_fuses", "tell|blank", &its->blank_l2_fuses },
		{ "latch", "write|edge|live|ignored", &its->latch },
		{ "lo_hi", "coherent|torn", &its->torn },
		{ "overflow", "wraps|saturates", &its->saturates },
		{ "reselect", "keeps|clears|ignored", &its->reselect },
		{ "reset_state", "lost|kept", &its->reset_keeps },
		{ "spi_pipe", "watched|other", &its->spi_elsewhere },
		{ "sqc_banks", "unneeded|needed", &its->sqc_banks_needed },
		{ "sqg_bits", "unneeded|needed", &its->sqg_bits_needed },
		{ "state0", "clears|spares", &its->state0_spares },
		{ "width", "64|48", &its->only_48_bits },
		{ "window_state0", "keeps|closes", &its->state0_closes },
	};

	for (size_t i = 0; i < ARRAY_SIZE(options); i++) {
		if (!strcasecmp(name, options[i].name)) {
			*options[i].choice = choose(name, text, options[i].words);
			return true;
		}
	}
	return false;
}

/*
 * Whether @name is @option, or BLOCK_@option. @only becomes that block, which
 * must be one that CP_PERFMON_CNTL runs, or else NULL.
 */
static bool is_option(struct gpu *gpu, const char *name, const char *option, struct bank **only)
{
	int prefix = (int)strlen(name) - (int)strlen(option);
	char block[16];

	*only = NULL;
	if (prefix < 0 || strcasecmp(name + prefix, option) != 0)
		return false;
	if (!prefix)
		return true;
	snprintf(block, sizeof(block), "%.*s", prefix - 1, name);
	*only = bank_find(gpu, block);
	return name[prefix - 1] == '_' && *only && (*only)->block->scheme == BY_CP;
}

static bool block_option(struct gpu *gpu, const char *name, const char *text)
{
	struct bank *only;

	if (is_option(gpu, name, "window", &only)) {
		for_each_bank(bank, gpu)
			if (only ? bank == only : block_is_windowed(bank->block))
				bank->unknowns.window = choose(name, text, "open|forced|closed|never");
	} else if (is_option(gpu, name, "latch_delay", &only)) {
		for_each_bank(bank, gpu)
			if (!only || bank == only)
				bank->unknowns.latch_delay = option_value(name, text, 16);
	} else if (is_option(gpu, name, "factor", &only) && only) {
		only->unknowns.factor = option_value(name, text, 16);
	} else {
		return false;
	}
	return true;
}

bool unknowns_option(struct gpu *gpu, const char *name, const char *text)
{
	return gpu_option(&gpu->unknowns, name, text) || block_option(gpu, name, text);
}
