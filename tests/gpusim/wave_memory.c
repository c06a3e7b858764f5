// SPDX-License-Identifier: MIT
/*
 * Buffer loads and stores. The descriptor's fields and its bounds are as Mesa's
 * ac_build_buffer_descriptor() describes them. As on silicon, an access out of
 * bounds is no fault: a load gives 0, and a store is dropped.
 */
#include <inttypes.h>
#include <sys/param.h>

#include "wave.h"

#define SELECT_XYZW	0xfac
#define CORRUPTION	0x00010000U

/* OOB_SELECT, from gfx10 on */
enum bounds { INDEX_AND_OFFSET, INDEX_ONLY, NOT_EMPTY, BYTES };

struct buffer {
	uint64_t base;
	uint32_t stride, records;
	enum bounds bounds;
};

/* One instruction's way to memory. Lanes that share a page or a request share the work. */
struct path {
	struct program *program;
	bool write;
	uint64_t page;
	uint8_t *mapping;	/* of that page */
	unsigned int request_bytes, nr_requests;
	uint64_t requests[MAX_LANES * 2];
};

/* Four components of 32 bits, which pass unchanged. */
static bool is_plain_format(enum generation generation, uint32_t format)
{
	if (generation < GFX10_1)
		return format >> 3 == 14;
	return format - (generation < GFX11 ? 75 : 61) < 3;
}

/* Returns NULL, or what is wrong with the descriptor. */
static const char *read_descriptor(enum generation generation, const uint32_t *words,
				   bool formatted, struct buffer *buffer)
{
	uint32_t format = field(words[3], generation < GFX11 ? 18 : 17, 12);

	*buffer = (struct buffer){
		pair(words[0], field(words[1], 15, 0)), field(words[1], 29, 16), words[2],
		field(words[3], 29, 28),
	};
	if (generation < GFX10_1)
		buffer->bounds = buffer->stride && generation != GFX8 ? INDEX_ONLY : BYTES;
	/* Without a format, the buffer is unbound. */
	if (!(generation < GFX10_1 ? format >> 3 : format))
		buffer->records = 0;

	if (field(words[3], 31, 30))
		return "is not a buffer's";
	if (field(words[1], 31, generation < GFX11 ? 31 : 30) || field(words[3], 23, 23))
		return "swizzles or adds the lane's number, which the model does not";
	if (formatted && (!is_plain_format(generation, format) ||
			  field(words[3], 11, 0) != SELECT_XYZW))
		return "has a format that the model does not know";
	return NULL;
}

static bool in_bounds(const struct buffer *buffer, uint32_t index, uint64_t offset,
		      uint32_t scalar_offset)
{
	switch (buffer->bounds) {
	case INDEX_AND_OFFSET:
		return index < buffer->records && offset < buffer->stride;
	case INDEX_ONLY:
		return index < buffer->records;
	case NOT_EMPTY:
		return buffer->records;
	default:
		return (uint64_t)index * buffer->stride + offset + scalar_offset + 4 <=
		       buffer->records;
	}
}

static void request(struct path *path, uint64_t address)
{
	struct program *program = path->program;

	address &= ~(path->request_bytes - 1ULL);
	for (unsigned int i = path->nr_requests; i--;)
		if (path->requests[i] == address)
			return;
	path->requests[path->nr_requests++] = address;
	l2_request(&program->vm, program->proc->xcc, address, path->write, &program->counts.l2);
}

/* Returns NULL, or why the address cannot be reached. */
static const char *move(struct path *path, uint64_t address, uint32_t *value)
{
	const struct vm *vm = &path->program->vm;
	uint64_t page = address & ~(PAGE_BYTES - 1ULL);
	const char *reason = NULL;
	uint32_t *dword;

	if (address % 4)
		return "is unaligned";
	if (!path->mapping || path->page != page)
		path->mapping = vm_translate(vm, page, path->write ? WRITE : READ, &reason);
	if (!path->mapping)
		return reason;
	path->page = page;
	dword = (uint32_t *)&path->mapping[address - page];
	if (path->write)
		*dword = *value ^ (vm->gpu->engines.fault == CORRUPT ? CORRUPTION : 0);
	else
		*value = *dword;
	request(path, address);
	return NULL;
}

static void access_lane(struct path *path, struct wave *wave, const struct instruction *in,
			const struct buffer *buffer, unsigned int lane)
{
	unsigned int first = in->sources[0].number - VGPR0;
	uint32_t index = in->indexed ? wave->vgprs[first][lane] : 0;
	uint32_t offset = (in->offset ? wave->vgprs[first + in->indexed][lane] : 0) + in->immediate;
	uint32_t scalar_offset = wave_scalar(wave, in->sources[2]);
	uint64_t start = buffer->base + (uint64_t)index * buffer->stride + offset + scalar_offset;

	for (uint64_t i = 0; i < in->dwords; i++) {
		uint32_t *value = &wave->vgprs[in->target - VGPR0 + i][lane];
		uint64_t address = (start + 4 * i) & ADDRESS_MASK;
		const char *reason = NULL;

		if (in_bounds(buffer, index, offset + 4 * i, scalar_offset))
			reason = move(path, address, value);
		else if (!path->write)
			*value = 0;
		if (reason)
			wave_refuse(path->program, wave, in, "%s %#" PRIx64 ", which %s",
				    path->write ? "writes" : "reads", address, reason);
	}
}

/* Up to CDNA one counter has loads and stores. When it is full, the wave waits by itself. */
static void note_issue(enum generation generation, struct wave *wave, const struct instruction *in)
{
	uint64_t capacity = generation < GFX9 ? 15 : 63;

	if (in->operation == LOAD || generation < GFX10_1)
		wave->issued++;
	if (wave->issued > capacity)
		wave->completed = MAX(wave->completed, wave->issued - capacity);
	for (unsigned int i = 0; in->operation == LOAD && i < in->dwords; i++)
		wave->loaded_by[in->target - VGPR0 + i] = wave->issued;
}

void wave_access(struct program *program, struct wave *wave, const struct instruction *in)
{
	const struct chip *chip = program->vm.gpu->chip;
	bool write = in->operation == STORE;
	struct path path = { program, write, .request_bytes = l2_request_bytes(chip, write) };
	uint64_t exec = wave_exec(program, wave);
	struct buffer buffer;
	const char *error = read_descriptor(chip->generation, &wave->scalars[in->sources[1].number],
					    in->formatted, &buffer);

	if (error)
		wave_refuse(program, wave, in, "has a descriptor that %s", error);
	for (uint64_t left = exec; left && wave->running; left &= left - 1)
		access_lane(&path, wave, in, &buffer, __builtin_ctzll(left));
	note_issue(chip->generation, wave, in);

	program->counts.accesses[write]++;
	program->counts.lanes[write] += __builtin_popcountll(exec);
	program->counts.requests[write] += path.nr_requests;
}
