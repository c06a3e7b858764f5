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

#define RESTORE_TRIES	3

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

static void stumble(struct gpmu_counters *c, int err)
{
	lose(c);
	/* A wrap is our own lateness, and nobody is in our way. */
	if (err != -EOVERFLOW)
		gpmu_faults_back_off(&c->faults);
}

/* After -EAGAIN the counters still run, and the next sweep has all that this one missed. */
void gpmu_counters_fault(struct gpmu_counters *c, int err)
{
	gpmu_fault_report(c, err);
	if (err != -EAGAIN)
		stumble(c, err);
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

static bool is_proven(const struct gpmu_counters *c)
{
	return c->proven || !c->tuning->self_test;
}

static int prove(struct gpmu_counters *c)
{
	int err;

	if (is_proven(c))
		return 0;
	err = gpmu_hw_self_test(&c->hw);
	c->proven = !err;
	c->mute = err == -ENXIO || err == -ENODEV;
	return err;
}

static int program(struct gpmu_counters *c)
{
	int err = gpmu_hw_begin(&c->hw);

	if (err)
		return err;
	gpmu_hw_program(&c->hw, &c->programmed);
	err = gpmu_hw_end(&c->hw);
	c->running = !err;
	return err;
}

/* Set aside all that has been counted. We are blind from this latch on. */
static void bank(struct gpmu_counters *c)
{
	struct gpmu_sweep sweep = {};
	struct gpmu_count *count;

	/* Only what is being counted is read, and that may be nothing. */
	if (c->running && list_empty(&c->counting))
		c->seen_ns = ktime_get_mono_fast_ns();
	list_for_each_entry(count, &c->counting, counting)
		gpmu_sweep_spec(c, &sweep, &count->spec);
	gpmu_sweep_end(c, &sweep);
	list_for_each_entry(count, &c->counting, counting) {
		struct gpmu_tally tally = gpmu_readings_tally(c, &count->spec);

		count->earned += tally.sum - count->base;
		count->base = 0;
		c->seen_ns = tally.until_ns;
	}
}

/* The way leads through the reset state, which clears all counters. */
static void reprogram(struct gpmu_counters *c)
{
	u8 stages = wanted_stages(c);
	u64 now;
	int err;

	bank(c);
	lose(c);
	gpmu_overflow_shed(c);
	gpmu_program_lay_out(c, stages);
	gpmu_readings_clear(c);
	err = prove(c);
	/* The self-test comes before the first event does. */
	if (!err && c->wanted.reads)
		err = program(c);

	now = ktime_get_mono_fast_ns();
	if (c->lost) {
		atomic64_add(!err, &c->health.reprograms);
		atomic64_add(now - c->seen_ns, &c->health.blind_ns);
	}
	c->seen_ns = now;
	c->programmed_ns = now;
	gpmu_overflow_restart(c, now);
	c->lost = err;
	if (err) {
		gpmu_fault_report(c, err);
		stumble(c, err);
	} else {
		atomic64_inc(&c->restarts);
		c->restart_untold = true;
	}
	await_residents(c);
}

static bool needs_programming(const struct gpmu_counters *c)
{
	if (!is_proven(c))
		return true;
	if (!c->wanted.all_users)
		return c->running && c->half_full;
	return !c->running || c->half_full || c->room_made ||
	       wanted_stages(c) != c->programmed.stages ||
	       !gpmu_slots_served(&c->wanted, &c->programmed);
}

/* Returns whether the hardware was behind. It still is without the lease, or during a wait. */
bool gpmu_counters_catch_up(struct gpmu_counters *c)
{
	if (!needs_programming(c))
		return false;
	if (gpmu_counters_may_access(c) && (!c->lost || gpmu_faults_may_retry(&c->faults)))
		reprogram(c);
	return true;
}

static bool passes_self_test(struct gpmu_counters *c, unsigned int block)
{
	/* Another profiler may have spoilt the roll call. */
	if (c->proven && gpmu_counters_may_access(c) && !c->lost &&
	    !gpmu_hw_reaches(&c->hw, block)) {
		c->proven = false;
		reprogram(c);
	}
	/* Without a lease there has been no test yet. If it fails later, health will show it. */
	if (!c->proven)
		return !c->mute;
	if (gpmu_hw_reaches(&c->hw, block))
		return true;
	gpmu_fault_mention(c, -ENOLINK);
	return false;
}

static void settle_in(struct gpmu_counters *c, struct gpmu_count *count)
{
	list_add(&count->resident, &c->residents);
	if (!gpmu_slots_take(&c->wanted, &count->spec.claim, (struct gpmu_tenant){})) {
		gpmu_counters_catch_up(c);
		gpmu_slots_drop(&c->wanted, &count->spec.claim);
	}
	await_residents(c);
}

/* @count has its spec, and the GPU is in use on its behalf. */
int gpmu_count_open(struct gpmu_counters *c, struct gpmu_count *count, bool resident)
{
	unsigned long flags;
	bool passes;

	INIT_LIST_HEAD(&count->taps);
	INIT_LIST_HEAD(&count->resident);

	flags = gpmu_counters_enter(c);
	passes = passes_self_test(c, count->spec.claim.block);
	if (passes)
		list_add(&count->open, &c->open);
	if (passes && resident)
		settle_in(c, count);
	gpmu_counters_leave(c, flags);
	gpmu_faults_log(c);
	/* Outside a group, perf shows this as "not supported", and goes on with other GPUs. */
	return passes ? 0 : -ENXIO;
}

void gpmu_count_close(struct gpmu_counters *c, struct gpmu_count *count)
{
	unsigned long flags = gpmu_counters_enter(c);
	bool resident = !list_empty(&count->resident);

	list_del(&count->open);
	if (resident) {
		list_del(&count->resident);
		await_residents(c);
	}
	c->room_made |= gpmu_windows_make_room(c);
	if (resident || c->room_made)
		gpmu_counters_catch_up(c);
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
	bool restarted;

	if (c->lost || gpmu_poll_if_due(c))
		gpmu_counters_catch_up(c);
	else
		gpmu_windows_poll_if_due(c);
	restarted = c->restart_untold;
	c->restart_untold = false;
	gpmu_counters_leave(c, flags);

	/* The scheduler's callbacks, which may have caused these, can wake nobody. */
	gpmu_faults_log(c);
	if (restarted && c->restarted)
		c->restarted(c);
}

/* If somebody moves the index meanwhile, the writes reach one unit only, and are made again. */
static void restore(struct gpmu_counters *c)
{
	int tries = RESTORE_TRIES;

	while (c->hw.has_saved && tries-- && !gpmu_hw_begin(&c->hw)) {
		gpmu_hw_stop(&c->hw);
		if (gpmu_hw_end(&c->hw) != -EAGAIN)
			return;
		gpmu_fault_report(c, -EAGAIN);
	}
}

static void lease_end(void *data, bool last)
{
	struct gpmu_counters *c = data;
	unsigned long flags = gpmu_counters_enter(c);

	gpmu_poll(c, true);
	if (last)
		restore(c);
	c->leased = false;
	gpmu_counters_leave(c, flags);
}

static void forget_verdict(struct gpmu_counters *c)
{
	c->proven = false;
	c->mute = false;
}

/* The GPU has been out of our hands, so nothing that we knew of it holds. */
static void start_over(struct gpmu_counters *c)
{
	forget_verdict(c);
	gpmu_faults_forgive(&c->faults);
}

static void lease_reset(void *data)
{
	struct gpmu_counters *c = data;
	unsigned long flags = gpmu_counters_enter(c);

	atomic64_inc(&c->health.resets);
	lose(c);
	start_over(c);
	gpmu_counters_catch_up(c);
	gpmu_counters_leave(c, flags);
}

/* What was counted is still good. Whether anything will be, only the self-test can tell. */
static void lease_power_changed(void *data, bool clock_lost)
{
	struct gpmu_counters *c = data;
	unsigned long flags = gpmu_counters_enter(c);

	atomic64_add(clock_lost, &c->health.clock_losses);
	/* Whoever stopped the clock may do so again, so the waits go on growing. */
	if (clock_lost)
		forget_verdict(c);
	else
		start_over(c);
	gpmu_counters_leave(c, flags);
}

static void forget_all(struct gpmu_counters *c)
{
	c->lost = false;
	c->hw.disturbed = false;
	memset(&c->wanted, 0, sizeof(c->wanted));
	c->wanted.max_reads = c->tuning->max_reads;
}

static void lease_stopped(void *data, enum gpmu_stop why)
{
	struct gpmu_counters *c = data;
	unsigned long flags = gpmu_counters_enter(c);

	lose(c);
	start_over(c);
	if (why == GPMU_UNUSED)
		forget_all(c);
	else
		atomic64_inc(why == GPMU_PAUSED ? &c->health.pauses : &c->health.interruptions);
	gpmu_counters_leave(c, flags);
	gpmu_faults_log(c);
}

const struct gpmu_lease_ops gpmu_counters_lease_ops = {
	.begin		= lease_begin,
	.tick		= lease_tick,
	.end		= lease_end,
	.reset		= lease_reset,
	.power_changed	= lease_power_changed,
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
	gpmu_faults_init(&c->faults);
	INIT_LIST_HEAD(&c->open);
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
