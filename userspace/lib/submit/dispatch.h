/* SPDX-License-Identifier: MIT */
/* The packets that run a program of shaders.s. */
#ifndef APERF_DISPATCH_H
#define APERF_DISPATCH_H

#include "submit/generations.h"

/* Iceland and Tonga mishandle more workgroups on a compute ring. */
#define APERF_DISPATCH_WAVES	4096

/* A part of a buffer. The program can reach nothing beyond it. */
struct aperf_range {
	uint64_t address;
	uint32_t size;
};

struct aperf_dispatch {
	uint32_t waves, steps, seed;
	struct aperf_range data, output;
};

/* Sets all the state that a dispatch depends on, but the window. */
void aperf_dispatch_prepare(struct aperf_stream *stream, const struct aperf_generation *generation,
			    uint64_t program);
/* Launches the waves, and waits for them. */
void aperf_dispatch(struct aperf_stream *stream, const struct aperf_generation *generation,
		    const struct aperf_dispatch *dispatch);

#endif
