// SPDX-License-Identifier: MIT
/*
 * Reads registers through amdgpu's debugfs, which selects an instance under
 * grbm_idx_mutex, or else holds srbm_mutex:
 *
 *   regs2 FILE grbm|srbm ADDRESS READS
 *
 * Read n asks for instance n % 16, and prints "INSTANCE VALUE".
 */
#include <err.h>
#include <fcntl.h>
#include <stdint.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>
#include <sys/ioctl.h>
#include <unistd.h>

struct state {
	uint32_t use_srbm, use_grbm, pg_lock;
	uint32_t se, sh, instance;
	uint32_t me, pipe, queue, vmid;
};

#define SET_STATE	_IOWR(0x20, 0, struct state)
#define BROADCAST	0xffffffff

int main(int argc, char **argv)
{
	struct state state = { .se = BROADCAST, .sh = BROADCAST };
	uint32_t value;
	int fd;

	if (argc != 5)
		errx(2, "usage: regs2 FILE grbm|srbm ADDRESS READS");
	fd = open(argv[1], O_RDONLY);
	if (fd < 0)
		err(1, "%s", argv[1]);
	state.use_grbm = !strcmp(argv[2], "grbm");
	state.use_srbm = !state.use_grbm;

	for (long n = 0; n < strtol(argv[4], NULL, 0); n++) {
		state.instance = n % 16;
		if (ioctl(fd, SET_STATE, &state) ||
		    pread(fd, &value, 4, strtol(argv[3], NULL, 0)) != 4)
			err(1, "%s", argv[1]);
		printf("%u %u\n", state.instance, value);
		/* Vary the pauses, so that reads find the lease both held and not. */
		usleep(n % 5 * 700);
	}
	return 0;
}
