// SPDX-License-Identifier: MIT
/*
 * Count the first GPU's L2 hits and misses while a command runs, with nothing
 * but perf_event_open():
 *
 *	l2-hits COMMAND [ARGUMENT]...
 */
#include <err.h>
#include <linux/perf_event.h>
#include <spawn.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>
#include <sys/ioctl.h>
#include <sys/syscall.h>
#include <sys/wait.h>
#include <unistd.h>

#include <amdgpu-perf/config.h>

#define PMU	"/sys/bus/event_source/devices/amdgpu0/"

/* The number that follows @key in a sysfs file. */
static int number(const char *path, const char *key)
{
	FILE *file = fopen(path, "r");
	char line[128], *at;

	if (!file || !fgets(line, sizeof(line), file))
		err(1, "%s", path);
	fclose(file);
	at = strstr(line, key);
	if (!at)
		errx(1, "%s has no %s", path, key);
	return (int)strtol(at + strlen(key), NULL, 0);
}

/* Selectors differ from chip to chip, so take them from the PMU's aliases. */
static int open_event(const char *alias, int leader)
{
	struct perf_event_attr attr = {
		.size		= sizeof(attr),
		.type		= number(PMU "type", ""),
		.config		= AMDGPU_PERF_FIELD(AMDGPU_PERF_BLOCK, number(alias, "block=")) |
				  AMDGPU_PERF_FIELD(AMDGPU_PERF_SELECTOR, number(alias, "selector=")),
		.read_format	= PERF_FORMAT_GROUP,
		.disabled	= leader < 0,
		/* Always counted, or else an error: never a share of the time. */
		.pinned		= leader < 0,
	};
	long fd = syscall(SYS_perf_event_open, &attr, -1, number(PMU "cpumask", ""), leader,
			  PERF_FLAG_FD_CLOEXEC);

	if (fd < 0)
		err(1, "cannot open %s", alias);
	return (int)fd;
}

int main(int argc, char **argv)
{
	struct {
		__u64 members, hits, misses;
	} counts;
	int group, error, status;
	pid_t child;

	if (argc < 2)
		errx(2, "usage: l2-hits COMMAND [ARGUMENT]...");
	group = open_event(PMU "events/tcc_hit", -1);
	open_event(PMU "events/tcc_miss", group);

	if (ioctl(group, PERF_EVENT_IOC_ENABLE, 0))
		err(1, "cannot start the events");
	error = posix_spawnp(&child, argv[1], NULL, NULL, argv + 1, environ);
	if (error)
		errx(1, "%s: %s", argv[1], strerror(error));
	if (waitpid(child, &status, 0) < 0)
		err(1, "%s", argv[1]);
	if (read(group, &counts, sizeof(counts)) != sizeof(counts))
		errx(1, "the L2's counters are taken by others");

	printf("%llu L2 hits, %llu misses\n", counts.hits, counts.misses);
	return WIFEXITED(status) ? WEXITSTATUS(status) : 1;
}
