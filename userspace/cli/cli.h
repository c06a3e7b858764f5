/* SPDX-License-Identifier: MIT */
/* The parts of the amdgpu-perf command. A failure prints one line and exits. */
#ifndef AMDGPU_PERF_CLI_H
#define AMDGPU_PERF_CLI_H

#include <stdbool.h>
#include <stdio.h>

#include <amdgpu-perf/amdgpu-perf.h>

#include "../lib/shared.h"

#define ARRAY_SIZE(a)	(sizeof(a) / sizeof((a)[0]))
#define EXIT_USAGE	2

/* Each in the file of its name. */
int load_main(int argc, char **argv);
int btf_main(int argc, char **argv);
int list_main(int argc, char **argv);
int encode_main(int argc, char **argv);
int stat_main(int argc, char **argv);
int record_main(int argc, char **argv);
int top_main(int argc, char **argv);
int export_main(int argc, char **argv);
int hold_main(int argc, char **argv);
int exercise_main(int argc, char **argv);
int doctor_main(int argc, char **argv);

/* common.c. These return their argument, unless it is a failure: of the library, or to allocate. */
int must(int result);
void *allocated(void *memory);
/* Puts '?' for all but printable ASCII, so that users' text in a message leaves it one line. */
char *printable(char *text);
/* Cuts the blanks off both ends. */
char *trimmed(char *text);
/* Reads a small file, less its last newline. If it cannot, errno says why. */
bool read_small_file(char *text, size_t size, const char *path_format, ...) PRINTF(3);
/* Flushes standard output, and fails if any of it was lost. */
void flush_output(void);

/* The mask that names unit @number; 0, which names all, for -1. */
static inline uint64_t unit_mask(int number)
{
	return number < 0 ? 0 : 1ULL << number;
}

/* Lengthens an array, which starts as NULL, by one member, and returns a pointer to that. */
#define APPEND(array, count) \
	((array) = grown(array, count, sizeof(__typeof__(*(array)))), &(array)[(count)++])
void *grown(void *array, size_t count, size_t size);

/* gpus.c: the GPUs that a command is about. */
struct gpus {
	const char *chip;	/* from --chip, or NULL */
	size_t count;		/* at least 1 */
	struct amdgpu_perf_gpu **gpu;
};

void gpus_open(struct gpus *gpus, const char *chip);
void gpus_close(struct gpus *gpus);
/* The GPU of that number, for the caller to close. */
struct amdgpu_perf_gpu *gpus_named(const struct gpus *gpus, unsigned int number);

/* holds.c. What has not been released is when the command exits. */
struct amdgpu_perf_hold *hold_take(const struct amdgpu_perf_gpu *gpu);
void hold_release(struct amdgpu_perf_hold *hold);

/* layout.c: the module parameters that describe amdgpu. */
void layout_print(const char *btf_path, FILE *out);

#endif
