// SPDX-License-Identifier: MIT
/* A load: its buffers, its division into dispatches, and the check of what they wrote. */
#include <sys/param.h>

#include "submit/internal.h"

/* 17 ms over the slowest PCIe link, one lane at 2.5 GT/s. */
#define DISPATCH_BYTES		(4U << 20)
#define SUBMISSION_DISPATCHES	8
/* Ten times the longest submission, and before amdgpu would reset the GPU. */
#define TIMEOUT_MS		8000
/* MI200 fetches 1 KiB beyond the running instruction, and faults if that is not mapped. */
#define PREFETCH_BYTES		1024
/* 2^32 divided by the golden ratio. Its multiples are far apart. */
#define SCATTER			0x9e3779b9U

/* Instructions that a wave runs once, and in each step. */
struct cost {
	unsigned int once, each_step;
};

/* What a program of shaders.s does. Its output is its sums if it has any, or else its data. */
struct program {
	struct cost valu, loads, stores;
	uint32_t (*output)(const struct aperf_load *load, const struct aperf_dispatch *dispatch,
			   uint32_t word);
};

/* The program's buffer and the CPU's. They are the same, unless the first is in VRAM. */
struct memory {
	struct aperf_buffer gpu, cpu;
};

struct aperf_load {
	unsigned int gpu;
	const struct program *program;
	const struct aperf_generation *generation;
	struct aperf_queue *queue;
	struct aperf_buffer code;
	struct memory data, sums;
	/* A step of one wave is the unit of work. */
	uint64_t steps;
	uint32_t step_bytes;		/* of data; 0 if there is none */
	uint32_t wave_sum_bytes;	/* 0 if there are no sums */
	uint32_t seed;
	struct aperf_load_totals totals;
	struct aperf_total events[APERF_MAX_TOTALS];
};

struct submission {
	struct aperf_dispatch dispatches[SUBMISSION_DISPATCHES];
	unsigned int count;
};

/* What there is to read. No word is zero, as a read that went astray would be. */
static uint32_t pattern(uint32_t word)
{
	uint32_t scattered = (word + 1) * SCATTER;

	return scattered ^ scattered >> 15;
}

static uint32_t alu_output(const struct aperf_load *load, const struct aperf_dispatch *dispatch,
			   uint32_t word)
{
	return dispatch->seed + dispatch->steps * APERF_STEP_ADDITIONS * (word * 4 + 1);
}

static uint32_t read_output(const struct aperf_load *load, const struct aperf_dispatch *dispatch,
			    uint32_t word)
{
	uint32_t lanes = load->generation->lanes, wave = word / lanes, lane = word % lanes;
	uint32_t at = (dispatch->data.address - load->data.gpu.address) / 4 +
		      (wave * APERF_WAVE_STEPS * load->step_bytes + lane * APERF_LANE_BYTES) / 4;
	uint32_t sum = dispatch->seed, last = 0;

	for (uint32_t step = 0; step < dispatch->steps; step++, at += load->step_bytes / 4) {
		last = pattern(at) + pattern(at + 1) + pattern(at + 2) + pattern(at + 3);
		sum += last;
	}
	return sum + last;
}

static uint32_t write_output(const struct aperf_load *load, const struct aperf_dispatch *dispatch,
			     uint32_t word)
{
	return dispatch->seed + word * 4;
}

static const struct program programs[APERF_NR_LOADS] = {
	[APERF_LOAD_ALU]   = { { 4, APERF_STEP_ADDITIONS }, { 0, 0 }, { 1, 0 }, alu_output },
	[APERF_LOAD_READ]  = { { 10, 5 }, { 1, 1 }, { 1, 0 }, read_output },
	[APERF_LOAD_WRITE] = { { 2, 5 }, { 0, 0 }, { 0, 1 }, write_output },
};

/* Takes the next steps after @done. What is too little for a whole wave gets a short one. */
static void plan(const struct aperf_load *load, uint64_t *done, struct submission *submission)
{
	uint64_t most = load->step_bytes ? DISPATCH_BYTES / load->step_bytes / APERF_WAVE_STEPS :
					   APERF_DISPATCH_WAVES;
	uint64_t sums = load->sums.gpu.address;

	for (submission->count = 0; submission->count < SUBMISSION_DISPATCHES && *done < load->steps;) {
		uint32_t steps = MIN(load->steps - *done, APERF_WAVE_STEPS);
		uint32_t waves = MIN((load->steps - *done) / steps, most);

		submission->dispatches[submission->count++] = (struct aperf_dispatch){
			.waves = waves,
			.steps = steps,
			.data = { load->data.gpu.address + *done * load->step_bytes,
				  waves * steps * load->step_bytes },
			.output = { sums, waves * load->wave_sum_bytes },
		};
		sums += (uint64_t)waves * load->wave_sum_bytes;
		*done += (uint64_t)waves * steps;
	}
}

static uint64_t instructions(const struct aperf_load *load, struct cost cost)
{
	return load->totals.waves * cost.once + load->steps * cost.each_step;
}

static void add_up(struct aperf_load *load, const struct amdgpu_perf_gpu *gpu)
{
	const struct program *program = load->program;
	struct aperf_load_totals *totals = &load->totals;
	uint64_t submissions = 0, bytes = load->steps * load->step_bytes;
	struct submission submission;

	for (uint64_t done = 0; done < load->steps; submissions++) {
		plan(load, &done, &submission);
		totals->dispatches += submission.count;
	}
	totals->valu_instructions = instructions(load, program->valu);
	totals->load_instructions = instructions(load, program->loads);
	totals->store_instructions = instructions(load, program->stores);
	totals->bytes_read = bytes * program->loads.each_step;
	totals->bytes_reread = totals->waves * load->step_bytes * program->loads.once;
	totals->bytes_written = bytes * program->stores.each_step +
				totals->waves * load->wave_sum_bytes;
	aperf_expect_events(totals, gpu, load->generation, submissions, load->events);
}

int aperf_load_check_options(const struct aperf_load_options *options)
{
	bool is_alu = options->kind == APERF_LOAD_ALU;

	if (options->kind >= APERF_NR_LOADS || options->ring >= APERF_NR_RING_KINDS)
		return aperf_fail(EINVAL, "there is no such load, or no such kind of ring");
	if (is_alu ? options->bytes : options->waves)
		return aperf_fail(EINVAL, "the size of the %s load is a number of %s",
				  aperf_load_name(options->kind), is_alu ? "waves" : "bytes");
	if (options->waves > APERF_MAX_WAVES)
		return aperf_fail(EINVAL, "a load has at most %llu waves", APERF_MAX_WAVES);
	if (options->bytes > APERF_MAX_BYTES || options->bytes % APERF_BYTES_STEP)
		return aperf_fail(EINVAL, "a load's bytes are a multiple of %llu, and at most %llu",
				  APERF_BYTES_STEP, APERF_MAX_BYTES);
	return 0;
}

static int choose_ring(struct aperf_load *load, enum aperf_ring_kind kind)
{
	if (kind == APERF_RING_ANY)
		kind = aperf_queue_has_ring(load->queue, APERF_RING_GRAPHICS) ? APERF_RING_GRAPHICS :
										APERF_RING_COMPUTE;
	if (!aperf_queue_has_ring(load->queue, kind))
		return aperf_fail(EOPNOTSUPP, "amdgpu offers no %s ring on GPU %u",
				  aperf_ring_name(kind), load->gpu);
	load->totals.ring = kind;
	return 0;
}

static void measure(struct aperf_load *load, const struct aperf_load_options *options)
{
	unsigned int lanes = load->generation->lanes;

	if (options->kind == APERF_LOAD_ALU) {
		load->steps = (options->waves ?: APERF_DEFAULT_WAVES) * APERF_WAVE_STEPS;
	} else {
		load->step_bytes = lanes * APERF_LANE_BYTES;
		load->steps = (options->bytes ?: APERF_DEFAULT_BYTES) / load->step_bytes;
	}
	load->wave_sum_bytes = load->program->stores.once * lanes * 4;
	load->totals.waves = howmany(load->steps, APERF_WAVE_STEPS);
}

static int allocate(struct aperf_load *load, uint64_t size, struct memory *memory)
{
	int error;

	if (!size)
		return 0;
	error = aperf_queue_allocate(load->queue, load->generation->needs_vram, size, &memory->gpu);
	memory->cpu = memory->gpu;
	if (error || memory->cpu.words)
		return error;
	return aperf_queue_allocate(load->queue, false, size, &memory->cpu);
}

/* From one buffer of a memory to the other, if there are two. */
static int copy(struct aperf_load *load, const struct aperf_buffer *to,
		const struct aperf_buffer *from, uint64_t at, uint64_t size)
{
	int error = 0;

	if (to->address == from->address)
		return 0;
	for (uint64_t end = at + size; !error && at < end; at += APERF_MAX_COPY)
		error = aperf_queue_copy(load->queue, to->address + at, from->address + at,
					 MIN(end - at, APERF_MAX_COPY)) ?:
			aperf_queue_wait(load->queue, TIMEOUT_MS);
	return error;
}

static int fill(struct aperf_load *load, const struct aperf_shader *shader)
{
	/* Every submission has the same place for its sums. */
	uint64_t waves = MIN(load->totals.waves, (uint64_t)SUBMISSION_DISPATCHES * APERF_DISPATCH_WAVES);
	int error = aperf_queue_allocate(load->queue, false, shader->size + PREFETCH_BYTES, &load->code) ?:
		    allocate(load, load->steps * load->step_bytes, &load->data) ?:
		    allocate(load, waves * load->wave_sum_bytes, &load->sums);

	if (error)
		return error;
	memcpy(load->code.words, shader->words, shader->size);
	for (uint32_t word = 0; word < load->totals.bytes_read / 4; word++)
		load->data.cpu.words[word] = pattern(word);
	return copy(load, &load->data.gpu, &load->data.cpu, 0, load->totals.bytes_read);
}

static int set_up(struct aperf_load *load, const struct amdgpu_perf_gpu *gpu,
		  const struct aperf_load_options *options)
{
	int error = aperf_queue_open(gpu, options->partition, &load->queue) ?:
		    choose_ring(load, options->ring);

	if (error)
		return error;
	/* Fresh VRAM may still hold the output of an earlier load. */
	load->seed = monotonic_ns() % NS_PER_S;
	load->program = &programs[options->kind];
	load->generation = aperf_generation(gpu->chip, load->queue);
	measure(load, options);
	add_up(load, gpu);
	return fill(load, &load->generation->shaders[options->kind]);
}

int aperf_load_open(const struct amdgpu_perf_gpu *gpu, const struct aperf_load_options *options,
		    struct aperf_load **load)
{
	int error = aperf_load_check_options(options);

	*load = NULL;
	if (error)
		return error;
	*load = calloc(1, sizeof(**load));
	if (!*load)
		return aperf_no_memory();
	(*load)->gpu = gpu->number;
	error = set_up(*load, gpu, options);
	if (error) {
		aperf_load_close(*load);
		*load = NULL;
	}
	return error;
}

const struct aperf_load_totals *aperf_load_totals(const struct aperf_load *load)
{
	return &load->totals;
}

/* Each submission sees to the window, as amdgpu may give each to another compute ring. */
static int submit(struct aperf_load *load, struct submission *submission,
		  enum aperf_window_action window)
{
	struct aperf_stream stream;

	aperf_stream_begin(&stream, load->totals.ring);
	aperf_dispatch_prepare(&stream, load->generation, load->code.address);
	if (window == APERF_WINDOW_OPENED)
		aperf_stream_open_window(&stream);
	else if (window == APERF_WINDOW_CLEARED)
		aperf_stream_enable_compute(&stream, false);
	for (unsigned int i = 0; i < submission->count; i++) {
		/* So that no earlier output passes for this one's. */
		load->seed += SCATTER;
		submission->dispatches[i].seed = load->seed;
		aperf_dispatch(&stream, load->generation, &submission->dispatches[i]);
	}
	if (window == APERF_WINDOW_OPENED)
		aperf_stream_enable_compute(&stream, false);
	return aperf_queue_submit(load->queue, &stream);
}

static int check(struct aperf_load *load, const struct aperf_dispatch *dispatch)
{
	const struct memory *memory = load->wave_sum_bytes ? &load->sums : &load->data;
	const struct aperf_range *range = load->wave_sum_bytes ? &dispatch->output : &dispatch->data;
	uint32_t at = range->address - memory->gpu.address;
	const uint32_t *found = memory->cpu.words + at / 4;
	int error = copy(load, &memory->cpu, &memory->gpu, at, range->size);

	for (uint32_t word = 0; !error && word < range->size / 4; word++) {
		uint32_t expected = load->program->output(load, dispatch, word);

		if (found[word] != expected)
			error = aperf_fail(EBADMSG,
					   "the %s load's output is wrong on GPU %u: word %u is %#x, not %#x; look for page faults in dmesg",
					   aperf_load_name(load->program - programs), load->gpu,
					   at / 4 + word, found[word], expected);
	}
	return error;
}

int aperf_load_run(struct aperf_load *load, enum aperf_window_action window)
{
	struct submission submission;
	int error = 0;

	for (uint64_t done = 0; !error && done < load->steps;) {
		plan(load, &done, &submission);
		error = submit(load, &submission, window) ?:
			aperf_queue_wait(load->queue, TIMEOUT_MS);
		for (unsigned int i = 0; !error && i < submission.count; i++)
			error = check(load, &submission.dispatches[i]);
	}
	return error;
}

void aperf_load_close(struct aperf_load *load)
{
	if (load)
		aperf_queue_close(load->queue);
	free(load);
}
