// SPDX-License-Identifier: GPL-2.0-only
/*
 * Turning counts on and off, and reading them, a batch at a time.
 *
 * The threads that inherit an event share its count, and each has a tap. The
 * tap that has been on longest gets what is counted, so each moment counts
 * once, and the other threads come and go without touching a register.
 */
#include "counters/internal.h"

void gpmu_tap_init(struct gpmu_tap *tap, struct gpmu_count *count, local64_t *value)
{
	*tap = (struct gpmu_tap){ .count = count, .value = value };
	INIT_LIST_HEAD(&tap->node);
	INIT_LIST_HEAD(&tap->queued);
}

static bool is_first(const struct gpmu_tap *tap)
{
	return list_is_first(&tap->node, &tap->count->taps);
}

/*
 * A thread that reads for itself cannot rely on the first tap: the core skips an
 * event that another CPU is switching out, and that tap's batch may still be open.
 */
static bool answers_read(const struct gpmu_tap *tap, enum gpmu_reader reader)
{
	return reader == GPMU_OWN_THREAD ? !list_empty(&tap->node) : is_first(tap);
}

static void queue(struct gpmu_batch *batch, struct gpmu_tap *tap)
{
	if (list_empty(&tap->queued))
		list_add_tail(&tap->queued, &batch->taps);
}

static void release(struct gpmu_counters *c, struct gpmu_tap *tap)
{
	if (tap->holds)
		gpmu_slots_drop(&c->wanted, &tap->count->spec.claim);
	tap->holds = false;
}

static void release_removed(struct gpmu_counters *c, struct gpmu_batch *batch)
{
	struct gpmu_tap *tap;

	list_for_each_entry(tap, &batch->taps, queued)
		if (!tap->on)
			release(c, tap);
}

static bool take(struct gpmu_counters *c, struct gpmu_tap *tap)
{
	tap->holds = !gpmu_slots_take(&c->wanted, &tap->count->spec.claim, tap->tenant);
	return tap->holds;
}

/* Returns -EBUSY if the tap does not fit beside those that hold counters. */
int gpmu_tap_add(struct gpmu_counters *c, struct gpmu_batch *batch, struct gpmu_tap *tap,
		 struct gpmu_tenant tenant)
{
	if (!tap->holds || tap->tenant.group != tenant.group) {
		unsigned long flags = gpmu_counters_enter(c);

		release(c, tap);
		tap->tenant = tenant;
		if (!take(c, tap)) {
			release_removed(c, batch);
			take(c, tap);
		}
		gpmu_counters_leave(c, flags);
		if (!tap->holds)
			return -EBUSY;
	}
	tap->on = true;
	queue(batch, tap);
	return 0;
}

/*
 * The tap keeps its counter until the batch needs it or ends: most removed taps
 * are added again at once, and another CPU must not get in between. Without
 * @update, what it has counted since its last read is dropped.
 */
void gpmu_tap_remove(struct gpmu_batch *batch, struct gpmu_tap *tap, bool update)
{
	tap->on = false;
	tap->update = update;
	queue(batch, tap);
}

void gpmu_tap_queue_read(struct gpmu_counters *c, struct gpmu_batch *batch, struct gpmu_tap *tap,
			 enum gpmu_reader reader)
{
	unsigned long flags;

	if (!gpmu_counters_can_enter(c))
		return;
	/* The lock is not for the batch, but to keep a tracer's read out of it. */
	flags = gpmu_counters_enter(c);
	tap->reader = reader;
	queue(batch, tap);
	gpmu_counters_leave(c, flags);
}

static bool starts_count(const struct gpmu_tap *tap)
{
	return tap->on && list_empty(&tap->count->taps);
}

static bool collects(const struct gpmu_tap *tap)
{
	return (tap->reader && answers_read(tap, tap->reader)) ||
	       (is_first(tap) && !tap->on && tap->update);
}

static void collect(struct gpmu_counters *c, struct gpmu_tap *tap)
{
	struct gpmu_count *count = tap->count;
	u64 sum = gpmu_readings_tally(c, &count->spec).sum;

	local64_add(count->earned + sum - count->base, tap->value);
	count->base = sum;
	count->earned = 0;
}

/* The readings are as new as they can be. */
static void settle(struct gpmu_counters *c, struct gpmu_tap *tap)
{
	struct gpmu_count *count = tap->count;

	if (collects(tap))
		collect(c, tap);
	if (starts_count(tap)) {
		count->base = gpmu_readings_tally(c, &count->spec).sum;
		count->earned = 0;
		list_add(&count->counting, &c->counting);
	}

	if (tap->on && list_empty(&tap->node)) {
		list_add_tail(&tap->node, &count->taps);
	} else if (!tap->on && !list_empty(&tap->node)) {
		list_del_init(&tap->node);
		if (list_empty(&count->taps))
			list_del(&count->counting);
	}
	tap->reader = GPMU_NO_READER;
	list_del_init(&tap->queued);
}

void gpmu_batch_commit(struct gpmu_counters *c, struct gpmu_batch *batch)
{
	struct gpmu_sweep sweep = {};
	struct gpmu_tap *tap, *next;
	bool behind, needed = false;
	unsigned long flags;

	if (list_empty(&batch->taps))
		return;
	flags = gpmu_counters_enter(c);
	release_removed(c, batch);

	/* Reprogramming reads all that is being counted, so no sweep follows it. */
	behind = gpmu_counters_catch_up(c);
	list_for_each_entry(tap, &batch->taps, queued) {
		if (!starts_count(tap) && !collects(tap))
			continue;
		needed = true;
		if (gpmu_counters_may_access(c) && !behind)
			gpmu_sweep_spec(c, &sweep, &tap->count->spec);
	}
	if (needed && (!gpmu_counters_may_access(c) || c->lost))
		atomic64_inc(&c->health.missed_callbacks);
	gpmu_sweep_end(c, &sweep);

	list_for_each_entry_safe(tap, next, &batch->taps, queued)
		settle(c, tap);
	/* The sweep may have found the counters lost, or half full. */
	if (sweep.latched_ns)
		gpmu_counters_catch_up(c);
	gpmu_counters_leave(c, flags);
}

/* Outside any batch: a tracer may want the value while one is open. */
void gpmu_tap_read(struct gpmu_counters *c, struct gpmu_tap *tap, enum gpmu_reader reader)
{
	struct gpmu_sweep sweep = {};
	unsigned long flags;

	if (!gpmu_counters_can_enter(c))
		return;
	flags = gpmu_counters_enter(c);
	if (answers_read(tap, reader)) {
		if (gpmu_counters_may_access(c) && !c->lost)
			gpmu_sweep_spec(c, &sweep, &tap->count->spec);
		else
			atomic64_inc(&c->health.missed_callbacks);
		gpmu_sweep_end(c, &sweep);
		collect(c, tap);
		gpmu_counters_catch_up(c);
	}
	gpmu_counters_leave(c, flags);
}
