// SPDX-License-Identifier: MIT
/*
 * From readings to values. A count is scaled up to its interval by the time
 * that it had its turn, and a total is the sum of those, so intervals add up.
 */
#include <math.h>
#include <stdlib.h>

#include "../cli.h"
#include "../metric/metric.h"
#include "plan.h"

void tally_begin(struct group *group, const struct reading *reading)
{
	group->enabled_ns = reading->enabled_ns;
	group->running_ns = reading->running_ns;
	group->blind_ns = 0;
	for (size_t i = 0; i < group->nr_counters; i++)
		group->counters[i].reading = reading->counts[i];
}

static bool has_moved(const struct group *group, const struct reading *reading)
{
	for (size_t i = 0; i < group->nr_counters; i++)
		if (reading->counts[i] != group->counters[i].reading)
			return true;
	return false;
}

static uint64_t scale(uint64_t count, uint64_t from_ns, uint64_t to_ns)
{
	return from_ns ? ((__uint128_t)count * to_ns + from_ns / 2) / from_ns : 0;
}

static uint64_t less_blind(const struct group *group, uint64_t ns)
{
	return ns > group->blind_ns ? ns - group->blind_ns : 0;
}

/* The module's witnesses answer for a zero, but cannot tell if only some work was counted. */
static uint32_t window_doubts(const struct counter *counter, const struct circumstances *c)
{
	if (!counter->windowed)
		return 0;
	return (c->closed[FIELD_OF(AMDGPU_PERF_BLOCK, counter->config)] ? c->closed_window : 0) |
	       (c->lacked_hold && counter->count[INTERVAL] ? DOUBT_NO_HOLD : 0);
}

void tally_group(struct group *group, const struct reading *reading, bool steady,
		 const struct circumstances *circumstances)
{
	struct coverage *now = &group->coverage[INTERVAL], *total = &group->coverage[TOTAL];
	uint64_t enabled_ns = reading->enabled_ns - group->enabled_ns;
	uint64_t running_ns = reading->running_ns - group->running_ns, turns_ns;

	/* A reading that was late gives its time to the next interval. */
	if (running_ns > enabled_ns)
		running_ns = enabled_ns;
	/* Turns are made up for, but not a loss: a GPU in reset did no work. */
	turns_ns = less_blind(group, circumstances->lost && !group->system ? enabled_ns : running_ns);

	/* The kernel takes its times as it latches the counters, so they are better than ours. */
	now->elapsed_ns = steady || enabled_ns > circumstances->elapsed_ns ?
			  enabled_ns : circumstances->elapsed_ns;
	now->counted_ns = less_blind(group, running_ns);
	/* Other PMUs' events, such as the IOMMU's, run on while the GPU is unbound. */
	if (circumstances->absent && !has_moved(group, reading))
		now->counted_ns = 0;
	now->covered_ns = now->counted_ns ? now->elapsed_ns : 0;
	now->doubts = group->system ? 0 : circumstances->doubts;

	for (size_t i = 0; i < group->nr_counters; i++) {
		struct counter *counter = &group->counters[i];

		counter->count[INTERVAL] = scale(reading->counts[i] - counter->reading, turns_ns,
						 now->elapsed_ns);
		counter->count[TOTAL] += counter->count[INTERVAL];
		counter->doubts[INTERVAL] = window_doubts(counter, circumstances);
		counter->doubts[TOTAL] |= counter->doubts[INTERVAL];
	}
	total->elapsed_ns += now->elapsed_ns;
	total->covered_ns += now->covered_ns;
	total->counted_ns += now->counted_ns;
	total->doubts |= now->doubts;
	tally_begin(group, reading);
}

void tally_clear(struct group *group, enum span span, uint64_t elapsed_ns)
{
	group->coverage[span] = (struct coverage){ elapsed_ns };
	for (size_t i = 0; i < group->nr_counters; i++) {
		group->counters[i].count[span] = 0;
		group->counters[i].doubts[span] = 0;
	}
}

/* @counts has room for the recipe's inputs. */
static struct value evaluate(const struct plan *plan, size_t row, enum span span, uint64_t ns,
			     double *counts)
{
	const struct recipe *recipe = &plan->recipes[row];
	struct value value = { .ns = recipe->count ? 0 : ns, .share = 1, .exact = true };

	for (size_t i = 0; i < recipe->count; i++) {
		const struct input *input = &plan->inputs[recipe->first + i];
		const struct group *group = &plan->groups[input->group];
		const struct coverage *c = &group->coverage[span];
		double share = c->counted_ns ? (double)c->counted_ns / (double)c->elapsed_ns : 0;

		value.count = group->counters[input->counter].count[span];
		counts[i] = c->counted_ns ? (double)value.count : NAN;
		value.ns = c->covered_ns > value.ns ? c->covered_ns : value.ns;
		value.share = share < value.share ? share : value.share;
		value.doubts |= c->doubts | group->counters[input->counter].doubts[span];
		value.exact &= c->counted_ns && c->counted_ns == c->elapsed_ns;
	}
	value.exact &= !value.doubts && !plan->rows[row].estimate;
	value.value = recipe->metric ?
		      metric_value(recipe->metric, counts, (double)value.ns / NS_PER_S) : counts[0];
	if (!isfinite(value.value))
		value.value = NAN;
	if (recipe->metric)
		value.count = 0;
	return value;
}

void tally_rows(struct plan *plan, enum span span, uint64_t ns)
{
	double *counts = allocated(calloc(plan->nr_inputs + 1, sizeof(*counts)));

	for (size_t i = 0; i < plan->nr_rows; i++)
		*(span == TOTAL ? &plan->rows[i].total : &plan->rows[i].interval) =
			evaluate(plan, i, span, ns, counts);
	free(counts);
}
