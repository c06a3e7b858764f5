// SPDX-License-Identifier: MIT
/*
 * A count is scaled up to its interval by the time for which its group was running.
 * A total is the sum of those, so intervals add up.
 */
#include <math.h>
#include <sys/param.h>

#include "collect/internal.h"

void group_begin_interval(struct group *group)
{
	group->start = group->latest;
	group->blind_ns = 0;
	for_each_member(member, group)
		member->start = member->latest;
}

static bool has_moved(const struct group *group)
{
	for_each_member(member, group)
		if (member->latest != member->start)
			return true;
	return false;
}

static uint64_t scale(uint64_t count, uint64_t from_ns, uint64_t to_ns)
{
	return from_ns ? ((__uint128_t)count * to_ns + from_ns / 2) / from_ns : 0;
}

static uint64_t less_blind(const struct group *group, uint64_t ns)
{
	return ns - MIN(ns, group->blind_ns);
}

void group_end_interval(struct group *group, bool steady, const struct interval *interval)
{
	struct group_times *now = &group->times[INTERVAL], *total = &group->times[TOTAL];
	uint64_t enabled_ns = group->latest.enabled_ns - group->start.enabled_ns;
	/* A reading that was late gives its time to the next interval. */
	uint64_t running_ns = MIN(group->latest.running_ns - group->start.running_ns, enabled_ns);
	/* Scale up for multiplexing, but not for time lost to a fault: a GPU in reset did no work. */
	bool lost = interval->lost && !group->system;
	uint64_t scaled_ns = less_blind(group, lost ? enabled_ns : running_ns);

	/* The kernel takes its times as it latches the counters, so they are better than ours. */
	now->elapsed_ns = steady ? enabled_ns : MAX(enabled_ns, interval->elapsed_ns);
	/* Other PMUs' events, such as the IOMMU's, run on while the GPU is unbound. */
	now->counted_ns = interval->absent && !has_moved(group) ? 0 : less_blind(group, running_ns);
	now->covered_ns = now->counted_ns ? now->elapsed_ns : 0;
	total->elapsed_ns += now->elapsed_ns;
	total->covered_ns += now->covered_ns;
	total->counted_ns += now->counted_ns;

	for_each_member(member, group) {
		uint64_t count = scale(member->latest - member->start, scaled_ns, now->elapsed_ns);
		uint32_t doubts = group->system ? 0 : interval->doubts;

		if (member->windowed)
			doubts |= aperf_window_doubts(interval->windows, member->spec.block, count);
		member->count[INTERVAL] = count;
		member->count[TOTAL] += count;
		member->doubts[INTERVAL] = doubts;
		member->doubts[TOTAL] |= doubts;
	}
	group_begin_interval(group);
}

void group_clear(struct group *group, enum aperf_period period, uint64_t elapsed_ns)
{
	group->times[period] = (struct group_times){ elapsed_ns };
	for_each_member(member, group) {
		member->count[period] = 0;
		member->doubts[period] = 0;
	}
}

static struct aperf_value evaluate(const struct aperf_plan *plan, const struct aperf_row *row,
				   enum aperf_period period, uint64_t ns)
{
	struct aperf_value value = { NAN, .ns = row->nr_inputs ? 0 : ns, .share = 1, .exact = true };
	double counts[AMDGPU_PERF_MAX_GROUP];

	for (size_t i = 0; i < row->nr_inputs; i++) {
		const struct input *input = &plan->inputs[row->first_input + i];
		const struct member *member = &plan->groups[input->group].members[input->member];
		const struct group_times *t = &plan->groups[input->group].times[period];
		double share = t->counted_ns ? (double)t->counted_ns / (double)t->elapsed_ns : 0;

		counts[i] = t->counted_ns ? (double)member->count[period] : NAN;
		value.value = counts[i];
		value.count = row->metric ? 0 : member->count[period];
		value.ns = MAX(value.ns, t->covered_ns);
		value.share = MIN(value.share, share);
		value.doubts |= member->doubts[period];
		value.exact &= t->counted_ns && t->counted_ns == t->elapsed_ns;
	}
	value.exact &= !value.doubts && !row->estimate;
	if (row->metric)
		value.value = aperf_formula_value(&row->formula, counts, (double)value.ns / NS_PER_S);
	return value;
}

void rows_evaluate(struct aperf_plan *plan, enum aperf_period period, uint64_t ns)
{
	for_each_row(row, plan)
		row->values[period] = evaluate(plan, row, period, ns);
}
