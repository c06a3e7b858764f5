/* SPDX-License-Identifier: MIT */
/* What a name means on a chip, and a formula with the metrics that it uses written out. */
#ifndef APERF_METRICS_RESOLVE_H
#define APERF_METRICS_RESOLVE_H

#include "metrics/definitions.h"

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

/*
 * The metric or set that a user means by @name. Fails with -ENOENT if there is no such
 * name, -ENOTSUP if the chip has no formula for it, and -EINVAL if the name is ambiguous.
 */
int aperf_metrics_find(struct aperf_metrics *metrics, const struct amdgpu_perf_gpu *gpu,
		       const char *name, const struct aperf_definition **definition);
/* Fails in the same ways, and with -EINVAL if a definition is wrong. */
int metric_resolve(struct aperf_metrics *metrics, const struct amdgpu_perf_gpu *gpu,
		   const char *name, struct resolved *resolved);
/*
 * The metrics that @name stands for: itself, or those of a set that the chip has. Returns
 * how many, at least 1. Whatever the result, the caller frees the array, and not the names.
 */
int aperf_metrics_expand(struct aperf_metrics *metrics, const struct amdgpu_perf_gpu *gpu,
			 const char *name, const char ***names);

#endif
