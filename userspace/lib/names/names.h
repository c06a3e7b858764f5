/* SPDX-License-Identifier: MIT */
/* From the names that users type to events that the module will take. */
#ifndef APERF_NAMES_NAMES_H
#define APERF_NAMES_NAMES_H

#include <stdbool.h>

#include "chips/slots.h"
#include "gpu/gpu.h"

/* parse.c. Fails as amdgpu_perf_encode() does. */
int aperf_parse(const struct amdgpu_perf_gpu *gpu, const char *name, struct aperf_spec *spec);

/* check.c. The name, with modifiers, that parses to @spec. Returns @name. */
char *aperf_spell(const struct amdgpu_perf_gpu *gpu, const struct aperf_spec *spec,
		  char name[AMDGPU_PERF_NAME_SIZE]);
/* Would the module take this event? @name is for the message; if it is NULL, it is spelled. */
int aperf_check(const struct amdgpu_perf_gpu *gpu, const char *name, const struct aperf_spec *spec);

/* group.c. @nr_units matters only beside other groups, whose register reads the module limits. */
struct gpmu_claim aperf_claim(const struct amdgpu_perf_gpu *gpu, const struct aperf_spec *spec,
			      unsigned int nr_units);
/* Fails as amdgpu_perf_check_group() does. @names are for the message, and may be NULL. */
int aperf_check_group(const struct amdgpu_perf_gpu *gpu, const char *const *names,
		      const struct aperf_spec *specs, size_t count);
/* Parses and checks. Whatever the result, the caller frees @specs. */
int aperf_parse_group(const struct amdgpu_perf_gpu *gpu, const char *const *names, size_t count,
		      struct aperf_spec **specs);

/* list.c. Starts as all zero, but for @rest, which it cuts up. */
struct aperf_list {
	char *rest;		/* NULL after the last name */
	unsigned int groups;	/* the pairs of braces so far */
	bool inside;		/* the last name was in braces that have not closed */

	const char *name;	/* the last name; "" before a comma too many */
	unsigned int group;	/* the braces that hold it, from 1; or 0 */
};

/* Takes the next name, and returns 1; or 0 after the last, or -EINVAL. */
int aperf_list_next(struct aperf_list *list);

#endif
