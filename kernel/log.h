/* SPDX-License-Identifier: GPL-2.0-only */
/* The module's lines in the kernel log. Include this first. */
#ifndef GPMU_LOG_H
#define GPMU_LOG_H

#define pr_fmt(fmt) KBUILD_MODNAME ": " fmt

#include <linux/printk.h>

/* Not dev_warn(): that would put amdgpu's name on our words. */
#define gpmu_refuse(pdev, fmt, ...) \
	pr_warn("%s: skipped: " fmt "\n", pci_name(pdev), ##__VA_ARGS__)

#endif
