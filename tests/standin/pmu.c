// SPDX-License-Identifier: GPL-2.0-only
/*
 * The PMUs of amdgpu_pmu.c, whose names begin like ours. The model has no data
 * fabric, so their events open and count nothing.
 */
#include <linux/module.h>

#include "amdgpu.h"
#include "pmu.h"

#define DF_FORMATS \
	TEXT(event, "config:0-7"), TEXT(instance, "config:8-15"), TEXT(umask, "config:16-23")

#define XGMI_FORMATS	GROUP("format", DF_FORMATS, TEXT(type, "config:56-63"))

#define XGMI(link, instance) \
	TEXT(xgmi_link##link##_data_outbound, "event=0x7,instance=" #instance ",umask=0x2,type=0x2")

#define CAKES(name, event, umask)						\
	TEXT(cake0_##name, "event=" #event ",instance=0x46,umask=" #umask),	\
	TEXT(cake1_##name, "event=" #event ",instance=0x47,umask=" #umask)

static const struct attribute_group *vega20_df[] = {
	GROUP("format", DF_FORMATS),
	GROUP("events", CAKES(pcsout_txdata, 0x7, 0x2), CAKES(pcsout_txmeta, 0x7, 0x4),
	      CAKES(ftiinstat_reqalloc, 0xb, 0x4), CAKES(ftiinstat_rspalloc, 0xb, 0x8)),
	NULL
};

static const struct attribute_group *vega20[] = {
	XGMI_FORMATS, GROUP("events", XGMI(0, 0x46), XGMI(1, 0x47)), NULL
};

static const struct attribute_group *arcturus[] = {
	XGMI_FORMATS,
	GROUP("events", XGMI(0, 0x4b), XGMI(1, 0x4c), XGMI(2, 0x4d), XGMI(3, 0x4e), XGMI(4, 0x4f),
	      XGMI(5, 0x50)),
	NULL
};

/* Like amdgpu's, this takes any config. */
static int event_init(struct perf_event *event)
{
	return event->attr.type == event->pmu->type ? 0 : -ENOENT;
}

static int event_add(struct perf_event *event, int flags)
{
	return 0;
}

static void remove_pmu(void *pmu)
{
	perf_pmu_unregister(pmu);
}

static int add_pmu(struct amdgpu_device *adev, const char *prefix,
		   const struct attribute_group **groups)
{
	char *name = devm_kasprintf(adev->dev, GFP_KERNEL, "%s_%d", prefix,
				    adev->ddev.primary->index);
	struct pmu *pmu = devm_kzalloc(adev->dev, sizeof(*pmu), GFP_KERNEL);

	if (!name || !pmu)
		return -ENOMEM;
	*pmu = (struct pmu){
		.module		= THIS_MODULE,
		.attr_groups	= groups,
		.task_ctx_nr	= perf_invalid_context,
		.event_init	= event_init,
		.add		= event_add,
		.del		= event_change,
		.start		= event_change,
		.stop		= event_change,
		.read		= event_read,
	};
	return perf_pmu_register(pmu, name, -1) ?:
	       devm_add_action_or_reset(adev->dev, remove_pmu, pmu);
}

int standin_pmu_add(struct amdgpu_device *adev)
{
	switch (adev->asic_type) {
	case CHIP_VEGA20:
		return add_pmu(adev, "amdgpu_df", vega20_df) ?: add_pmu(adev, "amdgpu", vega20);
	case CHIP_ARCTURUS:
		return add_pmu(adev, "amdgpu", arcturus);
	default:
		return 0;
	}
}
