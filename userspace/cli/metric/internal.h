/* SPDX-License-Identifier: MIT */
/*
 * What this directory's files share. A file is read into definitions (file.c),
 * the names in one are resolved for a chip (link.c), and its events are then
 * spread over a part's units (metric.c, units.c).
 */
#ifndef AMDGPU_PERF_METRIC_INTERNAL_H
#define AMDGPU_PERF_METRIC_INTERNAL_H

#include <errno.h>
#include <linux/perf_event.h>

#include "../cli.h"
#include "formula.h"
#include "metric.h"

/* In a mask of chips, bit N is amdgpu_perf_chip_name(N). */
#define ALL_CHIPS	UINT64_MAX

struct variant {
	struct variant *next;
	unsigned int line;
	uint64_t chips;		/* 0: all that no other variant names */
	const char *text;
	struct formula formula;
};

enum definition_kind { IS_EMPTY, IS_METRIC, IS_SET, IS_CHIPS };

/* A section of a file, into whose text its strings point. */
struct definition {
	struct definition *next;
	const struct metric_file *file;
	unsigned int line;
	enum definition_kind kind;
	const char *name, *unit, *description;
	struct variant *variants;
	uint64_t unverified;
	uint64_t chips;		/* that it is defined for, or names */
	const char **members;
	size_t nr_members;
	unsigned int members_line;
};

struct metric_file {
	struct metric_file *next;
	char *path, *text;
	unsigned int rank;	/* 0 if built in; higher overrides lower */
	bool implicit;		/* holds an EVENT_sum */
};

struct metrics {
	struct metric_file *files;
	struct definition *definitions, **end;	/* in the order of reading */
	unsigned int rank;			/* the highest */
};

/* builtin.c: the text of each file, in the order of reading. */
#define BUILTIN_FILES(F)	F(chips) F(core) F(rocprofiler)
#define DECLARE_BUILTIN(name)	extern const char builtin_##name[];
BUILTIN_FILES(DECLARE_BUILTIN)

/* error.c */
void metric_say(const char *format, ...) PRINTF(1);
#define metric_fail(error, ...)	(metric_say(__VA_ARGS__), -(error))
/* Puts the place before the latest message, and returns -EINVAL. */
int metric_blame(const struct metric_file *file, unsigned int line);

/* file.c. Takes over @text, which has room for a NUL after @size bytes. A failure defines nothing. */
int metrics_read(struct metrics *metrics, const char *path, char *text, size_t size,
		 unsigned int rank);
uint64_t metric_chip(const char *name);

/* link.c */
enum constant { NR_XCCS, NR_SES, NR_CUS, SECONDS, NOT_CONSTANT };

struct term {
	enum formula_op op;	/* FORMULA_NAME is a constant, or an event's sum */
	double number;
	enum constant constant;
	__u64 config, config1;
};

struct linked {
	const struct definition *definition;
	const char *formula;
	bool unverified, ratio;
	size_t nr_terms;
	struct term terms[FORMULA_MAX_TERMS];
};

static inline bool is_event(const struct term *term)
{
	return term->op >= FORMULA_NAME && term->op <= FORMULA_MEAN &&
	       term->constant == NOT_CONSTANT;
}

/* The metric or set that a user means by @name. */
int metric_find(struct metrics *metrics, const struct amdgpu_perf_gpu *gpu, const char *name,
		const struct definition **definition);
int metric_link(struct metrics *metrics, const struct amdgpu_perf_gpu *gpu, const char *name,
		struct linked *linked);

/* units.c. A scope is a mask for each axis; a unit's have one bit each. */
enum axis { AXIS_XCC, AXIS_SE, AXIS_SH, AXIS_INSTANCE, AXIS_STAGE, NR_AXES };

struct scope {
	uint64_t on[NR_AXES];
};

struct scope scope_of(const struct term *term);
struct perf_event_attr scope_event(const struct term *term, const struct scope *scope);
bool scope_holds(const struct scope *scope, const struct scope *unit);
/* A bit for each axis that the term's block has. */
unsigned int block_axes(const struct amdgpu_perf_gpu *gpu, const struct term *term);
/* Whether instance N of the one block is instance N of the other. */
bool same_instances(const struct term *a, const struct term *b);
/* Returns how many; the caller frees them. */
int block_units(const struct amdgpu_perf_gpu *gpu, const struct term *term, struct scope **units);
/* Sets the constants before SECONDS. @part's instances are those of @lead's block. */
int part_constants(const struct amdgpu_perf_gpu *gpu, const struct scope *part,
		   const struct term *lead, double *constants);

#endif
