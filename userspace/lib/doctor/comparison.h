/* SPDX-License-Identifier: MIT */
/* What an event counted under a known load, beside what it should have. */
#ifndef APERF_DOCTOR_COMPARISON_H
#define APERF_DOCTOR_COMPARISON_H

#include "submit/exercise.h"
#include "util/array.h"

/* What was done to the window before the load. */
enum window_state {
	CLOSED,		/* the load cleared the compute enable */
	HELD,		/* a hold opened it, from another context */
	REPROGRAMMED,	/* the same, but then the module reprogrammed the counters */
	RELEASED,	/* the same, but then the hold ended */
	OPENED,		/* the load opened it, in its own submission */
	NR_STATES
};

/* From best to worst. An event that COUNTS advanced, but has no known total. */
enum fit { UNTESTED, COUNTS, RIGHT, WRONG, SILENT };

struct aperf_comparison {
	enum aperf_load_kind load;
	enum aperf_ring_kind ring;
	enum window_state state;
	struct aperf_total total;	/* with a value of 0 if it is unknown */
	uint64_t counted;		/* the least of the runs */
	unsigned int runs;
	bool flagged;			/* the module found the block's window closed */
	bool doubted;			/* health/ showed some other fault in every run */
	bool inconclusive;		/* a healthy GPU may have counted this */
};

struct aperf_comparisons {
	struct aperf_comparison *all;
	size_t count;
};

#define for_each_comparison(c, list)	for_each(c, (list)->all, (list)->count)

enum fit aperf_fit(const struct aperf_comparison *comparison);
/* The count divided by the expected total; 1 if that is unknown. */
double factor_of(const struct aperf_comparison *comparison);

/* The worst of a block in one state, or NULL. APERF_RING_ANY stands for all rings. */
const struct aperf_comparison *worst_of(const struct aperf_comparisons *list, unsigned int block,
					enum window_state state, enum aperf_ring_kind ring);
/* Whether the event missed work that it counts in the state @better. */
bool counts_more_in(const struct aperf_comparisons *list, const struct aperf_comparison *c,
		    enum window_state better);
/* The same for any event that was counted in @state. */
bool any_misses(const struct aperf_comparisons *list, enum aperf_ring_kind ring,
		enum window_state state, enum window_state better);

/* Masks of kinds of ring: where a block misses work, and where it was silent in every state. */
unsigned int missed_rings(const struct aperf_comparisons *list, unsigned int block,
			  enum window_state state, enum window_state better);
unsigned int silent_rings(const struct aperf_comparisons *list, unsigned int block);
const char *rings_name(unsigned int rings);

#endif
