// SPDX-License-Identifier: GPL-2.0-only
/*
 * The hardware counters run freely. Each counter of each unit has a total that
 * only grows, across reprogramming and resets, and an event's count is the
 * difference between two sums of totals. So events share a counter whatever
 * their masks, and starting or stopping one writes no select.
 *
 * Without the lease a call changes the wanted table, uses the last reading and
 * counts itself in health. The next lease catches up.
 */
#include <linux/bitops.h>
#include <linux/percpu.h>
#include <linux/slab.h>
#include <linux/timekeeping.h>

#include "counters/counters.h"

/*
 * The headers allow 64 bits, but how many exist, and whether a full counter
 * wraps or sticks, is unknown. So assume the least that any block has, and
 * clear the counters at half of that. The other half lasts 880 s even at 64
 * events a cycle and 2.5 GHz, far longer than we go without looking.
 */
#define HALF_FULL	BIT_ULL(47)
#define WRAP_NS		(880 * NSEC_PER_SEC)
#define POLL_NS		(10 * NSEC_PER_SEC)
#define RETRY_NS	(100 * NSEC_PER_MSEC)

struct gpmu_reading {
	u64 total;
	u64 raw;			/* the hardware's value that @total includes */
	u64 latch;			/* from which it came */
	u64 unchecked;			/* read by the current sweep */
	struct gpmu_reading *next;	/* in the current sweep */
};

struct sweep {
	struct gpmu_reading *readings;
	u64 latched_ns;			/* 0 if it took no latch */
	bool begun;
	int err;
};

/* Set from before a GPU's lock is taken until after it is dropped: locks have tracepoints. */
static DEFINE_PER_CPU(bool, inside);

#define for_each_counter(id, counter, program)				\
	for ((id) = 0; (id) < GPMU_NR_BLOCKS; (id)++)			\
		for ((counter) = 0; (program)->used[id] >> (counter); (counter)++)

static unsigned long enter(struct gpmu_counters *c, struct gpmu_batch *batch)
	__acquires(&c->lock)
{
	unsigned long flags;

	local_irq_save(flags);
	__this_cpu_write(inside, true);
	raw_spin_lock(&c->lock);
	if (batch && !batch->open) {
		batch->open = true;
		c->open_batches++;
	}
	return flags;
}

static void leave(struct gpmu_counters *c, unsigned long flags)
	__releases(&c->lock)
{
	raw_spin_unlock(&c->lock);
	__this_cpu_write(inside, false);
	local_irq_restore(flags);
}

/* If not, the caller must make do with the count that it has; that is reported here. */
bool gpmu_counters_can_enter(struct gpmu_counters *c)
{
	if (!in_nmi() && !this_cpu_read(inside))
		return true;
	atomic64_inc(&c->health.missed_callbacks);
	return false;
}

static struct gpmu_reading *readings_of(struct gpmu_counters *c, unsigned int id,
					unsigned int counter)
{
	return &c->readings[id][counter * c->hw.units[id].count];
}

/* Is the hardware counting what the counter's users expect? */
static bool in_effect(const struct gpmu_counters *c, unsigned int id, unsigned int counter)
{
	const struct gpmu_program *wanted = &c->wanted.program, *is = &c->programmed;

	return c->running && (is->used[id] & BIT(counter)) &&
	       is->selectors[id][counter] == wanted->selectors[id][counter] &&
	       (is->stages == wanted->stages || !(c->hw.family->blocks[id].flags & GPMU_WINDOWED));
}

static void lose(struct gpmu_counters *c)
{
	c->lost |= c->running;
	c->running = false;
}

/* After -EAGAIN the counters still run, and the next sweep has all that this one missed. */
static void report(struct gpmu_counters *c, int err)
{
	atomic64_inc(err == -ENODEV ? &c->health.dead_reads : &c->health.foreign_writes);
	if (err != -EAGAIN)
		lose(c);
}

static void sweep_begin(struct gpmu_counters *c, struct sweep *sweep)
{
	if (sweep->begun || sweep->err)
		return;
	sweep->err = gpmu_hw_begin(&c->hw);
	sweep->begun = !sweep->err;
}

static void sweep_latch(struct gpmu_counters *c, struct sweep *sweep, struct gpmu_batch *batch)
{
	if (batch->latch == c->latch)
		return;
	sweep_begin(c, sweep);
	if (sweep->err)
		return;
	sweep->latched_ns = ktime_get_mono_fast_ns();
	sweep->err = gpmu_hw_latch(&c->hw);
	batch->latch = ++c->latch;
}

/* Read the units that @spec covers, or all, unless this latch has been read there. */
static void sweep_counter(struct gpmu_counters *c, struct sweep *sweep, unsigned int id,
			  unsigned int counter, const struct gpmu_spec *spec)
{
	const struct gpmu_units *units = &c->hw.units[id];
	struct gpmu_reading *r = readings_of(c, id, counter);
	bool checked = false;
	unsigned int i;

	for (i = 0; i < units->count; i++, r++) {
		if (r->latch == c->latch || (spec && !gpmu_spec_covers(spec, &units->unit[i])))
			continue;
		sweep_begin(c, sweep);
		if (!sweep->err && !checked)
			sweep->err = gpmu_hw_check_select(&c->hw, id, counter, &units->unit[i],
							  c->programmed.selectors[id][counter]);
		checked = true;
		if (sweep->err)
			return;
		sweep->err = gpmu_hw_read(&c->hw, id, counter, &units->unit[i], &r->unchecked);
		/* We never let a counter wrap, so one that fell was reset by somebody else. */
		if (!sweep->err && r->unchecked < r->raw)
			sweep->err = -ESTALE;
		r->next = sweep->readings;
		sweep->readings = r;
	}
}

/* All or nothing: one doubtful access casts doubt on the others. */
static void sweep_end(struct gpmu_counters *c, struct sweep *sweep)
{
	int err = (sweep->begun ? gpmu_hw_end(&c->hw) : 0) ?: sweep->err;
	struct gpmu_reading *r;

	if (err) {
		c->latch++;	/* which may not have happened */
		report(c, err);
		return;
	}
	c->seen_ns = sweep->latched_ns ?: c->seen_ns;
	for (r = sweep->readings; r; r = r->next) {
		r->total += r->unchecked - r->raw;
		r->raw = r->unchecked;
		r->latch = c->latch;
		c->half_full |= r->raw >= HALF_FULL;
	}
}

/* Idle counters too: an event that starts without the lease starts from their totals. */
static void sweep_all(struct gpmu_counters *c, struct gpmu_batch *batch)
{
	struct sweep sweep = {};
	unsigned int id, counter;

	c->polled_ns = ktime_get_mono_fast_ns();
	if (!c->running)
		return;
	sweep_latch(c, &sweep, batch);
	for_each_counter(id, counter, &c->programmed)
		if (in_effect(c, id, counter))
			sweep_counter(c, &sweep, id, counter, NULL);
	sweep_end(c, &sweep);
}

static bool needs_programming(const struct gpmu_counters *c)
{
	const struct gpmu_program *wanted = &c->wanted.program;
	unsigned int id, counter;

	for_each_counter(id, counter, wanted)
		if (c->wanted.users[id][counter] &&
		    (!in_effect(c, id, counter) || c->half_full ||
		     wanted->stages != c->programmed.stages))
			return true;
	return false;
}

/* The reset state clears all counters: bank them first. We are blind from that latch on. */
static void reprogram(struct gpmu_counters *c, struct gpmu_batch *batch)
{
	unsigned int id, counter, i;
	u64 now;
	int err;

	sweep_all(c, batch);
	lose(c);
	c->half_full = false;
	c->latch++;

	c->programmed = c->wanted.program;
	for_each_counter(id, counter, &c->programmed)
		for (i = 0; i < c->hw.units[id].count; i++)
			readings_of(c, id, counter)[i].raw = 0;

	err = gpmu_hw_begin(&c->hw);
	if (!err) {
		gpmu_hw_program(&c->hw, &c->programmed);
		err = gpmu_hw_end(&c->hw);
	}

	now = ktime_get_mono_fast_ns();
	if (c->lost) {
		atomic64_add(!err, &c->health.reprograms);
		atomic64_add(now - c->seen_ns, &c->health.blind_ns);
	}
	c->seen_ns = now;
	c->running = !err;
	c->lost = err;
	if (err)
		report(c, err);
}

static void catch_up(struct gpmu_counters *c, struct gpmu_batch *batch)
{
	if (!needs_programming(c))
		return;
	if (c->leased)
		reprogram(c, batch);
	else
		atomic64_inc(&c->health.missed_callbacks);
}

/* Returns -EBUSY if the event does not fit beside those that hold counters. */
int gpmu_count_claim(struct gpmu_counters *c, struct gpmu_batch *batch, struct gpmu_count *count)
{
	unsigned long flags = enter(c, batch);
	int counter = gpmu_slots_take(&c->wanted, &count->spec.claim);

	leave(c, flags);
	if (counter < 0)
		return counter;
	count->counter = counter;
	return 0;
}

void gpmu_count_release(struct gpmu_counters *c, struct gpmu_batch *batch,
			const struct gpmu_count *count)
{
	unsigned long flags = enter(c, batch);

	gpmu_slots_drop(&c->wanted, &count->spec.claim, count->counter);
	leave(c, flags);
}

/* The sum over the event's units. Only differences within one claim mean anything. */
u64 gpmu_count_total(struct gpmu_counters *c, struct gpmu_batch *batch,
		     const struct gpmu_count *count)
{
	unsigned int i, id = count->spec.claim.block;
	const struct gpmu_units *units = &c->hw.units[id];
	unsigned long flags = enter(c, batch);
	struct sweep sweep = {};
	u64 total = 0;

	if (!c->leased || c->lost) {
		atomic64_inc(&c->health.missed_callbacks);
	} else if (in_effect(c, id, count->counter)) {
		sweep_latch(c, &sweep, batch);
		sweep_counter(c, &sweep, id, count->counter, &count->spec);
		sweep_end(c, &sweep);
	}

	for (i = 0; i < units->count; i++)
		if (gpmu_spec_covers(&count->spec, &units->unit[i]))
			total += readings_of(c, id, count->counter)[i].total;
	leave(c, flags);
	return total;
}

/* However many claims the batch made, the hardware is reprogrammed at most once. */
void gpmu_batch_commit(struct gpmu_counters *c, struct gpmu_batch *batch)
{
	unsigned long flags;

	if (!batch->open)
		return;
	flags = enter(c, batch);
	catch_up(c, batch);
	c->open_batches--;
	leave(c, flags);
	*batch = (struct gpmu_batch){};
}

static void lease_begin(void *data)
{
	struct gpmu_counters *c = data;
	unsigned long flags = enter(c, NULL);

	c->leased = true;
	/* Try-locks can starve. */
	if (c->running && ktime_get_mono_fast_ns() - c->polled_ns > WRAP_NS)
		atomic64_inc(&c->health.possible_wraps);
	catch_up(c, &(struct gpmu_batch){});
	leave(c, flags);
}

static void lease_tick(void *data)
{
	struct gpmu_counters *c = data;
	unsigned long flags = enter(c, NULL);
	struct gpmu_batch batch = {};

	/* A latch of ours would split another CPU's batch into two instants. */
	if (!c->open_batches &&
	    ktime_get_mono_fast_ns() - c->polled_ns >= (c->lost ? RETRY_NS : POLL_NS)) {
		sweep_all(c, &batch);
		catch_up(c, &batch);
	}
	leave(c, flags);
}

static void lease_end(void *data, bool last)
{
	struct gpmu_counters *c = data;
	unsigned long flags = enter(c, NULL);

	sweep_all(c, &(struct gpmu_batch){});
	if (last && c->hw.clock_held && !gpmu_hw_begin(&c->hw)) {
		gpmu_hw_stop(&c->hw);
		gpmu_hw_end(&c->hw);
	}
	c->leased = false;
	leave(c, flags);
}

static void lease_reset(void *data)
{
	struct gpmu_counters *c = data;
	unsigned long flags = enter(c, NULL);

	atomic64_inc(&c->health.resets);
	lose(c);
	if (c->leased)
		catch_up(c, &(struct gpmu_batch){});
	leave(c, flags);
}

static void lease_stopped(void *data, bool in_use)
{
	struct gpmu_counters *c = data;
	unsigned long flags = enter(c, NULL);

	lose(c);
	if (in_use) {
		atomic64_inc(&c->health.interruptions);
	} else {
		c->lost = false;
		memset(&c->wanted, 0, sizeof(c->wanted));
	}
	leave(c, flags);
}

const struct gpmu_lease_ops gpmu_counters_lease_ops = {
	.begin		= lease_begin,
	.tick		= lease_tick,
	.end		= lease_end,
	.reset		= lease_reset,
	.stopped	= lease_stopped,
};

/* @c is all zero. */
int gpmu_counters_init(struct gpmu_counters *c, struct gpmu_link *link,
		       const struct gpmu_family *family, const struct gpmu_topology *topology)
{
	int err = gpmu_hw_init(&c->hw, link, family, topology);
	unsigned int id;

	if (err)
		return err;
	raw_spin_lock_init(&c->lock);
	c->latch = 1;	/* 0 is that of an empty batch */

	for (id = 0; id < GPMU_NR_BLOCKS; id++) {
		c->readings[id] = kvcalloc(family->blocks[id].counters * c->hw.units[id].count,
					   sizeof(struct gpmu_reading), GFP_KERNEL);
		if (!c->readings[id]) {
			gpmu_counters_destroy(c);
			return -ENOMEM;
		}
	}
	return 0;
}

void gpmu_counters_destroy(struct gpmu_counters *c)
{
	unsigned int id;

	for (id = 0; id < GPMU_NR_BLOCKS; id++)
		kvfree(c->readings[id]);
	gpmu_hw_destroy(&c->hw);
}
