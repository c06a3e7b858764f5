/* SPDX-License-Identifier: MIT */
/* The loads' programs. shaders.s has their source, and what they expect. */
#ifndef APERF_SHADERS_H
#define APERF_SHADERS_H

#include "submit/exercise.h"

#define APERF_WAVE_STEPS	64
#define APERF_LANE_BYTES	16	/* in each step */
#define APERF_STEP_ADDITIONS	4	/* of the ALU load */

struct aperf_shader {
	const uint32_t *words;
	size_t size;
};

/* By load. gfx9 and CDNA take those of gfx8. */
extern const struct aperf_shader aperf_gfx7_shaders[], aperf_gfx8_shaders[], aperf_gfx10_shaders[],
				 aperf_gfx11_shaders[], aperf_gfx12_shaders[];

#endif
