// SPDX-License-Identifier: MIT
/*
 * A client of libdrm_amdgpu that submits what it is told: drm-client NODE STEP...
 * Each step is one argument, and buffers are numbered from 0.
 *
 *   buffer BYTES FLAGS		the flags are r, w and x, v for VRAM and h for a high address
 *   put BUFFER DWORD WORD...	a word is a number, or BUFFER:SHIFT:ADDEND for part of an address
 *   ramp BUFFER		each dword gets its own number
 *   submit IP RING BUFFER DWORDS
 *   wait MILLISECONDS		prints "timeout" if the last submission is not done by then
 *   print BUFFER DWORD COUNT
 *   system COMMAND
 */
#include <amdgpu.h>
#include <amdgpu_drm.h>
#include <err.h>
#include <fcntl.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>

#define MAX_BUFFERS	64
#define HUGE_PAGE	(2U << 20)
#define ADDRESS_MASK	((1ULL << 48) - 1)

static amdgpu_device_handle device;
static struct amdgpu_cs_fence fence;

static amdgpu_bo_handle handles[MAX_BUFFERS];
static struct buffer {
	uint64_t address, size;
	uint32_t *words;
} buffers[MAX_BUFFERS];
static unsigned int nr_buffers;

/* The user fence, which the kernel's ring writes after each submission. */
static amdgpu_bo_handle fence_handle;
static uint64_t *fence_value;

static void check(int status, const char *call)
{
	if (status)
		errx(1, "%s: %s", call, strerror(abs(status)));
}

#define CHECK(function, ...)	check(function(__VA_ARGS__), #function)

static uint64_t number(char **text)
{
	return strtoull(*text, text, 0);
}

static struct buffer *buffer_at(uint64_t n)
{
	if (n >= nr_buffers)
		errx(2, "no such buffer");
	return &buffers[n];
}

static uint64_t flag(const char *flags, char letter, uint64_t value)
{
	return strchr(flags, letter) ? value : 0;
}

static void *allocate(struct amdgpu_bo_alloc_request *request, amdgpu_bo_handle *handle)
{
	void *mapping;

	CHECK(amdgpu_bo_alloc, device, request, handle);
	CHECK(amdgpu_bo_cpu_map, *handle, &mapping);
	return mapping;
}

static void new_buffer(char *text)
{
	struct buffer *buffer = &buffers[nr_buffers];
	uint64_t size = number(&text);
	struct amdgpu_bo_alloc_request request = {
		size, size % HUGE_PAGE ? 4096 : HUGE_PAGE,
		flag(text, 'v', AMDGPU_GEM_DOMAIN_VRAM) ?: AMDGPU_GEM_DOMAIN_GTT,
		flag(text, 'v', AMDGPU_GEM_CREATE_VRAM_CLEARED),
	};
	amdgpu_va_handle range;

	if (nr_buffers == MAX_BUFFERS)
		errx(2, "too many buffers");
	buffer->size = size;
	buffer->words = allocate(&request, &handles[nr_buffers]);
	CHECK(amdgpu_va_range_alloc, device, amdgpu_gpu_va_range_general, size,
	      request.phys_alignment, 0, &buffer->address, &range,
	      flag(text, 'h', AMDGPU_VA_RANGE_HIGH));
	CHECK(amdgpu_bo_va_op_raw, device, handles[nr_buffers++], 0, size, buffer->address,
	      flag(text, 'r', AMDGPU_VM_PAGE_READABLE) | flag(text, 'w', AMDGPU_VM_PAGE_WRITEABLE) |
	      flag(text, 'x', AMDGPU_VM_PAGE_EXECUTABLE), AMDGPU_VA_OP_MAP);
}

static void put(char *text)
{
	const struct buffer *buffer = buffer_at(number(&text));

	for (uint64_t at = number(&text); *text == ' '; at++) {
		uint64_t word = number(&text);

		if (*text == ':') {
			text++;
			word = (buffer_at(word)->address & ADDRESS_MASK) >> number(&text);
			text++;
			word += number(&text);
		}
		buffer->words[at] = word;
	}
}

static void ramp(char *text)
{
	const struct buffer *buffer = buffer_at(number(&text));

	for (uint32_t i = 0; i < buffer->size / 4; i++)
		buffer->words[i] = i;
}

static void submit(char *text)
{
	struct amdgpu_cs_ib_info ib = {};
	struct amdgpu_cs_request request = {
		.number_of_ibs = 1, .ibs = &ib, .fence_info = { fence_handle },
	};

	fence.ip_type = request.ip_type = number(&text);
	fence.ring = request.ring = number(&text);
	ib.ib_mc_address = buffer_at(number(&text))->address;
	ib.size = number(&text);
	CHECK(amdgpu_bo_list_create, device, nr_buffers, handles, NULL, &request.resources);
	CHECK(amdgpu_cs_submit, fence.context, 0, &request, 1);
	CHECK(amdgpu_bo_list_destroy, request.resources);
	fence.fence = request.seq_no;
}

static void await(char *text)
{
	uint32_t done;

	CHECK(amdgpu_cs_query_fence_status, &fence, number(&text) * 1000000, 0, &done);
	if (!done)
		puts("timeout");
	else if (*fence_value != fence.fence)
		errx(1, "the user fence was not written");
}

static void print(char *text)
{
	const uint32_t *words = buffer_at(number(&text))->words;

	words += number(&text);
	for (uint64_t count = number(&text); count; count--)
		printf("%u\n", *words++);
}

static void shell(char *text)
{
	fflush(stdout);
	if (system(text))
		errx(1, "'%s' failed", text);
}

static const struct step {
	const char *name;
	void (*run)(char *text);
} steps[] = {
	{ "buffer", new_buffer }, { "put", put }, { "ramp", ramp }, { "submit", submit },
	{ "wait", await }, { "print", print }, { "system", shell }, {}
};

static void run(char *text)
{
	const struct step *step = steps;
	const char *name = strsep(&text, " ");

	while (step->name && strcmp(name, step->name) != 0)
		step++;
	if (!step->name || !text)
		errx(2, "no step '%s'", name);
	step->run(text);
}

int main(int argc, char **argv)
{
	struct amdgpu_bo_alloc_request page = { 4096, 4096, AMDGPU_GEM_DOMAIN_GTT };
	uint32_t major, minor;
	int fd;

	if (argc < 2)
		errx(2, "usage: drm-client NODE STEP...");
	fd = open(argv[1], O_RDWR);
	if (fd < 0)
		err(1, "%s", argv[1]);
	CHECK(amdgpu_device_initialize, fd, &major, &minor, &device);
	CHECK(amdgpu_cs_ctx_create, device, &fence.context);
	fence_value = allocate(&page, &fence_handle);
	for (int i = 2; i < argc; i++)
		run(argv[i]);
	return 0;
}
