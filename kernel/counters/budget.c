// SPDX-License-Identifier: GPL-2.0-only
/*
 * Context switches and samples come at any rate, and their sweeps run with interrupts off, often
 * with a runqueue locked. So each GPU has a budget: each register read of theirs is a debt,
 * which time pays off.
 */
#include "counters/internal.h"

/* At a microsecond a read, 4% of a CPU. */
#define NS_PER_READ	(25 * NSEC_PER_USEC)
/* A budgeted read may run this far into debt, and so goes before the optional ones. */
#define CREDIT_NS	(20 * NSEC_PER_MSEC)

bool gpmu_budget_has_credit(const struct gpmu_counters *c)
{
	return READ_ONCE(c->budget_paid_ns) <= ktime_get_mono_fast_ns() + CREDIT_NS;
}

bool gpmu_budget_allows(struct gpmu_counters *c, enum gpmu_priority priority)
{
	if (priority == GPMU_READ_OPTIONAL)
		return READ_ONCE(c->budget_paid_ns) <= ktime_get_mono_fast_ns();
	if (priority == GPMU_READ_BUDGETED && !gpmu_budget_has_credit(c)) {
		atomic64_inc(&c->health.throttled);
		return false;
	}
	return priority != GPMU_READ_NONE;
}

void gpmu_budget_charge(struct gpmu_counters *c, unsigned long reads)
{
	u64 from = max(c->budget_paid_ns, ktime_get_mono_fast_ns());

	WRITE_ONCE(c->budget_paid_ns, from + reads * NS_PER_READ);
}

/* Refreshes get half of the budget. */
u64 gpmu_budget_refresh_ns(unsigned long reads)
{
	return 2 * reads * NS_PER_READ;
}
