// SPDX-License-Identifier: GPL-2.0-only
/* Register access, for the holder of the lease. */
#include <linux/delay.h>
#include <linux/io.h>
#include <linux/pci.h>

#include "link/internal.h"

/* Addresses past the BAR go through this pair. Only MI200's memory channels lie there. */
#define PCIE_INDEX2		0x38
#define PCIE_DATA2		0x3c

#define WINDOW_TIMEOUT_US	1000

/*
 * amdgpu holds the pair's lock for a few accesses, with interrupts off. We can
 * only try it: ours is a raw lock, and a tracer may have interrupted the holder.
 */
static bool through_window(struct gpmu_link *link, u32 reg, u32 *value, bool write)
{
	unsigned int waited_us = 0;

	lockdep_assert_irqs_disabled();
	while (!spin_trylock(link->amdgpu.window_lock)) {
		if (waited_us++ == WINDOW_TIMEOUT_US)
			return false;
		udelay(1);
	}
	/* Each read also flushes the write before it. */
	writel(reg, link->mmio + PCIE_INDEX2);
	readl(link->mmio + PCIE_INDEX2);
	if (write)
		writel(*value, link->mmio + PCIE_DATA2);
	*value = readl(link->mmio + PCIE_DATA2);
	spin_unlock(link->amdgpu.window_lock);
	return true;
}

static bool in_bar(const struct gpmu_link *link, u32 reg)
{
	return reg < link->mmio_size;
}

/* On a link that has failed, each access could wait for a timeout or raise another error. */
static bool reachable(const struct gpmu_link *link)
{
	return !WARN_ON_ONCE(!link->leased) && !pci_channel_offline(link->pdev);
}

bool gpmu_link_read(struct gpmu_link *link, u32 reg, u32 *value)
{
	if (!reachable(link))
		return false;
	if (!in_bar(link, reg))
		return through_window(link, reg, value, false);
	*value = readl(link->mmio + reg);
	return true;
}

bool gpmu_link_write(struct gpmu_link *link, u32 reg, u32 value)
{
	if (!reachable(link))
		return false;
	if (!in_bar(link, reg))
		return through_window(link, reg, &value, true);
	writel(value, link->mmio + reg);
	return true;
}
