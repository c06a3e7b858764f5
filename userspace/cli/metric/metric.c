// SPDX-License-Identifier: MIT
/*
 * A metric of one part of a GPU: the events to count, and the arithmetic on them.
 *
 * A metric can be split along the axes that all of its sums have. An event under
 * max(), min() or mean() need not have them: a die's cycles are those of each
 * of its engines too.
 */
#include <math.h>
#include <stdlib.h>
#include <string.h>

#include "internal.h"

#define BIT(n)		(1U << (n))
#define MAX_STEPS	100000

struct metric_code {
	struct formula formula;
};

struct builder {
	const struct amdgpu_perf_gpu *gpu;
	struct linked linked;
	const struct term *lead;	/* the event whose units are the parts */
	unsigned int axes;		/* along which the metric splits */
	struct scope part;
	struct metric *metric;
	__u64 configs[AMDGPU_PERF_MAX_GROUP][2];	/* of metric->events */
};

static const char *const axis_names[NR_AXES] = { "xcc", "se", "sh", "instance", "stage" };

static bool is_assumed(const struct amdgpu_perf_gpu *gpu)
{
	return !*amdgpu_perf_gpu_pci_address(gpu);
}

static unsigned int term_axes(const struct builder *b, const struct term *term)
{
	return block_axes(b->gpu, term) & ~(same_instances(term, b->lead) ? 0 : BIT(AXIS_INSTANCE));
}

static void find_axes(struct builder *b)
{
	/* Stand-ins for a block of each die, and of each engine. */
	static const struct term die = {
		.config = AMDGPU_PERF_FIELD(AMDGPU_PERF_BLOCK, AMDGPU_PERF_BLOCK_GRBM),
	}, engine = {
		.config = AMDGPU_PERF_FIELD(AMDGPU_PERF_BLOCK, AMDGPU_PERF_BLOCK_SPI),
	};
	const struct term *term, *end = b->linked.terms + b->linked.nr_terms;
	bool sums = false;

	b->lead = NULL;
	for (term = b->linked.terms; term < end; term++) {
		if (!is_event(term))
			continue;
		if (term->op == FORMULA_NAME && sums) {
			b->axes &= term_axes(b, term);
		} else if (term->op == FORMULA_NAME ||
			   (!sums && (!b->lead || block_axes(b->gpu, term) > b->axes))) {
			b->lead = term;
			b->axes = block_axes(b->gpu, term);
			sums = term->op == FORMULA_NAME;
		}
	}
	if (!b->lead) {
		b->lead = &engine;
		b->axes = BIT(AXIS_XCC) | BIT(AXIS_SE);
	}
	/* A chip of one die has no such mask, yet all of it is die 0. */
	if (!(block_axes(b->gpu, &die) & BIT(AXIS_XCC)))
		b->axes |= BIT(AXIS_XCC);
}

static int begin(struct builder *b, struct metrics *metrics, const struct amdgpu_perf_gpu *gpu,
		 const char *name)
{
	int error = metric_link(metrics, gpu, name, &b->linked);

	b->gpu = gpu;
	if (!error)
		find_axes(b);
	return error;
}

static int cannot_split(const struct builder *b, enum axis axis)
{
	return metric_fail(EDOM, "%s on %s cannot be split by %s", b->linked.definition->name,
			   amdgpu_perf_gpu_chip(b->gpu), axis_names[axis]);
}

static void add_step(struct builder *b, enum formula_op op, double number)
{
	formula_add(&b->metric->code->formula, (struct formula_step){ op, number });
}

static int add_count(struct builder *b, const struct term *term, const struct scope *scope)
{
	struct perf_event_attr attr = scope_event(term, scope);
	struct metric *metric = b->metric;
	char name[AMDGPU_PERF_NAME_SIZE];
	size_t i = 0;

	while (i < metric->nr_events &&
	       (b->configs[i][0] != attr.config || b->configs[i][1] != attr.config1))
		i++;
	if (i == AMDGPU_PERF_MAX_GROUP || metric->code->formula.nr_steps > MAX_STEPS) {
		metric_say("%s takes too many maxima or minima: its limit is %d events", metric->name,
			   AMDGPU_PERF_MAX_GROUP);
		return metric_blame(b->linked.definition->file, b->linked.definition->line);
	}
	if (i == metric->nr_events) {
		if (amdgpu_perf_decode(b->gpu, &attr, name, sizeof(name)))
			return metric_fail(EDOM, "%s: %s", metric->name, amdgpu_perf_error());
		metric->events = allocated(reallocarray(metric->events, i + 1, sizeof(char *)));
		metric->events[metric->nr_events++] = allocated(strdup(name));
		b->configs[i][0] = attr.config;
		b->configs[i][1] = attr.config1;
	}
	formula_add(&metric->code->formula, (struct formula_step){ FORMULA_COUNT, .index = i });
	return 0;
}

static struct scope keep_axes(struct scope scope, unsigned int axes)
{
	for (int i = 0; i < NR_AXES; i++)
		if (!(axes & BIT(i)))
			scope.on[i] = 0;
	return scope;
}

/* Moves the units within @scope to the front, and returns how many. */
static int keep_units(struct scope *units, int count, const struct scope *scope)
{
	int kept = 0;

	for (int i = 0; i < count; i++)
		if (scope_holds(scope, &units[i]))
			units[kept++] = units[i];
	return kept;
}

/* One event for each unit. @masks gives the stages. */
static int add_extreme(struct builder *b, const struct term *term, const struct scope *masks,
		       const struct scope *units, int count)
{
	unsigned int axes = block_axes(b->gpu, term);

	for (int i = 0; i < count; i++) {
		struct scope unit = keep_axes(units[i], axes);
		int error;

		unit.on[AXIS_STAGE] = masks->on[AXIS_STAGE];
		error = add_count(b, term, &unit);
		if (error)
			return error;
		if (i)
			add_step(b, term->op == FORMULA_MAX ? FORMULA_GREATER : FORMULA_LESSER, 0);
	}
	return 0;
}

/* One event for all. The module wants each bit of a mask to name a chosen unit. */
static int add_total(struct builder *b, const struct term *term, struct scope masks,
		     const struct scope *units, int count)
{
	int error;

	for (int axis = 0; axis < AXIS_STAGE; axis++) {
		uint64_t live = 0;

		for (int i = 0; i < count; i++)
			live |= units[i].on[axis];
		masks.on[axis] &= live;
	}
	error = add_count(b, term, &masks);
	if (term->op == FORMULA_MEAN) {
		add_step(b, FORMULA_NUMBER, count);
		add_step(b, FORMULA_DIVIDE, 0);
	}
	return error;
}

static int add_event(struct builder *b, const struct term *term)
{
	struct scope own = scope_of(term), part = keep_axes(b->part, term_axes(b, term));
	struct scope masks, *units;
	int count, error = 0;

	for (int i = 0; i < NR_AXES; i++)
		masks.on[i] = own.on[i] && part.on[i] ? own.on[i] & part.on[i] : own.on[i] | part.on[i];
	if (is_assumed(b->gpu)) {
		error = add_count(b, term, &masks);
		add_step(b, FORMULA_NUMBER, term->op == FORMULA_NAME ? 1 : NAN);
		add_step(b, FORMULA_MULTIPLY, 0);
		return error;
	}

	count = block_units(b->gpu, term, &units);
	if (count < 0)
		return count;
	count = keep_units(units, count, &part);
	if (!count) {
		/* Such as an engine whose render backends are all harvested. */
		add_step(b, FORMULA_NUMBER, NAN);
	} else {
		count = scope_holds(&own, &part) ? keep_units(units, count, &own) : 0;
		if (!count)
			add_step(b, FORMULA_NUMBER, term->op == FORMULA_NAME ? 0 : NAN);
		else if (term->op == FORMULA_MAX || term->op == FORMULA_MIN)
			error = add_extreme(b, term, &masks, units, count);
		else
			error = add_total(b, term, masks, units, count);
	}
	free(units);
	return error;
}

static int add_term(struct builder *b, const struct term *term)
{
	double constants[SECONDS] = { NAN, NAN, NAN };
	int error = 0;

	if (is_event(term))
		return add_event(b, term);
	if (term->op != FORMULA_NAME) {
		add_step(b, term->op, term->number);
	} else if (term->constant == SECONDS) {
		add_step(b, FORMULA_SECONDS, 0);
	} else {
		if (!is_assumed(b->gpu))
			error = part_constants(b->gpu, &b->part, b->lead, constants);
		add_step(b, FORMULA_NUMBER, constants[term->constant]);
	}
	return error;
}

/* The lead's units within b->part. */
static int lead_units(const struct builder *b, struct scope **units)
{
	int count;

	*units = NULL;
	if (is_assumed(b->gpu))
		return metric_fail(ENXIO, "the units of a GPU that is not here are unknown");
	count = block_units(b->gpu, b->lead, units);
	return count < 0 ? count : keep_units(*units, count, &b->part);
}

static int choose_part(struct builder *b, const struct metric_part *part)
{
	struct scope *units;
	int count;

	b->part = (struct scope){ { part->xccs, part->ses, part->shs, part->instances,
				    part->stages } };
	for (enum axis axis = 0; axis < NR_AXES; axis++)
		if (b->part.on[axis] && !(b->axes & BIT(axis)))
			return cannot_split(b, axis);
	if (is_assumed(b->gpu))
		return 0;
	count = lead_units(b, &units);
	free(units);
	if (!count)
		return metric_fail(EDOM, "GPU %u has no unit there that counts %s",
				   amdgpu_perf_gpu_number(b->gpu), b->linked.definition->name);
	return count < 0 ? count : 0;
}

int metric_open(struct metrics *metrics, const struct amdgpu_perf_gpu *gpu, const char *name,
		const struct metric_part *part, struct metric **metric)
{
	struct builder b = {};
	int error = begin(&b, metrics, gpu, name) ?: part ? choose_part(&b, part) : 0;

	*metric = NULL;
	if (error)
		return error;
	b.metric = allocated(malloc(sizeof(*b.metric)));
	*b.metric = (struct metric){
		.name = b.linked.definition->name,
		.unit = b.linked.definition->unit,
		.description = b.linked.definition->description,
		.formula = b.linked.formula,
		.unverified = b.linked.unverified,
		.ratio = b.linked.ratio,
		.code = allocated(calloc(1, sizeof(struct metric_code))),
	};
	for (size_t i = 0; !error && i < b.linked.nr_terms; i++)
		error = add_term(&b, &b.linked.terms[i]);
	if (error)
		metric_close(b.metric);
	else
		*metric = b.metric;
	return error;
}

void metric_close(struct metric *metric)
{
	if (!metric)
		return;
	for (size_t i = 0; i < metric->nr_events; i++)
		free(metric->events[i]);
	free(metric->events);
	formula_free(&metric->code->formula);
	free(metric->code);
	free(metric);
}

double metric_value(const struct metric *metric, const double *counts, double seconds)
{
	return formula_value(&metric->code->formula, counts, seconds);
}

int metric_parts(struct metrics *metrics, const struct amdgpu_perf_gpu *gpu, const char *name,
		 enum metric_split split, struct metric_part **parts)
{
	static const enum axis finest[] = {
		[METRIC_PER_XCC] = AXIS_XCC, [METRIC_PER_SE] = AXIS_SE,
		[METRIC_PER_INSTANCE] = AXIS_INSTANCE,
	};
	struct builder b = {};
	int count, nr_parts = 0, error = begin(&b, metrics, gpu, name);
	unsigned int axes = b.axes & (BIT(finest[split] + 1) - 1);
	struct scope *units;

	*parts = NULL;
	if (error)
		return error;
	/* Where a block has one copy in each engine or array, those are its instances. */
	if (!(axes >> (split == METRIC_PER_XCC ? AXIS_XCC : AXIS_SE)))
		return cannot_split(&b, finest[split]);
	if (split != METRIC_PER_XCC)
		axes &= block_axes(gpu, b.lead);
	count = lead_units(&b, &units);
	if (count < 0)
		return count;

	*parts = allocated(calloc(count + 1, sizeof(**parts)));
	for (int i = 0; i < count; i++) {
		struct scope unit = keep_axes(units[i], axes);
		struct metric_part part = { unit.on[AXIS_XCC], unit.on[AXIS_SE], unit.on[AXIS_SH],
					    unit.on[AXIS_INSTANCE] };

		/* sysfs sorts the units. */
		if (!nr_parts || memcmp(&part, &(*parts)[nr_parts - 1], sizeof(part)) != 0)
			(*parts)[nr_parts++] = part;
	}
	free(units);
	return nr_parts;
}
