// SPDX-License-Identifier: MIT
/*
 * Packs a plan's inputs into as few passes as it can, each of which fits the
 * hardware. Inputs that must count together are a bundle. Once every bundle has
 * a pass, each also joins the others that have room for it, so what competes
 * with nothing counts all of the time. Bundles with the same passes share a
 * perf group, and so a latch.
 */
#include <err.h>
#include <stdlib.h>
#include <string.h>

#include "../cli.h"
#include "../metric/metric.h"
#include "plan.h"
#include "system.h"

/* What an event asks of the hardware. Its masks cost nothing. */
#define CLAIM	(AMDGPU_PERF_BLOCK | AMDGPU_PERF_SELECTOR | AMDGPU_PERF_STAGES)
#define BLOCK_OF(claim)	FIELD_OF(AMDGPU_PERF_BLOCK, claim)
#define NR_BLOCKS	(BLOCK_OF(UINT64_MAX) + 1)

struct claims {
	uint64_t *at;
	size_t count;
};

struct bundle {
	size_t first, count;	/* of the plan's inputs */
	struct claims claims;
	uint64_t passes;
};

struct packer {
	struct plan *plan;
	struct amdgpu_perf_gpu *chip;	/* assumed, so that no question reaches sysfs */
	unsigned long max_reads;
	unsigned int reads[NR_BLOCKS];	/* of registers, at most, for one claim */
	struct bundle *bundles;
	size_t nr_bundles;
	struct claims passes[MAX_PASSES];
};

static void add_claim(struct claims *claims, uint64_t claim)
{
	for (size_t i = 0; i < claims->count; i++)
		if (claims->at[i] == claim)
			return;
	*APPEND(claims->at, claims->count) = claim;
}

/* The library knows the allocator's rules. If not, amdgpu_perf_error() says why. */
static bool fits(const struct packer *p, const struct claims *claims)
{
	char (*text)[AMDGPU_PERF_NAME_SIZE] = allocated(calloc(claims->count + 1, sizeof(*text)));
	const char **names = allocated(calloc(claims->count + 1, sizeof(*names)));
	int error;

	for (size_t i = 0; i < claims->count; i++) {
		struct perf_event_attr attr = { .config = claims->at[i] };

		must(amdgpu_perf_decode(p->chip, &attr, text[i], sizeof(*text)));
		names[i] = text[i];
	}
	error = amdgpu_perf_check_group(p->chip, names, claims->count);
	free(names);
	free(text);
	return !error;
}

/* Returns whether there can be such a group. */
static bool add_bundle(struct packer *p, size_t first, size_t count)
{
	struct bundle bundle = { first, count };

	for (size_t i = first; i < first + count; i++)
		add_claim(&bundle.claims, p->plan->inputs[i].config & CLAIM);
	if (count > AMDGPU_PERF_MAX_GROUP || !fits(p, &bundle.claims)) {
		free(bundle.claims.at);
		return false;
	}
	*APPEND(p->bundles, p->nr_bundles) = bundle;
	return true;
}

/* The rows from @row on that the user put in braces. Returns the row after them. */
static size_t bundle_braces(struct packer *p, const struct request *request, size_t row)
{
	const struct plan *plan = p->plan;
	unsigned int braces = request->items[plan->rows[row].item].braces;
	size_t first = plan->recipes[row].first, count = 0;

	for (; row < plan->nr_rows && request->items[plan->rows[row].item].braces == braces; row++)
		count += plan->recipes[row].count;
	for (size_t i = first; i < first + count; i++)
		if (plan->inputs[i].system)
			errx(EXIT_FAILURE, "%s is another PMU's, and cannot be in a group",
			     plan->inputs[i].system->name);
	if (count > AMDGPU_PERF_MAX_GROUP)
		errx(EXIT_FAILURE, "a group has at most %d events, and broken down this has %zu",
		     AMDGPU_PERF_MAX_GROUP, count);
	if (count && !add_bundle(p, first, count))
		errx(EXIT_FAILURE, "%s", amdgpu_perf_error());
	return row;
}

static void bundle_row(struct packer *p, size_t row)
{
	const struct recipe *recipe = &p->plan->recipes[row];

	if (!recipe->count || p->plan->inputs[recipe->first].system ||
	    add_bundle(p, recipe->first, recipe->count))
		return;
	for (size_t i = 0; i < recipe->count; i++)
		if (!add_bundle(p, recipe->first + i, 1))
			errx(EXIT_FAILURE, "%s", amdgpu_perf_error());
	p->plan->rows[row].estimate = recipe->metric && recipe->metric->ratio;
}

/* Most refusals are of this kind, and it is much quicker to find than by asking. */
static bool overfills_last_block(const struct packer *p, const struct claims *claims)
{
	unsigned int block = BLOCK_OF(claims->at[claims->count - 1]), count = 0;

	for (size_t i = 0; i < claims->count; i++)
		count += BLOCK_OF(claims->at[i]) == block;
	return count > amdgpu_perf_block_counters(p->chip, block);
}

/* The module runs groups side by side only if it can read them all quickly enough. */
static bool reads_too_much(const struct packer *p, const struct claims *claims)
{
	unsigned long reads = 0;

	for (size_t i = 0; i < claims->count; i++)
		reads += p->reads[BLOCK_OF(claims->at[i])];
	return reads > p->max_reads;
}

/* A counter is two registers in each unit, and the module checks the index there too. */
static void count_reads(struct packer *p, const struct amdgpu_perf_gpu *gpu)
{
	char text[32];

	p->max_reads = ULONG_MAX;
	if (read_small_file(text, sizeof(text), "%s/module/amdgpu_perf/parameters/max_reads", sysfs()))
		p->max_reads = strtoul(text, NULL, 10);
	for (size_t i = 0; i < p->plan->nr_inputs; i++) {
		unsigned int block = BLOCK_OF(p->plan->inputs[i].config);

		if (!p->plan->inputs[i].system && !p->reads[block])
			p->reads[block] = 3 * must(amdgpu_perf_block_units(gpu, block, NULL, 0));
	}
}

/* Returns how many claims the pass gains by the bundle, or -1 if it has no room. */
static int try_join(struct packer *p, struct bundle *bundle, unsigned int pass, bool keep)
{
	struct claims *claims = &p->passes[pass];
	size_t before = claims->count;
	int gained;

	for (size_t i = 0; i < bundle->claims.count; i++)
		add_claim(claims, bundle->claims.at[i]);
	gained = (int)(claims->count - before);
	if (gained && before &&
	    (overfills_last_block(p, claims) || reads_too_much(p, claims) || !fits(p, claims)))
		gained = -1;
	if (gained >= 0 && keep)
		bundle->passes |= 1ULL << pass;
	else
		claims->count = before;
	return gained;
}

/* In the first of the passes that share the most with it. */
static void place(struct packer *p, struct bundle *bundle)
{
	unsigned int best = p->plan->nr_passes;
	int least = -1;

	for (unsigned int pass = 0; pass < p->plan->nr_passes && least; pass++) {
		int gained = try_join(p, bundle, pass, false);

		if (gained >= 0 && (least < 0 || gained < least)) {
			least = gained;
			best = pass;
		}
	}
	if (best == MAX_PASSES)
		errx(EXIT_FAILURE, "these events need more than %d passes on %s; ask for fewer",
		     MAX_PASSES, amdgpu_perf_gpu_chip(p->chip));
	p->plan->nr_passes += best == p->plan->nr_passes;
	try_join(p, bundle, best, true);
}

/* One more pass for each bundle in a round, so that the room is shared fairly. */
static void fill(struct packer *p)
{
	unsigned int *next = allocated(calloc(p->nr_bundles + 1, sizeof(*next)));

	for (unsigned int round = 1; round < p->plan->nr_passes; round++) {
		for (size_t i = 0; i < p->nr_bundles; i++) {
			struct bundle *bundle = &p->bundles[i];

			while (next[i] < p->plan->nr_passes &&
			       (bundle->passes >> next[i] & 1 || try_join(p, bundle, next[i], true) < 0))
				next[i]++;
		}
	}
	free(next);
}

static size_t add_group(struct plan *plan, uint64_t passes, const struct system_event *system)
{
	*APPEND(plan->groups, plan->nr_groups) = (struct group){ passes, system };
	return plan->nr_groups - 1;
}

static void add_counter(struct plan *plan, size_t index, struct input *input)
{
	struct group *group = &plan->groups[index];
	size_t i = 0;

	while (i < group->nr_counters && (group->counters[i].config != input->config ||
					  group->counters[i].config1 != input->config1))
		i++;
	if (i == group->nr_counters)
		*APPEND(group->counters, group->nr_counters) =
			(struct counter){ input->config, input->config1, .fd = -1 };
	input->group = index;
	input->counter = i;
}

static void group_bundle(struct plan *plan, const struct bundle *bundle)
{
	size_t index = 0;

	while (index < plan->nr_groups &&
	       (plan->groups[index].passes != bundle->passes ||
		plan->groups[index].nr_counters + bundle->count > AMDGPU_PERF_MAX_GROUP))
		index++;
	if (index == plan->nr_groups)
		add_group(plan, bundle->passes, NULL);
	for (size_t i = 0; i < bundle->count; i++)
		add_counter(plan, index, &plan->inputs[bundle->first + i]);
}

static int largest_first(const void *a, const void *b)
{
	const struct bundle *x = a, *y = b;

	return (int)(y->claims.count - x->claims.count) ?: (int)(x->first - y->first);
}

void plan_passes(struct plan *plan, const struct request *request, const struct amdgpu_perf_gpu *gpu)
{
	struct packer p = { plan };
	uint64_t always;

	must(amdgpu_perf_gpu_assume(0, amdgpu_perf_gpu_chip(gpu), &p.chip));
	count_reads(&p, gpu);
	for (size_t row = 0; row < plan->nr_rows;) {
		if (request->items[plan->rows[row].item].braces)
			row = bundle_braces(&p, request, row);
		else
			bundle_row(&p, row++);
	}
	plan->nr_passes = 1;
	if (p.nr_bundles)
		qsort(p.bundles, p.nr_bundles, sizeof(*p.bundles), largest_first);
	for (size_t i = 0; i < p.nr_bundles; i++)
		place(&p, &p.bundles[i]);
	/* A replay counts each thing in one run. */
	if (!request->replay)
		fill(&p);
	always = request->replay ? 1 : UINT64_MAX >> (MAX_PASSES - plan->nr_passes);

	for (size_t i = 0; i < p.nr_bundles; i++) {
		group_bundle(plan, &p.bundles[i]);
		free(p.bundles[i].claims.at);
	}
	/* Those drivers do not check that a group fits, so the kernel schedules each event alone. */
	for (size_t i = 0; i < plan->nr_inputs; i++)
		if (plan->inputs[i].system)
			add_counter(plan, add_group(plan, always, plan->inputs[i].system),
				    &plan->inputs[i]);

	for (size_t i = 0; i < MAX_PASSES; i++)
		free(p.passes[i].at);
	free(p.bundles);
	amdgpu_perf_gpu_close(p.chip);
}

void plan_print(const struct plan *plan, FILE *out)
{
	for (size_t i = 0; i < plan->nr_rows; i++) {
		const struct recipe *recipe = &plan->recipes[i];
		const struct row *row = &plan->rows[i];
		const char *separator = " in pass ";
		uint64_t passes = 0;

		for (size_t j = 0; j < recipe->count; j++)
			passes |= plan->groups[plan->inputs[recipe->first + j].group].passes;
		fprintf(out, "  %s%s%s", row->name, *row->place.label ? ":" : "", row->place.label);
		for (; passes; passes &= passes - 1, separator = ",")
			fprintf(out, "%s%d", separator, __builtin_ctzll(passes) + 1);
		fputs(row->estimate ? " (estimate)\n" : "\n", out);
	}
}
