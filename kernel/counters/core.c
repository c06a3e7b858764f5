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

/* A tick apart, so enough to wait out an abandoned index on each die in turn. */
#define RESTORE_TRIES	200

/* Raised from before a lock is taken until after it is dropped: locks have tracepoints. */
static DEFINE_PER_CPU(unsigned int, recursion);

void gpmu_recursion_enter(void)
{
	__this_cpu_inc(recursion);
}

void gpmu_recursion_exit(void)
{
	__this_cpu_dec(recursion);
}

unsigned long gpmu_counters_lock(struct gpmu_counters *c)
	__acquires(&c->lock)
{
	unsigned long flags;

	local_irq_save(flags);
	gpmu_recursion_enter();
	raw_spin_lock(&c->lock);
	return flags;
}

void gpmu_counters_unlock(struct gpmu_counters *c, unsigned long flags)
	__releases(&c->lock)
{
	raw_spin_unlock(&c->lock);
	gpmu_recursion_exit();
	local_irq_restore(flags);
}

void gpmu_counters_try(struct gpmu_counters *c, void (*call)(struct gpmu_counters *c, void *data),
		       void *data)
{
	lockdep_assert_irqs_disabled();
	gpmu_recursion_enter();
	if (raw_spin_trylock(&c->lock)) {
		call(c, data);
		raw_spin_unlock(&c->lock);
	}
	gpmu_recursion_exit();
}

bool gpmu_counters_can_lock(struct gpmu_counters *c)
{
	if (!in_nmi() && !this_cpu_read(recursion))
		return true;
	atomic64_inc(&c->health.missed_callbacks);
	return false;
}

static void mark_stopped(struct gpmu_counters *c)
{
	c->needs_restart |= c->running;
	c->running = false;
}

static void stop_and_back_off(struct gpmu_counters *c, int err)
{
	mark_stopped(c);
	/* A wrap is our own lateness, and nobody is in our way. */
	if (err != -EOVERFLOW)
		gpmu_faults_back_off(&c->faults);
}

/* After -EAGAIN the counters still run, and the next sweep has all that this one missed. */
void gpmu_counters_fault(struct gpmu_counters *c, int err)
{
	gpmu_fault_report(c, err);
	if (err != -EAGAIN)
		stop_and_back_off(c, err);
}

/* The filter may reach more blocks than is known, so it lasts only while asked for. */
static u8 wanted_stages(const struct gpmu_counters *c)
{
	return c->wanted.stage_users ? c->wanted.stages : GPMU_ALL_STAGES;
}

static bool is_tested(const struct gpmu_counters *c)
{
	return c->self_test_passed || !c->tuning->self_test;
}

static int run_self_test(struct gpmu_counters *c)
{
	int err;

	if (is_tested(c))
		return 0;
	err = gpmu_hw_self_test(&c->hw);
	c->self_test_passed = !err;
	c->self_test_failed = err == -ENXIO || err == -ENODEV || err == -EIO;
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

/* The way leads through the reset state, which clears all counters. */
static void reprogram(struct gpmu_counters *c)
{
	u64 now;
	int err;

	c->deferred = !gpmu_vcounters_save(c);
	if (c->deferred) {
		gpmu_faults_back_off(&c->faults);
		return;
	}
	mark_stopped(c);
	gpmu_overflow_evict_idle(c);
	err = run_self_test(c);
	gpmu_program_lay_out(c, wanted_stages(c));
	gpmu_readings_clear(c);
	/* The self-test comes before the first event does. */
	if (!err && c->wanted.reads)
		err = program(c);

	now = ktime_get_mono_fast_ns();
	if (c->needs_restart) {
		atomic64_add(!err, &c->health.reprograms);
		atomic64_add(now - c->seen_ns, &c->health.blind_ns);
	}
	c->seen_ns = now;
	c->programmed_ns = now;
	gpmu_overflow_restart(c, now);
	c->needs_restart = err;
	if (err) {
		gpmu_fault_report(c, err);
		stop_and_back_off(c, err);
	} else {
		atomic64_inc(&c->restarts);
		c->notify_restart = true;
	}
	gpmu_vcounters_restart(c);
}

static bool needs_programming(const struct gpmu_counters *c)
{
	if (!is_tested(c))
		return true;
	if (!c->wanted.all_users)
		return c->running && c->half_full;
	return !c->running || c->half_full || c->room_made ||
	       wanted_stages(c) != c->programmed.stages ||
	       !gpmu_program_serves(&c->programmed, &c->wanted);
}

/* Returns whether it tried. Without the lease or during a wait, the hardware stays behind. */
bool gpmu_counters_sync(struct gpmu_counters *c)
{
	c->deferred = needs_programming(c);
	if (!c->deferred || !gpmu_counters_may_access(c) || !gpmu_faults_may_retry(&c->faults))
		return false;
	reprogram(c);
	return true;
}

static bool passes_self_test(struct gpmu_counters *c, unsigned int block)
{
	/* Another profiler may have spoilt the roll call. */
	if (c->self_test_passed && gpmu_counters_may_access(c) && !c->needs_restart &&
	    !gpmu_hw_reaches(&c->hw, block)) {
		c->self_test_passed = false;
		reprogram(c);
	}
	/* Without a lease there has been no test yet. If it fails later, health will show it. */
	if (!c->self_test_passed)
		return !c->self_test_failed;
	if (gpmu_hw_reaches(&c->hw, block))
		return true;
	gpmu_fault_defer_log(c, -ENOLINK);
	return false;
}

/* The GPU is in use on its behalf. */
int gpmu_vcounter_open(struct gpmu_counters *c, struct gpmu_vcounter *vc)
{
	unsigned long flags;
	int err = 0;

	INIT_LIST_HEAD(&vc->started);
	INIT_LIST_HEAD(&vc->requested);
	gpmu_vcounter_add_member(vc, vc);

	flags = gpmu_counters_lock(c);
	/* Outside a group, perf shows either as "not supported", and goes on with other GPUs. */
	if (!passes_self_test(c, vc->spec.claim.block))
		err = -ENXIO;
	else if (gpmu_spec_is_empty(&c->hw, &vc->spec))
		err = -EINVAL;
	else
		list_add(&vc->open, &c->open);
	gpmu_counters_unlock(c, flags);
	gpmu_faults_log(c);
	return err;
}

/* The count of a task that sleeps may still be running. */
void gpmu_vcounter_close(struct gpmu_counters *c, struct gpmu_vcounter *vc)
{
	unsigned long flags = gpmu_counters_lock(c);
	bool held = vc->has_slot;

	gpmu_vcounter_release(c, vc);
	list_del(&vc->started);
	list_del(&vc->open);
	c->room_made |= gpmu_windows_make_room(c);
	if (held || c->room_made)
		gpmu_counters_sync(c);
	gpmu_counters_unlock(c, flags);
}

static void lease_begin(void *data)
{
	struct gpmu_counters *c = data;
	unsigned long flags = gpmu_counters_lock(c);

	c->leased = true;
	gpmu_overflow_resume(c);
	gpmu_counters_sync(c);
	gpmu_vcounters_start_late(c);
	gpmu_counters_unlock(c, flags);
}

static void lease_tick(void *data)
{
	struct gpmu_counters *c = data;
	unsigned long flags = gpmu_counters_lock(c);
	bool restarted;

	if (gpmu_counters_may_access(c))
		gpmu_hw_watch_index(&c->hw);
	if (!c->needs_restart && !gpmu_poll_if_due(c))
		gpmu_windows_poll_if_due(c);
	/* Not for what is newly wanted: another CPU may be half way through adding a group. */
	if (c->needs_restart || c->half_full || c->deferred)
		gpmu_counters_sync(c);
	gpmu_vcounters_start_late(c);
	restarted = c->notify_restart;
	c->notify_restart = false;
	gpmu_counters_unlock(c, flags);

	/* The scheduler's callbacks, which may have caused these, can wake nobody. */
	gpmu_faults_log(c);
	if (restarted && c->restarted)
		c->restarted(c);
}

/*
 * Returns false to try again. If somebody moves the index meanwhile, the writes reach
 * one unit only. What cannot be put back stays saved, for the next time that we leave.
 */
static bool restore(struct gpmu_counters *c)
{
	if (!c->hw.has_saved)
		return true;
	if (!gpmu_counters_may_access(c))
		return false;
	if (!gpmu_hw_begin(&c->hw))
		gpmu_hw_stop(&c->hw);
	if (gpmu_hw_end(&c->hw) != -EAGAIN)
		return true;
	gpmu_fault_report(c, -EAGAIN);
	return ++c->restore_tries >= RESTORE_TRIES;
}

static bool lease_end(void *data, bool last)
{
	struct gpmu_counters *c = data;
	unsigned long flags = gpmu_counters_lock(c);
	bool done;

	/* A restore that has failed may have cleared the counters. */
	if (!c->restore_tries)
		gpmu_poll(c, true);
	done = !last || restore(c);
	c->leased = false;
	gpmu_counters_unlock(c, flags);
	return done;
}

static void forget_self_test(struct gpmu_counters *c)
{
	c->self_test_passed = false;
	c->self_test_failed = false;
}

/* The GPU has been out of our hands, so nothing that we knew of it holds. */
static void forget_hardware(struct gpmu_counters *c)
{
	forget_self_test(c);
	gpmu_faults_reset_backoff(&c->faults);
}

static void lease_reset(void *data)
{
	struct gpmu_counters *c = data;
	unsigned long flags = gpmu_counters_lock(c);

	atomic64_inc(&c->health.resets);
	mark_stopped(c);
	forget_hardware(c);
	gpmu_counters_sync(c);
	gpmu_counters_unlock(c, flags);
}

/* What was counted is still good. Whether anything will be, only the self-test can tell. */
static void lease_power_changed(void *data, bool clock_lost)
{
	struct gpmu_counters *c = data;
	unsigned long flags = gpmu_counters_lock(c);

	if (clock_lost) {
		atomic64_inc(&c->health.clock_losses);
		gpmu_vcounters_doubt(c, NULL, c->seen_ns, ktime_get_mono_fast_ns());
		/* Whoever stopped the clock may do so again, so the waits go on growing. */
		forget_self_test(c);
	} else {
		forget_hardware(c);
	}
	gpmu_counters_unlock(c, flags);
}

static void reset_slots(struct gpmu_counters *c)
{
	c->needs_restart = false;
	memset(&c->wanted, 0, sizeof(c->wanted));
	c->wanted.max_reads = c->tuning->max_reads;
}

static void lease_stopped(void *data, enum gpmu_stop why)
{
	struct gpmu_counters *c = data;
	unsigned long flags = gpmu_counters_lock(c);

	mark_stopped(c);
	forget_hardware(c);
	c->restore_tries = 0;
	if (why == GPMU_UNUSED)
		reset_slots(c);
	else
		atomic64_inc(why == GPMU_PAUSED ? &c->health.pauses : &c->health.interruptions);
	gpmu_counters_unlock(c, flags);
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
int gpmu_counters_init(struct gpmu_counters *c, struct gpmu_device *gdev,
		       const struct gpmu_chip *chip, const struct gpmu_topology *topology,
		       const struct gpmu_tuning *tuning)
{
	int err = gpmu_hw_init(&c->hw, gdev, chip, topology);

	if (err)
		return err;
	c->tuning = tuning;
	reset_slots(c);
	raw_spin_lock_init(&c->lock);
	gpmu_faults_init(&c->faults);
	INIT_LIST_HEAD(&c->open);
	INIT_LIST_HEAD(&c->started);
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
	unsigned int id, reads = 0, checks = 12 * hweight_long(c->hw.xcc_mask);

	for (id = 0; id < GPMU_NR_BLOCKS; id++)
		reads += gpmu_block_counters(c->hw.chip, id) *
			 gpmu_block_reads(c->hw.chip, id, gpmu_hw_whole_units(&c->hw, id));
	return min(reads, c->tuning->max_reads) + checks;
}
