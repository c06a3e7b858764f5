// SPDX-License-Identifier: MIT
/* Finds GPUs in sysfs. */
#include <fcntl.h>
#include <stdarg.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>
#include <unistd.h>

#include "internal.h"

#define PMU_PATH	"%s/bus/event_source/devices/amdgpu%u"

int aperf_read(char *text, size_t size, const char *path_format, ...)
{
	char path[PATH_MAX];
	ssize_t length;
	va_list args;
	int fd, error;

	va_start(args, path_format);
	length = vsnprintf(path, sizeof(path), path_format, args);
	va_end(args);
	if ((size_t)length >= sizeof(path))
		return -ENAMETOOLONG;
	fd = open(path, O_RDONLY | O_CLOEXEC);
	length = fd < 0 ? -1 : read(fd, text, size - 1);
	error = errno;
	if (fd >= 0)
		close(fd);
	text[length < 0 ? 0 : length - (length && text[length - 1] == '\n')] = '\0';
	return length < 0 ? -error : 0;
}

int aperf_open_file(const struct amdgpu_perf_gpu *gpu, const char *name)
{
	char path[2 * PATH_MAX];
	int fd;

	snprintf(path, sizeof(path), "%s/%s", gpu->path, name);
	fd = open(path, O_RDONLY | O_CLOEXEC);
	return fd < 0 ? aperf_fail_errno(path) : fd;
}

int aperf_read_number(int fd, const char *name, uint64_t *value)
{
	char text[32] = "";

	if (pread(fd, text, sizeof(text) - 1, 0) < 0)
		return aperf_fail_errno(name);
	*value = strtoull(text, NULL, 10);
	return 0;
}

/* The module numbers its PMUs without gaps, and keeps them until it is unloaded. */
int amdgpu_perf_gpu_count(void)
{
	char text[32];
	int count = 0;

	while (!aperf_read(text, sizeof(text), PMU_PATH "/type", sysfs(), count))
		count++;
	if (count)
		return count;
	if (aperf_read(text, sizeof(text), "%s/module/amdgpu_perf/initstate", sysfs()))
		return aperf_fail(ENODEV,
				  "the module amdgpu_perf is not loaded: run amdgpu-perf load as root");
	return aperf_fail(ENODEV, "the module amdgpu_perf has found no GPU that it supports: see dmesg");
}

static int create(unsigned int number, const struct gpmu_chip *chip, struct amdgpu_perf_gpu **gpu)
{
	*gpu = calloc(1, sizeof(**gpu));
	if (!*gpu)
		return aperf_fail(ENOMEM, "out of memory");
	(*gpu)->number = number;
	(*gpu)->chip = chip;
	(*gpu)->variant = aperf_variant(chip);
	/* No PMU has this type, so that an assumed GPU's events cannot open as another's. */
	(*gpu)->type = INT_MAX;
	return 0;
}

static int absent(unsigned int number)
{
	int count = amdgpu_perf_gpu_count();

	if (count < 0)
		return count;
	if (count == 1)
		return aperf_fail(ENODEV, "there is no GPU %u: the only one is 0", number);
	return aperf_fail(ENODEV, "there is no GPU %u: they are numbered 0 to %d", number, count - 1);
}

static bool is_bound(const char *path)
{
	char format[32];

	return aperf_read(format, sizeof(format), "%s/format/selector", path) != -ENOENT;
}

int amdgpu_perf_gpu_open(unsigned int number, struct amdgpu_perf_gpu **gpu)
{
	char path[PATH_MAX], type[16], name[32], address[sizeof((*gpu)->pci_address)];
	const struct gpmu_chip *chip;
	int error;

	*gpu = NULL;
	snprintf(path, sizeof(path), PMU_PATH, sysfs(), number);
	error = aperf_read(type, sizeof(type), "%s/type", path);
	if (error == -ENOENT)
		return absent(number);
	error = error ?: aperf_read(name, sizeof(name), "%s/chip", path) ?:
		aperf_read(address, sizeof(address), "%s/pci_address", path);
	if (error) {
		errno = -error;
		return aperf_fail_errno(path);
	}
	if (!is_bound(path))
		return aperf_fail(ENXIO, "amdgpu is not bound to GPU %u (%s)", number, address);
	chip = gpmu_chip_named(name);
	if (!chip)
		return aperf_fail(ENOTSUP, "GPU %u is a %s, which is newer than this library",
				  number, name);

	error = create(number, chip, gpu);
	if (error)
		return error;
	(*gpu)->type = strtoul(type, NULL, 10);
	memcpy((*gpu)->pci_address, address, sizeof(address));
	memcpy((*gpu)->path, path, sizeof(path));
	return 0;
}

int amdgpu_perf_gpu_assume(unsigned int number, const char *name, struct amdgpu_perf_gpu **gpu)
{
	const struct gpmu_chip *chip = gpmu_chip_named(name);

	*gpu = NULL;
	if (chip)
		return create(number, chip, gpu);
	aperf_say("there is no chip '%.32s'; the chips are", name);
	for (unsigned int n = 0; gpmu_chip_at(n); n++)
		aperf_add(" %s", gpmu_chip_at(n)->name);
	return -ENOENT;
}

void amdgpu_perf_gpu_close(struct amdgpu_perf_gpu *gpu)
{
	free(gpu);
}

unsigned int amdgpu_perf_gpu_number(const struct amdgpu_perf_gpu *gpu)
{
	return gpu->number;
}

const char *amdgpu_perf_gpu_chip(const struct amdgpu_perf_gpu *gpu)
{
	return gpu->chip->name;
}

const char *amdgpu_perf_gpu_pci_address(const struct amdgpu_perf_gpu *gpu)
{
	return gpu->pci_address;
}

const char *amdgpu_perf_gpu_path(const struct amdgpu_perf_gpu *gpu)
{
	return gpu->path;
}

int amdgpu_perf_gpu_is_bound(const struct amdgpu_perf_gpu *gpu)
{
	return *gpu->path && is_bound(gpu->path);
}

int aperf_real(const struct amdgpu_perf_gpu *gpu)
{
	if (!*gpu->path)
		return aperf_fail(ENODEV, "GPU %u is only assumed, and cannot count", gpu->number);
	return 0;
}

const char *amdgpu_perf_chip_name(unsigned int index)
{
	const struct gpmu_chip *chip = gpmu_chip_at(index);

	return chip ? chip->name : NULL;
}

#define BLOCK_NAME(id, NAME, name) \
	[id] = #name,

const char *amdgpu_perf_block_name(unsigned int block)
{
	static const char *const names[] = { AMDGPU_PERF_BLOCKS(BLOCK_NAME) };

	return block < ARRAY_SIZE(names) ? names[block] : NULL;
}

unsigned int amdgpu_perf_block_counters(const struct amdgpu_perf_gpu *gpu, unsigned int block)
{
	return gpmu_block_counters(gpu->chip, block);
}

int amdgpu_perf_event_is_windowed(const struct amdgpu_perf_gpu *gpu,
				  const struct perf_event_attr *attr)
{
	return gpmu_selector_windowed(gpu->chip, FIELD_OF(AMDGPU_PERF_BLOCK, attr->config),
				      FIELD_OF(AMDGPU_PERF_SELECTOR, attr->config));
}
