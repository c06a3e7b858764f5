// SPDX-License-Identifier: MIT
/*
 * Count one event while a shell command runs, with libpfm4 and
 * perf_event_open() alone. Nothing here knows of GPUs:
 *
 *	pfm-count COMMAND EVENT
 */
#include <err.h>
#include <inttypes.h>
#include <perfmon/pfmlib_perf_event.h>
#include <stdio.h>
#include <stdlib.h>
#include <unistd.h>

int main(int argc, char **argv)
{
	struct perf_event_attr attr = { .size = sizeof(attr) };
	pfm_perf_encode_arg_t encoding = { .size = sizeof(encoding), .attr = &attr };
	int fd, error, status;
	uint64_t count;

	if (argc != 3)
		errx(2, "usage: pfm-count COMMAND EVENT");
	error = pfm_initialize() ?:
		pfm_get_os_event_encoding(argv[2], PFM_PLM3, PFM_OS_PERF_EVENT, &encoding);
	if (error)
		errx(1, "%s: %s", argv[2], pfm_strerror(error));

	/* For all processes, on any one CPU; and all of the time, or not at all. */
	attr.pinned = 1;
	fd = perf_event_open(&attr, -1, 0, -1, 0);
	if (fd < 0)
		err(1, "cannot open %s", argv[2]);
	status = system(argv[1]);
	if (read(fd, &count, sizeof(count)) != sizeof(count))
		errx(1, "the counters are taken by others");

	printf("%" PRIu64 " %s\n", count, argv[2]);
	return status != 0;
}
