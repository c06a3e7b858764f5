/* SPDX-License-Identifier: MIT */
/* One GPU of the collector, carrying out its plan. */
#ifndef APERF_COLLECT_DEVICE_H
#define APERF_COLLECT_DEVICE_H

#include "collect/request.h"
#include "collect/rotation.h"

/* What all of a collector's GPUs go by. */
struct aperf_clock {
	uint64_t sampled_ns;		/* the last sample or start, by monotonic_ns() */
	uint64_t ns[NR_PERIODS];	/* how long the last interval was, and all together */
	unsigned int runs;		/* starts since the last reset */
};

struct aperf_device {
	const struct amdgpu_perf_gpu *gpu;
	bool present;			/* amdgpu was bound to it at the last sample */
	bool paused;			/* it was paused at the last sample */
	char refusal[256];		/* why the module will not open its events, or "" */
	/* A repartitioning replaces a plan that has rows by partition, and so all totals. */
	struct aperf_plan plan;
	unsigned int generation;	/* grows when the plan is replaced */
	struct aperf_doubts doubts;
	struct rotation rotation;

	/* The rest is the collector's own. */
	struct aperf_request *request;
	const struct aperf_clock *clock;
	uint64_t sampled_ns;
	uint64_t retry_ns;		/* when to try again after a refusal */
	uint64_t renewed_ns;		/* the hold */
	uint64_t closures, closed_ns;	/* health/closed_window, and when a rotation saw it move */
};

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
