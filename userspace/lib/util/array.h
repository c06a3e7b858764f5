/* SPDX-License-Identifier: MIT */
/* Arrays that grow, and memory that is freed all at once. */
#ifndef APERF_UTIL_ARRAY_H
#define APERF_UTIL_ARRAY_H

#include <stdlib.h>

#include "chips/portable.h"

#define for_each(member, array, count) \
	for (__typeof__(&*(array)) (member) = (array); (member) < (array) + (count); (member)++)

/* Adds a member to an array that starts as NULL. Gives 0 or -ENOMEM. */
#define APPEND(array, count, ...) \
	(aperf_grow(&(array), count, sizeof(__typeof__(*(array)))) ?: \
	 ((array)[count] = (__VA_ARGS__), (count)++, 0))
int aperf_grow(void *address_of_array, size_t count, size_t size);

/* An empty pool is NULL. */
struct aperf_pool;

/* Returns zeroed memory; or NULL, with the message set. */
void *aperf_pool_alloc(struct aperf_pool **pool, size_t size);
char *aperf_pool_strndup(struct aperf_pool **pool, const char *text, size_t length);
void aperf_pool_free(struct aperf_pool *pool);

#endif
