/* SPDX-License-Identifier: MIT */
/*
 * Submitting to a GPU through its render node. One thread at a time may use a queue.
 *
 * In another's process, keep a queue open only as long as it takes to submit. Before
 * libdrm 2.4.121 it shares its address space with the process's Mesa and ROCm, and on
 * Linux 6.1 ROCm cannot start in one that has been used, until its last user has gone.
 * Closing it also undoes a change of the power level since it was opened, as amdgpu
 * does for every context.
 */
#ifndef APERF_QUEUE_H
#define APERF_QUEUE_H

#include "submit/stream.h"

/* How many streams may be submitted between two waits. */
#define APERF_QUEUE_DEPTH	16
#define APERF_MAX_COPY		(4U << 20)

struct aperf_queue;

/*
 * @partition is an index into amdgpu_perf_gpu_partitions(), or 0 for a GPU that lists
 * none. @gpu need not stay open.
 * Fails with -ENOENT or -EACCES for a missing or forbidden render node, and with
 * -EOPNOTSUPP if amdgpu offers nothing to submit to.
 */
int aperf_queue_open(const struct amdgpu_perf_gpu *gpu, unsigned int partition,
		     struct aperf_queue **queue);
bool aperf_queue_has_ring(const struct aperf_queue *queue, enum aperf_ring_kind kind);
/* 7 for gfx7, and so on. */
unsigned int aperf_queue_gfx_level(const struct aperf_queue *queue);
/*
 * Submits a copy to a ring of the stream's kind, which amdgpu chooses, and does not wait.
 * The caches are emptied before it, and written back after. Fails with -ECANCELED if a
 * reset has ended the queue, or with amdgpu's reason for a refusal.
 */
int aperf_queue_submit(struct aperf_queue *queue, const struct aperf_stream *stream);
/* The same, so many times that each ring of that kind should get one or more. */
int aperf_queue_submit_everywhere(struct aperf_queue *queue, const struct aperf_stream *stream);
/* Waits for all that was submitted. Fails with -ETIMEDOUT, or -ECANCELED after any reset. */
int aperf_queue_wait(struct aperf_queue *queue, unsigned int timeout_ms);
/* Needs no wait first, but amdgpu may drop a stream that has not begun within a second. */
void aperf_queue_close(struct aperf_queue *queue);

/* Memory that every stream of the queue reaches, until it is closed. */
struct aperf_buffer {
	uint64_t address, size;
	uint32_t *words;	/* NULL in VRAM, which the CPU reaches slowly or not at all */
};

/* An APU has system memory in the place of VRAM. */
int aperf_queue_allocate(struct aperf_queue *queue, bool in_vram, uint64_t size,
			 struct aperf_buffer *buffer);
/* Copies between its buffers with SDMA, from gfx9 on, and does not wait. That is one stream. */
int aperf_queue_copy(struct aperf_queue *queue, uint64_t to, uint64_t from, uint32_t size);

#endif
