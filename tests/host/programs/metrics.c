// SPDX-License-Identifier: MIT
/*
 * Drives the command's metrics under the sanitizers, for test_metrics.py. Each
 * line of input is a JSON request, and gets a line of JSON, or {"error": ...}:
 *
 *	["load", PATH]		start afresh, with this file
 *	["gpu", N]		choose a GPU of SYSFS_PATH
 *	["describe"]		["expand", NAME]	["parts", NAME, SPLIT]
 *	["open", NAME, [XCCS, SES, SHS, INSTANCES, STAGES]]
 *	["value", {EVENT: COUNT}, SECONDS]	of the open metric; absent events are NAN
 */
#include <err.h>
#include <math.h>
#include <stdlib.h>
#include <string.h>

#include "../../../userspace/cli/cli.h"
#include "../../../userspace/cli/metric/metric.h"

static struct metrics *metrics;
static struct amdgpu_perf_gpu *gpu;
static struct metric *metric;

/* A message may quote bytes that are no UTF-8. */
static json_t *failure(int error)
{
	return json_pack("{so si}", "error", json_string(metric_error()) ?: json_string("not UTF-8"),
			 "errno", -error);
}

static json_t *load(const char *path, const json_t *unused)
{
	int error;

	metric_close(metric);
	metric = NULL;
	metrics_free(metrics);
	metrics = metrics_new();
	error = metrics_load(metrics, path);
	return error ? failure(error) : json_object();
}

static json_t *choose(const char *unused, const json_t *request)
{
	amdgpu_perf_gpu_close(gpu);
	must(amdgpu_perf_gpu_open(json_integer_value(json_array_get(request, 1)), &gpu));
	return json_object();
}

static json_t *describe(const char *unused, const json_t *request)
{
	json_t *array;
	int error = metrics_describe(metrics, gpu, &array);

	return error ? failure(error) : array;
}

static json_t *expand(const char *name, const json_t *request)
{
	const char **names;
	int count = metrics_expand(metrics, gpu, name, &names);
	json_t *array = count < 0 ? failure(count) : json_array();

	for (int i = 0; i < count; i++)
		json_array_append_new(array, json_string(names[i]));
	free(names);
	return array;
}

static json_t *parts(const char *name, const json_t *request)
{
	struct metric_part *p;
	int count = metric_parts(metrics, gpu, name, json_integer_value(json_array_get(request, 2)), &p);
	json_t *array = count < 0 ? failure(count) : json_array();

	for (int i = 0; i < count; i++)
		json_array_append_new(array, json_pack("[IIIII]", p[i].xccs, p[i].ses, p[i].shs,
						       p[i].instances, p[i].stages));
	free(p);
	return array;
}

static json_t *open_metric(const char *name, const json_t *request)
{
	json_t *events, *masks = json_array_get(request, 2);
	struct metric_part p;
	bool whole = json_unpack(masks, "[IIIII]", &p.xccs, &p.ses, &p.shs, &p.instances, &p.stages);
	int error;

	metric_close(metric);
	error = metric_open(metrics, gpu, name, whole ? NULL : &p, &metric);
	if (error)
		return failure(error);
	events = json_array();
	for (size_t i = 0; i < metric->nr_events; i++)
		json_array_append_new(events, json_string(metric->events[i]));
	return json_pack("{ss,ss,ss,sb,sb,so}", "name", metric->name, "unit", metric->unit,
			 "description", metric->description, "unverified", metric->unverified,
			 "ratio", metric->ratio, "events", events);
}

static json_t *value(const char *unused, const json_t *request)
{
	double counts[AMDGPU_PERF_MAX_GROUP], result;

	for (size_t i = 0; i < metric->nr_events; i++) {
		json_t *count = json_object_get(json_array_get(request, 1), metric->events[i]);

		counts[i] = count ? json_number_value(count) : NAN;
	}
	result = metric_value(metric, counts, json_number_value(json_array_get(request, 2)));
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

	metrics = metrics_new();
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
	metric_close(metric);
	metrics_free(metrics);
	amdgpu_perf_gpu_close(gpu);
	return 0;
}
