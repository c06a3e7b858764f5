// SPDX-License-Identifier: MIT
/*
 * Drives perf_event_open() one step an argument, as an application would:
 *
 *   open PMU CONFIG [KEY=VALUE]...	prints "ok", or the name of the error
 *   enable N | disable N | close N	N numbers the opens from 0
 *   read N				prints the numbers that read() gives
 *   spin N SECONDS			reads without pause; prints the last read
 *   sample N FILTER			maps a buffer for a tracepoint, and filters it
 *   user				gives up root
 *   sh COMMAND				must succeed
 *
 * It uses none of the product's headers.
 */
#include <err.h>
#include <errno.h>
#include <inttypes.h>
#include <linux/perf_event.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>
#include <sys/ioctl.h>
#include <sys/mman.h>
#include <sys/syscall.h>
#include <sys/wait.h>
#include <time.h>
#include <unistd.h>

#define MAX_EVENTS	64

static int fds[MAX_EVENTS], nr_fds;

static int pmu_type(const char *pmu)
{
	char path[128], text[16];
	FILE *file;

	snprintf(path, sizeof(path), "/sys/bus/event_source/devices/%s/type", pmu);
	file = fopen(path, "r");
	if (!file || !fgets(text, sizeof(text), file))
		err(1, "%s", path);
	fclose(file);
	return (int)strtol(text, NULL, 10);
}

/* The value of KEY=VALUE among @words. */
static int64_t key(const char *words, const char *name, int64_t otherwise)
{
	char pattern[32];
	const char *at;

	snprintf(pattern, sizeof(pattern), " %s=", name);
	at = strstr(words, pattern);
	return at ? (int64_t)strtoull(at + strlen(pattern), NULL, 0) : otherwise;
}

static void open_event(char *words)
{
	const char *pmu = strsep(&words, " ");
	int64_t group = key(words, "group", -1);
	struct perf_event_attr attr = {
		.size		= sizeof(attr),
		.type		= pmu_type(pmu),
		.config		= strtoull(words, NULL, 0),
		.config1	= key(words, "config1", 0),
		.config2	= key(words, "config2", 0),
		.sample_period	= key(words, "period", 0),
		.sample_type	= key(words, "sample_type", 0),
		.read_format	= key(words, "read_format", 0),
		.disabled	= key(words, "disabled", 0),
		.exclude_kernel	= key(words, "exclude_kernel", 0),
		.exclude_guest	= key(words, "exclude_guest", 0),
	};

	if (nr_fds == MAX_EVENTS)
		errx(1, "more than %d events", MAX_EVENTS);
	fds[nr_fds] = (int)syscall(SYS_perf_event_open, &attr, (int)key(words, "pid", -1),
				   (int)key(words, "cpu", 0), group < 0 ? -1 : fds[group],
				   PERF_FLAG_FD_CLOEXEC);
	puts(fds[nr_fds++] < 0 ? strerrorname_np(errno) : "ok");
}

static void read_event(int fd, long seconds)
{
	time_t end = time(NULL) + seconds;
	uint64_t values[3 + MAX_EVENTS];
	ssize_t size;

	do
		size = read(fd, values, sizeof(values));
	while (size > 0 && time(NULL) < end);
	if (size < 0)
		err(1, "read");
	for (ssize_t i = 0; i < size / 8; i++)
		printf("%s%" PRIu64, i ? " " : "", values[i]);
	putchar('\n');
}

static int sample(int fd, const char *filter)
{
	size_t size = (1 + 16) * (size_t)getpagesize();

	if (mmap(NULL, size, PROT_READ | PROT_WRITE, MAP_SHARED, fd, 0) == MAP_FAILED)
		return -1;
	return ioctl(fd, PERF_EVENT_IOC_SET_FILTER, filter);
}

static int shell(const char *command)
{
	pid_t child = fork();
	int status;

	if (!child) {
		execl("/bin/sh", "sh", "-c", command, NULL);
		_exit(127);
	}
	return child < 0 || waitpid(child, &status, 0) < 0 ? -1 : status;
}

static int step(const char *verb, char *rest)
{
	char *after;
	int fd;

	if (!strcmp(verb, "user"))
		return setuid(1000);
	if (!rest)
		return -1;
	if (!strcmp(verb, "sh"))
		return shell(rest);
	if (!strcmp(verb, "open")) {
		open_event(rest);
		return 0;
	}

	fd = fds[strtoul(rest, &after, 10) % MAX_EVENTS];
	if (!strcmp(verb, "enable"))
		return ioctl(fd, PERF_EVENT_IOC_ENABLE, 0);
	if (!strcmp(verb, "disable"))
		return ioctl(fd, PERF_EVENT_IOC_DISABLE, 0);
	if (!strcmp(verb, "close"))
		return close(fd);
	if (!strcmp(verb, "sample"))
		return sample(fd, after);
	if (strcmp(verb, "read") != 0 && strcmp(verb, "spin") != 0)
		return -1;
	read_event(fd, strtol(after, NULL, 10));
	return 0;
}

int main(int argc, char **argv)
{
	setlinebuf(stdout);
	for (int i = 1; i < argc; i++) {
		char *rest = argv[i];
		const char *verb = strsep(&rest, " ");

		if (step(verb, rest))
			err(1, "step %d, %s %s", i, verb, rest ?: "");
	}
	return 0;
}
