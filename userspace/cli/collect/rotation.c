// SPDX-License-Identifier: MIT
/*
 * Takes a GPU through its passes. Only the groups of one pass are enabled at a
 * time: left to the kernel, our surplus would cost other users their turns.
 */
#include "device.h"

#define TURN_NS	(10 * NS_PER_MS)

/*
 * A switch reprograms the counters at most once. That casts no doubt, but perf
 * takes the blind time for running time, so it is set against all that is on.
 */
static void switch_and_account(struct device *device, struct group *group, bool on)
{
	uint64_t reprograms, blind_ns, took_ns;
	struct group *other;

	if (group->on == on)
		return;
	reprograms = health_read(device, device->reprograms);
	blind_ns = health_read(device, device->blind_ns);
	took_ns = monotonic_ns();
	group_switch(device, group, on);
	took_ns = monotonic_ns() - took_ns;

	blind_ns = health_read(device, device->blind_ns) - blind_ns;
	if (health_read(device, device->reprograms) != reprograms + 1 || blind_ns > took_ns)
		return;
	device->reprograms->own++;
	device->blind_ns->own += blind_ns;
	for_each_group(other, device)
		if (other->on && !other->system)
			other->blind_ns += blind_ns;
}

void rotation_enter(struct device *device, unsigned int pass)
{
	uint64_t bit = pass < MAX_PASSES ? 1ULL << pass : 0;
	struct group *group;

	device->pass = pass;
	for_each_group(group, device)
		if (!(group->passes & bit))
			switch_and_account(device, group, false);
	for_each_group(group, device)
		if (group->passes & bit)
			switch_and_account(device, group, true);
}

/* 0 if the passes take no turns. */
static uint64_t turn_of(const struct device *device)
{
	uint64_t interval_ns = device->request->interval_ns, turn_ns = TURN_NS;
	unsigned int passes = device->plan.nr_passes;

	if (passes == 1 || device->request->replay)
		return 0;
	if (interval_ns && turn_ns > interval_ns / passes)
		turn_ns = interval_ns / passes;
	return turn_ns < MIN_TURN_NS ? MIN_TURN_NS : turn_ns;
}

void rotation_begin_round(struct device *device)
{
	device->turns = 1;
	device->turn_ns = turn_of(device);
	device->turned_ns = monotonic_ns();
	device->next_turn_ns = device->turn_ns ? device->turned_ns + device->turn_ns : NEVER;
}

/* Keeps to the schedule, unless that would leave the pass less than half of its turn. */
void rotation_advance(struct device *device)
{
	uint64_t due_ns = device->next_turn_ns + device->turn_ns;

	rotation_enter(device, (device->pass + 1) % device->plan.nr_passes);
	window_turned(device);
	device->turned_ns = monotonic_ns();
	device->next_turn_ns = device->turned_ns + device->turn_ns / 2;
	if (device->next_turn_ns < due_ns)
		device->next_turn_ns = due_ns;
	device->turns++;
}

uint64_t rotation_complete_ns(const struct device *device)
{
	if (device->next_turn_ns == NEVER || device->turns > device->plan.nr_passes)
		return 0;
	return device->turns < device->plan.nr_passes ? NEVER : device->turned_ns + device->turn_ns / 2;
}
