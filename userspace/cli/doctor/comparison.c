// SPDX-License-Identifier: MIT
#include <math.h>

#include "comparison.h"

/* A desktop can add a little to every run. It never takes away. */
#define OTHERS_SHARE	0.01
/* Less than one CU's share on the largest chip. The rest may be packets, or a desktop's. */
#define SILENT_SHARE	0.002

const char *state_name(enum state state)
{
	static const char *const names[NR_STATES] = {
		[CLOSED] = "closed", [HELD] = "held", [REPROGRAMMED] = "reprogrammed",
		[RELEASED] = "released", [OPENED] = "opened",
	};

	return names[state];
}

enum fit fit_of(const struct comparison *c)
{
	double counted, value, tolerance;

	if (!c || c->excused)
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

double factor_of(const struct comparison *c)
{
	return c->total.value ? (double)c->counted / (double)c->total.value : 1;
}

/* Of two that are wrong, the one with the surer total tells the factor better. */
static bool is_worse(const struct comparison *c, const struct comparison *other)
{
	double leeway, others_leeway;

	if (fit_of(c) != WRONG || fit_of(other) != WRONG)
		return fit_of(c) > fit_of(other);
	leeway = (double)c->total.tolerance / (double)c->total.value;
	others_leeway = (double)other->total.tolerance / (double)other->total.value;
	if (leeway != others_leeway)
		return leeway < others_leeway;
	return fabs(log(factor_of(c))) > fabs(log(factor_of(other)));
}

const struct comparison *worst_of(const struct comparisons *list, unsigned int block,
				  enum state state, enum aperf_ring_kind ring)
{
	const struct comparison *worst = NULL;

	for_each_comparison(c, list)
		if (c->total.block == block && c->state == state &&
		    (ring == APERF_RING_ANY || c->ring == ring) && is_worse(c, worst))
			worst = c;
	return worst;
}

/* A closed window may still let another program's work through, so it need not be silent. */
bool is_bettered(const struct comparisons *list, const struct comparison *c, enum state better)
{
	for_each_comparison(other, list)
		if (other->state == better && other->load == c->load && other->ring == c->ring &&
		    !strcmp(other->total.event, c->total.event))
			return fit_of(c) >= WRONG && fit_of(other) < fit_of(c) &&
			       other->counted > c->counted;
	return false;
}

bool any_misses(const struct comparisons *list, enum aperf_ring_kind ring, enum state state,
		enum state better)
{
	for_each_comparison(c, list)
		if (c->state == state && (ring == APERF_RING_ANY || c->ring == ring) &&
		    is_bettered(list, c, better))
			return true;
	return false;
}

unsigned int missed_rings(const struct comparisons *list, unsigned int block,
			  enum state state, enum state better)
{
	unsigned int rings = 0;

	for_each_comparison(c, list)
		if (c->total.block == block && c->state == state && is_bettered(list, c, better))
			rings |= 1U << c->ring;
	return rings;
}

const char *rings_name(unsigned int rings)
{
	return rings & (rings - 1) ? "graphics and compute" : aperf_ring_name(__builtin_ctz(rings));
}

unsigned int silent_rings(const struct comparisons *list, unsigned int block)
{
	unsigned int tried = 0, counted = 0;

	for_each_comparison(c, list) {
		if (c->total.block == block) {
			tried |= 1U << c->ring;
			counted |= (unsigned int)(fit_of(c) != SILENT) << c->ring;
		}
	}
	return tried & ~counted;
}

static json_t *comparison_json(const struct comparison *c)
{
	static const char *const fits[] = {
		[UNTESTED] = "untested", [COUNTS] = "counts", [RIGHT] = "right", [WRONG] = "wrong",
		[SILENT] = "silent",
	};

	return json_pack("{s:s s:s s:s s:s s:s s:o s:I s:I s:i s:s s:b s:b}",
			 "load", aperf_load_name(c->load),
			 "ring", aperf_ring_name(c->ring),
			 "window", state_name(c->state),
			 "block", amdgpu_perf_block_name(c->total.block),
			 "event", c->total.event,
			 "expected", c->total.value ? json_integer((json_int_t)c->total.value) : json_null(),
			 "tolerance", (json_int_t)c->total.tolerance,
			 "counted", (json_int_t)c->counted,
			 "runs", c->runs,
			 "fit", fits[fit_of(c)],
			 "closed_window", c->flagged,
			 "in_doubt", c->doubted);
}

json_t *comparisons_json(const struct comparisons *list)
{
	json_t *array = json_array();

	for_each_comparison(c, list)
		json_array_append_new(array, comparison_json(c));
	return array;
}
