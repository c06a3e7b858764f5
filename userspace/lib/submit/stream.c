// SPDX-License-Identifier: MIT
/* Building a stream, and the packets that open the counting window. */
#include "submit/pm4.h"
#include "submit/stream.h"

static void append(struct aperf_stream *stream, uint32_t word)
{
	if (stream->length < APERF_STREAM_WORDS)
		stream->words[stream->length] = word;
	stream->length++;
}

void aperf_stream_packet(struct aperf_stream *stream, uint32_t header, const uint32_t *body,
			 unsigned int length)
{
	append(stream, header | PACKET3_LENGTH(length));
	for (unsigned int i = 0; i < length; i++)
		append(stream, body ? body[i] : 0);
}

void aperf_stream_begin(struct aperf_stream *stream, enum aperf_ring_kind ring)
{
	stream->ring = ring;
	stream->length = 0;
	/* Or the last client's register shadowing would go on, at its addresses. */
	if (ring == APERF_RING_GRAPHICS)
		aperf_emit(stream, CONTEXT_CONTROL, UPDATE_ENABLES, UPDATE_ENABLES);
}

void aperf_stream_enable_compute(struct aperf_stream *stream, bool enable)
{
	aperf_emit(stream, SET_SH_REG, COMPUTE_PERFCOUNT_ENABLE, enable);
}

/* As RADV and PAL do. There is no reverse: on gfx11, PERFCOUNTER_STOP wedges CB's counters. */
void aperf_stream_open_window(struct aperf_stream *stream)
{
	if (stream->ring == APERF_RING_GRAPHICS)
		aperf_emit(stream, EVENT_WRITE, PERFCOUNTER_START);
	aperf_stream_enable_compute(stream, true);
}

void aperf_stream_pad(struct aperf_stream *stream, unsigned int words)
{
	unsigned int over = stream->length % words;

	if (over)
		aperf_stream_packet(stream, NOP, NULL, words - over - 1);
}
