/* SPDX-License-Identifier: MIT */
/*
 * Multiplexing: takes a GPU through its passes. Only the groups of one pass are enabled
 * at a time. Left to the kernel, our surplus would take time from other users' events.
 */
#ifndef APERF_COLLECT_ROTATION_H
#define APERF_COLLECT_ROTATION_H

#include "collect/groups.h"
#include "util/clock.h"

/* The least time for which a pass is on */
#define MIN_PASS_NS	NS_PER_MS

struct rotation {
	struct aperf_plan *plan;
	struct aperf_doubts *doubts;
	struct aperf_health_file *reprograms, *blind_ns;

	unsigned int pass;		/* that is on */
	unsigned int begun;		/* the passes that have been on in this round */
	uint64_t pass_ns;		/* for how long each is on */
	uint64_t rotated_ns, next_ns;	/* NEVER if the passes do not rotate */
};

/* A @pass that the plan lacks turns all off. */
int rotation_enter(struct rotation *rotation, unsigned int pass);
/* Begins a round of all passes with the one that is on. It takes at most @limit_ns, if not 0. */
void rotation_begin_round(struct rotation *rotation, uint64_t limit_ns);
/* Call it once the next pass has been entered and can count. Its time runs from here. */
void rotation_begin_pass(struct rotation *rotation);
/* From when every pass will have been counted in this round. */
uint64_t rotation_complete_ns(const struct rotation *rotation);

#endif
