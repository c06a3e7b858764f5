// SPDX-License-Identifier: MIT
#include <dirent.h>
#include <libdrm/drm.h>
#include <sys/ioctl.h>
#include <sys/utsname.h>
#include <unistd.h>

#include "facts.h"
#include "submit/node.h"

/* What follows a version's numbers can name a person or a firm. */
static json_t *numbers_of(const char *version)
{
	size_t length = strspn(version, DIGITS ".");

	return length ? json_stringn(version, length) : json_null();
}

/* Linux's own amdgpu has no version. ROCm's has one, and needs the module amdkcl. */
json_t *versions_json(void)
{
	struct utsname system;
	char amdgpu[256];

	uname(&system);
	aperf_read(amdgpu, sizeof(amdgpu), "/sys/module/amdgpu/version");
	return json_pack("{s:s s:o s:o s:b}", "amdgpu_perf", VERSION,
			 "linux", numbers_of(system.release), "amdgpu", numbers_of(amdgpu),
			 "amdgpu_dkms", !access("/sys/module/amdkcl", F_OK));
}

/* Of the interface that libdrm talks to. */
static json_t *drm_version(const struct amdgpu_perf_gpu *gpu)
{
	int fd = aperf_render_node_open(gpu, 0), error;
	struct drm_version version = {};

	if (fd < 0)
		return json_null();
	error = ioctl(fd, DRM_IOCTL_VERSION, &version);
	close(fd);
	return error ? json_null() : json_sprintf("%d.%d.%d", version.version_major,
						  version.version_minor, version.version_patchlevel);
}

static json_t *count_json(const char *text)
{
	return json_integer(strtoll(text, NULL, 10));
}

/* A member for each file in a directory. */
static json_t *files_of(const char *parent, const char *name, json_t *(*parse)(const char *text))
{
	char path[PATH_MAX], text[SYSFS_SIZE];
	json_t *files = json_object();
	struct dirent **entries;
	int count;

	snprintf(path, sizeof(path), "%s/%s", parent, name);
	count = scandir(path, &entries, NULL, alphasort);
	for (int i = 0; i < count; i++) {
		if (!aperf_read(text, sizeof(text), "%s/%s", path, entries[i]->d_name))
			json_object_set_new(files, entries[i]->d_name, parse(text));
		free(entries[i]);
	}
	if (count >= 0)
		free(entries);
	return files;
}

json_t *gpu_json(const struct amdgpu_perf_gpu *gpu)
{
	char path[64], revision[16], device[16];

	snprintf(path, sizeof(path), "/sys/bus/pci/devices/%s", gpu->pci_address);
	aperf_read(revision, sizeof(revision), "%s/revision", path);
	aperf_read(device, sizeof(device), "%s/device", path);
	return json_pack("{s:s s:s s:s s:o s:o s:o}", "chip", gpu->chip->name, "revision", revision,
			 "device", device, "drm", drm_version(gpu),
			 "firmware", files_of(path, "fw_version", json_string),
			 "topology", files_of(gpu->path, "topology", json_string));
}

json_t *health_json(const struct amdgpu_perf_gpu *gpu)
{
	return json_pack("{s:o s:o}", "health", files_of(gpu->path, "health", count_json),
			 "closed_windows", files_of(gpu->path, "closed_windows", count_json));
}
