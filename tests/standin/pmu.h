/* SPDX-License-Identifier: GPL-2.0-only */
/* What the PMUs here have in common: files of fixed text, and no hardware to start or read. */
#ifndef STANDIN_PMU_H
#define STANDIN_PMU_H

#include <linux/perf_event.h>

#define TEXT(_name, _text) (&(&(struct perf_pmu_events_attr){				\
	.attr = __ATTR(_name, 0444, perf_event_sysfs_show, NULL), .event_str = _text	\
})->attr.attr)

#define GROUP(_name, ...) (&(const struct attribute_group){				\
	.name = _name, .attrs = (struct attribute *[]){ __VA_ARGS__, NULL }		\
})

static inline void event_change(struct perf_event *event, int flags)
{
}

static inline void event_read(struct perf_event *event)
{
}

#endif
