/* SPDX-License-Identifier: MIT */
/* Private to collect/. */
#ifndef APERF_COLLECT_INTERNAL_H
#define APERF_COLLECT_INTERNAL_H

#include "collect/collect.h"

/* rows.c */

/* Adds the rows of one item. If @lenient, what the GPU lacks is left out; else that fails. */
int plan_rows(struct aperf_plan *plan, struct aperf_request *request,
	      const struct amdgpu_perf_gpu *gpu, const struct aperf_item *item, bool lenient);

/* passes.c. Gives a plan that has its rows its groups and passes. */
int plan_passes(struct aperf_plan *plan, const struct aperf_request *request,
		const struct amdgpu_perf_gpu *gpu);

/* groups.c. Fails as amdgpu_perf_open() does, and then no group is open. */
int groups_open(struct aperf_plan *plan, struct aperf_doubts *doubts);
void groups_close(struct aperf_plan *plan);
int group_switch(const struct amdgpu_perf_gpu *gpu, struct group *group, bool on);
/* Sets the latest readings of all groups, or only of those that are on. */
int groups_read(const struct amdgpu_perf_gpu *gpu, struct aperf_plan *plan, bool all);

/* values.c. From the groups' readings to the rows' values. */

/* What is known of an interval beside the readings. */
struct interval {
	uint64_t elapsed_ns;
	const struct aperf_doubts *windows;
	uint32_t doubts;	/* of all the GPU's events */
	bool lost;		/* one of those is not merely that the counters were reprogrammed */
	bool absent;		/* the GPU was unbound at both ends */
};

/* Begins an interval at the group's latest reading. */
void group_begin_interval(struct group *group);
/* Ends one there, and begins the next. @steady: the group was enabled all through it. */
void group_end_interval(struct group *group, bool steady, const struct interval *interval);
/* Forgets the counts, as if @elapsed_ns had gone by without any. */
void group_clear(struct group *group, enum aperf_period period, uint64_t elapsed_ns);
/* @ns is the time for rows that have no input. */
void rows_evaluate(struct aperf_plan *plan, enum aperf_period period, uint64_t ns);

/* rotation.c. A @pass that the plan lacks turns all off. */
int rotation_enter(struct rotation *rotation, unsigned int pass);
/* Begins a round of all passes with the one that is on. It takes at most @limit_ns, if not 0. */
void rotation_begin_round(struct rotation *rotation, uint64_t limit_ns);
/* Call it once the next pass has been entered and can count. Its time runs from here. */
void rotation_begin_pass(struct rotation *rotation);
/* From when every pass will have been counted in this round. */
uint64_t rotation_complete_ns(const struct rotation *rotation);

/* device.c */

/* Sets *@device to NULL, and does not fail, if amdgpu has let go of the GPU meanwhile. */
int device_open(struct aperf_request *request, const struct aperf_clock *clock,
		const struct amdgpu_perf_gpu *gpu, bool lenient, struct aperf_device **device);
void device_close(struct aperf_device *device);
/* Begins an interval. */
int device_start(struct aperf_device *device);
/* Ends an interval and begins the next. */
int device_sample(struct aperf_device *device);
/* Once all GPUs are sampled: sets the rows, follows a repartitioning, and retries a refusal. */
int device_evaluate(struct aperf_device *device);
/* Forgets all counts. */
void device_clear(struct aperf_device *device);
void device_renew_hold(struct aperf_device *device);

#endif
