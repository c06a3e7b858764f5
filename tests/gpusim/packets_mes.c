// SPDX-License-Identifier: MIT
/* The scheduler of gfx11 and gfx12. It maps the kernel's queues, and acknowledges the rest. */
#include "processor.h"

#define MES_PACKET	64	/* dwords */

enum { SET_HW_RSRC, ADD_QUEUE = 2, REMOVE_QUEUE, RESET = 8, QUERY = 11, MISC = 14 };

/* Where a request says how to acknowledge it: before gfx12, and from it on. */
static const uint8_t statuses[256][2] = {
	[SET_HW_RSRC] = { 50, 50 }, [ADD_QUEUE] = { 37, 38 }, [REMOVE_QUEUE] = { 5, 6 },
	[RESET] = { 24, 28 }, [QUERY] = { 2, 2 }, [MISC] = { 2, 2 },
};

/* The ring is padded with the command processor's NOPs. */
static bool is_padding(const uint32_t *p)
{
	return p[0] >> 30 == 3;
}

static uint32_t mes_length(const struct processor *proc, const uint32_t *p)
{
	return is_padding(p) ? cp_decoder.length(proc, p) : MES_PACKET;
}

static void mes_run(struct processor *proc, const uint32_t *p, uint32_t length)
{
	uint32_t opcode = field(p[0], 11, 4);
	const uint32_t *status = &p[statuses[opcode][proc->gpu->chip->generation >= GFX12]];

	if (is_padding(p))
		return;
	/* The queues of amdgpu's self-test get no answer, which ends it early. */
	if (opcode == ADD_QUEUE && !rings_map(proc, 4 * p[18], pair(p[20], p[21])))
		return;
	if (status != p)
		proc_store(proc, pair(status[0], status[1]), &status[2], 4);
}

const struct decoder mes_decoder = { mes_length, mes_run };
