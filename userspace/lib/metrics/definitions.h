/* SPDX-License-Identifier: MIT */
/*
 * Metrics, sets of metrics and families of chips, as files define them for all chips.
 * amdgpu-perf-metrics(5) has the format and the built-in names.
 *
 * A chip is known by its index in gpmu_chip_at(), and a set of chips has a bool for each.
 */
#ifndef APERF_METRICS_DEFINITIONS_H
#define APERF_METRICS_DEFINITIONS_H

#include "gpu/gpu.h"
#include "metrics/formula.h"

/* One "formula" line. */
struct chip_formula {
	struct chip_formula *next;
	unsigned int line;
	const bool *chips;	/* NULL: all that no other line names */
	const char *text;
	struct formula formula;
};

struct metric_file {
	const char *path;
	unsigned int priority;	/* 0 if it is built in; a higher one overrides a lower */
	bool implicit;		/* it is no file, but holds one EVENT_sum */
};

enum definition_kind { IS_EMPTY, IS_METRIC, IS_SET, IS_FAMILY };

/* A section of a file. */
struct aperf_definition {
	struct aperf_definition *next;
	const struct metric_file *file;
	unsigned int line;
	enum definition_kind kind;
	const char *name, *unit, *description;

	struct chip_formula *formulas;	/* of a metric */
	const bool *unverified;		/* NULL for none */
	const bool *chips;		/* of a family */
	const char **members;		/* of a set */
	size_t nr_members;
	unsigned int members_line;
};

struct aperf_metrics {
	struct aperf_pool *pool;			/* has all that these point to */
	struct aperf_definition *definitions, **end;	/* in the order of reading */
	unsigned int priority;				/* the highest */
	unsigned int nr_chips;
};

#define for_each_definition(d, metrics) \
	for (const struct aperf_definition *(d) = (metrics)->definitions; (d); (d) = (d)->next)

/* These return NULL if memory runs out. @path is copied, and @name is not. */
struct metric_file *metrics_add_file(struct aperf_metrics *metrics, const char *path,
				     unsigned int priority);
struct aperf_definition *metrics_define(struct aperf_metrics *metrics, const struct metric_file *file,
					unsigned int line, const char *name);
bool *metrics_chip_set(struct aperf_metrics *metrics);
/* Gives @metric a formula, for @chips. */
int metrics_add_formula(struct aperf_metrics *metrics, struct aperf_definition *metric,
			unsigned int line, const bool *chips, const char *text);

/* NULL if the metric has none for that chip. */
const struct chip_formula *formula_for(const struct aperf_definition *metric, unsigned int chip);
/* Puts the file and the line before the message of @error. */
int metrics_blame(int error, const struct metric_file *file, unsigned int line);

#endif
