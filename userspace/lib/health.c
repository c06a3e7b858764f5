// SPDX-License-Identifier: MIT
/*
 * An interval's counts are exact if no file in health/ moved from before its
 * first reading until after its last. Later modules have more files, so all
 * that are there are read.
 */
#include <dirent.h>
#include <fcntl.h>
#include <inttypes.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>
#include <unistd.h>

#include "internal.h"

struct file {
	char name[NAME_MAX + 1];
	int fd;
	uint64_t before_previous, before, after;	/* readings of the counters */
};

struct amdgpu_perf_health {
	int count;
	struct file files[];
};

static int visible(const struct dirent *entry)
{
	return entry->d_name[0] != '.';
}

static int open_files(struct amdgpu_perf_health *health, const char *directory,
		      struct dirent **entries, int count)
{
	char path[PATH_MAX + NAME_MAX + 16];

	for (; health->count < count; health->count++) {
		struct file *file = &health->files[health->count];

		snprintf(file->name, sizeof(file->name), "%s", entries[health->count]->d_name);
		snprintf(path, sizeof(path), "%s/%s", directory, file->name);
		file->fd = open(path, O_RDONLY | O_CLOEXEC);
		if (file->fd < 0)
			return aperf_fail_errno(path);
	}
	return 0;
}

int amdgpu_perf_health_open(const struct amdgpu_perf_gpu *gpu, struct amdgpu_perf_health **health)
{
	char directory[PATH_MAX + 8];
	struct dirent **entries;
	int count, error = aperf_real(gpu);

	*health = NULL;
	if (error)
		return error;
	snprintf(directory, sizeof(directory), "%s/health", gpu->path);
	count = scandir(directory, &entries, visible, alphasort);
	if (count < 0)
		return aperf_fail_errno(directory);
	*health = calloc(1, sizeof(**health) + count * sizeof(struct file));
	error = *health ? open_files(*health, directory, entries, count) :
			  aperf_fail(ENOMEM, "out of memory");
	while (count)
		free(entries[--count]);
	free(entries);
	if (error) {
		amdgpu_perf_health_close(*health);
		*health = NULL;
	}
	return error;
}

void amdgpu_perf_health_close(struct amdgpu_perf_health *health)
{
	for (int i = 0; health && i < health->count; i++)
		close(health->files[i].fd);
	free(health);
}

static int read_file(const struct file *file, uint64_t *value)
{
	char text[32] = "";

	if (pread(file->fd, text, sizeof(text) - 1, 0) < 0)
		return aperf_fail_errno(file->name);
	*value = strtoull(text, NULL, 10);
	return 0;
}

const char *amdgpu_perf_health_name(const struct amdgpu_perf_health *health, unsigned int index)
{
	return index < (unsigned int)health->count ? health->files[index].name : NULL;
}

int amdgpu_perf_health_read(const struct amdgpu_perf_health *health, unsigned int index,
			    uint64_t *value)
{
	if (!amdgpu_perf_health_name(health, index))
		return aperf_fail(EINVAL, "health/ has no file number %u", index);
	return read_file(&health->files[index], value);
}

int aperf_health_before(struct amdgpu_perf_health *health)
{
	int error = 0;

	for (struct file *f = health->files; !error && f < health->files + health->count; f++) {
		f->before_previous = f->before;
		error = read_file(f, &f->before);
	}
	return error;
}

int aperf_health_after(struct amdgpu_perf_health *health)
{
	int error = 0, moved = 0;

	for (struct file *f = health->files; !error && f < health->files + health->count; f++) {
		error = read_file(f, &f->after);
		moved += f->after != f->before_previous;
	}
	return error ?: moved;
}

void aperf_health_add_moved(const struct amdgpu_perf_health *health)
{
	for (const struct file *f = health->files; f < health->files + health->count; f++)
		if (f->after != f->before_previous)
			aperf_add(" %s +%" PRIu64, f->name, f->after - f->before_previous);
}
