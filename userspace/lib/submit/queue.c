// SPDX-License-Identifier: MIT
/* A context of amdgpu, its buffers, and its submissions. */
#include <amdgpu_drm.h>

#include "gpu/gpu.h"
#include "submit/node.h"
#include "submit/queue.h"

#define MAX_BUFFERS		6
#define GPU_PAGE		4096
/* The command processor fetches this many words at a time. */
#define FETCH_WORDS		8
#define SDMA_COPY_LINEAR	1
/*
 * amdgpu gives a submission to the hardware's ring that has the fewest jobs and clients.
 * Each ring that a context names is a client until the context ends, so with enough of
 * them the turn comes to every ring, even a busy one. An MI300 has 64 rings.
 */
#define NR_CONTEXTS		16
/* A context may name four compute rings and one for graphics. */
#define MAX_FENCES		(APERF_QUEUE_DEPTH + 5 * NR_CONTEXTS)

struct mapping {
	amdgpu_bo_handle bo;
	amdgpu_va_handle range;
	bool mapped;
	struct aperf_buffer buffer;
};

struct aperf_queue {
	unsigned int gpu, gfx_level;
	bool is_apu;
	amdgpu_device_handle device;
	/* All but the first only serve to reach every ring. The last has a high priority. */
	amdgpu_context_handle contexts[NR_CONTEXTS + 1];
	unsigned int rings[APERF_NR_RING_KINDS];
	struct mapping mappings[MAX_BUFFERS];
	unsigned int nr_mappings;
	/* Each stream that may still be running has a part of the buffer, and one or more fences. */
	struct aperf_buffer streams;
	struct amdgpu_cs_fence fences[MAX_FENCES];
	unsigned int nr_streams, nr_fences;
};

static const unsigned int ip_types[APERF_NR_RING_KINDS] = {
	[APERF_RING_GRAPHICS] = AMDGPU_HW_IP_GFX,
	[APERF_RING_COMPUTE] = AMDGPU_HW_IP_COMPUTE,
};

static int refused(const struct aperf_queue *queue, const char *what, int error)
{
	errno = -error;
	return aperf_fail(-error, "amdgpu refused %s for GPU %u: %m; %s", what, queue->gpu,
			  error == -ENOMEM ? "free some memory, or ask for less" :
					     "see its lines in dmesg");
}

static int lost(const struct aperf_queue *queue)
{
	return aperf_fail(ECANCELED,
			  "GPU %u was reset, or hung, and amdgpu cancelled the work: see its lines in dmesg",
			  queue->gpu);
}

static int map(amdgpu_device_handle device, struct amdgpu_bo_alloc_request *request,
	       struct mapping *mapping)
{
	struct aperf_buffer *buffer = &mapping->buffer;
	int error;

	buffer->size = request->alloc_size;
	/*
	 * ROCm takes low addresses without telling libdrm. Where there are no high ones,
	 * only the 32-bit range is sure to exist.
	 */
	error = amdgpu_bo_alloc(device, request, &mapping->bo) ?:
		amdgpu_va_range_alloc(device, amdgpu_gpu_va_range_general, buffer->size, GPU_PAGE, 0,
				      &buffer->address, &mapping->range,
				      AMDGPU_VA_RANGE_HIGH | AMDGPU_VA_RANGE_32_BIT) ?:
		amdgpu_bo_va_op(mapping->bo, 0, buffer->size, buffer->address, 0, AMDGPU_VA_OP_MAP);
	mapping->mapped = !error;
	if (error || request->preferred_heap == AMDGPU_GEM_DOMAIN_VRAM)
		return error;
	return amdgpu_bo_cpu_map(mapping->bo, (void **)&buffer->words);
}

/* amdgpu keeps the pages, and their addresses, until the work that uses them has ended. */
static void unmap(struct mapping *mapping)
{
	if (mapping->mapped)
		amdgpu_bo_va_op(mapping->bo, 0, mapping->buffer.size, mapping->buffer.address, 0,
				AMDGPU_VA_OP_UNMAP);
	if (mapping->range)
		amdgpu_va_range_free(mapping->range);
	if (mapping->bo)
		amdgpu_bo_free(mapping->bo);
	*mapping = (struct mapping){};
}

int aperf_queue_allocate(struct aperf_queue *queue, bool in_vram, uint64_t size,
			 struct aperf_buffer *buffer)
{
	struct amdgpu_bo_alloc_request request = {
		.alloc_size = (size + GPU_PAGE - 1) / GPU_PAGE * GPU_PAGE,
		.phys_alignment = GPU_PAGE,
		.preferred_heap = AMDGPU_GEM_DOMAIN_GTT,
	};
	struct mapping *mapping = &queue->mappings[queue->nr_mappings];
	int error;

	if (queue->nr_mappings == MAX_BUFFERS)
		return aperf_fail(ENOSPC, "a queue has at most %d buffers", MAX_BUFFERS);
	if (in_vram && !queue->is_apu)
		request.preferred_heap = AMDGPU_GEM_DOMAIN_VRAM;
	error = map(queue->device, &request, mapping);
	if (error) {
		unmap(mapping);
		return refused(queue, "a buffer", error);
	}
	queue->nr_mappings++;
	*buffer = mapping->buffer;
	return 0;
}

static int set_up(struct aperf_queue *queue)
{
	struct drm_amdgpu_info_hw_ip info;
	struct amdgpu_gpu_info gpu;
	int error = amdgpu_query_gpu_info(queue->device, &gpu);

	if (error)
		return refused(queue, "a query", error);
	queue->is_apu = gpu.ids_flags & AMDGPU_IDS_FLAGS_FUSION;
	for (int kind = APERF_RING_GRAPHICS; kind < APERF_NR_RING_KINDS; kind++) {
		error = amdgpu_query_hw_ip_info(queue->device, ip_types[kind], 0, &info);
		if (error)
			return refused(queue, "a query", error);
		queue->gfx_level = info.hw_ip_version_major;
		queue->rings[kind] = __builtin_popcount(info.available_rings);
		queue->rings[APERF_RING_ANY] += queue->rings[kind];
	}
	if (!queue->rings[APERF_RING_ANY])
		return aperf_fail(EOPNOTSUPP,
				  "amdgpu offers no graphics or compute ring on GPU %u: see its parameter num_kcq",
				  queue->gpu);

	error = amdgpu_cs_ctx_create(queue->device, &queue->contexts[0]);
	if (error)
		return refused(queue, "a context", error);
	return aperf_queue_allocate(queue, false, sizeof(uint32_t[APERF_QUEUE_DEPTH][APERF_STREAM_WORDS]),
				    &queue->streams);
}

int aperf_queue_open(const struct amdgpu_perf_gpu *gpu, unsigned int partition,
		     struct aperf_queue **queue)
{
	int error;

	*queue = calloc(1, sizeof(**queue));
	if (!*queue)
		return aperf_no_memory();
	(*queue)->gpu = gpu->number;
	error = aperf_node_open(gpu, partition, &(*queue)->device) ?: set_up(*queue);
	if (error) {
		aperf_queue_close(*queue);
		*queue = NULL;
	}
	return error;
}

bool aperf_queue_has_ring(const struct aperf_queue *queue, enum aperf_ring_kind kind)
{
	return queue->rings[kind];
}

unsigned int aperf_queue_gfx_level(const struct aperf_queue *queue)
{
	return queue->gfx_level;
}

static int submit_ib(struct aperf_queue *queue, amdgpu_context_handle context,
		     const struct drm_amdgpu_cs_chunk_ib *ib, uint64_t *sequence)
{
	struct drm_amdgpu_bo_list_entry entries[MAX_BUFFERS] = {};
	struct drm_amdgpu_bo_list_in list = {
		.bo_number = queue->nr_mappings,
		.bo_info_size = sizeof(*entries),
		.bo_info_ptr = (uintptr_t)entries,
	};
	struct drm_amdgpu_cs_chunk chunks[] = {
		{ AMDGPU_CHUNK_ID_BO_HANDLES, sizeof(list) / 4, (uintptr_t)&list },
		{ AMDGPU_CHUNK_ID_IB, sizeof(*ib) / 4, (uintptr_t)ib },
	};
	int error = 0;

	for (unsigned int i = 0; !error && i < queue->nr_mappings; i++)
		error = amdgpu_bo_export(queue->mappings[i].bo, amdgpu_bo_handle_type_kms,
					 &entries[i].bo_handle);
	return error ?: amdgpu_cs_submit_raw2(queue->device, context, 0, ARRAY_SIZE(chunks), chunks,
					      sequence);
}

/* Copies the words to where the GPU can fetch them, and describes that in @ib. */
static int place(struct aperf_queue *queue, unsigned int ip_type, const uint32_t *words,
		 unsigned int length, struct drm_amdgpu_cs_chunk_ib *ib)
{
	size_t first = (size_t)queue->nr_streams * APERF_STREAM_WORDS;

	*ib = (struct drm_amdgpu_cs_chunk_ib){
		.flags = AMDGPU_IB_FLAG_EMIT_MEM_SYNC,
		.va_start = queue->streams.address + first * sizeof(*words),
		.ib_bytes = length * sizeof(*words),
		.ip_type = ip_type,
	};
	if (length > APERF_STREAM_WORDS || queue->nr_streams == APERF_QUEUE_DEPTH)
		return aperf_fail(ENOSPC, "the queue has no room for a stream of %u words", length);
	memcpy(queue->streams.words + first, words, ib->ib_bytes);
	queue->nr_streams++;
	return 0;
}

static int place_stream(struct aperf_queue *queue, const struct aperf_stream *stream,
			struct drm_amdgpu_cs_chunk_ib *ib)
{
	struct aperf_stream padded = *stream;

	aperf_stream_pad(&padded, FETCH_WORDS);
	return place(queue, ip_types[stream->ring], padded.words, padded.length, ib);
}

static int submit(struct aperf_queue *queue, amdgpu_context_handle context,
		  const struct drm_amdgpu_cs_chunk_ib *ib)
{
	uint64_t sequence;
	int error;

	if (queue->nr_fences == MAX_FENCES)
		return aperf_fail(ENOSPC, "the queue has no room for another submission");
	error = submit_ib(queue, context, ib, &sequence);
	if (error)
		return error == -ECANCELED ? lost(queue) : refused(queue, "a submission", error);
	queue->fences[queue->nr_fences++] = (struct amdgpu_cs_fence){
		.context = context, .ip_type = ib->ip_type, .ring = ib->ring, .fence = sequence,
	};
	return 0;
}

int aperf_queue_submit(struct aperf_queue *queue, const struct aperf_stream *stream)
{
	struct drm_amdgpu_cs_chunk_ib ib;

	return place_stream(queue, stream, &ib) ?: submit(queue, queue->contexts[0], &ib);
}

/* By each of the @rings that the context may name. */
static int submit_by_context(struct aperf_queue *queue, unsigned int index,
			     struct drm_amdgpu_cs_chunk_ib *ib, unsigned int rings)
{
	amdgpu_context_handle *context = &queue->contexts[index];
	int priority = index < NR_CONTEXTS ? AMDGPU_CTX_PRIORITY_NORMAL : AMDGPU_CTX_PRIORITY_HIGH;
	int error = *context ? 0 : amdgpu_cs_ctx_create2(queue->device, priority, context);

	/* A high priority takes CAP_SYS_NICE. */
	if (error)
		return error == -EACCES ? 0 : refused(queue, "a context", error);
	for (ib->ring = 0; !error && ib->ring < rings; ib->ring++)
		error = submit(queue, *context, ib);
	return error;
}

int aperf_queue_submit_everywhere(struct aperf_queue *queue, const struct aperf_stream *stream)
{
	/* There is only one graphics ring of normal priority. */
	unsigned int contexts = stream->ring == APERF_RING_GRAPHICS ? 1 : NR_CONTEXTS;
	struct drm_amdgpu_cs_chunk_ib ib;
	int error = place_stream(queue, stream, &ib);

	for (unsigned int i = 0; !error && i < contexts; i++)
		error = submit_by_context(queue, i, &ib, queue->rings[stream->ring]);
	/*
	 * amdgpu may keep a ring of each kind for compositors and the like. CDNA runs no such
	 * program, and most partitions of an MI300 would refuse the submission.
	 */
	if (!error && queue->rings[APERF_RING_GRAPHICS])
		error = submit_by_context(queue, NR_CONTEXTS, &ib, 1);
	return error;
}

int aperf_queue_copy(struct aperf_queue *queue, uint64_t to, uint64_t from, uint32_t size)
{
	/* To SDMA, the last word's zero is a NOP. */
	const uint32_t words[FETCH_WORDS] = {
		SDMA_COPY_LINEAR, size - 1, 0, from, from >> 32, to, to >> 32
	};
	struct drm_amdgpu_cs_chunk_ib ib;

	return place(queue, AMDGPU_HW_IP_DMA, words, FETCH_WORDS, &ib) ?:
	       submit(queue, queue->contexts[0], &ib);
}

int aperf_queue_wait(struct aperf_queue *queue, unsigned int timeout_ms)
{
	uint64_t deadline = monotonic_ns() + timeout_ms * NS_PER_MS, state;

	for (; queue->nr_fences; queue->nr_fences--) {
		uint32_t done;
		int error = amdgpu_cs_query_fence_status(&queue->fences[queue->nr_fences - 1],
							 deadline,
							 AMDGPU_QUERY_FENCE_TIMEOUT_IS_ABSOLUTE, &done);

		/* A fence has one of these if its job timed out, or was dropped at a reset. */
		if (error == -ECANCELED || error == -ETIME || error == -ENODATA)
			return lost(queue);
		if (error)
			return refused(queue, "a wait", error);
		if (!done)
			return aperf_fail(ETIMEDOUT,
					  "GPU %u did not finish within %u ms: it is busy, or it hangs and amdgpu will reset it",
					  queue->gpu, timeout_ms);
	}
	queue->nr_streams = 0;
	/* A reset may also complete a fence with no error. */
	if (!amdgpu_cs_query_reset_state2(queue->contexts[0], &state) &&
	    (state & AMDGPU_CTX_QUERY2_FLAGS_RESET))
		return lost(queue);
	return 0;
}

void aperf_queue_close(struct aperf_queue *queue)
{
	if (!queue)
		return;
	for (size_t i = 0; i <= NR_CONTEXTS; i++)
		if (queue->contexts[i])
			amdgpu_cs_ctx_free(queue->contexts[i]);
	while (queue->nr_mappings)
		unmap(&queue->mappings[--queue->nr_mappings]);
	if (queue->device)
		aperf_node_close(queue->device);
	free(queue);
}
