/* SPDX-License-Identifier: MIT */
/* Runs the known loads on one GPU, with its window in a chosen state. */
#ifndef APERF_DOCTOR_RUNNER_H
#define APERF_DOCTOR_RUNNER_H

#include "doctor/comparison.h"
#include "doctor/doctor.h"
#include "doctor/probes.h"

/*
 * Starts as all zero, but for @doctor. The first failure goes into the report, and
 * from then on nothing more is run.
 */
struct runner {
	struct aperf_doctor *doctor;
	struct amdgpu_perf_hold *hold;
	struct aperf_load *load;	/* the one that is open */
	struct aperf_load_options options;
	bool failed;
};

/* Returns whether the runner goes on. @error is from trying to do @what. */
bool runner_check(struct runner *runner, int error, const char *what);

/* Opens a load in place of the last. Returns false, and does not fail, if there is no such ring. */
bool runner_load(struct runner *runner, enum aperf_load_kind kind, enum aperf_ring_kind ring);
/*
 * Opens, renews or ends the hold, as @state requires. For CLOSED and OPENED the load itself
 * sends the packets. Start the events first.
 */
bool runner_prepare(struct runner *runner, enum window_state state);
bool runner_run(struct runner *runner, enum window_state state);
/* All of that for the events that the load has totals of. It adds to @list. */
void runner_compare(struct runner *runner, enum window_state state, struct aperf_comparisons *list);
/* Closes the load and ends the hold, which clears the compute enable. */
void runner_close(struct runner *runner);

#endif
