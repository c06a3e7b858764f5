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

struct aperf_health {
	int count;
	struct file files[];
};

static int visible(const struct dirent *entry)
{
	return entry->d_name[0] != '.';
}

static int open_files(struct aperf_health *health, const char *directory, struct dirent **entries,
		      int count)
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

/* Close @health even after a failure. */
int aperf_health_open(const char *pmu_path, struct aperf_health **health)
{
	char directory[PATH_MAX + 8];
	struct dirent **entries;
	int count, error;

	snprintf(directory, sizeof(directory), "%s/health", pmu_path);
	count = scandir(directory, &entries, visible, alphasort);
	if (count < 0)
		return aperf_fail_errno(directory);
	*health = calloc(1, sizeof(**health) + count * sizeof(struct file));
	error = *health ? open_files(*health, directory, entries, count) :
			  aperf_fail(ENOMEM, "out of memory");
	while (count)
		free(entries[--count]);
	free(entries);
	return error;
}

void aperf_health_close(struct aperf_health *health)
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

int aperf_health_before(struct aperf_health *health)
{
	int error = 0;

	for (struct file *f = health->files; !error && f < health->files + health->count; f++) {
		f->before_previous = f->before;
		error = read_file(f, &f->before);
	}
	return error;
}

int aperf_health_after(struct aperf_health *health)
{
	int error = 0, moved = 0;

	for (struct file *f = health->files; !error && f < health->files + health->count; f++) {
		error = read_file(f, &f->after);
		moved += f->after != f->before_previous;
	}
	return error ?: moved;
}

void aperf_health_add_moved(const struct aperf_health *health)
{
	for (const struct file *f = health->files; f < health->files + health->count; f++)
		if (f->after != f->before_previous)
			aperf_add(" %s +%" PRIu64, f->name, f->after - f->before_previous);
}
