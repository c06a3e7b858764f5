/* SPDX-License-Identifier: MIT */
/* The command's one collector, and a run of stat or record on it. */
#ifndef APERF_CLI_MEASURE_H
#define APERF_CLI_MEASURE_H

#include "collect/collect.h"
#include "common/cli.h"

struct measurement {
	char **command;		/* if empty, until a signal */
	uint64_t interval_ns;	/* 0: the run is one interval */
	void (*sampled)(const struct aperf_collector *c, void *data);	/* may be NULL */
	void *data;
	struct child child;	/* how the run ended */
};

/* Breaks every item down by @per. If there is none, adds the overview; or by stage, waves. */
void finish_request(struct aperf_request *request, enum aperf_per per);
/*
 * It is closed, and @request freed, when the command exits, so that a failure leaves no
 * window held. @request must therefore be static.
 */
struct aperf_collector *open_collector(struct aperf_request *request);
/* The same, and refuses an interval that is too short for the passes. */
struct aperf_collector *open_measurement(struct aperf_request *request);
void measure(struct aperf_collector *c, struct measurement *measurement);

#endif
