/* SPDX-License-Identifier: MIT */
/* One GPU of the collector, carrying out its plan. */
#ifndef AMDGPU_PERF_DEVICE_H
#define AMDGPU_PERF_DEVICE_H

#include "plan.h"

struct window {
	struct amdgpu_perf_hold *hold;	/* NULL if it needs none, or is to have none */
	uint64_t renewed_ns;
	bool lacked_hold, reopened;	/* at some time in this interval */
	bool left_closed[NR_BLOCK_IDS];	/* found so earlier, and not yet opened again */
	/* health/closed_window, and closed_windows/, after the last reading */
	uint64_t all_closures, closures[NR_BLOCK_IDS];
	uint64_t closures_at_turn, renew_turns_until_ns;
};

struct device {
	struct source source;		/* first, so that each is the other */
	const struct collector *collector;
	const struct request *request;
	struct plan plan;
	uint64_t sampled_ns;
	uint64_t retry_ns;		/* when to try again after a refusal */

	struct amdgpu_perf_health *health;
	struct health *reprograms, *blind_ns;
	struct health *closed_window;	/* NULL until the module is reloaded after an upgrade */
	uint32_t pauses;		/* the doubt that a pause casts */
	uint32_t throttled;		/* no doubt of ours: the module never throttles a read() */
	uint64_t foreign[MAX_HEALTH];	/* health less our own, before the last reading */
	struct window window;

	unsigned int pass;
	unsigned int turns;		/* begun since the last sample */
	uint64_t turn_ns, turned_ns, next_turn_ns;
};

#define for_each_group(group, device)							\
	for ((group) = (device)->plan.groups;						\
	     (group) < (device)->plan.groups + (device)->plan.nr_groups; (group)++)

/* device.c. Takes over @gpu. Returns NULL if amdgpu has let go of it meanwhile. */
struct device *device_open(const struct collector *c, const struct request *request,
			   struct amdgpu_perf_gpu *gpu, bool lenient);
void device_close(struct device *device);
/* Begins an interval. @run counts a replay's runs from 0. */
void device_start(struct device *device, unsigned int run);
/* Ends an interval and begins the next. */
void device_sample(struct device *device);
/* Once all GPUs are sampled: sets the rows, follows a repartitioning, and retries a refusal. */
void device_evaluate(struct device *device, unsigned int run);
/* Forgets all counts. */
void device_clear(struct device *device);

/*
 * groups.c. Opening fails with -ENXIO if the GPU has gone, and with -EIO if it fails
 * its self-test. Then no group is open, and each reads as one that never ran.
 */
int groups_open(struct device *device);
void groups_close(struct device *device);
void group_switch(const struct device *device, struct group *group, bool on);
void group_read(const struct device *device, const struct group *group, struct reading *reading);

/* health.c */
static inline uint32_t doubt_of(const struct device *device, const struct health *health)
{
	return health ? 1U << (health - device->source.health) : 0;
}

void health_open(struct device *device);
bool health_is_paused(const struct device *device);
uint64_t health_read(const struct device *device, const struct health *health);
/* Reads every file, and gives what our rotation did not cause. */
void health_read_foreign(struct device *device, uint64_t foreign[MAX_HEALTH]);

/* window.c. Opening follows that of the groups, and may be repeated. */
void window_open(struct device *device);
void window_close(struct device *device);
/* After enabling events, at window_due_ns(), and when window_fd(), if not -1, polls POLLPRI. */
void window_renew(struct device *device);
uint64_t window_due_ns(const struct device *device);
int window_fd(const struct device *device);
/* After a turn of the rotation. */
void window_turned(struct device *device);
/* After an interval's first readings, and after its last. */
void window_begin(struct device *device);
void window_judge(struct device *device, struct circumstances *circumstances);

/* rotation.c. A @pass that the plan lacks turns all off. */
void rotation_enter(struct device *device, unsigned int pass);
/* Gives every pass a turn, from the one that is on. */
void rotation_begin_round(struct device *device);
/* At next_turn_ns. */
void rotation_advance(struct device *device);
/* From when every pass will have had its turn in this round. */
uint64_t rotation_complete_ns(const struct device *device);

#endif
