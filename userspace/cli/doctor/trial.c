// SPDX-License-Identifier: MIT
#include <errno.h>

#include "../child.h"
#include "facts.h"
#include "life.h"
#include "report.h"
#include "trial.h"

/* Short runs are the likeliest to fall between a desktop's frames. So many waves reach every CU. */
#define WAVES		2048
#define BYTES		(4 << 20)
#define HELD_RUNS	3
#define MAX_RUNS	5
/* One of so many selectors is not yet in a counter. */
#define SPARE_SELECTORS	8

static const char *remedy_for(int error)
{
	switch (-error) {
	case ENOENT:
	case EACCES:
		return "run it as root or in the group render, where /dev/dri has the GPU's render node";
	case EBUSY:
		return "end the other program that counts, and run this again";
	case ETIMEDOUT:
	case ECANCELED:
		return "see dmesg for whether amdgpu has recovered the GPU, and please report it";
	default:
		return "see dmesg, and please report it";
	}
}

bool trial_check(struct trial *trial, int error, const char *what)
{
	if (!trial->failed && error < 0 && error != -ESTALE) {
		fail(trial->gpu, remedy_for(error), "cannot %s: %s", what, last_error(trial->gpu));
		trial->failed = true;
	}
	return !trial->failed;
}

static bool check_load(struct trial *trial, int error)
{
	char what[64];

	snprintf(what, sizeof(what), "run the %s load on a %s ring",
		 aperf_load_name(trial->options.kind), aperf_ring_name(trial->options.ring));
	return trial_check(trial, error, what);
}

bool trial_load(struct trial *trial, enum aperf_load_kind kind, enum aperf_ring_kind ring)
{
	int error;

	if (trial->failed)
		return false;
	if (trial->load && trial->options.kind == kind && trial->options.ring == ring)
		return true;
	aperf_load_close(trial->load);
	trial->options = (struct aperf_load_options){ .kind = kind, .ring = ring };
	if (kind == APERF_LOAD_ALU)
		trial->options.waves = WAVES;
	else
		trial->options.bytes = BYTES;
	error = aperf_load_open(trial->gpu, &trial->options, &trial->load);
	if (error)
		trial->load = NULL;
	if (error == -EOPNOTSUPP && ring != APERF_RING_ANY)
		return false;
	return check_load(trial, error);
}

/* As any program does that starts a new event. */
static int reprogram(const struct amdgpu_perf_gpu *gpu)
{
	uint64_t before = pmu_number(gpu, "health/reprograms");
	int error = 0;

	for (unsigned int selector = 0; !error && selector < SPARE_SELECTORS &&
	     pmu_number(gpu, "health/reprograms") == before; selector++) {
		struct probes probes = { gpu };

		probes_add_selector(&probes, BLOCK(CPF), selector);
		error = probes_start(&probes);
		probes_free(&probes);
	}
	return error;
}

void trial_release(struct trial *trial)
{
	amdgpu_perf_hold_close(trial->hold);
	trial->hold = NULL;
}

bool trial_prepare(struct trial *trial, enum state state)
{
	if (!trial->failed && state != CLOSED && state != OPENED) {
		int error = trial->hold ? 0 : amdgpu_perf_hold_open(trial->gpu, &trial->hold);

		trial_check(trial, error ?: amdgpu_perf_hold_renew(trial->hold),
			    "hold the window open");
	}
	if (!trial->failed && state == REPROGRAMMED)
		trial_check(trial, reprogram(trial->gpu), "count");
	if (state == RELEASED || state == OPENED)
		trial_release(trial);
	return !trial->failed;
}

bool trial_run(struct trial *trial, enum state state)
{
	static const enum aperf_window windows[NR_STATES] = {
		[CLOSED] = APERF_WINDOW_CLEARED, [OPENED] = APERF_WINDOW_OPENED,
	};
	static struct child nobody;

	if (child_ended(&nobody, signals_open()) && !trial->failed) {
		fail(trial->gpu, NULL, "interrupted before the loads had all run");
		trial->failed = true;
	}
	return !trial->failed && check_load(trial, aperf_load_run(trial->load, windows[state]));
}

static uint64_t closures(const struct trial *trial, const struct comparison *c)
{
	uint64_t count = 0;

	amdgpu_perf_block_closures(trial->gpu, c->total.block, &count);
	return count;
}

/* A run without a fault replaces one with. Among equals the least wins, as other work only adds. */
static void run_once(struct trial *trial, enum state state, struct probes *probes,
		     const struct comparisons *group)
{
	uint64_t before[group->count], faults;
	bool doubted;

	if (!trial_check(trial, probes_start(probes), "count") || !trial_prepare(trial, state))
		return;
	faults = other_faults(trial->gpu);
	if (!trial_check(trial, probes_start(probes), "count"))
		return;
	for_each_comparison(c, group)
		before[c - group->all] = closures(trial, c);
	if (!trial_run(trial, state) || !trial_check(trial, probes_read(probes), "count"))
		return;
	doubted = other_faults(trial->gpu) != faults;

	for_each_comparison(c, group) {
		uint64_t counted = count_of(probes, c->total.event);

		if (c->runs++ && (doubted == c->doubted ? counted >= c->counted : doubted))
			continue;
		c->counted = counted;
		c->doubted = doubted;
		c->flagged = closures(trial, c) != before[c - group->all];
	}
}

/* amdgpu may give each run to another ring, which a hold may have missed. */
static unsigned int runs_wanted(const struct comparison *c)
{
	if (c->doubted || fit_of(c) == WRONG)
		return MAX_RUNS;
	return c->state == HELD && c->counted ? HELD_RUNS : 1;
}

static bool wants_a_run(const struct comparisons *group)
{
	for_each_comparison(c, group)
		if (c->runs < runs_wanted(c))
			return true;
	return false;
}

static void expect(struct trial *trial, enum state state, const struct aperf_total *total)
{
	*APPEND(trial->comparisons.all, trial->comparisons.count) = (struct comparison){
		trial->options.kind, aperf_load_totals(trial->load)->ring, state, *total,
	};
}

/* A total that may be 0 shows neither silence nor a factor. */
static void expect_all(struct trial *trial, enum state state)
{
	const struct aperf_load_totals *totals = aperf_load_totals(trial->load);
	bool known[NR_BLOCK_IDS] = {};

	for (size_t i = 0; i < totals->nr_events; i++) {
		const struct aperf_total *t = &totals->events[i];

		if (t->value > 2 * t->tolerance) {
			expect(trial, state, t);
			known[t->block] = true;
		}
	}
	for (unsigned int block = 0; totals->bytes_read && block < NR_BLOCK_IDS; block++) {
		struct aperf_total any = { event_for_loads(trial->gpu, block), block };

		if (any.event && !known[block])
			expect(trial, state, &any);
	}
}

void trial_compare(struct trial *trial, enum state state)
{
	struct comparisons *list = &trial->comparisons;
	size_t done = list->count;

	expect_all(trial, state);
	while (done < list->count && !trial->failed) {
		struct comparisons group = { list->all + done };
		struct probes probes = { trial->gpu };

		/* The first one always fits, and if it does not, the start says why. */
		while (done + group.count < list->count &&
		       (probes_add(&probes, group.all[group.count].total.event) || !group.count))
			group.count++;
		while (!trial->failed && wants_a_run(&group))
			run_once(trial, state, &probes, &group);
		probes_free(&probes);
		done += trial->failed ? 0 : group.count;
	}
	list->count = done;
}

void trial_free(struct trial *trial)
{
	aperf_load_close(trial->load);
	trial_release(trial);
	free(trial->comparisons.all);
}
