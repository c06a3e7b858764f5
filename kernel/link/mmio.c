// SPDX-License-Identifier: GPL-2.0-only
/* Register access, for the holder of the lease. */
#include <linux/io.h>
#include <linux/iopoll.h>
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
static bool open_window(struct gpmu_link *link, u32 reg)
{
	bool locked;

	lockdep_assert_irqs_disabled();
	if (read_poll_timeout_atomic(spin_trylock, locked, locked, 1, WINDOW_TIMEOUT_US, false,
				     link->amdgpu.window_lock))
		return false;
	writel(reg, link->mmio + PCIE_INDEX2);
	readl(link->mmio + PCIE_INDEX2);
	return true;
}

/* Sparse cannot follow a lock through the polling macro. */
static void close_window(struct gpmu_link *link)
{
	__acquire(link->amdgpu.window_lock);
	spin_unlock(link->amdgpu.window_lock);
}

static bool in_bar(const struct gpmu_link *link, u32 reg)
{
	return reg < link->mmio_size;
}

/* What cannot be read is all ones, as from a dead GPU. */
u32 gpmu_link_read(struct gpmu_link *link, u32 reg)
{
	u32 value = U32_MAX;

	if (WARN_ON_ONCE(!link->leased))
		return value;
	if (in_bar(link, reg))
		return readl(link->mmio + reg);
	if (open_window(link, reg)) {
		value = readl(link->mmio + PCIE_DATA2);
		close_window(link);
	}
	return value;
}

void gpmu_link_write(struct gpmu_link *link, u32 reg, u32 value)
{
	if (WARN_ON_ONCE(!link->leased))
		return;
	if (in_bar(link, reg)) {
		writel(value, link->mmio + reg);
	} else if (open_window(link, reg)) {
		writel(value, link->mmio + PCIE_DATA2);
		readl(link->mmio + PCIE_DATA2);
		close_window(link);
	}
}
