/* SPDX-License-Identifier: MIT */
/* A metric on some units of one GPU: the events to count, and the arithmetic on them. */
#ifndef APERF_METRICS_METRIC_H
#define APERF_METRICS_METRIC_H

#include "metrics/definitions.h"

struct aperf_metric {
	/* Its name is letters, digits and _. Its texts are UTF-8 without control characters. */
	const struct aperf_definition *definition;
	const char *text;	/* of its formula for this chip */
	bool unverified;	/* AMD has no such formula for this chip */
	bool ratio;		/* counts divide counts, so they should be counted in one group */
	/* One for each unit under max() or min(), and none for a constant. No two are the same. */
	struct aperf_spec *events;
	size_t nr_events;
	/* On the events' counts, each scaled to cover the same seconds; NAN if not counted. */
	struct formula formula;
};

/*
 * Fails as aperf_metrics_expand() does, with -EDOM if @filter cannot apply to the metric,
 * and with -ENXIO if sysfs does not show the GPU's units. On an assumed GPU, a metric
 * that depends on the units has no value.
 */
int aperf_metric_open(struct aperf_metrics *metrics, const struct amdgpu_perf_gpu *gpu,
		      const char *name, const struct aperf_filter *filter, struct aperf_metric *metric);
void aperf_metric_close(struct aperf_metric *metric);

/*
 * The filters that break the metric down as far as @axis: each has one bit, or none on an
 * axis that the metric lacks. Returns how many. Whatever the result, the caller frees them.
 */
int aperf_metric_split(struct aperf_metrics *metrics, const struct amdgpu_perf_gpu *gpu,
		       const char *name, enum gpmu_axis axis, struct aperf_filter **filters);

#endif
