// SPDX-License-Identifier: MIT
/* From a request's names to one GPU's rows, and the events that each needs. */
#include <err.h>
#include <errno.h>
#include <stdlib.h>
#include <string.h>

#include "../cli.h"
#include "../metric/metric.h"
#include "pieces.h"
#include "plan.h"
#include "system.h"

struct planner {
	struct plan *plan;
	const struct request *request;
	const struct amdgpu_perf_gpu *gpu;
	bool lenient;
	const struct item *item;	/* that is being planned */
};

static void lacking(const struct planner *p, const char *why)
{
	if (p->lenient)
		return;
	if (amdgpu_perf_gpu_count() > 1)
		errx(EXIT_FAILURE, "GPU %u: %s", amdgpu_perf_gpu_number(p->gpu), why);
	errx(EXIT_FAILURE, "%s", why);
}

/* Rows */

static struct row *add_row(struct planner *p, const char *name, const struct place *place)
{
	struct plan *plan = p->plan;
	size_t nr_recipes = plan->nr_rows;
	struct row *row = APPEND(plan->rows, plan->nr_rows);

	*APPEND(plan->recipes, nr_recipes) = (struct recipe){ .first = plan->nr_inputs };
	*row = (struct row){
		.name = name, .unit = "", .item = p->item - p->request->items,
		.place = place ? *place : place_of(&(struct metric_part){}),
	};
	return row;
}

/* To the last row. */
static struct input *add_input(struct plan *plan, const struct perf_event_attr *attr)
{
	struct input *input = APPEND(plan->inputs, plan->nr_inputs);

	*input = (struct input){ attr->config, attr->config1 };
	plan->recipes[plan->nr_rows - 1].count++;
	return input;
}

/* Metrics */

/* Returns 0, or metric_open()'s error. */
static int add_metric_row(struct planner *p, const char *name, const struct metric_part *part,
			  const struct place *place)
{
	struct metric *metric;
	int error = metric_open(p->request->metrics, p->gpu, name, part, &metric);
	struct row *row;

	if (error)
		return error;
	row = add_row(p, metric->name, place);
	row->unit = metric->unit;
	row->metric = true;
	row->unverified = metric->unverified;
	p->plan->recipes[p->plan->nr_rows - 1].metric = metric;

	for (size_t i = 0; i < metric->nr_events; i++) {
		struct perf_event_attr attr;

		must(amdgpu_perf_encode(p->gpu, metric->events[i], &attr));
		add_input(p->plan, &attr);
	}
	return 0;
}

/* SQ would need a pass for each stage, while SPI has an event for each. */
static bool add_waves_by_stage(struct planner *p, const char *name)
{
	size_t before = p->plan->nr_rows;

	for (unsigned int i = 0; p->request->metrics && i < NR_STAGES; i++) {
		struct place place = place_of(&(struct metric_part){ .stages = 1U << i });
		char metric[AMDGPU_PERF_NAME_SIZE];

		snprintf(metric, sizeof(metric), "waves_%s", stage_name(i));
		if (!add_metric_row(p, metric, NULL, &place))
			p->plan->rows[p->plan->nr_rows - 1].name = name;
	}
	return p->plan->nr_rows > before;
}

static void add_metric(struct planner *p, const char *name)
{
	size_t before = p->plan->nr_rows;
	struct pieces pieces = {};

	if (p->item->per == PER_STAGE && !strcmp(name, "waves") && add_waves_by_stage(p, "waves"))
		return;
	pieces_of_metric(&pieces, p->gpu, p->item->per, p->request->metrics, name);
	pieces_of_gpu(&pieces, p->gpu, p->item->per, p->plan);

	/* Any other fault than that it cannot be split is one of the whole too. */
	for (size_t i = 0; i < pieces.count; i++)
		add_metric_row(p, name, &pieces.at[i].part, &pieces.at[i].place);
	if (p->plan->nr_rows == before && add_metric_row(p, name, NULL, NULL))
		lacking(p, metric_error());
	free(pieces.at);
}

/* Sets overlap. */
static bool is_planned(const struct planner *p, const char *name)
{
	for (const struct row *row = p->plan->rows; row < p->plan->rows + p->plan->nr_rows; row++)
		if (row->metric && p->request->items[row->item].per == p->item->per &&
		    !strcmp(row->name, name))
			return true;
	return false;
}

static void add_metrics(struct planner *p)
{
	const char **names;
	int count = metrics_expand(p->request->metrics, p->gpu, p->item->name, &names);

	if (count < 0) {
		lacking(p, metric_error());
		return;
	}
	for (int i = 0; i < count; i++)
		if (!is_planned(p, names[i]))
			add_metric(p, names[i]);
	free(names);
}

/* Events */

static bool is_all_waves(const struct planner *p, const struct perf_event_attr *attr)
{
	struct perf_event_attr waves;

	return !amdgpu_perf_encode(p->gpu, "sq_waves", &waves) && waves.config == attr->config &&
	       !attr->config1;
}

static void add_event(struct planner *p)
{
	const char *name = p->item->name;
	size_t before = p->plan->nr_rows;
	struct perf_event_attr whole;
	struct pieces pieces = {};
	int error = amdgpu_perf_encode(p->gpu, name, &whole);

	/* EXDEV: its gpu= names another. */
	if (error && error != -EXDEV)
		lacking(p, amdgpu_perf_error());
	if (error || (p->item->per == PER_STAGE && is_all_waves(p, &whole) &&
		      add_waves_by_stage(p, name)))
		return;

	pieces_of_block(&pieces, p->gpu, p->item->per, FIELD_OF(AMDGPU_PERF_BLOCK, whole.config));
	pieces_of_gpu(&pieces, p->gpu, p->item->per, p->plan);
	for (size_t i = 0; i < pieces.count; i++) {
		struct perf_event_attr attr = whole;

		if (piece_confine(&pieces.at[i], p->gpu, &attr)) {
			add_row(p, name, &pieces.at[i].place);
			add_input(p->plan, &attr);
		}
	}
	if (p->plan->nr_rows == before) {
		add_row(p, name, NULL);
		add_input(p->plan, &whole);
	}
	free(pieces.at);
}

static void add_system_event(struct planner *p)
{
	struct system_event *event = allocated(malloc(sizeof(*event)));
	const char *error = system_encode(p->gpu, p->item->name, event);

	if (error) {
		free(event);
		lacking(p, error);
		return;
	}
	add_row(p, p->item->name, NULL);
	add_input(p->plan, &event->attr)->system = event;
}

/* Plans */

/* None while they are being changed. */
static size_t read_partitions(const struct request *request, const struct amdgpu_perf_gpu *gpu,
			      struct amdgpu_perf_partition partitions[MAX_PARTITIONS])
{
	for (size_t i = 0; i < request->nr_items; i++) {
		if (request->items[i].per == PER_PARTITION) {
			int count = amdgpu_perf_gpu_partitions(gpu, partitions, MAX_PARTITIONS);

			return count < 0 || count > MAX_PARTITIONS ? 0 : count;
		}
	}
	return 0;
}

void plan_make(struct plan *plan, const struct request *request, const struct amdgpu_perf_gpu *gpu,
	       bool lenient)
{
	struct planner p = { plan, request, gpu, lenient };

	*plan = (struct plan){};
	plan->nr_partitions = read_partitions(request, gpu, plan->partitions);
	for (size_t i = 0; i < request->nr_items; i++) {
		p.item = &request->items[i];
		if (p.item->metric)
			add_metrics(&p);
		else if (is_system_event(p.item->name))
			add_system_event(&p);
		else
			add_event(&p);
	}
	plan_passes(plan, request, gpu);
}

bool plan_outdated(const struct plan *plan, const struct request *request,
		   const struct amdgpu_perf_gpu *gpu)
{
	struct amdgpu_perf_partition partitions[MAX_PARTITIONS];
	size_t count = read_partitions(request, gpu, partitions);

	return count && (count != plan->nr_partitions ||
			 memcmp(partitions, plan->partitions, count * sizeof(*partitions)) != 0);
}

void plan_free(struct plan *plan)
{
	for (size_t i = 0; i < plan->nr_rows; i++)
		if (plan->recipes[i].metric)
			metric_close(plan->recipes[i].metric);
	for (size_t i = 0; i < plan->nr_inputs; i++)
		free(plan->inputs[i].system);
	for (size_t i = 0; i < plan->nr_groups; i++)
		free(plan->groups[i].counters);
	free(plan->rows);
	free(plan->recipes);
	free(plan->inputs);
	free(plan->groups);
}
