// SPDX-License-Identifier: GPL-2.0-only
/*
 * A module of its own: the PMU of Linux's arch/x86/events/amd/iommu.c, with its
 * formats, aliases and device filter. To make COUNT things happen, write
 * "DEVID CSOURCE COUNT" to /sys/module/iommu/parameters/add.
 */
#include <linux/bitfield.h>
#include <linux/module.h>

#include "pmu.h"

#define CSOURCE		GENMASK_ULL(7, 0)
#define DEVID		GENMASK_ULL(23, 8)
#define DEVID_MASK	GENMASK_ULL(15, 0)
#define NR_COUNTERS	8

#define EVENT(name, csource)	TEXT(name, "csource=" #csource)

static const struct attribute_group *groups[] = {
	GROUP(NULL, TEXT(cpumask, "0")),
	GROUP("format", TEXT(csource, "config:0-7"), TEXT(devid, "config:8-23"),
	      TEXT(domid, "config:24-39"), TEXT(pasid, "config:40-59"),
	      TEXT(devid_mask, "config1:0-15"), TEXT(domid_mask, "config1:16-31"),
	      TEXT(pasid_mask, "config1:32-51")),
	GROUP("events", EVENT(mem_pass_untrans, 0x01), EVENT(mem_pass_pretrans, 0x02),
	      EVENT(mem_pass_excl, 0x03), EVENT(mem_target_abort, 0x04),
	      EVENT(mem_trans_total, 0x05), EVENT(mem_iommu_tlb_pte_hit, 0x06),
	      EVENT(mem_iommu_tlb_pte_mis, 0x07), EVENT(mem_iommu_tlb_pde_hit, 0x08),
	      EVENT(mem_iommu_tlb_pde_mis, 0x09), EVENT(mem_dte_hit, 0x0a),
	      EVENT(mem_dte_mis, 0x0b), EVENT(page_tbl_read_tot, 0x0c),
	      EVENT(page_tbl_read_nst, 0x0d), EVENT(page_tbl_read_gst, 0x0e),
	      EVENT(int_dte_hit, 0x0f), EVENT(int_dte_mis, 0x10), EVENT(cmd_processed, 0x11),
	      EVENT(cmd_processed_inv, 0x12), EVENT(tlb_inv, 0x13),
	      EVENT(ign_rd_wr_mmio_1ff8h, 0x14), EVENT(vapic_int_non_guest, 0x15),
	      EVENT(vapic_int_guest, 0x16), EVENT(smi_recv, 0x17), EVENT(smi_blk, 0x18)),
	NULL
};

/* Guards counters[], whose events the core frees only after del(). */
static DEFINE_RAW_SPINLOCK(lock);
static struct perf_event *counters[NR_COUNTERS];

static bool matches(const struct perf_event_attr *attr, u16 devid, u8 csource)
{
	return FIELD_GET(CSOURCE, attr->config) == csource &&
	       !((FIELD_GET(DEVID, attr->config) ^ devid) & FIELD_GET(DEVID_MASK, attr->config1));
}

static int add_set(const char *text, const struct kernel_param *param)
{
	unsigned long flags;
	int devid, csource, i;
	u64 count;

	if (sscanf(text, "%i %i %llu", &devid, &csource, &count) != 3)
		return -EINVAL;
	raw_spin_lock_irqsave(&lock, flags);
	for (i = 0; i < NR_COUNTERS; i++)
		if (counters[i] && matches(&counters[i]->attr, devid, csource))
			local64_add(count, &counters[i]->count);
	raw_spin_unlock_irqrestore(&lock, flags);
	return 0;
}

static const struct kernel_param_ops add_ops = { .set = add_set };
module_param_cb(add, &add_ops, NULL, 0200);

static int event_init(struct perf_event *event)
{
	if (event->attr.type != event->pmu->type)
		return -ENOENT;
	if (is_sampling_event(event) || event->attach_state & PERF_ATTACH_TASK || event->cpu < 0)
		return -EINVAL;
	return 0;
}

static int replace(struct perf_event *old, struct perf_event *new)
{
	int i = 0;

	raw_spin_lock(&lock);
	while (i < NR_COUNTERS && counters[i] != old)
		i++;
	if (i < NR_COUNTERS)
		counters[i] = new;
	raw_spin_unlock(&lock);
	return i < NR_COUNTERS ? 0 : -ENOSPC;
}

static int event_add(struct perf_event *event, int flags)
{
	return replace(NULL, event);
}

static void event_del(struct perf_event *event, int flags)
{
	replace(event, NULL);
}

static struct pmu pmu = {
	.module		= THIS_MODULE,
	.attr_groups	= groups,
	.task_ctx_nr	= perf_invalid_context,
	.capabilities	= PERF_PMU_CAP_NO_EXCLUDE,
	.event_init	= event_init,
	.add		= event_add,
	.del		= event_del,
	.start		= event_change,
	.stop		= event_change,
	.read		= event_read,
};

/* Like the real PMU, this one is never unregistered. */
static int __init iommu_init(void)
{
	return perf_pmu_register(&pmu, "amd_iommu_0", -1);
}
module_init(iommu_init);

MODULE_DESCRIPTION("A stand-in for the AMD IOMMU's PMU, for amdgpu-perf's tests");
MODULE_LICENSE("GPL");
