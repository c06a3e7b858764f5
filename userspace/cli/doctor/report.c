// SPDX-License-Identifier: MIT
#include <err.h>
#include <fcntl.h>
#include <stdarg.h>
#include <unistd.h>

#include "report.h"
#include "text.h"

/* It grows if a member goes or changes its meaning, and not for a new one. */
#define FORMAT	1

static json_t *document;
static const char *section;
static int failures;
/* Standard output, while it is kept for the document; else -1. */
static int json_fd = -1;

static void keep_output(void)
{
	json_fd = fcntl(STDOUT_FILENO, F_DUPFD_CLOEXEC, STDERR_FILENO + 1);
	if (json_fd < 0 || dup2(STDERR_FILENO, STDOUT_FILENO) < 0)
		err(EXIT_FAILURE, "cannot write the output");
}

static void show(const char *key, const json_t *part)
{
	if (json_fd < 0)
		text_print(key, part);
}

void report_open(bool json, json_t *versions)
{
	if (json)
		keep_output();
	document = allocated(json_pack("{s:i s:o s:[] s:[]}", "format", FORMAT, "versions", versions,
				       "checks", "gpus"));
	show("versions", versions);
}

int report_close(void)
{
	json_object_set_new(document, "failures", json_integer(failures));
	show("failures", json_object_get(document, "failures"));
	if (json_fd >= 0) {
		dup2(json_fd, STDOUT_FILENO);
		json_dumpf(document, stdout, JSON_INDENT(2) | JSON_REAL_PRECISION(6));
		putchar('\n');
	}
	json_decref(document);
	return failures ? EXIT_FAILURE : EXIT_SUCCESS;
}

void report_section(const char *heading)
{
	section = heading;
	if (json_fd < 0)
		text_heading(heading);
}

static void add_check(const struct amdgpu_perf_gpu *gpu, const char *verdict, const char *remedy,
		      const char *format, va_list args)
{
	json_t *check = allocated(json_pack("{s:s s:o* s:s s:o s:s*}", "section", section,
					    "gpu", gpu ? json_integer(amdgpu_perf_gpu_number(gpu)) : NULL,
					    "verdict", verdict, "text", json_vsprintf(format, args),
					    "remedy", remedy));

	json_array_append_new(json_object_get(document, "checks"), check);
	show("check", check);
}

void pass(const struct amdgpu_perf_gpu *gpu, const char *format, ...)
{
	va_list args;

	va_start(args, format);
	add_check(gpu, "ok", NULL, format, args);
	va_end(args);
}

void note(const struct amdgpu_perf_gpu *gpu, const char *format, ...)
{
	va_list args;

	va_start(args, format);
	add_check(gpu, "note", NULL, format, args);
	va_end(args);
}

void advise(const struct amdgpu_perf_gpu *gpu, const char *remedy, const char *format, ...)
{
	va_list args;

	va_start(args, format);
	add_check(gpu, "note", remedy, format, args);
	va_end(args);
}

void fail(const struct amdgpu_perf_gpu *gpu, const char *remedy, const char *format, ...)
{
	va_list args;

	failures++;
	va_start(args, format);
	add_check(gpu, "fail", remedy, format, args);
	va_end(args);
}

static json_t *part_of(const struct amdgpu_perf_gpu *gpu)
{
	json_t *gpus = json_object_get(document, "gpus"), *part;
	unsigned int number = amdgpu_perf_gpu_number(gpu);
	size_t i;

	json_array_foreach(gpus, i, part)
		if (json_integer_value(json_object_get(part, "gpu")) == number)
			return part;
	part = allocated(json_pack("{s:i}", "gpu", number));
	json_array_append_new(gpus, part);
	return part;
}

void report_set(const struct amdgpu_perf_gpu *gpu, const char *key, json_t *value)
{
	json_t *part = part_of(gpu);

	json_object_set_new(part, key, allocated(value));
	show(key, part);
}

void list_block(char list[BLOCK_LIST_SIZE], unsigned int block)
{
	size_t length = strlen(list);

	snprintf(list + length, BLOCK_LIST_SIZE - length, " %s", amdgpu_perf_block_name(block));
}

const char *last_error(const struct amdgpu_perf_gpu *gpu)
{
	static char text[1024];
	char address[64], *found;
	int length = snprintf(address, sizeof(address), " (%s)", amdgpu_perf_gpu_pci_address(gpu));

	snprintf(text, sizeof(text), "%s", amdgpu_perf_error());
	found = strstr(text, address);
	if (found)
		memmove(found, found + length, strlen(found + length) + 1);
	return printable(text);
}
