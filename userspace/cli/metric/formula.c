// SPDX-License-Identifier: MIT
/*
 * sum     = product { ("+" | "-") product }
 * product = factor { ("*" | "/") factor }
 * factor  = number | name | function "(" name ")" | "(" sum ")" | "-" factor
 */
#include <locale.h>
#include <math.h>
#include <stdarg.h>
#include <stdlib.h>
#include <string.h>

#include "../cli.h"
#include "formula.h"

#define WORD	DIGITS "_abcdefghijklmnopqrstuvwxyzABCDEFGHIJKLMNOPQRSTUVWXYZ"

struct parser {
	const char *at;
	struct formula *formula;
	unsigned int depth;
};

static char cause[200];

/* top takes the user's locale, in which 0.5 may be 0,5 and I no capital i. */
static locale_t c_locale(void)
{
	static locale_t locale;

	if (!locale)
		locale = allocated(newlocale(LC_ALL_MASK, "C", NULL));
	return locale;
}

bool same_word(const char *a, const char *b)
{
	return !strcasecmp_l(a, b, c_locale());
}

size_t formula_name_length(const char *text)
{
	return strspn(text, DIGITS) ? 0 : strspn(text, WORD);
}

void formula_add(struct formula *formula, struct formula_step step)
{
	*APPEND(formula->steps, formula->nr_steps) = step;
}

void formula_free(struct formula *formula)
{
	for (size_t i = 0; i < formula->nr_steps; i++)
		free(formula->steps[i].name);
	free(formula->steps);
	*formula = (struct formula){};
}

static PRINTF(1) bool fail(const char *format, ...)
{
	va_list args;

	va_start(args, format);
	vsnprintf(cause, sizeof(cause), format, args);
	va_end(args);
	return false;
}

static bool expected(const struct parser *p, const char *what)
{
	unsigned char c = *p->at;
	int length = (int)strspn(p->at, WORD ".") ?: 1;

	if (!c)
		return fail("the formula ends where it needs %s", what);
	if (c < ' ' || c > '~')
		return fail("a formula is ASCII, and cannot hold the byte %#04x", c);
	return fail("expected %s, not '%.*s'", what, length < 64 ? length : 64, p->at);
}

static bool take(struct parser *p, char c)
{
	p->at += strspn(p->at, BLANKS);
	if (*p->at != c)
		return false;
	p->at++;
	return true;
}

static bool emit(struct parser *p, struct formula_step step)
{
	formula_add(p->formula, step);
	return p->formula->nr_steps <= FORMULA_MAX_TERMS ||
	       fail("the formula has more than %d terms", FORMULA_MAX_TERMS);
}

static bool parse_number(struct parser *p)
{
	char *end;
	double number = strtod_l(p->at, &end, c_locale());

	if (end == p->at || strspn(end, WORD "."))
		return expected(p, "a number");
	if (!isfinite(number))
		return fail("a number is too large");
	if (*end == ',')
		return fail("a number has no comma: write 1000.5");
	p->at = end;
	return emit(p, (struct formula_step){ FORMULA_NUMBER, number });
}

/* With an event's modifiers, in which stage=ps+cs is no sum. */
static char *take_name(struct parser *p)
{
	static const char stage[] = ":stage=";
	const char *start = p->at;

	p->at += formula_name_length(p->at);
	while (*p->at == ':') {
		bool stages = !strncasecmp_l(p->at, stage, strlen(stage), c_locale());

		p->at += 1 + strspn(p->at + 1, WORD "=");
		while (stages && *p->at == '+' && formula_name_length(p->at + 1) == 2)
			p->at += 3;
	}
	return allocated(strndup(start, p->at - start));
}

static bool parse_call(struct parser *p, const char *function)
{
	static const char *const functions[] = {
		[FORMULA_MAX] = "max", [FORMULA_MIN] = "min", [FORMULA_MEAN] = "mean",
	};

	for (enum formula_op op = FORMULA_MAX; op <= FORMULA_MEAN; op++) {
		if (!same_word(function, functions[op]))
			continue;
		p->at += strspn(p->at, BLANKS);
		if (!formula_name_length(p->at))
			return expected(p, "an event");
		return emit(p, (struct formula_step){ op, .name = take_name(p) }) &&
		       (take(p, ')') || expected(p, "')' after the function's one event"));
	}
	return fail("there is no function '%.64s': use max, min or mean, or for the sum a bare event",
		    function);
}

static bool parse_name(struct parser *p)
{
	char *name = take_name(p);
	bool parsed;

	if (!take(p, '('))
		return emit(p, (struct formula_step){ FORMULA_NAME, .name = name });
	parsed = parse_call(p, name);
	free(name);
	return parsed;
}

static bool parse_sum(struct parser *p);

/* NOLINTNEXTLINE(misc-no-recursion): FORMULA_MAX_NESTING bounds it */
static bool parse_factor(struct parser *p)
{
	bool negative = take(p, '-'), parsed;

	if (!negative && !take(p, '(')) {
		if (strspn(p->at, DIGITS "."))
			return parse_number(p);
		return formula_name_length(p->at) ? parse_name(p) :
						    expected(p, "a number, a name or '('");
	}
	if (++p->depth > FORMULA_MAX_NESTING)
		return fail("the formula nests more than %d deep", FORMULA_MAX_NESTING);
	if (negative)
		parsed = emit(p, (struct formula_step){ FORMULA_NUMBER }) && parse_factor(p) &&
			 emit(p, (struct formula_step){ FORMULA_SUBTRACT });
	else
		parsed = parse_sum(p) && (take(p, ')') || expected(p, "an operator or ')'"));
	p->depth--;
	return parsed;
}

/* The second of @signs is the operator after @op. */
static bool parse_chain(struct parser *p, bool (*operand)(struct parser *), const char *signs,
			enum formula_op op)
{
	if (!operand(p))
		return false;
	for (;;) {
		bool second = take(p, signs[1]);

		if (!second && !take(p, signs[0]))
			return true;
		if (!operand(p) || !emit(p, (struct formula_step){ op + second }))
			return false;
	}
}

static bool parse_product(struct parser *p)
{
	return parse_chain(p, parse_factor, "*/", FORMULA_MULTIPLY);
}

static bool parse_sum(struct parser *p)
{
	return parse_chain(p, parse_product, "+-", FORMULA_ADD);
}

const char *formula_parse(struct formula *formula, const char *text)
{
	struct parser p = { text, formula };

	*formula = (struct formula){};
	if (parse_sum(&p) && (take(&p, '\0') || expected(&p, "an operator")))
		return NULL;
	formula_free(formula);
	return cause;
}

static double apply(enum formula_op op, double a, double b)
{
	if (!isfinite(a) || !isfinite(b))
		return NAN;
	switch (op) {
	case FORMULA_ADD:
		return a + b;
	case FORMULA_SUBTRACT:
		return a - b;
	case FORMULA_MULTIPLY:
		return a * b;
	case FORMULA_DIVIDE:
		return b ? a / b : NAN;
	case FORMULA_GREATER:
		return a > b ? a : b;
	default:
		return a < b ? a : b;
	}
}

double formula_value(const struct formula *formula, const double *counts, double seconds)
{
	/* A function of many units is one term, and holds two values at most. */
	double stack[FORMULA_MAX_TERMS + 1] = {}, *top = stack;

	for (size_t i = 0; i < formula->nr_steps; i++) {
		const struct formula_step *step = &formula->steps[i];

		if (step->op == FORMULA_NUMBER) {
			*++top = step->number;
		} else if (step->op == FORMULA_COUNT) {
			*++top = counts[step->index];
		} else if (step->op == FORMULA_SECONDS) {
			*++top = seconds;
		} else {
			top--;
			*top = apply(step->op, top[0], top[1]);
		}
	}
	/* Adding zero turns -0 into 0. */
	return isfinite(*top) ? *top + 0.0 : NAN;
}
