/* SPDX-License-Identifier: MIT */
/*
 * Metrics: formulas over events, built in or from the user's files.
 * amdgpu-perf-metrics(5) has the format and the built-in names.
 *
 * A function that returns int fails with a negative errno, and metric_error()
 * then says why. None prints, and none exits unless memory runs out.
 */
#ifndef AMDGPU_PERF_METRIC_H
#define AMDGPU_PERF_METRIC_H

#include <jansson.h>
#include <stdbool.h>

#include <amdgpu-perf/amdgpu-perf.h>

/* Every definition, for all chips. */
struct metrics;
struct metric_code;

/* A part of a GPU, as an event's masks name one. Zero means all. */
struct metric_part {
	uint64_t xccs, ses, shs, instances;
	uint64_t stages;	/* bit 0 is AMDGPU_PERF_STAGE_PS */
};

enum metric_split {
	METRIC_PER_XCC,
	METRIC_PER_SE,
	METRIC_PER_INSTANCE,
};

/* A metric of one part of one GPU. Its strings last as long as it and its struct metrics. */
struct metric {
	const char *name;		/* letters, digits and _ */
	const char *unit, *description;	/* UTF-8 without control characters; may be "" */
	const char *formula;
	bool unverified;		/* AMD has no such formula for this chip */
	/* Counts divide counts, so the value is an estimate unless they are one group. */
	bool ratio;
	/*
	 * What to count, as amdgpu_perf_decode() spells it: one event for each unit
	 * under max() or min(), and none for a constant. No two are the same.
	 */
	size_t nr_events;
	char **events;
	struct metric_code *code;
};

/* One line on the latest failure, with the file and line if a definition is at fault. */
const char *metric_error(void);

/* Starts with the built-in definitions. */
struct metrics *metrics_new(void);
int metrics_load(struct metrics *metrics, const char *path);
void metrics_free(struct metrics *metrics);

/*
 * The metrics that @name stands for on @gpu: itself, or those of a set that the
 * chip has. Returns how many, at least 1; the caller frees the array alone.
 * Fails with -ENOENT if there is no such name, -ENOTSUP if the chip has no
 * formula for it, and -EINVAL if its definition is wrong or the name ambiguous.
 */
int metrics_expand(struct metrics *metrics, const struct amdgpu_perf_gpu *gpu, const char *name,
		   const char ***names);

/*
 * The live parts of @gpu that the metric has a value for. Returns how many; the
 * caller frees the array. Each mask has one bit, or none on an axis that the
 * metric lacks. Fails as metric_open() does.
 */
int metric_parts(struct metrics *metrics, const struct amdgpu_perf_gpu *gpu, const char *name,
		 enum metric_split split, struct metric_part **parts);

/*
 * @part is NULL for the whole GPU; a partition is its xccs. Fails as
 * metrics_expand() does, with -EDOM if the metric cannot be split that way, and
 * with -ENXIO if sysfs does not show the GPU's units. @gpu need not stay open.
 * On an assumed GPU, a metric that depends on the units has no value.
 */
int metric_open(struct metrics *metrics, const struct amdgpu_perf_gpu *gpu, const char *name,
		const struct metric_part *part, struct metric **metric);
void metric_close(struct metric *metric);

/*
 * @counts follow metric->events, and each is scaled to cover @seconds. NAN means
 * no value: a count that was not taken, or as the result also a division by zero.
 */
double metric_value(const struct metric *metric, const double *counts, double seconds);

/* An array of the sets and metrics of @gpu's chip, as list prints it. */
int metrics_describe(struct metrics *metrics, const struct amdgpu_perf_gpu *gpu, json_t **array);

#endif
