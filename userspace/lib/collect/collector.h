/* SPDX-License-Identifier: MIT */
/*
 * The collector: events and metrics by name in, a table of values for each interval
 * out. The public profiles and all commands that count are built on it:
 *
 *	aperf_collector_open(c, &request);
 *	aperf_collector_start(c);
 *	for (...) {
 *		aperf_collector_wait(c, deadline, fds, nr_fds);
 *		aperf_collector_sample(c);
 *		... c->devices[i]->plan.rows[j].values[INTERVAL] ...
 *	}
 *	aperf_collector_close(c);
 *
 * It is for one thread at a time. A GPU that is reset, is paused, goes or comes is no
 * failure. One that fails its self-test has no values, if others can go on.
 */
#ifndef APERF_COLLECT_COLLECTOR_H
#define APERF_COLLECT_COLLECTOR_H

#include <poll.h>

#include "collect/device.h"

struct aperf_collector {
	struct aperf_request *request;
	struct aperf_device **devices;	/* by number; a sample may add some, and none goes */
	size_t nr_devices;
	struct aperf_clock clock;
};

#define for_each_device(device, c)							\
	for (struct aperf_device **at_ = (c)->devices, *(device);			\
	     at_ < (c)->devices + (c)->nr_devices && ((device) = *at_, true); at_++)

/* Plans, and opens the events; nothing counts yet. @request must last until the close. */
int aperf_collector_open(struct aperf_collector *c, struct aperf_request *request);
/* Also for one that is all zero, or has failed to open. */
void aperf_collector_close(struct aperf_collector *c);
/* For a lenient request: fails if every GPU lacks one of its items. */
int aperf_collector_check_items(const struct aperf_collector *c);

/* Begins an interval. */
int aperf_collector_start(struct aperf_collector *c);
/* Ends an interval, sets every row's values, and begins the next. */
int aperf_collector_sample(struct aperf_collector *c);
/* Leaves the counters to others. What was counted since the last sample is dropped. */
int aperf_collector_stop(struct aperf_collector *c);
/* Sets the totals to nothing, and a replay back to its first pass. */
void aperf_collector_reset(struct aperf_collector *c);

/*
 * Rotates the passes and renews the holds until @deadline_ns, which may be NEVER, and on
 * until each pass has been counted in this interval. Returns 0 then; or 1 earlier, if one
 * of @fds is ready or a signal's handler has run. It is in wait.c.
 */
int aperf_collector_wait(struct aperf_collector *c, uint64_t deadline_ns, struct pollfd *fds,
			 size_t nr_fds);

#endif
