/* SPDX-License-Identifier: MIT */
/* A stream of PM4 packets, which is what the command processor runs. */
#ifndef APERF_STREAM_H
#define APERF_STREAM_H

#include <stdbool.h>
#include <stdint.h>

#include "chips/portable.h"
#include "submit/exercise.h"

#define APERF_STREAM_WORDS	256

struct aperf_stream {
	enum aperf_ring_kind ring;	/* graphics or compute */
	unsigned int length;		/* above APERF_STREAM_WORDS once it has overflowed */
	uint32_t words[APERF_STREAM_WORDS];
};

void aperf_stream_begin(struct aperf_stream *stream, enum aperf_ring_kind ring);
/* Sets or clears COMPUTE_PERFCOUNT_ENABLE, which stays so on the ring that runs the stream. */
void aperf_stream_enable_compute(struct aperf_stream *stream, bool enable);
/* PERFCOUNTER_START, if the ring is graphics, and then the compute enable. */
void aperf_stream_open_window(struct aperf_stream *stream);
/* Ends it on a multiple of @words. */
void aperf_stream_pad(struct aperf_stream *stream, unsigned int words);

/* @header is from pm4.h, and lacks the length. */
void aperf_stream_packet(struct aperf_stream *stream, uint32_t header, const uint32_t *body,
			 unsigned int length);

#define aperf_emit(stream, header, ...)						\
	aperf_stream_packet(stream, header, (const uint32_t []){ __VA_ARGS__ },	\
			    ARRAY_SIZE(((const uint32_t []){ __VA_ARGS__ })))

#endif
