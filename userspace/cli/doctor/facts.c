// SPDX-License-Identifier: MIT
#include <dirent.h>
#include <libdrm/drm.h>
#include <limits.h>
#include <stdarg.h>
#include <sys/ioctl.h>
#include <sys/utsname.h>
#include <unistd.h>

#include "../../lib/exercise.h"
#include "facts.h"
#include "report.h"

#define DEVICES		"/sys/bus/pci/devices"
#define SYSFS_SIZE	4096

const char *first_line(const char *format, ...)
{
	static char line[256];
	char path[PATH_MAX];
	va_list args;

	va_start(args, format);
	vsnprintf(path, sizeof(path), format, args);
	va_end(args);
	if (!read_small_file(line, sizeof(line), "%s", path))
		*line = '\0';
	line[strcspn(line, "\n")] = '\0';
	return printable(line);
}

bool exists(const char *path)
{
	return !access(path, F_OK);
}

uint64_t pmu_number(const struct amdgpu_perf_gpu *gpu, const char *file)
{
	return strtoull(first_line("%s/%s", amdgpu_perf_gpu_path(gpu), file), NULL, 10);
}

static const char *of_device(const struct amdgpu_perf_gpu *gpu, const char *file)
{
	return first_line(DEVICES "/%s/%s", amdgpu_perf_gpu_pci_address(gpu), file);
}

const char *power_level(const struct amdgpu_perf_gpu *gpu)
{
	const char *level = of_device(gpu, "power_dpm_force_performance_level");

	return *level ? level : "unknown";
}

/* What follows a version's numbers can name a person or a firm. */
static json_t *numbers_of(const char *version)
{
	size_t length = strspn(version, DIGITS ".");

	return length ? json_stringn(version, length) : json_null();
}

/* Linux's own amdgpu has no version. ROCm's has one, and needs the module amdkcl. */
json_t *versions(void)
{
	struct utsname system;

	uname(&system);
	return json_pack("{s:s s:o s:o s:b}", "amdgpu_perf", VERSION,
			 "linux", numbers_of(system.release),
			 "amdgpu", numbers_of(first_line("/sys/module/amdgpu/version")),
			 "amdgpu_dkms", exists("/sys/module/amdkcl"));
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
		if (read_small_file(text, sizeof(text), "%s/%s", path, entries[i]->d_name))
			json_object_set_new(files, entries[i]->d_name, parse(text));
		free(entries[i]);
	}
	if (count >= 0)
		free(entries);
	return files;
}

uint64_t other_faults(const struct amdgpu_perf_gpu *gpu)
{
	json_t *health = files_of(amdgpu_perf_gpu_path(gpu), "health", count_json), *value;
	const char *name;
	uint64_t sum = 0;

	json_object_foreach(health, name, value)
		if (strcmp(name, "closed_window") != 0 && strcmp(name, "throttled") != 0)
			sum += json_integer_value(value);
	json_decref(health);
	return sum;
}

void describe_gpu(const struct amdgpu_perf_gpu *gpu)
{
	char device[PATH_MAX];

	snprintf(device, sizeof(device), DEVICES "/%s", amdgpu_perf_gpu_pci_address(gpu));
	report_set(gpu, "chip", json_string(amdgpu_perf_gpu_chip(gpu)));
	report_set(gpu, "revision", json_string(of_device(gpu, "revision")));
	report_set(gpu, "device", json_string(of_device(gpu, "device")));
	report_set(gpu, "drm", drm_version(gpu));
	report_set(gpu, "firmware", files_of(device, "fw_version", json_string));
	report_set(gpu, "topology", files_of(amdgpu_perf_gpu_path(gpu), "topology", json_string));
	note(gpu, "it is a %s, device %s, with %d CUs", amdgpu_perf_gpu_chip(gpu),
	     of_device(gpu, "device"), amdgpu_perf_block_units(gpu, BLOCK(TA), NULL, 0));
}

void describe_health(const struct amdgpu_perf_gpu *gpu)
{
	static const char *const directories[] = { "health", "closed_windows" };

	for (size_t i = 0; i < ARRAY_SIZE(directories); i++)
		report_set(gpu, directories[i],
			   files_of(amdgpu_perf_gpu_path(gpu), directories[i], count_json));
}
