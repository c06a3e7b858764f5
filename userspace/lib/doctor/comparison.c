// SPDX-License-Identifier: MIT
/* What an event counted under a known load, beside what it should have. */
#include <math.h>

#include "doctor/internal.h"

/* A desktop can add a little to every run. It never takes away. */
#define OTHERS_SHARE	0.01
/* Less than one CU's share on the largest chip. The rest may be packets, or a desktop's. */
#define SILENT_SHARE	0.002

enum fit aperf_fit(const struct aperf_comparison *c)
{
	double counted, value, tolerance;

	if (!c || c->inconclusive)
		return UNTESTED;
	counted = (double)c->counted;
	value = (double)c->total.value;
	tolerance = (double)c->total.tolerance;
	if (counted <= value * SILENT_SHARE)
		return SILENT;
	if (!c->total.value)
		return COUNTS;
	if (counted < value - tolerance || counted > value * (1 + OTHERS_SHARE) + tolerance)
		return WRONG;
	return RIGHT;
}

double factor_of(const struct aperf_comparison *c)
{
	return c->total.value ? (double)c->counted / (double)c->total.value : 1;
}

/* Of two that are wrong, the one with the surer total tells the factor better. */
static bool is_worse(const struct aperf_comparison *c, const struct aperf_comparison *other)
{
	double leeway, others_leeway;

	if (aperf_fit(c) != WRONG || aperf_fit(other) != WRONG)
		return aperf_fit(c) > aperf_fit(other);
	leeway = (double)c->total.tolerance / (double)c->total.value;
	others_leeway = (double)other->total.tolerance / (double)other->total.value;
	if (leeway != others_leeway)
		return leeway < others_leeway;
	return fabs(log(factor_of(c))) > fabs(log(factor_of(other)));
}

const struct aperf_comparison *worst_of(const struct aperf_comparisons *list, unsigned int block,
					enum window_state state, enum aperf_ring_kind ring)
{
	const struct aperf_comparison *worst = NULL;

	for_each_comparison(c, list)
		if (c->total.block == block && c->state == state &&
		    (ring == APERF_RING_ANY || c->ring == ring) && is_worse(c, worst))
			worst = c;
	return worst;
}

/* A closed window may still let another program's work through, so it need not be silent. */
bool counts_more_in(const struct aperf_comparisons *list, const struct aperf_comparison *c,
		    enum window_state better)
{
	for_each_comparison(other, list)
		if (other->state == better && other->load == c->load && other->ring == c->ring &&
		    !strcmp(other->total.event, c->total.event))
			return aperf_fit(c) >= WRONG && aperf_fit(other) < aperf_fit(c) &&
			       other->counted > c->counted;
	return false;
}

bool any_misses(const struct aperf_comparisons *list, enum aperf_ring_kind ring,
		enum window_state state, enum window_state better)
{
	for_each_comparison(c, list)
		if (c->state == state && (ring == APERF_RING_ANY || c->ring == ring) &&
		    counts_more_in(list, c, better))
			return true;
	return false;
}

unsigned int missed_rings(const struct aperf_comparisons *list, unsigned int block,
			  enum window_state state, enum window_state better)
{
	unsigned int rings = 0;

	for_each_comparison(c, list)
		if (c->total.block == block && c->state == state && counts_more_in(list, c, better))
			rings |= 1U << c->ring;
	return rings;
}

const char *rings_name(unsigned int rings)
{
	return rings & (rings - 1) ? "graphics and compute" : aperf_ring_name(__builtin_ctz(rings));
}

unsigned int silent_rings(const struct aperf_comparisons *list, unsigned int block)
{
	unsigned int tried = 0, counted = 0;

	for_each_comparison(c, list) {
		if (c->total.block == block) {
			tried |= 1U << c->ring;
			counted |= (unsigned int)(aperf_fit(c) != SILENT) << c->ring;
		}
	}
	return tried & ~counted;
}
