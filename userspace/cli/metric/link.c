// SPDX-License-Identifier: MIT
/* What a name means on a chip, and a formula with the metrics that it uses written out. */
#include <stdlib.h>
#include <string.h>

#include "internal.h"

#define SUM_SUFFIX	"_sum"

struct linker {
	struct metrics *metrics;
	const struct amdgpu_perf_gpu *gpu;
	uint64_t chip;
	struct linked *linked;
	const struct definition *path[FORMULA_MAX_NESTING + 1];
	unsigned int depth;
	bool blamed;		/* the message has its place */
};

static struct linker linker_for(struct metrics *metrics, const struct amdgpu_perf_gpu *gpu)
{
	return (struct linker){ metrics, gpu, metric_chip(amdgpu_perf_gpu_chip(gpu)) };
}

static bool visible(const struct definition *definition, unsigned int rank)
{
	return definition->kind != IS_CHIPS && definition->file->rank <= rank;
}

/* The latest definition for the chip, of those up to @rank. */
static int find_exact(const struct linker *l, const char *name, unsigned int rank,
		      const struct definition **found)
{
	bool known = false;

	*found = NULL;
	for (const struct definition *d = l->metrics->definitions; d; d = d->next) {
		if (!visible(d, rank) || strcmp(d->name, name) != 0)
			continue;
		known = true;
		if ((d->chips & l->chip) && (!*found || d->file->rank >= (*found)->file->rank))
			*found = d;
	}
	if (*found)
		return 0;
	if (!known)
		return -ENOENT;
	return metric_fail(ENOTSUP, "%s has no formula for %s", name, amdgpu_perf_gpu_chip(l->gpu));
}

/* The latest file decides, so that no new built-in name makes a user's ambiguous. */
static int find_folded(const struct linker *l, const char *name, unsigned int rank,
		       const struct definition **found)
{
	const struct definition *best = NULL, *rival = NULL;

	for (const struct definition *d = l->metrics->definitions; d; d = d->next) {
		if (!visible(d, rank) || !same_word(d->name, name))
			continue;
		if (!best || d->file->rank > best->file->rank) {
			best = d;
			rival = NULL;
		} else if (d->file == best->file) {
			rival = d;
		}
	}
	if (rival)
		return metric_fail(EINVAL, "%s could be %s or %s: use the letter case of one", name,
				   best->name, rival->name);
	return best ? find_exact(l, best->name, rank, found) : -ENOENT;
}

/* rocprofiler calls an event's total EVENT_sum. Each is defined when it is first used. */
static int define_sum(const struct linker *l, const char *name, const struct definition **found)
{
	size_t length = strlen(name), stem = length - strlen(SUM_SUFFIX);
	char event[AMDGPU_PERF_NAME_SIZE], *text;
	struct perf_event_attr attr;
	int size, error;

	if (length <= strlen(SUM_SUFFIX) || length >= sizeof(event) ||
	    name[formula_name_length(name)] || !same_word(name + stem, SUM_SUFFIX))
		return -ENOENT;
	snprintf(event, sizeof(event), "%.*s", (int)stem, name);
	if (amdgpu_perf_encode(l->gpu, event, &attr))
		return metric_fail(ENODATA, "%s", amdgpu_perf_error());
	size = asprintf(&text, "[%s]\ndescription = The event, summed over its units\nformula %s = %s",
			name, amdgpu_perf_gpu_chip(l->gpu), event);
	error = metrics_read(l->metrics, name, allocated(size < 0 ? NULL : text), size, 0);
	l->metrics->files->implicit = true;
	return error ?: find_exact(l, name, 0, found);
}

/* -ENOENT comes without a message. -ENODATA is the sum of an event that the chip lacks. */
static int find(const struct linker *l, const char *name, unsigned int rank,
		const struct definition **found)
{
	int error = find_exact(l, name, rank, found);

	if (error == -ENOENT)
		error = find_folded(l, name, rank, found);
	/* A sum that is defined for one chip may exist on another too. */
	if (error == -ENOENT || error == -ENOTSUP) {
		int sum = define_sum(l, name, found);

		return sum == -ENOENT ? error : sum;
	}
	return error;
}

int metric_find(struct metrics *metrics, const struct amdgpu_perf_gpu *gpu, const char *name,
		const struct definition **definition)
{
	struct linker l = linker_for(metrics, gpu);
	int error = find(&l, name, metrics->rank, definition);

	if (error == -ENOENT)
		metric_say("there is no metric or set '%.64s'; see amdgpu-perf list --metrics", name);
	return error == -ENODATA ? -ENOENT : error;
}

static int add_term(struct linker *l, struct term term)
{
	if (l->linked->nr_terms == FORMULA_MAX_TERMS)
		return metric_fail(E2BIG, "with the metrics that it uses, %s has more than %d terms",
				   l->path[0]->name, FORMULA_MAX_TERMS);
	l->linked->terms[l->linked->nr_terms++] = term;
	return 0;
}

/* -ENOENT if the chip has no such event. */
static int link_event(struct linker *l, const struct formula_step *step)
{
	struct perf_event_attr attr;
	int error = amdgpu_perf_encode(l->gpu, step->name, &attr);

	if (error)
		return metric_fail(error == -ENOENT ? ENOENT : EINVAL, "%s", amdgpu_perf_error());
	return add_term(l, (struct term){ step->op, 0, NOT_CONSTANT, attr.config, attr.config1 });
}

static int link_metric(struct linker *l, const struct definition *definition);

/* A metric in its exact case, a constant, an event, or a metric in another case. */
/* NOLINTNEXTLINE(misc-no-recursion): FORMULA_MAX_NESTING bounds it */
static int link_name(struct linker *l, const struct formula_step *step, unsigned int rank)
{
	static const char *const constants[] = {
		[NR_XCCS] = "nr_xccs", [NR_SES] = "nr_ses", [NR_CUS] = "nr_cus", [SECONDS] = "seconds",
	};
	const struct definition *definition;
	int error;

	if (find_exact(l, step->name, rank, &definition) == -ENOENT) {
		for (enum constant i = 0; i < NOT_CONSTANT; i++)
			if (same_word(step->name, constants[i]))
				return add_term(l, (struct term){ FORMULA_NAME, .constant = i });
		error = link_event(l, step);
		if (error != -ENOENT)
			return error;
	}
	/* For a name that is nothing at all, the library's message and its suggestions stand. */
	return find(l, step->name, rank, &definition) ?: link_metric(l, definition);
}

static int check_path(const struct linker *l, const struct definition *definition)
{
	if (definition->kind == IS_SET)
		return metric_fail(EINVAL, "%s is a set, not a metric", definition->name);
	for (unsigned int i = 0; i < l->depth; i++) {
		if (l->path[i] != definition)
			continue;
		metric_say("%s is defined by itself: %s", definition->name, definition->name);
		while (++i < l->depth)
			metric_say("%s -> %s", metric_error(), l->path[i]->name);
		return metric_fail(EINVAL, "%s -> %s", metric_error(), definition->name);
	}
	if (l->depth == ARRAY_SIZE(l->path))
		return metric_fail(EINVAL, "%s nests metrics more than %d deep", l->path[0]->name,
				   FORMULA_MAX_NESTING);
	return 0;
}

static const struct variant *variant_for(const struct definition *definition, uint64_t chip)
{
	const struct variant *chosen = definition->variants;

	for (const struct variant *variant = chosen; variant; variant = variant->next) {
		if (variant->chips & chip)
			return variant;
		if (!variant->chips)
			chosen = variant;
	}
	return chosen;
}

/* NOLINTNEXTLINE(misc-no-recursion): FORMULA_MAX_NESTING bounds it */
static int link_metric(struct linker *l, const struct definition *definition)
{
	/* A user's names do not reach into the built-in formulas. */
	unsigned int rank = definition->file->rank ? l->metrics->rank : 0;
	int error = check_path(l, definition);
	const struct variant *variant;

	if (error)
		return error;
	variant = variant_for(definition, l->chip);
	if (!l->depth)
		l->linked->formula = variant->text;
	l->linked->unverified |= !!(definition->unverified & l->chip);

	l->path[l->depth++] = definition;
	for (size_t i = 0; !error && i < variant->formula.nr_steps; i++) {
		const struct formula_step *step = &variant->formula.steps[i];

		if (step->op == FORMULA_NAME)
			error = link_name(l, step, rank);
		else if (step->name)
			error = link_event(l, step);
		else
			error = add_term(l, (struct term){ step->op, step->number });
	}
	l->depth--;

	/* The fault lies in the innermost formula that the user can mend, unless it is size. */
	if (!error || error == -ENOTSUP || l->blamed || (l->depth && (!rank || error == -E2BIG)))
		return error;
	l->blamed = true;
	return metric_blame(definition->file, variant->line);
}

static bool is_ratio(const struct linked *linked)
{
	bool counted[FORMULA_MAX_TERMS + 1] = {}, *top = counted;

	for (const struct term *t = linked->terms; t < linked->terms + linked->nr_terms; t++) {
		if (t->op < FORMULA_ADD) {
			*++top = is_event(t);
			continue;
		}
		top--;
		if (t->op >= FORMULA_MULTIPLY && top[0] && top[1])
			return true;
		top[0] |= top[1];
	}
	return false;
}

int metric_link(struct metrics *metrics, const struct amdgpu_perf_gpu *gpu, const char *name,
		struct linked *linked)
{
	struct linker l = linker_for(metrics, gpu);
	int error = metric_find(metrics, gpu, name, &linked->definition);

	l.linked = linked;
	linked->nr_terms = 0;
	linked->unverified = false;
	error = error ?: link_metric(&l, linked->definition);
	linked->ratio = !error && is_ratio(linked);
	return error;
}

static int add_member(struct metrics *metrics, const struct amdgpu_perf_gpu *gpu, const char *name,
		      const char **names, int *count)
{
	struct linked linked;
	int error = metric_link(metrics, gpu, name, &linked);

	if (error)
		return error;
	for (int i = 0; i < *count; i++)
		if (names[i] == linked.definition->name)
			return 0;
	names[(*count)++] = linked.definition->name;
	return 0;
}

static int add_members(struct metrics *metrics, const struct amdgpu_perf_gpu *gpu,
		       const struct definition *set, const char **names, int *count)
{
	for (size_t i = 0; i < set->nr_members; i++) {
		const struct definition *member;
		int error = metric_find(metrics, gpu, set->members[i], &member);

		if (!error && member->kind == IS_SET)
			error = metric_fail(EINVAL, "%s is a set, not a metric", member->name);
		if (error && error != -ENOTSUP)
			return metric_blame(set->file, set->members_line);
		error = error ?: add_member(metrics, gpu, member->name, names, count);
		if (error && error != -ENOTSUP)
			return error;
	}
	if (!*count)
		return metric_fail(ENOTSUP, "%s has none of the metrics of the set %s",
				   amdgpu_perf_gpu_chip(gpu), set->name);
	return 0;
}

int metrics_expand(struct metrics *metrics, const struct amdgpu_perf_gpu *gpu, const char *name,
		   const char ***names)
{
	const struct definition *definition;
	int count = 0, error = metric_find(metrics, gpu, name, &definition);

	*names = NULL;
	if (error)
		return error;
	*names = allocated(calloc(definition->nr_members + 1, sizeof(**names)));
	if (definition->kind == IS_SET)
		error = add_members(metrics, gpu, definition, *names, &count);
	else
		error = add_member(metrics, gpu, definition->name, *names, &count);
	if (!error)
		return count;
	free(*names);
	*names = NULL;
	return error;
}
