// SPDX-License-Identifier: MIT
/*
 * A ring keeps the state that its last client left, so set all that Mesa's compute
 * preambles and libdrm's dispatch tests do. Border colours and scratch go unused.
 */
#include "submit/internal.h"
#include "submit/pm4.h"

#define ALL_CUS		0xffffffff
#define NR_VGPRS	8
/* Iceland and Tonga initialise SGPRs rightly only if a wave has this many. */
#define NR_SGPRS	96
/* Navi31 and Navi33 do so for a wave of 32 lanes only if it gets this many. */
#define NR_USER_SGPRS	16
/* The lanes that go to one shader engine before the next has its turn, as in RADV. */
#define INTERLEAVE	64

/* @count registers in a row that take the same value, from one generation to another. */
static const struct setting {
	enum aperf_generation_id first, last;
	uint32_t packet, reg, count, value;
} preamble[] = {
	{ APERF_GFX7,  APERF_GFX12, SET_SH_REG, COMPUTE_START_X, 3, 0 },
	{ APERF_GFX7,  APERF_GFX12, SET_SH_REG, COMPUTE_RESOURCE_LIMITS, 1, 0 },
	{ APERF_GFX7,  APERF_GFX12, SET_SH_REG, COMPUTE_TMPRING_SIZE, 1, 0 },
	{ APERF_GFX7,  APERF_GFX12, SET_SH_REG, COMPUTE_USER_DATA_0, NR_USER_SGPRS, 0 },

	{ APERF_GFX7,  APERF_GFX12, SET_SH_REG, COMPUTE_STATIC_THREAD_MGMT_SE0, 2, ALL_CUS },
	{ APERF_GFX7,  APERF_GFX12, SET_SH_REG, COMPUTE_STATIC_THREAD_MGMT_SE2, 2, ALL_CUS },
	{ APERF_MI100, APERF_MI200, SET_SH_REG, CDNA_STATIC_THREAD_MGMT_SE4, 4, ALL_CUS },
	{ APERF_GFX11, APERF_GFX12, SET_SH_REG, COMPUTE_STATIC_THREAD_MGMT_SE4, 4, ALL_CUS },
	{ APERF_GFX12, APERF_GFX12, SET_SH_REG, COMPUTE_STATIC_THREAD_MGMT_SE8, 1, ALL_CUS },

	{ APERF_MI100, APERF_MI300, SET_SH_REG, COMPUTE_THREAD_TRACE_ENABLE, 1, 0 },
	{ APERF_MI200, APERF_MI300, SET_SH_REG, CDNA_PGM_RSRC3, 1, ACCUM_OFFSET(NR_VGPRS) },
	{ APERF_MI300, APERF_MI300, SET_SH_REG, CDNA_TG_CHUNK_SIZE, 1, 0 },

	{ APERF_GFX10, APERF_GFX11, SET_SH_REG, COMPUTE_REQ_CTRL, 1, 0 },
	{ APERF_GFX10, APERF_GFX12, SET_SH_REG, COMPUTE_USER_ACCUM_0, 4, 0 },
	{ APERF_GFX10, APERF_GFX12, SET_SH_REG, COMPUTE_PGM_RSRC3, 1, 0 },
	{ APERF_GFX10, APERF_GFX12, SET_SH_REG, COMPUTE_DISPATCH_TUNNEL, 1, 0 },
	{ APERF_GFX12, APERF_GFX12, SET_SH_REG, COMPUTE_DISPATCH_PKT_ADDR_LO, 2, 0 },

	{ APERF_GFX9,  APERF_MI300, SET_UCONFIG_REG, CP_COHER_START_DELAY, 1, 0 },
	{ APERF_GFX10, APERF_GFX10, SET_UCONFIG_REG, CP_COHER_START_DELAY, 1, 0x20 },
};

static void set(struct aperf_stream *stream, const struct setting *setting)
{
	uint32_t body[1 + NR_USER_SGPRS] = { setting->reg };

	for (unsigned int i = 1; i <= setting->count; i++)
		body[i] = setting->value;
	aperf_stream_packet(stream, setting->packet, body, 1 + setting->count);
}

void aperf_dispatch_prepare(struct aperf_stream *stream, const struct aperf_generation *generation,
			    uint64_t program)
{
	enum aperf_generation_id id = generation->id;

	for (size_t i = 0; i < ARRAY_SIZE(preamble); i++)
		if (preamble[i].first <= id && id <= preamble[i].last)
			set(stream, &preamble[i]);

	/* gfx12's graphics firmware keeps a copy of this one. */
	if (id >= APERF_GFX12 && stream->ring == APERF_RING_GRAPHICS)
		aperf_emit(stream, SET_SH_REG_INDEX, COMPUTE_DISPATCH_INTERLEAVE | INDEX_INTERLEAVE,
			   INTERLEAVE);
	else if (id >= APERF_GFX11)
		aperf_emit(stream, SET_SH_REG, COMPUTE_DISPATCH_INTERLEAVE, INTERLEAVE);

	aperf_emit(stream, SET_SH_REG, COMPUTE_NUM_THREAD_X, generation->lanes, 1, 1);
	aperf_emit(stream, SET_SH_REG, COMPUTE_PGM_LO, program >> 8, program >> 40 & 0xff);
	/* No chip has fewer than 4 VGPRs in a block. RDNA's waves all have every SGPR. */
	aperf_emit(stream, SET_SH_REG, COMPUTE_PGM_RSRC1,
		   VGPR_BLOCKS(NR_VGPRS / 4) | (id < APERF_GFX10 ? SGPRS(NR_SGPRS) : 0),
		   USER_SGPR(NR_USER_SGPRS) | TGID_X_EN);
}

static uint32_t buffer_format(enum aperf_generation_id id)
{
	if (id < APERF_GFX10)
		return DST_SEL_XYZW | GCN_FORMAT_32_FLOAT;
	return DST_SEL_XYZW | RDNA_FORMAT_32_FLOAT | OOB_SELECT_RAW |
	       (id == APERF_GFX10 ? RESOURCE_LEVEL : 0);
}

void aperf_dispatch(struct aperf_stream *stream, const struct aperf_generation *generation,
		    const struct aperf_dispatch *dispatch)
{
	const struct aperf_range *data = &dispatch->data, *output = &dispatch->output;
	uint32_t format = buffer_format(generation->id);

	aperf_emit(stream, SET_SH_REG, COMPUTE_USER_DATA_0,
		   data->address, data->address >> 32 & 0xffff, data->size, format,
		   output->address, output->address >> 32 & 0xffff, output->size, format,
		   dispatch->seed, dispatch->steps);
	aperf_emit(stream, DISPATCH_DIRECT, dispatch->waves, 1, 1,
		   COMPUTE_SHADER_EN | FORCE_START_AT_000 | (generation->lanes == 32 ? CS_W32_EN : 0));
	aperf_emit(stream, EVENT_WRITE, CS_PARTIAL_FLUSH);
}
