// SPDX-License-Identifier: MIT
/* Tells from the comparisons how each block's counting window behaves; NULL if they do not show. */
#include "count/kfd.h"
#include "doctor/internal.h"

/* Each of these returns the rings on which a block shows an alternative. */
static unsigned int escapes_hold(const struct aperf_comparisons *list, unsigned int block)
{
	return missed_rings(list, block, HELD, OPENED);
}

static unsigned int closes_again(const struct aperf_comparisons *list, unsigned int block)
{
	return missed_rings(list, block, REPROGRAMMED, HELD);
}

static unsigned int needs_hold(const struct aperf_comparisons *list, unsigned int block)
{
	return missed_rings(list, block, CLOSED, HELD);
}

static unsigned int is_open(const struct aperf_comparisons *list, unsigned int block)
{
	unsigned int rings = 0;

	for_each_comparison(c, list)
		if (c->total.block == block && c->state == CLOSED && !c->inconclusive)
			rings |= 1U << c->ring;
	return rings;
}

/* FORCE_EN cannot reach SPI, which comes before SQ. So SPI tells that the queue's is closed. */
static unsigned int is_forced(const struct aperf_comparisons *list, unsigned int block)
{
	if (needs_hold(list, BLOCK(SQ)) || silent_rings(list, BLOCK(SQ)))
		return 0;
	return is_open(list, block) & needs_hold(list, BLOCK(SPI));
}

enum { NEVER_OPENS, ESCAPES_HOLD, CLOSES_AGAIN, NEEDS_HOLD, FORCED, OPEN, NR_ALTERNATIVES };

/* A block has the first that it shows. The row after the last has no name. */
static const struct {
	const char *name, *blocks_that;
	unsigned int (*rings)(const struct aperf_comparisons *list, unsigned int block);
} alternatives[NR_ALTERNATIVES + 1] = {
	[NEVER_OPENS]	= { "never opens", "stay silent whatever is sent", silent_rings },
	[ESCAPES_HOLD]	= { "out of a hold's reach", "count only if the load itself opens it",
			    escapes_hold },
	[CLOSES_AGAIN]	= { "closed again by a reprogramming", "need a hold, and its renewal",
			    closes_again },
	[NEEDS_HOLD]	= { "needs a hold", "count only with one", needs_hold },
	[FORCED]	= { "opened by FORCE_EN", "count without a hold, unlike SPI", is_forced },
	[OPEN]		= { "open", "count without a hold, perhaps by FORCE_EN", is_open },
};

/* NR_ALTERNATIVES if it shows none. */
static int alternative_of(const struct aperf_comparisons *list, unsigned int block)
{
	int i = 0;

	while (i < NR_ALTERNATIVES && !alternatives[i].rings(list, block))
		i++;
	return i;
}

const char *window_of(const struct aperf_comparisons *list, unsigned int block)
{
	return alternatives[alternative_of(list, block)].name;
}

/* Our loads go through libdrm and leave the enable alone. Not every program does both. */
void judge_reach(const struct aperf_doctor *doctor, const struct aperf_comparisons *list,
		 const char *missed[NR_STACKS])
{
	static const struct {
		const char *name, *why_not;
		bool (*is_reached)(const struct amdgpu_perf_gpu *gpu);
	} stacks[NR_STACKS] = {
		{ "ROCm", "KFD has no safe profiler lock here", aperf_kfd_is_safe },
		{ "Mesa", "it clears the compute enable on this chip", aperf_hold_reaches_mesa },
	};
	char names[BLOCK_LIST_SIZE] = "";

	for (unsigned int block = 0; block < GPMU_NR_BLOCKS; block++)
		if (needs_hold(list, block))
			list_block(names, block);
	for (size_t i = 0; *names && i < ARRAY_SIZE(stacks); i++) {
		if (stacks[i].is_reached(doctor->gpu))
			continue;
		note(doctor, "a hold cannot reach %s's compute work, as %s, so these may miss it:%s",
		     stacks[i].name, stacks[i].why_not, names);
		*missed++ = stacks[i].name;
	}
}

const char *judge_window(const struct aperf_doctor *doctor, const struct aperf_comparisons *list)
{
	char names[NR_ALTERNATIVES][BLOCK_LIST_SIZE] = {};
	unsigned int rings[NR_ALTERNATIVES] = {};
	int worst = NR_ALTERNATIVES;

	for (unsigned int block = 0; block < GPMU_NR_BLOCKS; block++) {
		int i = alternative_of(list, block);

		if (i == NR_ALTERNATIVES)
			continue;
		list_block(names[i], block);
		rings[i] |= alternatives[i].rings(list, block);
		/* That SPI needs a hold is part of what FORCE_EN means. */
		if (i == NEEDS_HOLD && block == BLOCK(SPI) && is_forced(list, BLOCK(SQ)))
			i = FORCED;
		worst = i < worst ? i : worst;
	}
	for (int i = 0; i < NR_ALTERNATIVES; i++)
		if (rings[i])
			note(doctor, "window: %s: on %s rings, these %s:%s", alternatives[i].name,
			     rings_name(rings[i]), alternatives[i].blocks_that, names[i]);
	return alternatives[worst].name;
}
