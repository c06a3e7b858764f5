// SPDX-License-Identifier: MIT
/* The PMU's health/ and closed_windows/. Later modules have more files, so all are taken. */
#include <dirent.h>
#include <stdio.h>
#include <unistd.h>

#include "gpu/gpu.h"

struct amdgpu_perf_health {
	unsigned int count;
	struct {
		struct dirent *entry;
		int fd;
	} files[];
};

static int visible(const struct dirent *entry)
{
	return entry->d_name[0] != '.';
}

int amdgpu_perf_health_open(const struct amdgpu_perf_gpu *gpu, struct amdgpu_perf_health **result)
{
	struct amdgpu_perf_health *health;
	int count, error = aperf_real(gpu);
	struct dirent **entries;
	char path[PATH_MAX + 8];

	*result = NULL;
	if (error)
		return error;
	snprintf(path, sizeof(path), "%s/health", gpu->path);
	count = scandir(path, &entries, visible, alphasort);
	if (count < 0)
		return aperf_fail_errno("%s", path);
	health = calloc(1, sizeof(*health) + count * sizeof(*health->files));
	error = health ? 0 : aperf_no_memory();
	for (int i = 0; i < count; i++) {
		int fd;

		snprintf(path, sizeof(path), "health/%s", entries[i]->d_name);
		fd = error ?: aperf_pmu_file_open(gpu, path);
		if (fd < 0) {
			error = fd;
			free(entries[i]);
			continue;
		}
		health->files[health->count].entry = entries[i];
		health->files[health->count++].fd = fd;
	}
	free(entries);
	if (error)
		amdgpu_perf_health_close(health);
	else
		*result = health;
	return error;
}

void amdgpu_perf_health_close(struct amdgpu_perf_health *health)
{
	for (unsigned int i = 0; health && i < health->count; i++) {
		close(health->files[i].fd);
		free(health->files[i].entry);
	}
	free(health);
}

const char *amdgpu_perf_health_name(const struct amdgpu_perf_health *health, unsigned int index)
{
	return index < health->count ? health->files[index].entry->d_name : NULL;
}

int amdgpu_perf_health_read(const struct amdgpu_perf_health *health, unsigned int index,
			    uint64_t *value)
{
	const char *name = amdgpu_perf_health_name(health, index);

	if (!name)
		return aperf_fail(EINVAL, "health/ has no file number %u", index);
	return aperf_pmu_file_read(health->files[index].fd, name, value);
}

int amdgpu_perf_block_closures(const struct amdgpu_perf_gpu *gpu, unsigned int block,
			       uint64_t *closures)
{
	char file[32];
	int fd, error;

	snprintf(file, sizeof(file), "closed_windows/%s", amdgpu_perf_block_name(block) ?: "?");
	fd = aperf_real(gpu) ?: aperf_pmu_file_open(gpu, file);
	if (fd < 0)
		return fd;
	error = aperf_pmu_file_read(fd, file, closures);
	close(fd);
	return error;
}
