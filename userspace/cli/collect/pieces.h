/* SPDX-License-Identifier: MIT */
/* A breakdown: the pieces that --per cuts a GPU into, and what to call each. */
#ifndef AMDGPU_PERF_PIECES_H
#define AMDGPU_PERF_PIECES_H

#include "../metric/metric.h"
#include "plan.h"

struct piece {
	struct metric_part part;
	struct place place;
};

/* Starts as all zero. The caller frees @at. */
struct pieces {
	struct piece *at;
	size_t count;
};

struct place place_of(const struct metric_part *part);

/* By die, engine or instance, these add the live units; else nothing. */
void pieces_of_block(struct pieces *pieces, const struct amdgpu_perf_gpu *gpu, enum per per,
		     unsigned int block);
void pieces_of_metric(struct pieces *pieces, const struct amdgpu_perf_gpu *gpu, enum per per,
		      struct metrics *metrics, const char *name);
/* By stage or partition, which are the same for every event and metric; else nothing. */
void pieces_of_gpu(struct pieces *pieces, const struct amdgpu_perf_gpu *gpu, enum per per,
		   const struct plan *plan);

/* Narrows an event to the piece. Returns whether it counts anything there. */
bool piece_confine(const struct piece *piece, const struct amdgpu_perf_gpu *gpu,
		   struct perf_event_attr *attr);

#endif
