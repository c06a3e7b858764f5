// SPDX-License-Identifier: GPL-2.0-only
/*
 * Starting, reading and stopping counts, and accounting for their time. Every
 * moment of a started count ends up covered, if a reading before it and one after
 * it are good and nothing in between casts doubt, or else lost.
 */
#include <linux/ktime.h>
#include <linux/minmax.h>

#include "counters/internal.h"

void gpmu_count_answer_for(struct gpmu_count *leader, const struct gpmu_count *member)
{
	const struct gpmu_claim *claim = &member->spec.claim;

	__set_bit(claim->block, leader->blocks);
	if (claim->windowed && !member->ignores_window)
		__set_bit(claim->block, leader->windowed_blocks);
}

bool gpmu_count_take(struct gpmu_counters *c, struct gpmu_count *count, struct gpmu_owner owner)
{
	count->owner = owner;
	WRITE_ONCE(count->holds, gpmu_slots_take(&c->wanted, &count->spec.claim, owner) == GPMU_FITS);
	return count->holds;
}

/* Its counter goes on counting until the next reprogramming, which reads it first. */
void gpmu_count_release(struct gpmu_counters *c, struct gpmu_count *count)
{
	if (count->holds)
		gpmu_slots_drop(&c->wanted, &count->spec.claim);
	WRITE_ONCE(count->holds, false);
}

void gpmu_count_doubt(struct gpmu_count *count, u64 from_ns, u64 until_ns)
{
	from_ns = max3(from_ns, count->until_ns, count->doubted_until_ns);
	if (until_ns > from_ns) {
		count->doubted_ns += until_ns - from_ns;
		count->doubted_until_ns = until_ns;
	}
}

/* For the counts that answer for any of @blocks, or for all if that is NULL. */
void gpmu_counts_doubt(struct gpmu_counters *c, const unsigned long *blocks, u64 from_ns,
		       u64 until_ns)
{
	struct gpmu_count *count;

	list_for_each_entry(count, &c->counting, counting)
		if (!blocks || bitmap_intersects(count->blocks, blocks, GPMU_NR_BLOCKS))
			gpmu_count_doubt(count, from_ns, until_ns);
}

static void advance(struct gpmu_count *count, u64 until_ns, bool covered)
{
	u64 span = max(until_ns, count->until_ns) - count->until_ns;
	u64 doubted = min(span, count->doubted_ns);
	u64 lost = covered ? doubted : span;

	count->until_ns += span;
	count->doubted_ns -= doubted;
	count->gain.lost_ns += lost;
	count->gain.covered_ns += span - lost;
}

/* Bring the count up to the readings. */
static void account(struct gpmu_counters *c, struct gpmu_count *count)
{
	struct gpmu_tally tally = gpmu_readings_tally(c, &count->spec);

	if (count->based)
		count->gain.events += tally.sum - count->base;
	else if (!tally.running || tally.until_ns < count->until_ns)
		return;
	advance(count, tally.until_ns, count->based);
	count->base = tally.sum;
	count->based = true;
}

/*
 * Before the counters are cleared; we are blind from this latch on. Returns false
 * if they still run but somebody's index is in the way, and so had better be left.
 */
bool gpmu_counts_bank(struct gpmu_counters *c)
{
	u64 now = ktime_get_mono_fast_ns();
	struct gpmu_sweep sweep = {};
	struct gpmu_count *count;

	list_for_each_entry(count, &c->counting, counting)
		gpmu_sweep_spec(c, &sweep, &count->spec);
	if (gpmu_sweep_end(c, &sweep) == -EAGAIN)
		return false;
	list_for_each_entry(count, &c->counting, counting)
		account(c, count);

	/* Only what is being counted is read, and that may be nothing. */
	if (c->running && list_empty(&c->counting))
		c->seen_ns = now;
	list_for_each_entry(count, &c->counting, counting)
		if (count->based)
			c->seen_ns = min(c->seen_ns, count->until_ns);
	c->banked_ns = now;
	return true;
}

/*
 * The counters have been cleared. The moment that this took is not held against a
 * count that was read just before: nearly every perf stat would have lost time.
 */
void gpmu_counts_rebase(struct gpmu_counters *c)
{
	struct gpmu_count *count;

	list_for_each_entry(count, &c->counting, counting) {
		if (count->based && count->until_ns >= c->banked_ns && !c->lost) {
			/* If its time up to here was in doubt, so is this moment. */
			advance(count, c->programmed_ns, count->doubted_until_ns < c->banked_ns);
		}
		count->based = false;
		account(c, count);
	}
}

void gpmu_count_ask(struct gpmu_count *count, struct list_head *asked)
{
	if (!gpmu_count_is_asked(count))
		list_add_tail(&count->asked, asked);
}

static int sweep_asked(struct gpmu_counters *c, struct list_head *asked)
{
	DECLARE_BITMAP(unreached, GPMU_NR_BLOCKS) = {};
	struct gpmu_sweep sweep = {};
	struct gpmu_count *count;
	int err;

	list_for_each_entry(count, asked, asked)
		if (!gpmu_sweep_spec(c, &sweep, &count->spec))
			__set_bit(count->spec.claim.block, unreached);
	err = gpmu_sweep_end(c, &sweep);
	if (!bitmap_empty(unreached, GPMU_NR_BLOCKS))
		gpmu_counts_doubt(c, unreached, 0, c->seen_ns);
	return err;
}

void gpmu_counts_read(struct gpmu_counters *c, struct list_head *asked, enum gpmu_need need)
{
	unsigned long reads = c->hw.reads;
	bool demanded = need == GPMU_DEMANDED, reprogrammed;

	c->asked_ns = ktime_get_mono_fast_ns();
	/* Reprogramming reads all that is being counted, so no sweep follows it. */
	reprogrammed = demanded && gpmu_counters_catch_up(c);
	if (list_empty(asked))
		return;
	if (!gpmu_counters_may_access(c) || c->lost) {
		if (need >= GPMU_IF_AFFORDABLE)
			atomic64_inc(&c->health.missed_callbacks);
		return;
	}
	if (reprogrammed)
		return;

	sweep_asked(c, asked);
	/* The sweep may have found the counters lost, or half full. Else the tick sees to that. */
	if (demanded)
		gpmu_counters_catch_up(c);
	else
		gpmu_budget_charge(c, c->hw.reads - reads);
}

bool gpmu_count_is_current(const struct gpmu_counters *c, const struct gpmu_count *count)
{
	return count->based && count->until_ns >= c->asked_ns;
}

/* The counters run freely, so this only notes where they are. */
void gpmu_count_start(struct gpmu_counters *c, struct gpmu_count *count)
{
	list_del_init(&count->asked);
	list_add(&count->counting, &c->counting);
	count->started_ns = c->asked_ns;
	count->until_ns = c->asked_ns;
	count->doubted_ns = 0;
	count->based = false;
	account(c, count);
	count->gain = (struct gpmu_gain){};
	c->unbased |= !count->based;
}

struct gpmu_gain gpmu_count_collect(struct gpmu_counters *c, struct gpmu_count *count)
{
	struct gpmu_gain gain;

	list_del_init(&count->asked);
	account(c, count);
	gain = count->gain;
	count->gain = (struct gpmu_gain){};
	if (count->until_ns < c->asked_ns)
		gain.lag_ns = c->asked_ns - count->until_ns;
	return gain;
}

struct gpmu_gain gpmu_count_stop(struct gpmu_counters *c, struct gpmu_count *count)
{
	list_del_init(&count->counting);
	return gpmu_count_collect(c, count);
}

/* A count that could not be read at its start counts from the first reading that can be had. */
void gpmu_counts_base_if_due(struct gpmu_counters *c)
{
	struct gpmu_count *count, *next;
	unsigned long reads = c->hw.reads;
	LIST_HEAD(asked);

	if (!c->unbased || !c->running || !gpmu_counters_may_access(c) || c->hw.foreign_xccs ||
	    ktime_get_mono_fast_ns() < c->base_retry_ns)
		return;
	list_for_each_entry(count, &c->counting, counting)
		if (!count->based)
			gpmu_count_ask(count, &asked);
	c->unbased = sweep_asked(c, &asked);
	if (c->unbased)
		c->base_retry_ns = ktime_get_mono_fast_ns() +
				   gpmu_budget_refresh_ns(c->hw.reads - reads);
	list_for_each_entry_safe(count, next, &asked, asked) {
		list_del_init(&count->asked);
		account(c, count);
	}
}
