// SPDX-License-Identifier: GPL-2.0-only
/* Register access, for the holder of the lease. */
#include <linux/delay.h>
#include <linux/io.h>
#include <linux/pci.h>

#include "amdgpu/internal.h"

/* Addresses past the BAR go through this pair. Only MI200's memory channels lie there. */
#define PCIE_INDEX2		0x38
#define PCIE_DATA2		0x3c

#define INDIRECT_TIMEOUT_US	1000

/*
 * amdgpu holds the pair's lock for a few accesses, with interrupts off. We may only try-lock it:
 * we hold a raw spinlock, and may be in a tracer that has interrupted its holder.
 */
static bool access_indirect(struct gpmu_device *gdev, u32 reg, u32 *value, bool write)
{
	unsigned int waited_us = 0;

	lockdep_assert_irqs_disabled();
	while (!spin_trylock(gdev->amdgpu.pcie_idx_lock)) {
		if (waited_us++ == INDIRECT_TIMEOUT_US)
			return false;
		udelay(1);
	}
	/* Each read also flushes the write before it. */
	writel(reg, gdev->mmio + PCIE_INDEX2);
	readl(gdev->mmio + PCIE_INDEX2);
	if (write)
		writel(*value, gdev->mmio + PCIE_DATA2);
	*value = readl(gdev->mmio + PCIE_DATA2);
	spin_unlock(gdev->amdgpu.pcie_idx_lock);
	return true;
}

static bool in_bar(const struct gpmu_device *gdev, u32 reg)
{
	return reg < gdev->mmio_size;
}

/* On a PCIe link that has failed, each access could wait for a timeout or raise an error. */
static bool reachable(const struct gpmu_device *gdev)
{
	return !WARN_ON_ONCE(!gdev->leased && !gdev->setting_clock) &&
	       !pci_channel_offline(gdev->pdev);
}

bool gpmu_device_read(struct gpmu_device *gdev, u32 reg, u32 *value)
{
	if (!reachable(gdev))
		return false;
	if (!in_bar(gdev, reg))
		return access_indirect(gdev, reg, value, false);
	*value = readl(gdev->mmio + reg);
	return true;
}

bool gpmu_device_write(struct gpmu_device *gdev, u32 reg, u32 value)
{
	if (!reachable(gdev))
		return false;
	if (!in_bar(gdev, reg))
		return access_indirect(gdev, reg, &value, true);
	writel(value, gdev->mmio + reg);
	return true;
}
