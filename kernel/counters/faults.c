// SPDX-License-Identifier: GPL-2.0-only
/* What follows a sequence that failed: a count in health, a wait, and a line in the log. */
#include "log.h"

#include <linux/ktime.h>
#include <linux/minmax.h>

#include "counters/internal.h"

/*
 * To restart the counters spoils another profiler's run, as it spoilt ours. So
 * only the first restart is prompt; while the trouble lasts, the waits double.
 */
#define MIN_WAIT_NS	(10 * NSEC_PER_MSEC)
#define MAX_WAIT_NS	(2 * NSEC_PER_SEC)
#define CALM_NS		(10 * NSEC_PER_SEC)

#define LOG_INTERVAL	(60 * HZ)	/* for each cause */

#define HEALTH(name)	offsetof(struct gpmu_health, name)

static const struct {
	int err;
	size_t health;
	const char *text;
} causes[GPMU_NR_FAULTS] = {
	{ -ENODEV, HEALTH(dead_reads), "its registers read as all ones: it is off, or gone" },
	{ -ETIME, HEALTH(dead_reads), "SQ did not take its latch in time" },
	{ -EIO, HEALTH(dead_reads), "a register was out of reach" },
	{ -EOVERFLOW, HEALTH(possible_wraps), "a 32-bit counter wrapped before it was read" },
	{ -ENXIO, HEALTH(failed_self_tests),
	  "self-test failed: its cycle counters stand still; run \"amdgpu-perf doctor\"" },
	{ -ENOLINK, HEALTH(failed_self_tests),
	  "self-test failed: some CUs or L2 channels do not answer to their index, or an event's units are all fused off, so it cannot count" },
	{ -ENODATA, HEALTH(closed_window),
	  "closed window: a busy block counted nothing, so its events may read too low; see closed_windows/ in sysfs, and count under \"amdgpu-perf hold\"" },
	{ -EAGAIN, HEALTH(foreign_writes), "somebody else moved GRBM_GFX_INDEX" },
	{ -ESTALE, HEALTH(foreign_writes),
	  "somebody else stopped or reprogrammed its counters; to make way for a profiler, write 1 to \"paused\"" },
};

static unsigned int cause_of(int err)
{
	unsigned int cause = 0;

	while (cause < GPMU_NR_FAULTS - 1 && causes[cause].err != err)
		cause++;
	return cause;
}

/* The scheduler's callbacks cannot print, so the line waits for gpmu_faults_log(). */
void gpmu_fault_defer_log(struct gpmu_counters *c, int err)
{
	set_bit(cause_of(err), &c->faults.unlogged);
}

void gpmu_fault_report(struct gpmu_counters *c, int err)
{
	atomic64_inc((void *)&c->health + causes[cause_of(err)].health);
	gpmu_fault_defer_log(c, err);
}

void gpmu_faults_back_off(struct gpmu_faults *faults)
{
	u64 now = ktime_get_mono_fast_ns();

	if (!faults->retry_ns || now > faults->retry_ns + CALM_NS)
		faults->wait_ns = 0;
	else
		faults->wait_ns = clamp_t(u64, 2 * faults->wait_ns, MIN_WAIT_NS, MAX_WAIT_NS);
	faults->retry_ns = now + faults->wait_ns;
}

bool gpmu_faults_may_retry(const struct gpmu_faults *faults)
{
	return !faults->wait_ns || ktime_get_mono_fast_ns() >= faults->retry_ns;
}

void gpmu_faults_reset_backoff(struct gpmu_faults *faults)
{
	faults->retry_ns = 0;
	faults->wait_ns = 0;
}

/* Without the GPU's lock. */
void gpmu_faults_log(struct gpmu_counters *c)
{
	unsigned int cause;

	for_each_set_bit(cause, &c->faults.unlogged, GPMU_NR_FAULTS)
		if (test_and_clear_bit(cause, &c->faults.unlogged) &&
		    __ratelimit(&c->faults.limits[cause]))
			pr_warn("%s: %s\n", gpmu_device_name(c->hw.gdev), causes[cause].text);
}

void gpmu_faults_init(struct gpmu_faults *faults)
{
	unsigned int cause;

	for (cause = 0; cause < GPMU_NR_FAULTS; cause++) {
		ratelimit_state_init(&faults->limits[cause], LOG_INTERVAL, 1);
		/* health/ has the number of lines that were left out. */
		ratelimit_set_flags(&faults->limits[cause], RATELIMIT_MSG_ON_RELEASE);
	}
}
