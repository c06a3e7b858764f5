/* SPDX-License-Identifier: MIT */
/* Private to metrics/. */
#ifndef APERF_METRICS_INTERNAL_H
#define APERF_METRICS_INTERNAL_H

#include "metrics/metrics.h"

/* definitions.c. These return NULL if memory runs out. @path is copied, and @name is not. */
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

/* builtin.c. In the order of reading */
#define BUILTIN_FILES(F)	F(chips) F(core) F(rocprofiler)

#define DECLARE_BUILTIN(name)	extern const char builtin_##name[];
BUILTIN_FILES(DECLARE_BUILTIN)

/* resolve.c */
enum constant { NR_XCCS, NR_SES, NR_CUS, SECONDS, NOT_CONSTANT };

struct term {
	enum formula_op op;	/* FORMULA_NAME is a constant, or an event's sum */
	double number;
	enum constant constant;
	struct aperf_spec event;
};

/* Whatever the result, the caller frees @terms. */
struct resolved {
	const struct aperf_definition *definition;
	const char *formula;
	bool unverified;
	struct term *terms;
	size_t nr_terms;
};

static inline bool is_event(const struct term *term)
{
	return term->op >= FORMULA_NAME && term->op <= FORMULA_MEAN && term->constant == NOT_CONSTANT;
}

/* Fails as aperf_metrics_expand() does. */
int metric_resolve(struct aperf_metrics *metrics, const struct amdgpu_perf_gpu *gpu,
		   const char *name, struct resolved *resolved);

/* constants.c. Whether instance N of the one block is instance N of the other. */
bool same_instances(unsigned int block, unsigned int other);
/* Sets the constants before SECONDS. @filter's instances are those of @block. */
int count_constants(const struct amdgpu_perf_gpu *gpu, const struct aperf_filter *filter,
		    unsigned int block, double constants[SECONDS]);

#endif
