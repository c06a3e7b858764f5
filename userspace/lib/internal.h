/* SPDX-License-Identifier: MIT */
/* What the library's files share. Nothing here is exported. */
#ifndef APERF_INTERNAL_H
#define APERF_INTERNAL_H

#include <errno.h>
#include <limits.h>
#include <linux/perf_event.h>
#include <sys/param.h>

#include <amdgpu-perf/amdgpu-perf.h>

#include "chips/chips.h"
#include "shared.h"
#include "tables.h"

/* Constant once open, so threads may share it. */
struct amdgpu_perf_gpu {
	unsigned int number;
	const struct gpmu_chip *chip;
	uint64_t variant;	/* its bit in the tables' rows */
	uint32_t type;
	char pci_address[32];
	char path[PATH_MAX];	/* of its PMU; "" if it is assumed */
};

/* In the order of a line of units/ in sysfs. */
enum aperf_axis_id {
	APERF_XCC,
	APERF_SE,
	APERF_SH,
	APERF_INSTANCE,
	APERF_NR_AXES
};

struct aperf_axis {
	char name[16];
	unsigned int flag;	/* GPMU_AXIS_ */
	bool in_config1;
	uint64_t field;
};

/* The fields of config and config1. */
struct aperf_spec {
	unsigned int block, selector, stages;
	uint64_t masks[APERF_NR_AXES];
};

/* error.c. A message is begun, and may then be added to. */
void aperf_say(const char *format, ...) PRINTF(1);
void aperf_add(const char *format, ...) PRINTF(1);
#define aperf_fail(error, ...)	(aperf_say(__VA_ARGS__), -(error))
/* Says "@what: " and errno's text, and returns -errno. */
int aperf_fail_errno(const char *what);
void aperf_add_numbers(uint64_t mask);

/* gpu.c. Reads a small file whole, less its last newline; returns 0 or -errno, silently. */
int aperf_read(char *text, size_t size, const char *path_format, ...) PRINTF(3);
/* Returns a descriptor of a file in the PMU's directory, which has one number. */
int aperf_open_file(const struct amdgpu_perf_gpu *gpu, const char *name);
int aperf_read_number(int fd, const char *name, uint64_t *value);
/* Fails unless the GPU is really there. */
int aperf_real(const struct amdgpu_perf_gpu *gpu);

/* events.c. Spellings are in lower case. */
uint64_t aperf_variant(const struct gpmu_chip *chip);
const struct amdgpu_perf_event *aperf_find(uint64_t variant, const char *spelling);
const struct amdgpu_perf_event *aperf_find_number(uint64_t variant, unsigned int block,
						  unsigned int selector);

/* spec.c */
extern const struct aperf_axis aperf_axes[APERF_NR_AXES];
void aperf_pack(const struct aperf_spec *spec, struct perf_event_attr *attr);

/* parse.c: a name that is well formed, known, and passes aperf_check(). */
int aperf_parse(const struct amdgpu_perf_gpu *gpu, const char *name, struct aperf_spec *spec);

/* mesa.c. Returns 1 if @word is one of Mesa's names, else 0 or an error. */
int aperf_parse_numbered(const struct gpmu_chip *chip, const char *word, struct aperf_spec *spec);
bool aperf_mesa_renames_sq(const struct gpmu_chip *chip);

/* suggest.c: fails, with what the user may have meant. */
int aperf_unknown(const struct amdgpu_perf_gpu *gpu, const char *word);

/* check.c: would the module take this event? @name is for the message. */
int aperf_check(const struct amdgpu_perf_gpu *gpu, const char *name,
		const struct aperf_spec *spec);

/* units.c. A block's file in units/; "" if it has no live unit. */
#define APERF_UNITS_SIZE	4096
int aperf_read_units(const struct amdgpu_perf_gpu *gpu, unsigned int block,
		     char text[APERF_UNITS_SIZE]);
/* Takes a line of it, "XCC SE SH INSTANCES", as a mask for each axis. */
bool aperf_next_place(char **text, uint64_t place[APERF_NR_AXES]);

/* health.c: a PMU's health/, watched across readings of the counters. */
/* Has a closed window count only if it is this block's. */
int aperf_health_watch_window(struct amdgpu_perf_health *health, const struct amdgpu_perf_gpu *gpu,
			      unsigned int block);
int aperf_health_before(struct amdgpu_perf_health *health);
/* Returns how many files moved since before the previous reading, or an error. */
int aperf_health_after(struct amdgpu_perf_health *health);
/* Whether one of them is that of a watched window. */
bool aperf_health_found_closed(const struct amdgpu_perf_health *health);
void aperf_health_add_moved(const struct amdgpu_perf_health *health);

#endif
