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

static const struct chip chips[] = {
	{ "vega10", 0x687f, 4, 1, 16, 4, 16, gfx9_blocks, vega_events },
	{ "vega12", 0x69af, 4, 1, 5, 2, 8, gfx9_blocks, vega_events },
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

const struct block *chip_block(const struct chip *chip, const char *name)
{
	for (const struct block *block = chip->blocks; block->name; block++)
		if (!strcasecmp(name, block->name))
			return block;
	return NULL;
}
