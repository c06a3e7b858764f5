/* SPDX-License-Identifier: MIT */
/* What to count, on which GPUs, and how. Whether the names exist is for the collector to find. */
#ifndef APERF_COLLECT_REQUEST_H
#define APERF_COLLECT_REQUEST_H

#include "metrics/metrics.h"

/* What to break a value down by. One that cannot be split that way stays whole. */
enum aperf_per {
	PER_GPU,
	PER_SE,
	PER_INSTANCE,		/* each unit of the block: L2 channel, CU, ... */
	PER_XCC,
	PER_PARTITION,
	PER_STAGE,
};

struct aperf_item {
	const char *name;
	bool metric;		/* a metric or a set of them; else an event */
	enum aperf_per per;
	unsigned int group;	/* neighbours with the same number, if not 0, were in braces */
};

/* Starts as all zero, and must not be copied. */
struct aperf_request {
	struct aperf_item *items;
	size_t nr_items;
	unsigned int nr_groups;
	struct aperf_pool *names;
	struct aperf_gpu_numbers gpus;	/* with none, also those that come later */
	struct aperf_metrics metrics;

	bool lenient;		/* leave out what a GPU lacks, and wait for unbound GPUs */
	bool plan_only;		/* open no event */
	bool replay;		/* no rotation: each start takes the next pass */
	bool no_hold;		/* leave the counting window as it is */
	uint64_t interval_ns;	/* if not 0, all passes are to be counted in so long */
	/* If not NULL, these are told once of a GPU that is refused, and of a hold that fails. */
	void (*warn_of_refusal)(const char *format, ...) PRINTF(1);
	void (*warn_of_hold)(const char *format, ...) PRINTF(1);
};

/* Adds a list such as "a,{b,c}". Returns how many names it has. A failure adds none. */
int aperf_request_add(struct aperf_request *request, const char *list, bool metrics);
void aperf_request_free(struct aperf_request *request);

#endif
