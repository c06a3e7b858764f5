// SPDX-License-Identifier: MIT
/*
 * While a process has KFD's profiler lock on a GPU, all of ROCm's queues there,
 * present and future, have COMPUTE_PERFCOUNT_ENABLE set. KFD undoes that when the
 * process ends. The call is as in ROCm/amdgpu's kfd_chardev.c.
 */
#include <fcntl.h>
#include <glob.h>
#include <stdio.h>
#include <sys/ioctl.h>
#include <unistd.h>

#include "kfd.h"

/*
 * Linux 7.3's own amdgpu takes the same call, and deadlocks on it if any queue
 * exists. So did ROCm's until January 2025. Only ROCm's has a version, and this
 * is the first that was released with the fix, in ROCm 6.4.
 */
#define FIRST_SAFE_DRIVER	"6.12.12"

#define GET_VERSION		_IOR('K', 0x01, struct version_args)
/* The call got a new number with version 1.23 of KFD's interface. */
#define PROFILER(number)	_IOWR('K', number, struct profiler_args)
#define RENUMBERED_MINOR	23
#define PROFILER_PMC		0

struct version_args {
	uint32_t major_version, minor_version;
};

/* ROCm's layout, which is not Linux's. */
struct profiler_args {
	uint32_t op, pad;
	uint32_t gpu_id, lock, perfcount_enable;
	uint32_t reserved[5];
};

static bool driver_is_safe(void)
{
	char version[64];

	return !aperf_read(version, sizeof(version), "%s/module/amdgpu/version", sysfs()) &&
	       *version && strchr(DIGITS, *version) && strverscmp(version, FIRST_SAFE_DRIVER) >= 0;
}

static long property(const char *properties, const char *line_start)
{
	const char *found = strstr(properties, line_start);

	return found ? strtol(found + strlen(line_start), NULL, 10) : -1;
}

/* KFD's number for a node of its topology, if that is a partition of @gpu; else 0. */
static uint32_t id_of(const char *node, const struct amdgpu_perf_gpu *gpu)
{
	char text[4096], address[sizeof(gpu->pci_address)];
	long location;

	if (aperf_read(text, sizeof(text), "%s/properties", node))
		return 0;
	/* The partition's number is in place of the PCI function's. */
	location = property(text, "\nlocation_id ");
	snprintf(address, sizeof(address), "%04lx:%02lx:%02lx.",
		 property(text, "\ndomain ") & UINT32_MAX, location >> 8 & 0xff, location >> 3 & 0x1f);
	if (strncmp(address, gpu->pci_address, strlen(address)) != 0 ||
	    aperf_read(text, sizeof(text), "%s/gpu_id", node))
		return 0;
	return strtoul(text, NULL, 10);
}

static size_t find_ids(const struct amdgpu_perf_gpu *gpu, uint32_t ids[APERF_MAX_PARTITIONS])
{
	char pattern[PATH_MAX];
	size_t count = 0;
	glob_t nodes;

	snprintf(pattern, sizeof(pattern), "%s/class/kfd/kfd/topology/nodes/*", sysfs());
	if (glob(pattern, 0, NULL, &nodes))
		return 0;
	for (size_t i = 0; i < nodes.gl_pathc && count < APERF_MAX_PARTITIONS; i++) {
		ids[count] = id_of(nodes.gl_pathv[i], gpu);
		count += !!ids[count];
	}
	globfree(&nodes);
	return count;
}

static bool open_device(struct aperf_kfd *kfd)
{
	struct version_args version;

	if (kfd->open)
		return true;
	kfd->fd = open("/dev/kfd", O_RDWR | O_CLOEXEC);
	kfd->open = kfd->fd >= 0;
	if (kfd->open && ioctl(kfd->fd, GET_VERSION, &version))
		aperf_kfd_close(kfd);
	if (kfd->open)
		kfd->request = version.minor_version < RENUMBERED_MINOR ? PROFILER(0x86) :
									  PROFILER(0x28);
	return kfd->open;
}

static bool call(const struct aperf_kfd *kfd, uint32_t id, bool lock, bool enable)
{
	struct profiler_args args = {
		.op = PROFILER_PMC, .gpu_id = id, .lock = lock, .perfcount_enable = enable
	};

	return !ioctl(kfd->fd, kfd->request, &args);
}

/*
 * The lock is the GPU's, but the present queues change only in the partition that is
 * named, and only if the lock changes hands. So it is taken once for each partition.
 */
void aperf_kfd_lock(struct aperf_kfd *kfd, const struct amdgpu_perf_gpu *gpu)
{
	uint32_t ids[APERF_MAX_PARTITIONS];
	size_t count;

	if (kfd->locked || !driver_is_safe())
		return;
	count = find_ids(gpu, ids);
	for (size_t i = 0; i < count && open_device(kfd); i++) {
		if (kfd->locked)
			call(kfd, ids[i - 1], false, true);
		kfd->locked = call(kfd, ids[i], true, true);
	}
}

void aperf_kfd_unlock(struct aperf_kfd *kfd, const struct amdgpu_perf_gpu *gpu)
{
	uint32_t ids[APERF_MAX_PARTITIONS];
	size_t count = kfd->locked ? find_ids(gpu, ids) : 0;

	for (size_t i = 0; i < count; i++)
		if (!i || call(kfd, ids[i], true, false))
			call(kfd, ids[i], false, false);
	kfd->locked = false;
}

void aperf_kfd_close(struct aperf_kfd *kfd)
{
	if (kfd->open)
		close(kfd->fd);
	kfd->open = false;
}
