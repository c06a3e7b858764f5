/* SPDX-License-Identifier: MIT */
/* Running the known loads on one GPU, with its window in a chosen state. */
#ifndef AMDGPU_PERF_DOCTOR_TRIAL_H
#define AMDGPU_PERF_DOCTOR_TRIAL_H

#include "comparison.h"
#include "probes.h"

/*
 * Starts as all zero, but for @gpu. The first failure goes into the report, and
 * from then on nothing more is run.
 */
struct trial {
	const struct amdgpu_perf_gpu *gpu;
	struct amdgpu_perf_hold *hold;
	struct aperf_load *load;	/* the one that is open */
	struct aperf_load_options options;
	struct comparisons comparisons;
	bool failed;
};

/* Returns whether the trial goes on. @error is the library's, from trying to do @what. */
bool trial_check(struct trial *trial, int error, const char *what);

/* Opens a load in place of the last. Returns false, and does not fail, if there is no such ring. */
bool trial_load(struct trial *trial, enum aperf_load_kind kind, enum aperf_ring_kind ring);
/* Brings the window into @state, as far as others than the load do that. Start the events first. */
bool trial_prepare(struct trial *trial, enum state state);
bool trial_run(struct trial *trial, enum state state);
/* All of that for the events that the load has totals of. It adds to the comparisons. */
void trial_compare(struct trial *trial, enum state state);

/* Ends the hold, and so clears the compute enable. */
void trial_release(struct trial *trial);
void trial_free(struct trial *trial);

#endif
