/* SPDX-License-Identifier: MIT */
/* What the library and the command must spell alike. It is not installed. */
#ifndef APERF_SHARED_H
#define APERF_SHARED_H

#include <stdlib.h>
#include <string.h>

#define PRINTF(n)	__attribute__((format(printf, n, (n) + 1)))

/* The reverse of AMDGPU_PERF_FIELD(). */
#define FIELD_OF(field, word)	(((word) & (field)) >> __builtin_ctzll(field))

#define BLANKS		" \t\r\n"
#define DIGITS		"0123456789"
#define NR_STAGES	7
#define NR_BLOCK_IDS	(FIELD_OF(AMDGPU_PERF_BLOCK, AMDGPU_PERF_BLOCK) + 1)
#define MAX_PARTITIONS	8

/* Stage 0 is AMDGPU_PERF_STAGE_PS. */
static inline const char *stage_name(unsigned int stage)
{
	static const char names[NR_STAGES][3] = { "ps", "vs", "gs", "es", "hs", "ls", "cs" };

	return names[stage];
}

/* perf takes the same variable. */
static inline const char *sysfs(void)
{
	return secure_getenv("SYSFS_PATH") ?: "/sys";
}

/* Less the blanks at its end. */
static inline size_t trimmed_length(const char *text)
{
	size_t length = strlen(text);

	while (length && strchr(BLANKS, text[length - 1]))
		length--;
	return length;
}

/* Not tolower(), by which 'I' is not 'i' in every locale. */
static inline char lower_case(char c)
{
	return (char)(c >= 'A' && c <= 'Z' ? c - 'A' + 'a' : c);
}

#endif
