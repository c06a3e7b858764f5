/* SPDX-License-Identifier: MIT */
/* The chips, each as a whole die. */
#ifndef GPUSIM_CHIP_H
#define GPUSIM_CHIP_H

#include <stdbool.h>
#include <stddef.h>
#include <stdint.h>

#define ARRAY_SIZE(a)	(sizeof(a) / sizeof((a)[0]))
#define BIT(n)		(1U << (n))
#define LOW_BITS(n)	((uint32_t)((1ULL << (n)) - 1))

/* In order of descent, so that they compare. CDNA is gfx9 without graphics. */
enum generation {
	GFX6, GFX7, GFX8, GFX9, GFX908, GFX90A, GFX942, GFX10_1, GFX10_3, GFX11, GFX11_5, GFX12
};

/* Sets of generations */
#define SPAN(first, last)	(BIT((last) + 1) - BIT(first))
#define GCN			SPAN(GFX7, GFX9)
#define CDNA			SPAN(GFX908, GFX942)
#define RDNA			SPAN(GFX10_1, GFX12)
#define RDNA12			SPAN(GFX10_1, GFX10_3)
#define RDNA3			SPAN(GFX11, GFX11_5)
#define RDNA34			SPAN(GFX11, GFX12)

struct chip {
	const char *name;
	enum generation generation;
	uint16_t device_id;
	struct { uint8_t major, minor, revision; } ip;	/* the graphics IP, from gfx9 */
	bool apu;
	unsigned int xccs, ses, shs, cus;	/* each within the one before */
	unsigned int rbs;			/* in an array */
	unsigned int tccs;			/* L2 channels in an XCC */
	unsigned int gl2as;			/* their arbiters, on RDNA */
	unsigned int ports;			/* memory channels in an XCC, before RDNA */
	unsigned int dmas;
};

/* From gfx10, CUs come in pairs: WGP n is CUs 2n and 2n + 1. */
static inline bool chip_has_wgps(const struct chip *chip)
{
	return chip->generation >= GFX10_1;
}

const struct chip *chip_find(const char *name);
void chip_list(char *names, size_t size);
uint32_t chip_register_bytes(const struct chip *chip);

#endif
