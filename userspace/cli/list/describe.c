// SPDX-License-Identifier: MIT
#include "list/describe.h"
#include "metrics/metrics.h"
#include "names/names.h"

static int append(json_t *array, json_t *value)
{
	return json_array_append_new(array, value) ? aperf_no_memory() : 0;
}

static int describe_set(struct aperf_metrics *metrics, const struct amdgpu_perf_gpu *gpu,
			const struct aperf_definition *set, json_t *array)
{
	const char **names;
	int count = aperf_metrics_expand(metrics, gpu, set->name, &names);
	json_t *members = count < 0 ? NULL : json_array();

	for (int i = 0; i < count; i++)
		json_array_append_new(members, json_string(names[i]));
	free(names);
	return count < 0 ? count :
	       append(array, json_pack("{ss,ss,ss,ss,so}", "name", set->name, "kind", "set",
				       "chip", gpu->chip->name, "description", set->description,
				       "metrics", members));
}

static int describe_metric(struct aperf_metrics *metrics, const struct amdgpu_perf_gpu *gpu,
			   const struct aperf_definition *d, json_t *array)
{
	char name[AMDGPU_PERF_NAME_SIZE];
	struct aperf_metric m;
	int error = aperf_metric_open(metrics, gpu, d->name, &(struct aperf_filter){}, &m);
	json_t *events;

	if (error)
		return error;
	events = json_array();
	for_each(event, m.events, m.nr_events)
		json_array_append_new(events, json_string(aperf_spell(gpu, event, name)));
	error = append(array, json_pack("{ss,ss,ss,ss,ss,ss,sb,so}", "name", d->name, "kind", "metric",
					"chip", gpu->chip->name, "description", d->description,
					"unit", d->unit, "formula", m.text, "unverified", m.unverified,
					"events", events));
	aperf_metric_close(&m);
	return error;
}

int describe_metrics(struct aperf_metrics *metrics, const struct amdgpu_perf_gpu *gpu, json_t *array)
{
	struct amdgpu_perf_gpu assumed;
	/* There max() is one event, not one for each unit. */
	int error = aperf_gpu_assume(&assumed, gpu->number, gpu->chip->name);

	for_each_definition(d, metrics) {
		const struct aperf_definition *current;

		if (error || d->file->implicit ||
		    aperf_metrics_find(metrics, &assumed, d->name, &current) || current != d)
			continue;
		error = d->kind == IS_SET ? describe_set(metrics, &assumed, d, array) :
					    describe_metric(metrics, &assumed, d, array);
		if (error == -ENOTSUP)
			error = 0;
	}
	return error;
}
