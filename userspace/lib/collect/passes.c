// SPDX-License-Identifier: MIT
/*
 * Packs a plan's inputs into as few passes as it can, by asking the module's allocator
 * what fits. Inputs that must count together are an event set. Once every set has a
 * pass, each also joins the others that have room for it, so what competes with nothing
 * counts all of the time. Sets with the same passes share a perf group, and so a latch.
 */
#include "collect/internal.h"
#include "names/names.h"

struct event_set {
	size_t first, count;		/* of the plan's inputs */
	struct gpmu_claim *claims;	/* no two are the same */
	size_t nr_claims;
	uint64_t passes;
	unsigned int next_pass;		/* that it may try to join */
};

struct packer {
	struct aperf_plan *plan;
	const struct amdgpu_perf_gpu *gpu;
	int nr_units[GPMU_NR_BLOCKS];
	struct event_set *sets;
	size_t nr_sets;
	struct gpmu_slots passes[MAX_PASSES];
	struct aperf_spec specs[];	/* of the plan's inputs */
};

static int add_claim(struct packer *p, struct event_set *set, const struct aperf_spec *spec)
{
	int *nr_units = &p->nr_units[spec->block];
	struct gpmu_claim claim;

	*nr_units = *nr_units ?: amdgpu_perf_block_units(p->gpu, spec->block, NULL, 0);
	if (*nr_units < 0)
		return *nr_units;
	claim = aperf_claim(p->gpu, spec, *nr_units);
	/* The set fits, so its claims of one block have the same stages. */
	for_each(old, set->claims, set->nr_claims)
		if (old->block == claim.block && old->select.selector == claim.select.selector &&
		    old->select.accumulator == claim.select.accumulator)
			return 0;
	return APPEND(set->claims, set->nr_claims, claim);
}

/* Fails with -ENOSPC or -E2BIG if there can be no such group. */
static int add_set(struct packer *p, size_t first, size_t count)
{
	int error = aperf_check_group(p->gpu, NULL, p->specs + first, count) ?:
		    APPEND(p->sets, p->nr_sets, (struct event_set){ first, count });

	for (size_t i = first; !error && i < first + count; i++)
		error = add_claim(p, &p->sets[p->nr_sets - 1], &p->specs[i]);
	return error;
}

/* Makes one set of the rows from *@next on that the user put in braces, and moves past them. */
static int add_braces(struct packer *p, const struct aperf_item *items, struct aperf_row **next)
{
	struct aperf_row *row = *next, *end = p->plan->rows + p->plan->nr_rows;
	size_t first = row->first_input, count = 0;

	for (; row < end && items[row->item].group == items[(*next)->item].group; row++) {
		count += row->nr_inputs;
		row->estimate = false;
	}
	*next = row;
	for_each(input, p->plan->inputs + first, count)
		if (input->system)
			return aperf_fail(EINVAL, "%s is another PMU's, and cannot be in a group",
					  input->system->name);
	if (count > AMDGPU_PERF_MAX_GROUP)
		return aperf_fail(E2BIG, "a group has at most %d events, and broken down this has %zu",
				  AMDGPU_PERF_MAX_GROUP, count);
	return count ? add_set(p, first, count) : 0;
}

/* Makes one set of a row's inputs, or if they do not fit together, one of each. */
static int add_row(struct packer *p, struct aperf_row *row)
{
	int error = 0;

	if (row->nr_inputs && !p->plan->inputs[row->first_input].system)
		error = add_set(p, row->first_input, row->nr_inputs);
	if (error != -ENOSPC) {
		row->estimate = false;
		return error;
	}
	error = 0;
	for (size_t i = 0; !error && i < row->nr_inputs; i++)
		error = add_set(p, row->first_input + i, 1);
	return error;
}

/* Returns how many more slots the pass needs for the set, or -1 if it has no room. */
static int try_pass(struct packer *p, struct event_set *set, unsigned int pass, bool keep)
{
	struct gpmu_slots *slots = &p->passes[pass];
	struct gpmu_owner owner = { set - p->sets + 1 };
	size_t taken;
	int more = 0;

	for (taken = 0; taken < set->nr_claims; taken++) {
		const struct gpmu_slot *slot = gpmu_slots_find(slots, &set->claims[taken]);

		more += !slot || !slot->users;
		if (gpmu_slots_take(slots, &set->claims[taken], owner) != GPMU_FITS) {
			more = -1;
			break;
		}
	}
	if (more >= 0 && keep)
		set->passes |= 1ULL << pass;
	else
		for_each(claim, set->claims, taken)
			gpmu_slots_drop(slots, claim);
	return more;
}

/* The first of the passes that share the most with it, or else a new one. */
static int choose_pass(struct packer *p, struct event_set *set)
{
	unsigned int best = p->plan->nr_passes;
	int least = -1;

	for (unsigned int pass = 0; pass < p->plan->nr_passes && least; pass++) {
		int more = try_pass(p, set, pass, false);

		if (more >= 0 && (least < 0 || more < least)) {
			least = more;
			best = pass;
		}
	}
	if (best == MAX_PASSES)
		return aperf_fail(ENOSPC, "these events need more than %d passes on %s; ask for fewer",
				  MAX_PASSES, p->gpu->chip->name);
	p->plan->nr_passes += best == p->plan->nr_passes;
	try_pass(p, set, best, true);
	return 0;
}

/* One more pass for each set in a round, so that the room is shared fairly. */
static void fill_passes(struct packer *p)
{
	for (unsigned int round = 1; round < p->plan->nr_passes; round++)
		for_each(set, p->sets, p->nr_sets)
			while (set->next_pass < p->plan->nr_passes &&
			       (set->passes >> set->next_pass & 1 ||
				try_pass(p, set, set->next_pass, true) < 0))
				set->next_pass++;
}

static int add_member(struct aperf_plan *plan, size_t index, struct input *input)
{
	struct group *group = &plan->groups[index];

	input->group = index;
	for (input->member = 0; input->member < group->nr_members; input->member++)
		if (aperf_same_spec(&group->members[input->member].spec, &input->spec))
			return 0;
	return APPEND(group->members, group->nr_members, (struct member){ input->spec, .fd = -1 });
}

static int add_to_group(struct aperf_plan *plan, const struct event_set *set)
{
	size_t index = 0;
	int error = 0;

	while (index < plan->nr_groups &&
	       (plan->groups[index].passes != set->passes ||
		plan->groups[index].nr_members + set->count > AMDGPU_PERF_MAX_GROUP))
		index++;
	if (index == plan->nr_groups)
		error = APPEND(plan->groups, plan->nr_groups, (struct group){ set->passes });
	for (size_t i = 0; !error && i < set->count; i++)
		error = add_member(plan, index, &plan->inputs[set->first + i]);
	return error;
}

static int largest_first(const void *a, const void *b)
{
	const struct event_set *x = a, *y = b;

	return (int)(y->nr_claims - x->nr_claims) ?: (int)(x->first - y->first);
}

static int pack(struct packer *p, const struct aperf_request *request)
{
	struct aperf_plan *plan = p->plan;
	int error = 0;

	for (struct aperf_row *row = plan->rows; !error && row < plan->rows + plan->nr_rows;)
		error = request->items[row->item].group ? add_braces(p, request->items, &row) :
							  add_row(p, row++);
	if (p->nr_sets)
		qsort(p->sets, p->nr_sets, sizeof(*p->sets), largest_first);
	plan->nr_passes = 1;
	for_each(set, p->sets, p->nr_sets)
		error = error ?: choose_pass(p, set);
	/* A replay counts each thing in one run. */
	if (!error && !request->replay)
		fill_passes(p);
	for_each(set, p->sets, p->nr_sets)
		error = error ?: add_to_group(plan, set);

	/* Other PMUs do not check that a group fits, so the kernel schedules each event alone. */
	for_each(input, plan->inputs, plan->nr_inputs) {
		struct group alone = { request->replay ? BIT(0) : all_passes(plan), input->system };

		if (!error && input->system)
			error = APPEND(plan->groups, plan->nr_groups, alone) ?:
				add_member(plan, plan->nr_groups - 1, input);
	}
	return error;
}

int plan_passes(struct aperf_plan *plan, const struct aperf_request *request,
		const struct amdgpu_perf_gpu *gpu)
{
	struct packer *p = calloc(1, sizeof(*p) + plan->nr_inputs * sizeof(*p->specs));
	unsigned int max_reads =
		aperf_read_or(UINT_MAX, "%s/module/amdgpu_perf/parameters/max_reads", sysfs());
	int error;

	if (!p)
		return aperf_no_memory();
	p->plan = plan;
	p->gpu = gpu;
	for_each(slots, p->passes, MAX_PASSES)
		slots->max_reads = max_reads;
	for (size_t i = 0; i < plan->nr_inputs; i++)
		p->specs[i] = plan->inputs[i].spec;
	error = pack(p, request);
	for_each(set, p->sets, p->nr_sets)
		free(set->claims);
	free(p->sets);
	free(p);
	return error;
}
