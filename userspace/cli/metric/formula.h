/* SPDX-License-Identifier: MIT */
/* Arithmetic on names, which knows nothing of what they mean. */
#ifndef AMDGPU_PERF_FORMULA_H
#define AMDGPU_PERF_FORMULA_H

#include <stdbool.h>
#include <stddef.h>

/* Of parentheses and signs in a formula, and of metrics that use metrics. */
#define FORMULA_MAX_NESTING	32
/* Numbers, names and operators, with the metrics that a formula uses written out. */
#define FORMULA_MAX_TERMS	1000

enum formula_op {
	FORMULA_NUMBER,
	/* From the parser alone: a name, bare or as a function's argument. */
	FORMULA_NAME, FORMULA_MAX, FORMULA_MIN, FORMULA_MEAN,
	/* For formula_value() alone. */
	FORMULA_COUNT, FORMULA_SECONDS,
	/* These take two values. */
	FORMULA_ADD, FORMULA_SUBTRACT, FORMULA_MULTIPLY, FORMULA_DIVIDE,
	FORMULA_GREATER, FORMULA_LESSER,
};

struct formula_step {
	enum formula_op op;
	double number;
	char *name;
	size_t index;		/* of a count */
};

/* In postfix order. It owns the steps' names. */
struct formula {
	size_t nr_steps;
	struct formula_step *steps;
};

/* Returns NULL, or the cause of the failure, which lasts until the next. */
const char *formula_parse(struct formula *formula, const char *text);
void formula_add(struct formula *formula, struct formula_step step);
void formula_free(struct formula *formula);
/* NAN if an input is, on a division by zero, and on overflow. */
double formula_value(const struct formula *formula, const double *counts, double seconds);

/* The length of the name that @text begins with, or 0. */
size_t formula_name_length(const char *text);
/* Ignores the case of ASCII letters, whatever the locale. */
bool same_word(const char *a, const char *b);

#endif
