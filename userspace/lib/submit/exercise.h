/* SPDX-License-Identifier: MIT */
/* Loads with known totals, for the commands exercise and doctor. */
#ifndef APERF_EXERCISE_H
#define APERF_EXERCISE_H

#include <stdbool.h>
#include <stddef.h>
#include <stdint.h>

#include <amdgpu-perf/amdgpu-perf.h>

#define APERF_MAX_WAVES		(1ULL << 20)
#define APERF_MAX_BYTES		(1ULL << 30)
/* The size of a load is a multiple of this. */
#define APERF_BYTES_STEP	1024ULL
#define APERF_DEFAULT_WAVES	4096ULL
/* Four times the largest L2. */
#define APERF_DEFAULT_BYTES	(32ULL << 20)

struct aperf_load;

enum aperf_load_kind {
	APERF_LOAD_ALU,
	APERF_LOAD_READ,
	APERF_LOAD_WRITE,
	APERF_NR_LOADS
};

enum aperf_ring_kind {
	APERF_RING_ANY,		/* graphics, or compute on a GPU that has none */
	APERF_RING_GRAPHICS,
	APERF_RING_COMPUTE,
	APERF_NR_RING_KINDS
};

/* All but @kind may be 0. */
struct aperf_load_options {
	enum aperf_load_kind kind;
	unsigned int partition;		/* as amdgpu_perf_gpu_partitions() lists them, if it does */
	enum aperf_ring_kind ring;
	uint64_t waves;			/* of the ALU load; 0 for the default */
	uint64_t bytes;			/* of the others; 0 for the default */
};

/* What an event should count during one run. */
struct aperf_total {
	const char *event;		/* its name on this chip */
	unsigned int block;		/* AMDGPU_PERF_BLOCK_ */
	uint64_t value;
	uint64_t tolerance;		/* how far off an idle GPU may be; 0 if it is exact */
};

/* What one run does. Instructions are counted once for each wave. */
struct aperf_load_totals {
	enum aperf_ring_kind ring;	/* never APERF_RING_ANY */
	uint64_t dispatches, waves;
	uint64_t valu_instructions, load_instructions, store_instructions;
	uint64_t bytes_read, bytes_reread, bytes_written;
	const struct aperf_total *events;
	size_t nr_events;
};

/* What a run does to the counting window. No packet closes the graphics ring's again. */
enum aperf_window_action {
	APERF_WINDOW_UNTOUCHED,		/* as any program */
	APERF_WINDOW_CLEARED,		/* clears COMPUTE_PERFCOUNT_ENABLE first */
	APERF_WINDOW_OPENED,		/* opens it first, and clears the enable afterwards */
};

static inline const char *aperf_load_name(enum aperf_load_kind kind)
{
	static const char names[APERF_NR_LOADS][6] = { "alu", "read", "write" };

	return names[kind];
}

static inline const char *aperf_ring_name(enum aperf_ring_kind kind)
{
	static const char names[APERF_NR_RING_KINDS][20] = {
		"graphics or compute", "graphics", "compute"
	};

	return names[kind];
}

/* Fails with -EINVAL, as opening would. */
int aperf_load_check_options(const struct aperf_load_options *options);
/*
 * Allocates and fills the buffers, and launches no wave. @gpu need not stay open. Fails with
 * -EINVAL for bad options, -ENOENT or -EACCES for a missing or forbidden render node,
 * and -EOPNOTSUPP if amdgpu offers no such ring.
 */
int aperf_load_open(const struct amdgpu_perf_gpu *gpu, const struct aperf_load_options *options,
		    struct aperf_load **load);
/* They last until the load is closed. */
const struct aperf_load_totals *aperf_load_totals(const struct aperf_load *load);
/*
 * Runs it once, waits, and checks its output. Fails with -EBADMSG if that is wrong,
 * -ETIMEDOUT if the load hangs, -ECANCELED if a reset took it, and otherwise with
 * amdgpu's reason for refusing it. After a failure, only close the load.
 */
int aperf_load_run(struct aperf_load *load, enum aperf_window_action window);
void aperf_load_close(struct aperf_load *load);

#endif
