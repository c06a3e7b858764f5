// SPDX-License-Identifier: GPL-2.0-only
/*
 * Starting, reading and stopping counts, and accounting for their time. Every
 * moment of a started count ends up covered, if a reading before it and one after
 * it are good and nothing in between casts doubt, or else lost.
 */
#include <linux/ktime.h>
#include <linux/minmax.h>

#include "counters/internal.h"

void gpmu_vcounter_add_member(struct gpmu_vcounter *leader, const struct gpmu_vcounter *member)
{
	const struct gpmu_claim *claim = &member->spec.claim;

	__set_bit(claim->block, leader->blocks);
	if (claim->windowed && !member->ignores_window)
		__set_bit(claim->block, leader->windowed_blocks);
}

bool gpmu_vcounter_take(struct gpmu_counters *c, struct gpmu_vcounter *vc, struct gpmu_owner owner)
{
	vc->owner = owner;
	WRITE_ONCE(vc->has_slot, gpmu_slots_take(&c->wanted, &vc->spec.claim, owner) == GPMU_FITS);
	return vc->has_slot;
}

/* Its counter goes on counting until the next reprogramming, which reads it first. */
void gpmu_vcounter_release(struct gpmu_counters *c, struct gpmu_vcounter *vc)
{
	if (vc->has_slot)
		gpmu_slots_drop(&c->wanted, &vc->spec.claim);
	WRITE_ONCE(vc->has_slot, false);
}

void gpmu_vcounter_doubt(struct gpmu_vcounter *vc, u64 from_ns, u64 until_ns)
{
	from_ns = max3(from_ns, vc->until_ns, vc->doubted_until_ns);
	if (until_ns > from_ns) {
		vc->doubted_ns += until_ns - from_ns;
		vc->doubted_until_ns = until_ns;
	}
}

/* For the counts that answer for any of @blocks, or for all if that is NULL. */
void gpmu_vcounters_doubt(struct gpmu_counters *c, const unsigned long *blocks, u64 from_ns,
			  u64 until_ns)
{
	struct gpmu_vcounter *vc;

	list_for_each_entry(vc, &c->started, started)
		if (!blocks || bitmap_intersects(vc->blocks, blocks, GPMU_NR_BLOCKS))
			gpmu_vcounter_doubt(vc, from_ns, until_ns);
}

static void advance(struct gpmu_vcounter *vc, u64 until_ns, bool counted)
{
	u64 span = max(until_ns, vc->until_ns) - vc->until_ns;
	u64 doubted = min(span, vc->doubted_ns);
	u64 lost = counted ? doubted : span;

	vc->until_ns += span;
	vc->doubted_ns -= doubted;
	vc->delta.lost_ns += lost;
	vc->delta.counted_ns += span - lost;
}

/* Bring the count up to the readings. */
static void account(struct gpmu_counters *c, struct gpmu_vcounter *vc)
{
	struct gpmu_total total = gpmu_readings_total(c, &vc->spec);

	if (vc->has_prev)
		vc->delta.events += total.sum - vc->prev_count;
	else if (!total.running || total.until_ns < vc->until_ns)
		return;
	advance(vc, total.until_ns, vc->has_prev);
	vc->prev_count = total.sum;
	vc->has_prev = true;
}

/*
 * Before the counters are cleared; we are blind from this latch on. Returns false
 * if they still run but somebody's index is in the way, and so had better be left.
 */
bool gpmu_vcounters_save(struct gpmu_counters *c)
{
	u64 now = ktime_get_mono_fast_ns();
	struct gpmu_sweep sweep = {};
	struct gpmu_vcounter *vc;

	list_for_each_entry(vc, &c->started, started)
		gpmu_mark_spec(c, &sweep, &vc->spec);
	if (gpmu_sweep_run(c, &sweep) == -EAGAIN)
		return false;
	list_for_each_entry(vc, &c->started, started)
		account(c, vc);

	/* Only what is being counted is read, and that may be nothing. */
	if (c->running && list_empty(&c->started))
		c->seen_ns = now;
	list_for_each_entry(vc, &c->started, started)
		if (vc->has_prev)
			c->seen_ns = min(c->seen_ns, vc->until_ns);
	c->saved_ns = now;
	return true;
}

/*
 * The counters have been cleared. The moment that this took is not held against a
 * count that was read just before: nearly every perf stat would have lost time.
 */
void gpmu_vcounters_restart(struct gpmu_counters *c)
{
	struct gpmu_vcounter *vc;

	list_for_each_entry(vc, &c->started, started) {
		if (vc->has_prev && vc->until_ns >= c->saved_ns && !c->needs_restart) {
			/* If its time up to here was in doubt, so is this moment. */
			advance(vc, c->programmed_ns, vc->doubted_until_ns < c->saved_ns);
		}
		vc->has_prev = false;
		account(c, vc);
	}
}

void gpmu_vcounter_request(struct gpmu_vcounter *vc, struct list_head *requested)
{
	if (!gpmu_vcounter_is_requested(vc))
		list_add_tail(&vc->requested, requested);
}

static int sweep_requested(struct gpmu_counters *c, struct list_head *requested)
{
	DECLARE_BITMAP(unreached, GPMU_NR_BLOCKS) = {};
	struct gpmu_sweep sweep = {};
	struct gpmu_vcounter *vc;
	int err;

	list_for_each_entry(vc, requested, requested)
		if (!gpmu_mark_spec(c, &sweep, &vc->spec))
			__set_bit(vc->spec.claim.block, unreached);
	err = gpmu_sweep_run(c, &sweep);
	if (!bitmap_empty(unreached, GPMU_NR_BLOCKS))
		gpmu_vcounters_doubt(c, unreached, 0, c->seen_ns);
	return err;
}

void gpmu_vcounters_read(struct gpmu_counters *c, struct list_head *requested, enum gpmu_priority priority)
{
	unsigned long reads = c->hw.reads;
	bool forced = priority == GPMU_READ_FORCED, reprogrammed;

	c->requested_ns = ktime_get_mono_fast_ns();
	/* Reprogramming reads all that is being counted, so no sweep follows it. */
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
	/* The sweep may have found the counters lost, or half full. Else the tick sees to that. */
	if (forced)
		gpmu_counters_sync(c);
	else
		gpmu_budget_charge(c, c->hw.reads - reads);
}

bool gpmu_vcounter_is_current(const struct gpmu_counters *c, const struct gpmu_vcounter *vc)
{
	return vc->has_prev && vc->until_ns >= c->requested_ns;
}

/* The counters run freely, so this only notes where they are. */
void gpmu_vcounter_start(struct gpmu_counters *c, struct gpmu_vcounter *vc)
{
	list_del_init(&vc->requested);
	list_add(&vc->started, &c->started);
	vc->started_ns = c->requested_ns;
	vc->until_ns = c->requested_ns;
	vc->doubted_ns = 0;
	vc->has_prev = false;
	account(c, vc);
	vc->delta = (struct gpmu_delta){};
	c->late_start |= !vc->has_prev;
}

struct gpmu_delta gpmu_vcounter_collect(struct gpmu_counters *c, struct gpmu_vcounter *vc)
{
	struct gpmu_delta delta;

	list_del_init(&vc->requested);
	account(c, vc);
	delta = vc->delta;
	vc->delta = (struct gpmu_delta){};
	if (vc->until_ns < c->requested_ns)
		delta.pending_ns = c->requested_ns - vc->until_ns;
	return delta;
}

struct gpmu_delta gpmu_vcounter_stop(struct gpmu_counters *c, struct gpmu_vcounter *vc)
{
	list_del_init(&vc->started);
	return gpmu_vcounter_collect(c, vc);
}

/* A count that could not be read at its start counts from the first reading that can be had. */
void gpmu_vcounters_start_late(struct gpmu_counters *c)
{
	struct gpmu_vcounter *vc, *next;
	unsigned long reads = c->hw.reads;
	LIST_HEAD(requested);

	if (!c->late_start || !c->running || !gpmu_counters_may_access(c) || c->hw.foreign_xccs ||
	    ktime_get_mono_fast_ns() < c->late_retry_ns)
		return;
	list_for_each_entry(vc, &c->started, started)
		if (!vc->has_prev)
			gpmu_vcounter_request(vc, &requested);
	c->late_start = sweep_requested(c, &requested);
	if (c->late_start)
		c->late_retry_ns = ktime_get_mono_fast_ns() +
				   gpmu_budget_refresh_ns(c->hw.reads - reads);
	list_for_each_entry_safe(vc, next, &requested, requested) {
		list_del_init(&vc->requested);
		account(c, vc);
	}
}
