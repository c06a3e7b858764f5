// SPDX-License-Identifier: MIT
/*
 * What the selects and controls hold after a reset: from Linux's *_default.h, and
 * for gfx12 from PAL's gfx12_merged_default.h. gfx7, gfx8 and CDNA have no such
 * header, so there every mask is closed and every select is junk, as on any chip
 * with starts_closed=1.
 */
#include "scheme.h"

#define JUNK_SELECT	(MAX_SELECTORS - 1)

/* Selector 0x3ff in the one or two fields that a register has. */
#define ONE_UNUSED	0x003ffU
#define TWO_UNUSED	0xfffffU
#define ALL_UNUSED	1	/* stands for whichever of those fits the register */

#define SELECTS		BIT(SELECT)
#define ALL_SELECTS	(BIT(SELECT) | BIT(SELECT1))
#define CONTROLS	BIT(CONTROL)

/* The first row that fits counts. Without one, a register holds 0. */
static const struct {
	const char *blocks;
	uint32_t generations, kinds, value;
	uint32_t which;		/* a bit for each counter or control, if not all */
} defaults[] = {
	{ "CPC CPF CPG", BIT(GFX9), ALL_SELECTS, 0x11000401 },
	{ "SPI", BIT(GFX9), SELECTS, 0xff, BIT(4) | BIT(5) },
	{ "SQ", BIT(GFX9), SELECTS, 0x0f0ff000 },
	{ "SQ", BIT(GFX9), CONTROLS, 0xffffffff, BIT(SQ_CU_MASK) },
	{ "DMA", BIT(GFX9), CONTROLS, 0xff7fd },
	{ "SQ", BIT(GFX10_1), SELECTS, 0xf000 },
	{ "SQ", RDNA12, CONTROLS, 0x200, BIT(SQ_CTRL) },
	{ "CPC CPF CPG", RDNA12, ALL_SELECTS, TWO_UNUSED },
	{ "SQ SQG", RDNA34, ALL_SELECTS, 0x1ff },
	{ "SQ SQG", RDNA34, CONTROLS, 0x1fffe, BIT(SQ_CTRL2) },
	{ "RMI", BIT(GFX9) | RDNA, CONTROLS, 0x80240 },
	{ "ATC ATCL2 EA GUS MCVML2 RPB UTCL2", BIT(GFX9) | RDNA, CONTROLS, 0x04000000 },
	{ "SPI TCA TCC TCP", BIT(GFX9), ALL_SELECTS, ALL_UNUSED },
	{ "CHA CHC CHCG DMA GL1A GL1C GL2A GL2C SPI TCP", RDNA, ALL_SELECTS, ALL_UNUSED },
	{ "SX", SPAN(GFX10_3, GFX12), ALL_SELECTS, ALL_UNUSED },
	{ "CB CPC CPF CPG DB GCR GDS GE GEDIST GESE PA_PH PA_SC PA_SU PC RMI TA TD UTCL1", RDNA34,
	  ALL_SELECTS, ALL_UNUSED },
	{ "EA EA_SE GL1XA GL1XC WGS", BIT(GFX12), ALL_SELECTS, ALL_UNUSED },
};

uint32_t register_default(const struct gpu *gpu, const struct reg *reg)
{
	const struct block *block = reg->bank->block;
	uint32_t unused = reg->bank->addresses->select1[reg->n] ? TWO_UNUSED : ONE_UNUSED;
	uint32_t generation = BIT(gpu->chip->generation);

	if (gpu->starts_closed || !(generation & (BIT(GFX9) | RDNA)))
		return reg->kind == SELECT ? JUNK_SELECT : 0;

	for (size_t i = 0; i < ARRAY_SIZE(defaults); i++)
		if ((defaults[i].generations & generation) && (defaults[i].kinds & BIT(reg->kind)) &&
		    ((defaults[i].which ?: ~0U) & BIT(reg->n)) && lists(defaults[i].blocks, block->name))
			return defaults[i].value == ALL_UNUSED ? unused : defaults[i].value;
	return 0;
}
