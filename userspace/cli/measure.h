/* SPDX-License-Identifier: MIT */
/* One run of stat or record. */
#ifndef AMDGPU_PERF_MEASURE_H
#define AMDGPU_PERF_MEASURE_H

#include "child.h"
#include "collect/collect.h"

struct measurement {
	char **command;		/* if empty, until a signal */
	uint64_t interval_ns;	/* 0: the run is one interval */
	void (*sampled)(const struct collector *c, void *data);	/* may be NULL */
	void *data;
	struct child child;	/* how the run ended */
};

/* Opens the collector, and refuses an interval that is too short for its passes. */
struct collector *measure_open(const struct request *request);
void measure(struct collector *c, struct measurement *measurement);

#endif
