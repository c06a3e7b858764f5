// SPDX-License-Identifier: MIT
/*
 * The chips. Topologies and event numbers are those of AMD's PAL
 * (GPUOpen-Drivers/pal); device ids are from amdgpu's table.
 */
#include <stdio.h>
#include <strings.h>

#include "chip.h"

static const struct event_id vega_events[NR_EVENTS] = {
	[GRBM_COUNT]		= { "grbm_count",		"GRBM",		0 },
	[GRBM_GUI_ACTIVE]	= { "grbm_gui_active",		"GRBM",		2 },
	[SPI_CS_WAVE]		= { "spi_csn_wave",		"SPI",		52 },
	[SPI_VS_WAVE]		= { "spi_vs_wave",		"SPI",		10 },
	[SPI_PS_WAVE]		= { "spi_ps_wave",		"SPI",		59 },
	[SQ_WAVES]		= { "sq_waves",			"SQ",		4 },
	[SQ_INSTS_VALU]		= { "sq_insts_valu",		"SQ",		26 },
	[SQ_INSTS_VMEM_RD]	= { "sq_insts_vmem_rd",		"SQ",		28 },
	[TCP_TOTAL_READ]	= { "tcp_total_read",		"TCP",		30 },
	[TCC_REQ]		= { "tcc_req",			"TCC",		3 },
	[TCC_READ]		= { "tcc_read",			"TCC",		15 },
	[TCC_WRITE]		= { "tcc_write",		"TCC",		16 },
	[TCC_HIT]		= { "tcc_hit",			"TCC",		20 },
	[TCC_MISS]		= { "tcc_miss",			"TCC",		22 },
	[TCC_EA_RDREQ]		= { "tcc_ea_rdreq",		"TCC",		41 },
	[PA_SU_INPUT_PRIM]	= { "pa_su_pa_input_prim",	"PA_SU",	8 },
	[CB_DRAWN_PIXEL]	= { "cb_drawn_pixel",		"CB",		6 },
};

static const struct block no_blocks[] = { {} };

#define APU	true
#define CARD	false

/* The numbers after the kind are: XCCs, engines, arrays, CUs, backends, L2 channels. */
static const struct chip chips[] = {
	{ "tahiti", GFX6, 0x6798, {}, CARD, 1, 2, 2, 8, 2, 12, no_blocks },
	{ "kaveri", GFX7, 0x130f, {}, APU, 1, 1, 1, 8, 2, 4, no_blocks },
	{ "kabini", GFX7, 0x9830, {}, APU, 1, 1, 1, 2, 1, 2, no_blocks },
	{ "mullins", GFX7, 0x9850, {}, APU, 1, 1, 1, 2, 1, 2, no_blocks },
	{ "bonaire", GFX7, 0x665c, {}, CARD, 1, 2, 1, 7, 2, 4, no_blocks },
	{ "hawaii", GFX7, 0x67b0, {}, CARD, 1, 4, 1, 11, 4, 16, no_blocks },
	{ "carrizo", GFX8, 0x9874, {}, APU, 1, 1, 1, 8, 2, 2, no_blocks },
	{ "stoney", GFX8, 0x98e4, {}, APU, 1, 1, 1, 3, 1, 2, no_blocks },
	{ "iceland", GFX8, 0x6900, {}, CARD, 1, 1, 1, 6, 2, 2, no_blocks },
	{ "tonga", GFX8, 0x6938, {}, CARD, 1, 4, 1, 8, 2, 8, no_blocks },
	{ "fiji", GFX8, 0x7300, {}, CARD, 1, 4, 1, 16, 4, 16, no_blocks },
	{ "polaris10", GFX8, 0x67df, {}, CARD, 1, 4, 1, 9, 2, 8, no_blocks },
	{ "polaris11", GFX8, 0x67ef, {}, CARD, 1, 2, 1, 8, 2, 4, no_blocks },
	{ "polaris12", GFX8, 0x699f, {}, CARD, 1, 2, 1, 5, 2, 4, no_blocks },
	{ "vegam", GFX8, 0x694c, {}, CARD, 1, 4, 1, 6, 4, 8, no_blocks },
	{ "vega10", GFX9, 0x687f, { 9, 0, 1 }, CARD, 1, 4, 1, 16, 4, 16, gfx9_blocks, vega_events },
	{ "vega12", GFX9, 0x69af, { 9, 2, 1 }, CARD, 1, 4, 1, 5, 2, 8, gfx9_blocks, vega_events },
	{ "vega20", GFX9, 0x66af, { 9, 4, 0 }, CARD, 1, 4, 1, 16, 4, 16, gfx9_blocks, vega_events },
	{ "raven", GFX9, 0x15dd, { 9, 1, 0 }, APU, 1, 1, 1, 11, 2, 4, gfx9_blocks, vega_events },
	{ "raven2", GFX9, 0x15dd, { 9, 2, 2 }, APU, 1, 1, 1, 3, 1, 2, gfx9_blocks, vega_events },
	{ "renoir", GFX9, 0x1636, { 9, 3, 0 }, APU, 1, 1, 1, 8, 2, 4, gfx9_blocks, vega_events },
	{ "mi100", GFX908, 0x738c, { 9, 4, 1 }, CARD, 1, 8, 1, 16, 0, 32, no_blocks },
	{ "mi200", GFX90A, 0x740c, { 9, 4, 2 }, CARD, 1, 8, 1, 16, 0, 32, no_blocks },
	{ "mi300a", GFX942, 0x74a0, { 9, 4, 3 }, APU, 6, 4, 1, 10, 0, 16, no_blocks },
	{ "mi300x", GFX942, 0x74a1, { 9, 4, 3 }, CARD, 8, 4, 1, 10, 0, 16, no_blocks },
	{ "mi300", GFX942, 0x74a5, { 9, 4, 3 }, CARD, 8, 4, 1, 10, 0, 16, no_blocks },
	{ "mi350", GFX942, 0x75a0, { 9, 5, 0 }, CARD, 8, 4, 1, 9, 0, 16, no_blocks },
	{ "navi10", GFX10_1, 0x731f, { 10, 1, 10 }, CARD, 1, 2, 2, 10, 4, 16, no_blocks },
	{ "navi12", GFX10_1, 0x7360, { 10, 1, 2 }, CARD, 1, 2, 2, 10, 4, 16, no_blocks },
	{ "navi14", GFX10_1, 0x7340, { 10, 1, 1 }, CARD, 1, 1, 2, 12, 4, 8, no_blocks },
	{ "cyan_skillfish", GFX10_1, 0x13fe, { 10, 1, 3 }, APU, 1, 2, 2, 10, 4, 16, no_blocks },
	{ "navi21", GFX10_3, 0x73bf, { 10, 3, 0 }, CARD, 1, 4, 2, 10, 2, 16, no_blocks },
	{ "navi22", GFX10_3, 0x73df, { 10, 3, 2 }, CARD, 1, 2, 2, 10, 2, 12, no_blocks },
	{ "navi23", GFX10_3, 0x73ff, { 10, 3, 4 }, CARD, 1, 2, 2, 8, 2, 8, no_blocks },
	{ "navi24", GFX10_3, 0x743f, { 10, 3, 5 }, CARD, 1, 1, 2, 8, 1, 8, no_blocks },
	{ "vangogh", GFX10_3, 0x163f, { 10, 3, 1 }, APU, 1, 1, 1, 8, 2, 4, no_blocks },
	{ "rembrandt", GFX10_3, 0x1681, { 10, 3, 3 }, APU, 1, 1, 2, 6, 2, 4, no_blocks },
	{ "raphael", GFX10_3, 0x164e, { 10, 3, 6 }, APU, 1, 1, 1, 2, 1, 2, no_blocks },
	{ "mendocino", GFX10_3, 0x1506, { 10, 3, 7 }, APU, 1, 1, 1, 2, 1, 2, no_blocks },
	{ "navi31", GFX11, 0x744c, { 11, 0, 0 }, CARD, 1, 6, 2, 8, 2, 24, no_blocks },
	{ "navi32", GFX11, 0x747e, { 11, 0, 3 }, CARD, 1, 3, 2, 10, 2, 16, no_blocks },
	{ "navi33", GFX11, 0x7480, { 11, 0, 2 }, CARD, 1, 2, 2, 8, 2, 8, no_blocks },
	{ "phoenix1", GFX11, 0x15bf, { 11, 0, 1 }, APU, 1, 1, 2, 6, 2, 4, no_blocks },
	{ "phoenix2", GFX11, 0x15c8, { 11, 0, 4 }, APU, 1, 1, 1, 4, 1, 2, no_blocks },
	{ "strix", GFX11_5, 0x150e, { 11, 5, 0 }, APU, 1, 1, 2, 8, 2, 4, no_blocks },
	{ "strix_halo", GFX11_5, 0x1586, { 11, 5, 1 }, APU, 1, 2, 2, 10, 2, 8, no_blocks },
	{ "krackan", GFX11_5, 0x1114, { 11, 5, 2 }, APU, 1, 1, 2, 4, 1, 4, no_blocks },
	{ "navi44", GFX12, 0x7590, { 12, 0, 0 }, CARD, 1, 2, 2, 8, 2, 16, no_blocks },
	{ "navi48", GFX12, 0x7550, { 12, 0, 1 }, CARD, 1, 4, 2, 8, 2, 32, no_blocks },
};

const struct chip *chip_find(const char *name)
{
	for (size_t i = 0; i < ARRAY_SIZE(chips); i++)
		if (!strcasecmp(name, chips[i].name))
			return &chips[i];
	return NULL;
}

void chip_list(char *names, size_t size)
{
	size_t length = 0;

	for (size_t i = 0; i < ARRAY_SIZE(chips) && length < size; i++)
		length += snprintf(names + length, size - length, "%s%s",
				   i ? ", " : "", chips[i].name);
}

/* The size of BAR 5, as in public boot logs. */
uint32_t chip_register_bytes(const struct chip *chip)
{
	if (chip->generation == GFX942)
		return 2U << 20;
	return chip->generation < GFX9 ? 256U << 10 : 512U << 10;
}

const struct block *chip_block(const struct chip *chip, const char *name)
{
	for (const struct block *block = chip->blocks; block->name; block++)
		if (!strcasecmp(name, block->name))
			return block;
	return NULL;
}
