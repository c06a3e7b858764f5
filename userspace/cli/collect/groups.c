// SPDX-License-Identifier: MIT
/* A plan's groups as perf events. */
#include <err.h>
#include <errno.h>
#include <sys/ioctl.h>
#include <sys/syscall.h>
#include <unistd.h>

#include "../cli.h"
#include "device.h"
#include "system.h"

/* Not until the module is reloaded after an upgrade. */
static bool takes_term(const struct device *device, const char *term)
{
	char text[32];

	return read_small_file(text, sizeof(text), "%s/format/%s",
			       amdgpu_perf_gpu_path(device->source.gpu), term);
}

static int open_counter(const struct device *device, const struct group *group,
			struct counter *counter)
{
	struct perf_event_attr attr = {
		.size		= sizeof(attr),
		.read_format	= PERF_FORMAT_GROUP | PERF_FORMAT_TOTAL_TIME_ENABLED |
				  PERF_FORMAT_TOTAL_TIME_RUNNING,
		.disabled	= counter == group->counters,
	};
	long fd;

	/* This is for the PMU's type. */
	must(amdgpu_perf_encode(device->source.gpu, "grbm_count", &attr));
	attr.config = counter->config;
	attr.config1 = counter->config1;
	counter->windowed = !group->system && device->closed_window &&
			    amdgpu_perf_event_is_windowed(device->source.gpu, &attr);
	/* We say which values a closed window concerns. The times would fall on the whole group. */
	if (counter->windowed && takes_term(device, "ignore_window"))
		attr.config2 = AMDGPU_PERF_IGNORE_WINDOW;
	if (!group->system)
		return amdgpu_perf_open(device->source.gpu, &attr, group->counters[0].fd);

	attr.type = group->system->attr.type;
	fd = syscall(SYS_perf_event_open, &attr, -1, group->system->cpu, -1, PERF_FLAG_FD_CLOEXEC);
	if (fd < 0 && errno == EACCES)
		errx(EXIT_FAILURE, "no permission to count %s: run as root, or set kernel.perf_event_paranoid to 0 with sysctl",
		     group->system->name);
	if (fd < 0)
		err(EXIT_FAILURE, "cannot open %s", group->system->name);
	return (int)fd;
}

/* Members that outlived their leader would start to count on their own. */
void groups_close(struct device *device)
{
	struct group *group;

	for_each_group(group, device) {
		for (size_t i = group->nr_counters; i--;) {
			if (group->counters[i].fd >= 0)
				close(group->counters[i].fd);
			group->counters[i].fd = -1;
		}
		group->on = false;
	}
}

int groups_open(struct device *device)
{
	struct group *group;

	for_each_group(group, device) {
		for (size_t i = 0; i < group->nr_counters; i++) {
			int fd = open_counter(device, group, &group->counters[i]);

			if (fd == -ENXIO || fd == -EIO) {
				groups_close(device);
				return fd;
			}
			group->counters[i].fd = must(fd);
		}
	}
	return 0;
}

void group_switch(const struct device *device, struct group *group, bool on)
{
	if (group->counters[0].fd < 0)
		return;
	if (ioctl(group->counters[0].fd, on ? PERF_EVENT_IOC_ENABLE : PERF_EVENT_IOC_DISABLE, 0))
		err(EXIT_FAILURE, "cannot switch the events of GPU %u", device->source.number);
	group->on = on;
}

void group_read(const struct device *device, const struct group *group, struct reading *reading)
{
	if (group->counters[0].fd < 0)
		*reading = (struct reading){};
	else if (read(group->counters[0].fd, reading, sizeof(*reading)) <= 0)
		err(EXIT_FAILURE, "cannot read the events of GPU %u", device->source.number);
}
