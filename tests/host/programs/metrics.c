// SPDX-License-Identifier: MIT
/*
 * Drives the library's metrics under the sanitizers, for test_metrics.py. Each
 * line of input is a JSON request, and gets a line of JSON, or {"error": ...}:
 *
 *	["load", PATH]		start afresh, with this file
 *	["gpu", N]		choose a GPU of SYSFS_PATH
 *	["describe"]		["expand", NAME]	["parts", NAME, SPLIT]
 *	["open", NAME, [XCCS, SES, SHS, INSTANCES, STAGES]]
 *	["value", {EVENT: COUNT}, SECONDS]	of the open metric; absent events are NAN
 */
#include <math.h>

#include "common/cli.h"
#include "list/describe.h"
#include "metrics/metrics.h"
#include "names/names.h"

static struct aperf_metrics metrics;
static struct amdgpu_perf_gpu gpu;
static struct aperf_metric metric;

static json_t *failure(int error)
{
	return json_pack("{ss si}", "error", amdgpu_perf_error(), "errno", -error);
}

static json_t *load(const char *path, const json_t *unused)
{
	int error;

	aperf_metric_close(&metric);
	aperf_metrics_free(&metrics);
	error = must(aperf_metrics_init(&metrics)) ?: aperf_metrics_load(&metrics, path);
	return error ? failure(error) : json_object();
}

static json_t *choose(const char *unused, const json_t *request)
{
	must(aperf_gpu_find(&gpu, json_integer_value(json_array_get(request, 1))));
	return json_object();
}

static json_t *describe(const char *unused, const json_t *request)
{
	json_t *array = json_array();
	int error = describe_metrics(&metrics, &gpu, array);

	if (error)
		json_decref(array);
	return error ? failure(error) : array;
}

static json_t *expand(const char *name, const json_t *request)
{
	const char **names;
	int count = aperf_metrics_expand(&metrics, &gpu, name, &names);
	json_t *array = count < 0 ? failure(count) : json_array();

	for (int i = 0; i < count; i++)
		json_array_append_new(array, json_string(names[i]));
	free(names);
	return array;
}

static json_t *parts(const char *name, const json_t *request)
{
	static const enum gpmu_axis axes[] = { GPMU_AXIS_XCC, GPMU_AXIS_SE, GPMU_AXIS_INSTANCE };
	struct aperf_filter *filters;
	int count = aperf_metric_split(&metrics, &gpu, name,
				       axes[json_integer_value(json_array_get(request, 2))], &filters);
	json_t *array = count < 0 ? failure(count) : json_array();

	for (int i = 0; i < count; i++) {
		const u64 *m = filters[i].units.masks;

		json_array_append_new(array, json_pack("[IIIIi]", m[0], m[1], m[2], m[3],
						       filters[i].stages));
	}
	free(filters);
	return array;
}

static json_t *open_metric(const char *name, const json_t *request)
{
	char spelled[AMDGPU_PERF_NAME_SIZE];
	struct aperf_filter filter = {};
	u64 *m = filter.units.masks;
	json_t *events;
	int error;

	json_unpack(json_array_get(request, 2), "[IIIIi]", m, m + 1, m + 2, m + 3, &filter.stages);
	aperf_metric_close(&metric);
	error = aperf_metric_open(&metrics, &gpu, name, &filter, &metric);
	if (error)
		return failure(error);
	events = json_array();
	for_each(event, metric.events, metric.nr_events)
		json_array_append_new(events, json_string(aperf_spell(&gpu, event, spelled)));
	return json_pack("{ss,ss,ss,sb,sb,so}", "name", metric.definition->name,
			 "unit", metric.definition->unit, "description", metric.definition->description,
			 "unverified", metric.unverified, "ratio", metric.ratio, "events", events);
}

static json_t *value(const char *unused, const json_t *request)
{
	double counts[AMDGPU_PERF_MAX_GROUP], result;
	char name[AMDGPU_PERF_NAME_SIZE];

	for (size_t i = 0; i < metric.nr_events; i++) {
		json_t *count = json_object_get(json_array_get(request, 1),
						aperf_spell(&gpu, &metric.events[i], name));

		counts[i] = count ? json_number_value(count) : NAN;
	}
	result = aperf_formula_value(&metric.formula, counts,
				     json_number_value(json_array_get(request, 2)));
	return isnan(result) ? json_null() : allocated(json_real(result));
}

int main(void)
{
	static const struct {
		const char *name;
		json_t *(*run)(const char *word, const json_t *request);
	} requests[] = {
		{ "load", load }, { "gpu", choose }, { "describe", describe }, { "expand", expand },
		{ "parts", parts }, { "open", open_metric }, { "value", value },
	};
	char *line = NULL;
	size_t size;

	must(aperf_metrics_init(&metrics));
	while (getline(&line, &size, stdin) > 0) {
		json_t *request = allocated(json_loads(line, 0, NULL)), *answer = NULL;

		for (size_t i = 0; i < ARRAY_SIZE(requests); i++)
			if (!strcmp(requests[i].name, json_string_value(json_array_get(request, 0))))
				answer = requests[i].run(json_string_value(json_array_get(request, 1)),
							 request);
		json_dumpf(allocated(answer), stdout, JSON_ENCODE_ANY);
		putchar('\n');
		fflush(stdout);
		json_decref(answer);
		json_decref(request);
	}
	free(line);
	aperf_metric_close(&metric);
	aperf_metrics_free(&metrics);
	return 0;
}
