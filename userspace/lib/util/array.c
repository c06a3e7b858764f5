// SPDX-License-Identifier: MIT
/* Arrays that grow, and memory that is freed all at once. */
#include "util/util.h"

struct aperf_pool {
	struct aperf_pool *next;
	max_align_t memory[];
};

/* The room doubles whenever the count is a power of two. */
int aperf_grow(void *address_of_array, size_t count, size_t size)
{
	void *array;

	if (count & (count - 1))
		return 0;
	memcpy(&array, address_of_array, sizeof(array));
	array = reallocarray(array, 2 * count ?: 1, size);
	if (!array)
		return aperf_no_memory();
	memcpy(address_of_array, &array, sizeof(array));
	return 0;
}

void *aperf_pool_alloc(struct aperf_pool **pool, size_t size)
{
	struct aperf_pool *first = calloc(1, sizeof(*first) + size);

	if (!first)
		return (void)aperf_no_memory(), NULL;
	first->next = *pool;
	*pool = first;
	return first->memory;
}

char *aperf_pool_strndup(struct aperf_pool **pool, const char *text, size_t length)
{
	char *copy = aperf_pool_alloc(pool, length + 1);

	return copy ? memcpy(copy, text, length) : NULL;
}

void aperf_pool_free(struct aperf_pool *pool)
{
	while (pool) {
		struct aperf_pool *next = pool->next;

		free(pool);
		pool = next;
	}
}
