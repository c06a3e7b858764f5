// SPDX-License-Identifier: MIT
/* A GPU's rings: where amdgpu sets them up, and how it tells them of new work. */
#include <err.h>
#include <stdlib.h>
#include <sys/param.h>

#include "dispatch.h"
#include "l2.h"

#define XCC_DOORBELLS	0x100	/* in bytes */
#define MAX_RING_ORDER	20	/* far beyond amdgpu's */
#define MQD_REGISTERS	128	/* where a queue's descriptor has copies of its registers */

#define SQ_CMD		0x237b
#define SQ_CMD_KILL	3

#define for_each_processor(q, gpu) \
	for (struct processor *(q) = (gpu)->engines.processors; (q) && (q)->ring; (q)++)

/* Each XCC has a command processor of its own; the other engines are in none. */
static bool in_every_xcc(const struct gpu *gpu, const struct ring *ring)
{
	return ring->engine == COMPUTE && gpu->chip->xccs > 1;
}

/* amdgpu numbers the live XCCs from 0, and gives them doorbells in that order. */
static uint32_t doorbell_of(const struct processor *proc)
{
	uint32_t before = live_xccs(proc->gpu) & (BIT(proc->xcc) - 1);

	return proc->ring->doorbell + XCC_DOORBELLS * __builtin_popcount(before);
}

static uint32_t *ring_registers(struct processor *proc)
{
	if (proc->ring->mapped)
		return proc->descriptor;
	return proc->ring->engine == SDMA ? proc->gpu->storage : proc->registers;
}

void rings_reset(struct gpu *gpu, const struct platform *platform)
{
	struct processor *next;

	gpu->engines.platform = platform;
	if (!gpu->engines.processors)
		gpu->engines.processors = calloc(MAX_RINGS * MAX_XCCS + 1, sizeof(*next));
	next = gpu->engines.processors;
	if (!next)
		err(1, "rings");
	for_each_processor(proc, gpu)
		proc_stop(proc);
	l2_invalidate(gpu);

	for (const struct ring *ring = platform->rings; ring->engine; ring++) {
		for (uint32_t xccs = live_xccs(gpu); xccs; xccs &= xccs - 1) {
			int xcc = __builtin_ctz(xccs);

			*next = (struct processor){
				gpu, ring, xcc, &gpu->storage[(size_t)xcc * XCC_DWORDS]
			};
			dispatch_reset(next++);
			if (!in_every_xcc(gpu, ring))
				break;
		}
	}
}

/*
 * Load a queue's registers from its descriptor, if it is one of ours. amdgpu does
 * so after a reset or a resume, which the die's windows do not outlast.
 */
bool rings_map(struct processor *mapper, uint32_t doorbell, uint64_t descriptor)
{
	for_each_processor(proc, mapper->gpu) {
		if (!proc->ring->mapped || doorbell_of(proc) != doorbell)
			continue;
		proc_stop(proc);
		dispatch_reset(proc);
		window_close(proc->gpu, proc->xcc);
		for (uint64_t i = 0; i < MQD_LENGTH; i++)
			proc->descriptor[i] = proc_load(mapper,
							  descriptor + 4 * (MQD_REGISTERS + i));
		return true;
	}
	return false;
}

/* A copy engine's pointers count bytes. */
static uint32_t pointer_unit(const struct processor *proc)
{
	return proc->ring->engine == SDMA ? 4 : 1;
}

static void run(struct processor *proc)
{
	const struct stream *ring = proc->streams;
	struct engines *engines = &proc->gpu->engines;
	enum progress progress = proc_run(proc);

	ring_registers(proc)[proc->ring->read_pointer] =
		(ring->position & ring->mask) * pointer_unit(proc);
	engines->progress = MAX(engines->progress, progress);
}

static void submit(struct processor *proc, uint32_t write_pointer)
{
	const struct ring *ring = proc->ring;
	const uint32_t *registers = ring_registers(proc);
	uint32_t control = registers[ring->control];
	uint32_t order = ring->engine == SDMA ? field(control, 5, 1) : field(control, 4, 0) + 1;
	struct stream *stream = proc->streams;

	if (order > MAX_RING_ORDER)
		return;
	stream->base = pair(registers[ring->base_lo], registers[ring->base_hi]) << 8;
	stream->position = registers[ring->read_pointer] / pointer_unit(proc);
	stream->mask = BIT(order) - 1;
	stream->left = (write_pointer / pointer_unit(proc) - stream->position) & stream->mask;
	run(proc);
}

/* amdgpu's first answer to a timeout: it kills the waves of the job's VMID. */
static bool kills(const struct processor *proc, const uint32_t *reg)
{
	return reg == &proc->registers[SQ_CMD] && field(*reg, 2, 0) == SQ_CMD_KILL &&
	       field(*reg, 31, 28) == proc_vm(proc).vmid;
}

void rings_written(struct gpu *gpu, uint32_t reg)
{
	const uint32_t *written = &gpu->storage[reg];

	for_each_processor(proc, gpu) {
		const struct ring *ring = proc->ring;
		uint32_t *registers = ring_registers(proc);

		/* amdgpu writes this only when it stops a ring or starts it over. */
		if (written == &registers[ring->control]) {
			registers[ring->read_pointer] = 0;
			proc_stop(proc);
		} else if (reg && reg == ring->write_pointer) {
			submit(proc, *written);
		} else if (proc->dispatch && kills(proc, written)) {
			dispatch_end(proc);
			run(proc);
		}
	}
}

void rings_doorbell(struct gpu *gpu, uint32_t offset, uint64_t position)
{
	for_each_processor(proc, gpu)
		if (offset == doorbell_of(proc))
			submit(proc, position);
}

/* Go on with what a doorbell left unfinished. */
void rings_work(struct gpu *gpu)
{
	if (gpu->engines.progress == IDLE)
		return;
	gpu->engines.progress = IDLE;
	for_each_processor(proc, gpu)
		if (proc->depth || proc->streams[0].left)
			run(proc);
}
