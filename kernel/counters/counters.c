// SPDX-License-Identifier: GPL-2.0-only
/*
 * Keeps the hardware counting what is wanted of it. The counters run freely, so
 * starting or stopping a count that is programmed writes no select.
 *
 * Without the lease a call changes the wanted table, uses the last readings and
 * counts itself in health. The next lease catches up.
 */
#include <linux/ktime.h>
#include <linux/percpu.h>

#include "counters/internal.h"

/* Set from before a GPU's lock is taken until after it is dropped: locks have tracepoints. */
static DEFINE_PER_CPU(bool, inside);

unsigned long gpmu_counters_enter(struct gpmu_counters *c)
	__acquires(&c->lock)
{
	unsigned long flags;

	local_irq_save(flags);
	__this_cpu_write(inside, true);
	raw_spin_lock(&c->lock);
	return flags;
}

void gpmu_counters_leave(struct gpmu_counters *c, unsigned long flags)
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

static void lose(struct gpmu_counters *c)
{
	c->lost |= c->running;
	c->running = false;
}

/* After -EAGAIN the counters still run, and the next sweep has all that this one missed. */
void gpmu_counters_fault(struct gpmu_counters *c, int err)
{
	if (err == -ENODEV)
		atomic64_inc(&c->health.dead_reads);
	else if (err == -EOVERFLOW)
		atomic64_inc(&c->health.possible_wraps);
	else
		atomic64_inc(&c->health.foreign_writes);
	c->hw.disturbed = true;
	if (err != -EAGAIN)
		lose(c);
}

/* Note which of the programmed settings a task will want when it next runs. */
static void await_residents(struct gpmu_counters *c)
{
	const struct gpmu_count *count;
	struct gpmu_slot *slot;
	unsigned int id;

	for (id = 0; id < GPMU_NR_BLOCKS; id++)
		for_each_slot(slot, &c->wanted.blocks[id])
			slot->awaited = false;
	c->filter_awaited = false;

	list_for_each_entry(count, &c->residents, resident) {
		const struct gpmu_claim *claim = &count->spec.claim;

		slot = gpmu_slots_find(&c->wanted, claim);
		if (slot)
			slot->awaited = true;
		c->filter_awaited |= claim->stages && claim->stages == c->programmed.stages;
	}
}

/* The filter may reach more blocks than is known, so it lasts only while asked for. */
static u8 wanted_stages(const struct gpmu_counters *c)
{
	if (c->wanted.stage_users)
		return c->wanted.stages;
	return c->filter_awaited ? c->programmed.stages : GPMU_ALL_STAGES;
}

/* The reset state clears all counters: bank them first. We are blind from that latch on. */
static void reprogram(struct gpmu_counters *c)
{
	struct gpmu_sweep sweep = {};
	u8 stages = wanted_stages(c);
	struct gpmu_count *count;
	u64 now;
	int err;

	/* Only what is being counted is read, and that may be nothing. */
	if (c->running && list_empty(&c->counting))
		c->seen_ns = ktime_get_mono_fast_ns();
	list_for_each_entry(count, &c->counting, counting)
		gpmu_sweep_spec(c, &sweep, &count->spec);
	gpmu_sweep_end(c, &sweep);
	list_for_each_entry(count, &c->counting, counting) {
		count->earned += gpmu_readings_sum(c, &count->spec) - count->base;
		count->base = 0;
		c->seen_ns = gpmu_readings_time(c, &count->spec);
	}

	lose(c);
	gpmu_overflow_shed(c);
	gpmu_slots_lay_out(&c->wanted, &c->programmed);
	c->programmed.stages = stages;
	gpmu_readings_clear(c);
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
	c->programmed_ns = now;
	gpmu_overflow_restart(c, now);
	c->running = !err;
	c->lost = err;
	if (err)
		gpmu_counters_fault(c, err);
	await_residents(c);
}

static bool needs_programming(const struct gpmu_counters *c)
{
	if (!c->wanted.all_users)
		return c->running && c->half_full;
	return !c->running || c->half_full || wanted_stages(c) != c->programmed.stages ||
	       !gpmu_slots_served(&c->wanted, &c->programmed);
}

/* Returns whether the hardware was behind. It still is, if there is no lease. */
bool gpmu_counters_catch_up(struct gpmu_counters *c)
{
	if (!needs_programming(c))
		return false;
	if (c->leased)
		reprogram(c);
	return true;
}

/* @count has its spec, and the GPU is in use on its behalf. */
void gpmu_count_open(struct gpmu_counters *c, struct gpmu_count *count, bool resident)
{
	unsigned long flags;

	INIT_LIST_HEAD(&count->taps);
	INIT_LIST_HEAD(&count->resident);
	if (!resident)
		return;

	flags = gpmu_counters_enter(c);
	list_add(&count->resident, &c->residents);
	if (!gpmu_slots_take(&c->wanted, &count->spec.claim, (struct gpmu_tenant){})) {
		gpmu_counters_catch_up(c);
		gpmu_slots_drop(&c->wanted, &count->spec.claim);
	}
	await_residents(c);
	gpmu_counters_leave(c, flags);
}

void gpmu_count_close(struct gpmu_counters *c, struct gpmu_count *count)
{
	unsigned long flags = gpmu_counters_enter(c);

	if (!list_empty(&count->resident)) {
		list_del(&count->resident);
		await_residents(c);
		gpmu_counters_catch_up(c);
	}
	gpmu_counters_leave(c, flags);
}

static void lease_begin(void *data)
{
	struct gpmu_counters *c = data;
	unsigned long flags = gpmu_counters_enter(c);

	c->leased = true;
	gpmu_overflow_resume(c);
	gpmu_counters_catch_up(c);
	gpmu_counters_leave(c, flags);
}

static void lease_tick(void *data)
{
	struct gpmu_counters *c = data;
	unsigned long flags = gpmu_counters_enter(c);

	if (gpmu_poll_if_due(c))
		gpmu_counters_catch_up(c);
	gpmu_counters_leave(c, flags);
}

static void lease_end(void *data, bool last)
{
	struct gpmu_counters *c = data;
	unsigned long flags = gpmu_counters_enter(c);

	gpmu_poll(c, true);
	if (last && c->hw.clock_held && !gpmu_hw_begin(&c->hw)) {
		gpmu_hw_stop(&c->hw);
		gpmu_hw_end(&c->hw);
	}
	c->leased = false;
	gpmu_counters_leave(c, flags);
}

static void lease_reset(void *data)
{
	struct gpmu_counters *c = data;
	unsigned long flags = gpmu_counters_enter(c);

	atomic64_inc(&c->health.resets);
	lose(c);
	gpmu_counters_catch_up(c);
	gpmu_counters_leave(c, flags);
}

static void lease_clock_lost(void *data)
{
	struct gpmu_counters *c = data;

	atomic64_inc(&c->health.clock_losses);
}

static void forget_all(struct gpmu_counters *c)
{
	c->lost = false;
	c->hw.disturbed = false;
	memset(&c->wanted, 0, sizeof(c->wanted));
	c->wanted.max_reads = c->tuning->max_reads;
}

static void lease_stopped(void *data, bool in_use)
{
	struct gpmu_counters *c = data;
	unsigned long flags = gpmu_counters_enter(c);

	lose(c);
	if (in_use)
		atomic64_inc(&c->health.interruptions);
	else
		forget_all(c);
	gpmu_counters_leave(c, flags);
}

const struct gpmu_lease_ops gpmu_counters_lease_ops = {
	.begin		= lease_begin,
	.tick		= lease_tick,
	.end		= lease_end,
	.reset		= lease_reset,
	.clock_lost	= lease_clock_lost,
	.stopped	= lease_stopped,
};

/* @c is all zero. */
int gpmu_counters_init(struct gpmu_counters *c, struct gpmu_link *link,
		       const struct gpmu_chip *chip, const struct gpmu_topology *topology,
		       const struct gpmu_tuning *tuning)
{
	int err = gpmu_hw_init(&c->hw, link, chip, topology);

	if (err)
		return err;
	c->tuning = tuning;
	forget_all(c);
	raw_spin_lock_init(&c->lock);
	INIT_LIST_HEAD(&c->counting);
	INIT_LIST_HEAD(&c->residents);
	err = gpmu_readings_init(c);
	if (err)
		gpmu_counters_destroy(c);
	return err;
}

void gpmu_counters_destroy(struct gpmu_counters *c)
{
	gpmu_readings_destroy(c);
	gpmu_hw_destroy(&c->hw);
}

unsigned int gpmu_counters_worst_reads(const struct gpmu_counters *c)
{
	/* On each die: the checks of a sweep, and those of programming. */
	unsigned int id, reads = 0, checks = 6 * hweight_long(c->hw.xcc_mask);

	for (id = 0; id < GPMU_NR_BLOCKS; id++)
		if (c->hw.blocks[id])
			reads += c->hw.blocks[id]->counters * gpmu_hw_reads(&c->hw, id);
	return min(reads, c->tuning->max_reads) + checks;
}
