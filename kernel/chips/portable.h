/* SPDX-License-Identifier: GPL-2.0-only OR MIT */
/* The little of the kernel that this directory uses, so that it builds in userspace too. */
#ifndef GPMU_PORTABLE_H
#define GPMU_PORTABLE_H

#include <linux/types.h>

#ifdef __KERNEL__
#include <linux/bits.h>
#include <linux/kernel.h>
#include <linux/string.h>
#else
#include <stdbool.h>
#include <stddef.h>
#include <string.h>
#include <strings.h>

typedef __u8 u8;
typedef __u16 u16;
typedef __u32 u32;
typedef __u64 u64;

#define BIT(n)			(1UL << (n))
#ifndef ARRAY_SIZE
#define ARRAY_SIZE(array)	(sizeof(array) / sizeof(*(array)))
#endif
#endif

#endif
