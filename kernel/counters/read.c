// SPDX-License-Identifier: GPL-2.0-only
/*
 * Reads a list of vcounters in one sweep. Without the lease a read uses the last
 * readings, and counts itself in health. The next lease catches up.
 */
#include "counters/internal.h"

void gpmu_vcounter_request(struct gpmu_vcounter *vc, struct list_head *requested)
{
	if (!gpmu_vcounter_is_requested(vc))
		list_add_tail(&vc->requested, requested);
}

static enum gpmu_fault sweep_requested(struct gpmu_counters *c, struct list_head *requested)
{
	DECLARE_BITMAP(unreached, GPMU_NR_BLOCKS) = {};
	struct gpmu_sweep sweep = {};
	struct gpmu_vcounter *vc;
	enum gpmu_fault fault;

	list_for_each_entry(vc, requested, requested)
		if (!gpmu_mark_spec(c, &sweep, &vc->spec))
			__set_bit(vc->spec.claim.block, unreached);
	fault = gpmu_sweep_run(c, &sweep);
	if (!bitmap_empty(unreached, GPMU_NR_BLOCKS))
		gpmu_vcounters_doubt(c, unreached, 0, c->seen_ns);
	return fault;
}

void gpmu_vcounters_read(struct gpmu_counters *c, struct list_head *requested,
			 enum gpmu_priority priority)
{
	unsigned long reads = gpmu_hw_reads(c->hw);
	bool forced = priority == GPMU_READ_FORCED, reprogrammed;

	c->requested_ns = ktime_get_mono_fast_ns();
	/* Reprogramming reads every started vcounter, so no sweep need follow it. */
	reprogrammed = forced && gpmu_counters_sync(c);
	if (list_empty(requested))
		return;
	if (!gpmu_counters_may_access(c) || c->needs_restart) {
		if (priority >= GPMU_READ_BUDGETED)
			atomic64_inc(&c->health.missed_callbacks);
		return;
	}
	if (reprogrammed)
		return;

	sweep_requested(c, requested);
	/* The sweep may have found the counters stopped or half full. Else the tick reprograms. */
	if (forced)
		gpmu_counters_sync(c);
	else
		gpmu_budget_charge(c, gpmu_hw_reads(c->hw) - reads);
}

/* A vcounter that could not be read at its start counts from the first reading to be had. */
void gpmu_vcounters_start_late(struct gpmu_counters *c)
{
	struct gpmu_vcounter *vc, *next;
	unsigned long reads = gpmu_hw_reads(c->hw);
	LIST_HEAD(requested);

	if (!c->late_start || !c->running || !gpmu_counters_may_access(c) ||
	    gpmu_hw_has_foreign_index(c->hw) || ktime_get_mono_fast_ns() < c->late_retry_ns)
		return;
	list_for_each_entry(vc, &c->started, started)
		if (!vc->has_prev)
			gpmu_vcounter_request(vc, &requested);
	c->late_start = sweep_requested(c, &requested);
	if (c->late_start)
		c->late_retry_ns = ktime_get_mono_fast_ns() +
				   gpmu_budget_refresh_ns(gpmu_hw_reads(c->hw) - reads);
	list_for_each_entry_safe(vc, next, &requested, requested) {
		list_del_init(&vc->requested);
		gpmu_vcounter_account(c, vc);
	}
}
