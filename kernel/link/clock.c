// SPDX-License-Identifier: GPL-2.0-only
/*
 * RDNA's perfmon clock. amdgpu runs it only at a profiling power level, which
 * also pins the frequencies; at any other, most counters stand still. So we set
 * the bit ourselves, and again after amdgpu may have cleared it. Whether that
 * is enough without the rest of such a level is unknown.
 */
#include <linux/io.h>
#include <linux/pci.h>

#include "link/internal.h"

#define PROFILING_LEVELS	0xf0	/* AMD_DPM_FORCED_LEVEL_PROFILE_* */

/*
 * amdgpu changes the register, and enters and leaves safe mode, under no lock of
 * their own. These exclude its resets and changes of power level. Nothing that we
 * can take excludes its recovery of a hung queue, which also enters safe mode,
 * but we can keep out of one that has begun.
 */
static bool try_lock_power(const struct gpmu_amdgpu *amdgpu)
{
	if (gpmu_job_hangs(amdgpu) || !down_read_trylock(amdgpu->reset_sem))
		return false;
	if (mutex_trylock(amdgpu->level_mutex)) {
		if (mutex_trylock(amdgpu->pm_mutex))
			return true;
		mutex_unlock(amdgpu->level_mutex);
	}
	up_read(amdgpu->reset_sem);
	return false;
}

static void unlock_power(const struct gpmu_amdgpu *amdgpu)
{
	mutex_unlock(amdgpu->pm_mutex);
	mutex_unlock(amdgpu->level_mutex);
	up_read(amdgpu->reset_sem);
}

/* Returns whether that was a change. A dead GPU reads as all ones, and is left alone. */
static bool set_clock(struct gpmu_link *link, bool on)
{
	void __iomem *reg = link->mmio + link->shape.clock_reg;
	u32 value = pci_channel_offline(link->pdev) ? U32_MAX : readl(reg);
	u32 bit = link->shape.clock_bit;
	/* Safe mode does not nest, and amdgpu stays in it at a profiling level. */
	bool enter = !*link->amdgpu.in_safe_mode;

	if (value == U32_MAX || !!(value & bit) == on)
		return false;
	if (enter)
		gpmu_set_safe_mode(&link->amdgpu, true);
	value = readl(reg);
	writel(on ? value | bit : value & ~bit, reg);
	if (enter)
		gpmu_set_safe_mode(&link->amdgpu, false);
	return !!(readl(reg) & bit) == on;
}

bool gpmu_clock_is_stale(const struct gpmu_link *link)
{
	const struct gpmu_clock *clock = &link->clock;

	return link->shape.clock_reg &&
	       (!clock->held || READ_ONCE(clock->doubted) ||
		clock->resets != atomic_read(link->amdgpu.resets) ||
		clock->power_level != READ_ONCE(*link->amdgpu.power_level));
}

bool gpmu_link_clock_runs(struct gpmu_link *link)
{
	u32 value;

	if (!link->shape.clock_reg || !gpmu_link_read(link, link->shape.clock_reg, &value) ||
	    (value & link->shape.clock_bit))
		return true;
	WRITE_ONCE(link->clock.doubted, true);
	return false;
}

bool gpmu_clock_hold(struct gpmu_link *link)
{
	const struct gpmu_amdgpu *amdgpu = &link->amdgpu;
	struct gpmu_clock *clock = &link->clock;
	bool ours, started, profiling;

	if (!gpmu_clock_is_stale(link))
		return true;
	if (!try_lock_power(amdgpu))
		return false;

	/* On leaving a profiling level amdgpu sets the bit as it wants it. */
	profiling = *amdgpu->power_level & PROFILING_LEVELS;
	ours = clock->ours && (!(clock->power_level & PROFILING_LEVELS) || profiling);
	started = set_clock(link, true);
	if (clock->held && (started || clock->power_level != *amdgpu->power_level))
		link->ops->power_changed(link->data, started);
	*clock = (struct gpmu_clock){
		.held		= true,
		.ours		= ours || started,
		.despite_level	= profiling && (started || clock->despite_level),
		.resets		= atomic_read(amdgpu->resets),
		.power_level	= *amdgpu->power_level,
	};
	unlock_power(amdgpu);
	return true;
}

/* At a profiling level, whoever chose it is counting on the bit as amdgpu has it there. */
bool gpmu_clock_release(struct gpmu_link *link)
{
	if (!try_lock_power(&link->amdgpu))
		return false;
	if (!(*link->amdgpu.power_level & PROFILING_LEVELS) || link->clock.despite_level)
		set_clock(link, false);
	link->clock.despite_level = false;
	WRITE_ONCE(link->clock.ours, false);
	unlock_power(&link->amdgpu);
	return true;
}
