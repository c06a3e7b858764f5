// SPDX-License-Identifier: MIT
/* perf_event_open(), with its refusals in words. These fail as amdgpu_perf_open() does. */
#include <sys/syscall.h>
#include <unistd.h>

#include "gpu/gpu.h"

#define PARANOID	"/proc/sys/kernel/perf_event_paranoid"

static int no_privilege(int error)
{
	long level = (long)aperf_read_or(0, PARANOID);

	if (level <= 0)
		return aperf_fail(error,
				  "no permission to count, though kernel.perf_event_paranoid allows it: a container or a security module may forbid perf_event_open");
	/* Debian's kernels add a level, at which CAP_PERFMON is not enough. */
	return aperf_fail(error,
			  "no permission to count: with kernel.perf_event_paranoid at %ld that needs %s; run as root, or set it to 0 with sysctl",
			  level, level > 2 ? "CAP_SYS_ADMIN" : "CAP_PERFMON");
}

static int refused(const struct amdgpu_perf_gpu *gpu)
{
	int error = errno;

	if (error == EACCES || error == EPERM)
		return no_privilege(error);
	if (error == ENODEV)
		return aperf_fail(ENXIO, "amdgpu is not bound to GPU %u (%s)", gpu->number,
				  gpu->pci_address);
	if (error == ENXIO)
		return aperf_fail(EIO,
				  "GPU %u (%s) failed the module's self-test, or did not wake, so this event cannot count: the kernel log says why, and \"amdgpu-perf doctor\" what to try",
				  gpu->number, gpu->pci_address);
	if (error == ENOENT)
		return aperf_fail(ENODEV, "GPU %u is gone: the module amdgpu_perf was unloaded",
				  gpu->number);
	return aperf_fail(error, "cannot open an event on GPU %u: %m", gpu->number);
}

int amdgpu_perf_open(const struct amdgpu_perf_gpu *gpu, const struct perf_event_attr *attr,
		     int group_fd)
{
	int error = aperf_real(gpu);
	char cpu[16];
	long fd;

	if (error)
		return error;
	if (aperf_read(cpu, sizeof(cpu), "%s/cpumask", gpu->path))
		return refused(gpu);
	fd = syscall(SYS_perf_event_open, attr, -1, (int)strtol(cpu, NULL, 10), group_fd,
		     PERF_FLAG_FD_CLOEXEC);
	return fd < 0 ? refused(gpu) : (int)fd;
}

int aperf_open(const struct amdgpu_perf_gpu *gpu, const struct aperf_spec *spec,
	       struct perf_event_attr attr, int group_fd)
{
	attr.size = sizeof(attr);
	attr.type = gpu->type;
	aperf_pack(spec, &attr);
	return amdgpu_perf_open(gpu, &attr, group_fd);
}

int aperf_open_named(const struct amdgpu_perf_gpu *gpu, const char *name, bool disabled)
{
	const struct amdgpu_perf_event *event = aperf_find(gpu->variant, name);

	if (!event)
		return aperf_fail(ENOENT, "%s has no event %s", gpu->chip->name, name);
	return aperf_open(gpu, &(struct aperf_spec){ event->block, event->selector },
			  (struct perf_event_attr){ .disabled = disabled }, -1);
}
