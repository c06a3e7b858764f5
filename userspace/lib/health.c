// SPDX-License-Identifier: MIT
/*
 * An interval's counts are exact if no file in health/ moved from before its
 * first reading until after its last. Later modules have more files, so all
 * that are there are read.
 *
 * A closed window is different. It spoils only one block's counts, and the module
 * finds it during a reading, for the time up to then. And only samples and context
 * switches are throttled, never a read().
 */
#include <dirent.h>
#include <inttypes.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>
#include <unistd.h>

#include "internal.h"

#define CLOSED_WINDOW	"closed_window"

struct file {
	char name[NAME_MAX + 1];
	int fd;
	bool of_block;		/* it is in closed_windows/ */
	uint64_t before_previous, before, after;	/* readings of the counters */
};

struct amdgpu_perf_health {
	int count;
	struct file files[];	/* with room for one more for each block */
};

static int visible(const struct dirent *entry)
{
	return entry->d_name[0] != '.';
}

static int add_file(struct amdgpu_perf_health *health, int fd, const char *name)
{
	struct file *file = &health->files[health->count];

	if (fd < 0)
		return fd;
	file->fd = fd;
	snprintf(file->name, sizeof(file->name), "%s", name);
	health->count++;
	return 0;
}

static int open_files(struct amdgpu_perf_health *health, const struct amdgpu_perf_gpu *gpu,
		      struct dirent **entries, int count)
{
	char name[NAME_MAX + 8];
	int error = 0;

	for (int i = 0; !error && i < count; i++) {
		snprintf(name, sizeof(name), "health/%s", entries[i]->d_name);
		error = add_file(health, aperf_open_file(gpu, name), entries[i]->d_name);
	}
	return error;
}

static int open_closures(const struct amdgpu_perf_gpu *gpu, unsigned int block)
{
	char name[32];

	snprintf(name, sizeof(name), "closed_windows/%s", amdgpu_perf_block_name(block) ?: "?");
	return aperf_real(gpu) ?: aperf_open_file(gpu, name);
}

int amdgpu_perf_block_closures(const struct amdgpu_perf_gpu *gpu, unsigned int block,
			       uint64_t *closures)
{
	int fd = open_closures(gpu, block);
	int error = fd < 0 ? fd : aperf_read_number(fd, CLOSED_WINDOW, closures);

	if (fd >= 0)
		close(fd);
	return error;
}

int aperf_health_watch_window(struct amdgpu_perf_health *health, const struct amdgpu_perf_gpu *gpu,
			      unsigned int block)
{
	char name[32];
	int error;

	snprintf(name, sizeof(name), CLOSED_WINDOW " of %s", amdgpu_perf_block_name(block));
	error = add_file(health, open_closures(gpu, block), name);
	if (!error)
		health->files[health->count - 1].of_block = true;
	return error;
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
	*health = calloc(1, sizeof(**health) + (count + GPMU_NR_BLOCKS) * sizeof(struct file));
	error = *health ? open_files(*health, gpu, entries, count) :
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
	return aperf_read_number(file->fd, file->name, value);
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
		f->before_previous = f->of_block ? f->after : f->before;
		if (!f->of_block)
			error = read_file(f, &f->before);
	}
	return error;
}

static uint64_t movement(const struct file *file)
{
	if (!strcmp(file->name, CLOSED_WINDOW) || !strcmp(file->name, "throttled"))
		return 0;
	return file->after - file->before_previous;
}

int aperf_health_after(struct amdgpu_perf_health *health)
{
	int error = 0, moved = 0;

	for (struct file *f = health->files; !error && f < health->files + health->count; f++) {
		error = read_file(f, &f->after);
		moved += !!movement(f);
	}
	return error ?: moved;
}

bool aperf_health_found_closed(const struct amdgpu_perf_health *health)
{
	for (const struct file *f = health->files; f < health->files + health->count; f++)
		if (f->of_block && movement(f))
			return true;
	return false;
}

void aperf_health_add_moved(const struct amdgpu_perf_health *health)
{
	for (const struct file *f = health->files; f < health->files + health->count; f++)
		if (movement(f))
			aperf_add(" %s +%" PRIu64, f->name, movement(f));
}
