// SPDX-License-Identifier: MIT
/* A plan's groups as perf events. A group that is not open reads as one that never ran. */
#include <sys/ioctl.h>
#include <unistd.h>

#include "collect/internal.h"

static int open_member(struct aperf_doubts *doubts, const struct group *group, struct member *member)
{
	struct perf_event_attr attr = {
		.read_format	= PERF_FORMAT_GROUP | PERF_FORMAT_TOTAL_TIME_ENABLED |
				  PERF_FORMAT_TOTAL_TIME_RUNNING,
		.disabled	= member == group->members,
	};
	char format[32];

	if (group->system)
		return aperf_system_open(group->system, attr);
	member->windowed = aperf_doubts_watch(doubts, &member->spec);
	/*
	 * We say which values a closed window concerns, while the times would fall on the
	 * whole group. The module lacks the term until it is reloaded after an upgrade.
	 */
	if (member->windowed &&
	    !aperf_read(format, sizeof(format), "%s/format/ignore_window", doubts->gpu.path))
		attr.config2 = AMDGPU_PERF_IGNORE_WINDOW;
	return aperf_open(&doubts->gpu, &member->spec, attr, group->members[0].fd);
}

/* Members that outlived their leader would start to count on their own. */
void groups_close(struct aperf_plan *plan)
{
	for_each_group(group, plan) {
		for (size_t i = group->nr_members; i--;) {
			if (group->members[i].fd >= 0)
				close(group->members[i].fd);
			group->members[i].fd = -1;
		}
		group->on = false;
	}
}

int groups_open(struct aperf_plan *plan, struct aperf_doubts *doubts)
{
	for_each_group(group, plan) {
		for_each_member(member, group) {
			int fd = open_member(doubts, group, member);

			if (fd < 0) {
				groups_close(plan);
				return fd;
			}
			member->fd = fd;
		}
	}
	return 0;
}

int group_switch(const struct amdgpu_perf_gpu *gpu, struct group *group, bool on)
{
	if (group->members[0].fd < 0)
		return 0;
	if (ioctl(group->members[0].fd, on ? PERF_EVENT_IOC_ENABLE : PERF_EVENT_IOC_DISABLE, 0))
		return aperf_fail_errno("cannot switch the events of GPU %u", gpu->number);
	group->on = on;
	return 0;
}

int groups_read(const struct amdgpu_perf_gpu *gpu, struct aperf_plan *plan, bool all)
{
	struct {
		uint64_t members, enabled_ns, running_ns, counts[AMDGPU_PERF_MAX_GROUP];
	} reading;

	for_each_group(group, plan) {
		if (group->members[0].fd < 0 || (!all && !group->on))
			continue;
		if (read(group->members[0].fd, &reading, sizeof(reading)) < 0)
			return aperf_fail_errno("cannot read the events of GPU %u", gpu->number);
		group->latest.enabled_ns = reading.enabled_ns;
		group->latest.running_ns = reading.running_ns;
		for_each_member(member, group)
			member->latest = reading.counts[member - group->members];
	}
	return 0;
}
