// SPDX-License-Identifier: MIT
/* Which of a chip's units a board has, and the options that say so. */
#include <ctype.h>
#include <err.h>
#include <string.h>
#include <strings.h>

#include "gpu.h"

static bool has(unsigned int count, uint32_t absent, int index)
{
	return (unsigned int)index < count && !(absent & BIT(index));
}

uint32_t live_cus(const struct gpu *gpu, int xcc, int se, int sh)
{
	const struct chip *chip = gpu->chip;

	if (!has(chip->xccs, gpu->absent_xccs, xcc) ||
	    !has(chip->ses, gpu->xccs[xcc].absent_ses, se) ||
	    !has(chip->shs, gpu->xccs[xcc].absent_shs[se], sh))
		return 0;
	return LOW_BITS(chip->cus) & ~gpu->xccs[xcc].absent_cus[se][sh];
}

uint32_t live_wgps(const struct gpu *gpu, int xcc, int se, int sh)
{
	uint32_t cus = live_cus(gpu, xcc, se, sh), wgps = 0;

	for (unsigned int wgp = 0; wgp < gpu->chip->cus / 2; wgp++)
		wgps |= (cus >> 2 * wgp & 1) << wgp;
	return wgps;
}

uint32_t live_rbs(const struct gpu *gpu, int xcc, int se, int sh)
{
	if (!live_cus(gpu, xcc, se, sh))
		return 0;
	return LOW_BITS(gpu->chip->rbs) & ~gpu->xccs[xcc].absent_rbs[se][sh];
}

uint32_t live_shs(const struct gpu *gpu, int xcc, int se)
{
	uint32_t shs = 0;

	for (int sh = 0; sh < MAX_SHS; sh++)
		shs |= live_cus(gpu, xcc, se, sh) ? BIT(sh) : 0;
	return shs;
}

uint32_t live_ses(const struct gpu *gpu, int xcc)
{
	uint32_t ses = 0;

	for (int se = 0; se < MAX_SES; se++)
		ses |= live_shs(gpu, xcc, se) ? BIT(se) : 0;
	return ses;
}

uint32_t live_tccs(const struct gpu *gpu, int xcc)
{
	return live_ses(gpu, xcc) ? LOW_BITS(gpu->chip->tccs) & ~gpu->xccs[xcc].absent_tccs : 0;
}

uint32_t live_xccs(const struct gpu *gpu)
{
	uint32_t xccs = 0;

	for (int xcc = 0; xcc < MAX_XCCS; xcc++)
		xccs |= live_ses(gpu, xcc) ? BIT(xcc) : 0;
	return xccs;
}

/* Consume a prefix such as "se2_", and return its number, or else ANY. */
static int take_prefix(const char **name, const char *axis, unsigned int count)
{
	const char *digit;

	if (strncasecmp(*name, axis, strlen(axis)) != 0)
		return ANY;
	digit = *name + strlen(axis);
	if (!isdigit((unsigned char)*digit) || *digit - '0' >= (int)count || digit[1] != '_')
		return ANY;
	*name = digit + 2;
	return *digit - '0';
}

static uint32_t cus_of(uint32_t wgps)
{
	uint32_t cus = 0;

	for (unsigned int wgp = 0; wgp < 16; wgp++)
		cus |= (wgps >> wgp & 1) * 3 << 2 * wgp;
	return cus;
}

/* Apply an option to one array. @only is the place that its prefixes name. */
static bool harvest(struct gpu *gpu, struct place at, struct place only, const char *name,
		    const char *text)
{
	const struct chip *chip = gpu->chip;
	bool per_se = only.sh == ANY, per_xcc = per_se && only.se == ANY;
	struct xcc *xcc = &gpu->xccs[at.xcc];
	uint32_t *cus = &xcc->absent_cus[at.se][at.sh];

	if (!strcasecmp(name, "absent_cus"))
		*cus |= option_value(name, text, chip->cus);
	else if (!strcasecmp(name, "absent_wgps") && chip_has_wgps(chip))
		*cus |= cus_of(option_value(name, text, chip->cus / 2));
	else if (!strcasecmp(name, "absent_rbs"))
		xcc->absent_rbs[at.se][at.sh] |= option_value(name, text, chip->rbs);
	else if (!strcasecmp(name, "absent_sas") && per_se)
		xcc->absent_shs[at.se] |= option_value(name, text, chip->shs);
	else if (!strcasecmp(name, "absent_ses") && per_xcc)
		xcc->absent_ses |= option_value(name, text, chip->ses);
	else if (!strcasecmp(name, "absent_tccs") && per_xcc)
		xcc->absent_tccs |= option_value(name, text, chip->tccs);
	else if (!strcasecmp(name, "absent_xccs") && per_xcc && only.xcc == ANY)
		gpu->absent_xccs |= option_value(name, text, chip->xccs);
	else
		return false;

	if (chip_has_wgps(chip) && ((*cus ^ *cus >> 1) & 0x55555555))
		errx(2, "%s loses CUs in pairs, 2n and 2n + 1: try absent_wgps", chip->name);
	return true;
}

/* [xccN_][seN_][shN_]absent_UNITS=MASK; false if @name is not of that form. */
bool harvest_option(struct gpu *gpu, const char *name, const char *text)
{
	const struct chip *chip = gpu->chip;
	struct place only = {};

	only.xcc = take_prefix(&name, "xcc", chip->xccs);
	only.se = take_prefix(&name, "se", chip->ses);
	only.sh = take_prefix(&name, "sh", chip->shs);
	for (int i = 0; i < NR_ARRAYS; i++) {
		struct place at = array_place(i);

		if (covers(only, at) && !harvest(gpu, at, only, name, text))
			return false;
	}
	return true;
}
