// SPDX-License-Identifier: MIT
/* A chip's sets and metrics, as JSON. */
#include <stdlib.h>

#include "internal.h"

static void append(json_t *array, json_t *value)
{
	allocated(json_array_append_new(array, value) ? NULL : array);
}

static json_t *strings(const char *const *texts, size_t count)
{
	json_t *array = json_array();

	for (size_t i = 0; i < count; i++)
		append(array, json_string(texts[i]));
	return array;
}

static int describe_set(struct metrics *metrics, const struct amdgpu_perf_gpu *gpu,
			const struct definition *set, json_t *array)
{
	const char **names;
	int count = metrics_expand(metrics, gpu, set->name, &names);

	if (count < 0)
		return count;
	append(array, json_pack("{ss,ss,ss,ss,so}", "name", set->name, "kind", "set",
				"chip", amdgpu_perf_gpu_chip(gpu), "description", set->description,
				"metrics", strings(names, count)));
	free(names);
	return 0;
}

static int describe_metric(struct metrics *metrics, const struct amdgpu_perf_gpu *gpu,
			   const struct definition *definition, json_t *array)
{
	struct metric *m;
	int error = metric_open(metrics, gpu, definition->name, NULL, &m);

	if (error)
		return error;
	append(array, json_pack("{ss,ss,ss,ss,ss,ss,sb,so}", "name", m->name, "kind", "metric",
				"chip", amdgpu_perf_gpu_chip(gpu), "description", m->description,
				"unit", m->unit, "formula", m->formula, "unverified", m->unverified,
				"events", strings((const char *const *)m->events, m->nr_events)));
	metric_close(m);
	return 0;
}

int metrics_describe(struct metrics *metrics, const struct amdgpu_perf_gpu *gpu, json_t **array)
{
	struct amdgpu_perf_gpu *assumed;
	int error = 0;

	/* There max() is one event, not one for each unit. */
	must(amdgpu_perf_gpu_assume(amdgpu_perf_gpu_number(gpu), amdgpu_perf_gpu_chip(gpu), &assumed));
	*array = allocated(json_array());
	for (const struct definition *d = metrics->definitions; d && !error; d = d->next) {
		const struct definition *current;

		if (d->file->implicit || metric_find(metrics, assumed, d->name, &current) ||
		    current != d)
			continue;
		error = (d->kind == IS_SET ? describe_set : describe_metric)(metrics, assumed, d, *array);
		if (error == -ENOTSUP)
			error = 0;
	}
	amdgpu_perf_gpu_close(assumed);
	if (error) {
		json_decref(*array);
		*array = NULL;
	}
	return error;
}
