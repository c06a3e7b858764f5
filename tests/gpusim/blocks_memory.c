// SPDX-License-Identifier: MIT
/*
 * Blocks with controls of their own; see block.h for the sources. Those on
 * MI300's I/O dies are left out, as is UMCCH where Linux's headers lack it.
 */
#include "block.h"

/* From an instance to the first, by Linux's *_ip_offset.h and register headers. */

static uint32_t sdma_2_0(unsigned int n)
{
	return 0x800 * n;
}

static uint32_t sdma_3_0(unsigned int n)
{
	return 0x40 * n;
}

static uint32_t sdma_4_2(unsigned int n)
{
	return n < 2 ? 0x1800 * n : 0x73680 + 0x1000 * (n - 2);
}

static uint32_t sdma_5_2(unsigned int n)
{
	return 0x30 * n;
}

static uint32_t umc_6_7(unsigned int n)
{
	return 0x1000 * (n % 4) + 0x100000 * (n / 4);
}

const struct block memory_blocks[] = {
	{ "ATC", SPAN(GFX7, GFX8), GLOBAL, SINGLE, BY_CFG, .reach = BY_ADDRESS,
	  .select = { 0x01f20, 0x01f24, 0x01f28, 0x01f2c }, .lo = { 0x01e9c }, .hi = 0x01ebc,
	  .controls = { 0x01f54 } },
	{ "ATC", SPAN(GFX9, GFX90A), GLOBAL, SINGLE, BY_CFG, .reach = BY_ADDRESS,
	  .select = { 0x030f8, 0x030fc, 0x03100, 0x03104 }, .lo = { 0x0310c },
	  .controls = { 0x03108 } },
	{ "ATC", BIT(GFX10_1), GLOBAL, SINGLE, BY_CFG, .reach = BY_ADDRESS,
	  .select = { 0x03078, 0x0307c, 0x03080, 0x03084 }, .lo = { 0x0308c },
	  .controls = { 0x03088 } },
	{ "ATC", BIT(GFX10_3), GLOBAL, SINGLE, BY_CFG, .reach = BY_ADDRESS,
	  .select = { 0x03040, 0x03044, 0x03048, 0x0304c }, .lo = { 0x03054 },
	  .controls = { 0x03050 } },
	{ "ATCL2", SPAN(GFX9, GFX942), GLOBAL, SINGLE, BY_CFG,
	  .select = { 0x37500, 0x37504 }, .lo = { 0x35400 }, .controls = { 0x37508 } },
	{ "ATCL2", BIT(GFX10_1), GLOBAL, SINGLE, BY_CFG,
	  .select = { 0x37480, 0x37484 }, .lo = { 0x35380 }, .controls = { 0x37488 } },
	{ "ATCL2", BIT(GFX10_3), GLOBAL, SINGLE, BY_CFG, .only = "apus", .as_above = true },
	{ "ATCL2", SPAN(GFX11, GFX11_5), GLOBAL, SINGLE, BY_CFG, .only = "apus navi32",
	  .select = { 0x37510, 0x37514 }, .lo = { 0x353e0 }, .controls = { 0x37518 } },
	{ "EA", BIT(GFX9), GLOBAL, PORTS, BY_CFG, .only = "vega10 raven",
	  .select = { 0x0abe4, 0x0abe8 }, .lo = { 0x0abdc }, .controls = { 0x0abec } },
	{ "EA", SPAN(GFX9, GFX942), GLOBAL, PORTS, BY_CFG,
	  .select = { 0x0abf8, 0x0abfc }, .lo = { 0x0abf0 }, .controls = { 0x09c00 } },
	/* One for each GL2C, as in Mesa and a comment of PAL's, whose figures differ. */
	{ "EA", BIT(GFX10_1), GLOBAL, TCCS, BY_CFG,
	  .select = { 0x09c18, 0x09c1c }, .lo = { 0x09c10 }, .controls = { 0x09c20 } },
	{ "EA", SPAN(GFX10_3, GFX11_5), GLOBAL, TCCS, BY_CFG,
	  .select = { 0x3680c, 0x36810 }, .lo = { 0x34988 }, .controls = { 0x36814 } },
	{ "GUS", BIT(GFX10_1), GLOBAL, SINGLE, BY_CFG,
	  .select = { 0x33100, 0x33104 }, .lo = { 0x330f8 }, .controls = { 0x33108 } },
	{ "GUS", SPAN(GFX10_3, GFX11), GLOBAL, SINGLE, BY_CFG, .only = "cards",
	  .select = { 0x3780c, 0x37810 }, .lo = { 0x35908 }, .controls = { 0x37814 } },
	{ "MCVML2", SPAN(GFX7, GFX8), GLOBAL, SINGLE, BY_CFG, .reach = BY_ADDRESS,
	  .select = { 0x01f30, 0x01f34 }, .lo = { 0x01e94 }, .hi = 0x01eb4,
	  .controls = { 0x01f4c } },
	{ "MCVML2", SPAN(GFX9, GFX90A), GLOBAL, SINGLE, BY_CFG,
	  .select = { 0x37530, 0x37534, 0x37538, 0x3753c, 0x37540, 0x37544, 0x37548, 0x3754c },
	  .lo = { 0x35420 }, .controls = { 0x37550 } },
	{ "MCVML2", BIT(GFX942), GLOBAL, SINGLE, BY_CFG,
	  .select = { 0x37518, 0x3751c, 0x37520, 0x37524, 0x37528, 0x3752c, 0x37530, 0x37534 },
	  .lo = { 0x35408 }, .controls = { 0x37558 } },
	{ "MCVML2", SPAN(GFX10_1, GFX10_3), GLOBAL, SINGLE, BY_CFG,
	  .select = { 0x374b0, 0x374b4, 0x374b8, 0x374bc, 0x374c0, 0x374c4, 0x374c8, 0x374cc },
	  .lo = { 0x353a0 }, .controls = { 0x374d0 } },
	{ "MCVML2", SPAN(GFX11, GFX12), GLOBAL, SINGLE, BY_CFG,
	  .select = { 0x374c0, 0x374c4, 0x374c8, 0x374cc, 0x374d0, 0x374d4, 0x374d8, 0x374dc },
	  .lo = { 0x35390 }, .controls = { 0x374e0 } },
	{ "RPB", SPAN(GFX7, GFX8), GLOBAL, SINGLE, BY_CFG, .reach = BY_ADDRESS,
	  .select = { 0x01ee0, 0x01ee4, 0x01ee8, 0x01eec }, .lo = { 0x01e88 }, .hi = 0x01eb0,
	  .controls = { 0x01f40 } },
	/* Renoir's, and those from gfx11, are from PAL's headers. */
	{ "RPB", BIT(GFX9), GLOBAL, SINGLE, BY_CFG, .reach = BY_ADDRESS,
	  .only = "renoir",
	  .select = { 0x03410, 0x03414, 0x03418, 0x0341c }, .lo = { 0x03408 },
	  .controls = { 0x03420 } },
	{ "RPB", SPAN(GFX9, GFX90A), GLOBAL, SINGLE, BY_CFG, .reach = BY_ADDRESS,
	  .select = { 0x0340c, 0x03410, 0x03414, 0x03418 }, .lo = { 0x03404 },
	  .controls = { 0x0341c } },
	{ "RPB", SPAN(GFX10_1, GFX10_3), GLOBAL, SINGLE, BY_CFG, .reach = BY_ADDRESS,
	  .select = { 0x033ac, 0x033b0, 0x033b4, 0x033b8 }, .lo = { 0x033a4 },
	  .controls = { 0x033bc } },
	{ "RPB", BIT(GFX11), GLOBAL, SINGLE, BY_CFG, .reach = BY_ADDRESS,
	  .only = "cards",
	  .select = { 0x03208, 0x0320c, 0x03210, 0x03214 }, .lo = { 0x03200 },
	  .controls = { 0x03218 } },
	{ "RPB", BIT(GFX11), GLOBAL, SINGLE, BY_CFG, .reach = BY_ADDRESS,
	  .select = { 0x033a0, 0x033a4, 0x033a8, 0x033ac }, .lo = { 0x033bc }, .hi = 0x033b8,
	  .controls = { 0x033b0 } },
	{ "RPB", BIT(GFX11_5), GLOBAL, SINGLE, BY_CFG, .reach = BY_ADDRESS,
	  .select = { 0x033a4, 0x033a8, 0x033ac, 0x033b0 }, .lo = { 0x033c0 }, .hi = 0x033bc,
	  .controls = { 0x033b4 } },
	{ "RPB", BIT(GFX12), GLOBAL, SINGLE, BY_CFG, .reach = BY_ADDRESS,
	  .select = { 0x03248, 0x0324c, 0x03250, 0x03254 }, .lo = { 0x03264 }, .hi = 0x03260,
	  .controls = { 0x03258 } },
	{ "UTCL2", BIT(GFX10_3), GLOBAL, SINGLE, BY_CFG,
	  .select = { 0x374d4, 0x374d8, 0x374dc, 0x374e0 }, .lo = { 0x353a8 },
	  .controls = { 0x374e4 } },
	{ "UTCL2", SPAN(GFX11, GFX12), GLOBAL, SINGLE, BY_CFG,
	  .select = { 0x374e4, 0x374e8, 0x374ec, 0x374f0 }, .lo = { 0x35398 },
	  .controls = { 0x374f4 } },
	{ "RLC", GCN | CDNA | RDNA, GLOBAL, SINGLE, BY_OWN_STATE, .bits = { 8 },
	  .select = { 0x37304, 0x37308 }, .lo = { 0x35200, 0x35208 }, .controls = { 0x37300 } },
	{ "SRBM", BIT(GFX7), GLOBAL, SINGLE, BY_OWN_STATE, .reach = BY_ADDRESS, .bits = { 6 },
	  .select = { 0x01c04, 0x01c08 }, .lo = { 0x01c0c, 0x01c14 }, .controls = { 0x01c00 } },
	{ "SRBM", BIT(GFX8), GLOBAL, SINGLE, BY_OWN_STATE, .reach = BY_ADDRESS, .bits = { 6 },
	  .select = { 0x1f004, 0x1f008 }, .lo = { 0x1f00c, 0x1f014 }, .controls = { 0x1f000 } },
	{ "DMA", BIT(GFX7), GLOBAL, DMAS, BY_SDMA, .reach = BY_ADDRESS, .offset = sdma_2_0,
	  .width = 32, .bits = { 6 }, .lo = { 0x0d040, 0x0d044 }, .controls = { 0x0d03c } },
	/* Linux's oss_3_0_1 has wider selectors. */
	{ "DMA", BIT(GFX8), GLOBAL, DMAS, BY_SDMA, .only = "apus",
	  .reach = BY_ADDRESS, .offset = sdma_3_0,
	  .width = 32, .bits = { 8 }, .lo = { 0x24004, 0x24008 }, .controls = { 0x24000 } },
	{ "DMA", BIT(GFX8), GLOBAL, DMAS, BY_SDMA, .reach = BY_ADDRESS, .offset = sdma_3_0,
	  .width = 32, .bits = { 6 }, .as_above = true },
	/* PAL has Vega20's second engine where Vega10's is; Linux, which runs it, does not. */
	{ "DMA", SPAN(GFX9, GFX908), GLOBAL, DMAS, BY_SDMA, .only = "vega20 mi100",
	  .reach = BY_ADDRESS, .offset = sdma_4_2,
	  .width = 32, .bits = { 8 }, .lo = { 0x04ae0, 0x04ae4 }, .controls = { 0x04adc } },
	{ "DMA", BIT(GFX9), GLOBAL, DMAS, BY_SDMA, .reach = BY_ADDRESS, .offset = sdma_2_0,
	  .width = 32, .bits = { 8 }, .as_above = true },
	{ "DMA", BIT(GFX90A), GLOBAL, DMAS, BY_CFG, .reach = BY_ADDRESS, .offset = sdma_4_2,
	  .select = { 0x04adc, 0x04ae0 }, .lo = { 0x04aec }, .controls = { 0x04ae4 } },
	{ "DMA", BIT(GFX10_1), GLOBAL, DMAS, .reach = BY_ADDRESS,
	  .offset = sdma_4_2, .bits = { 10 },
	  .select = { 0x04b20, 0x04b30 }, .select1 = { 0x04b24, 0x04b34 },
	  .lo = { 0x04b28, 0x04b38 } },
	{ "DMA", SPAN(GFX10_3, GFX12), GLOBAL, DMAS, .reach = BY_ADDRESS,
	  .offset = sdma_5_2, .bits = { 10 },
	  .select = { 0x37890, 0x37898 }, .select1 = { 0x37894, 0x3789c },
	  .lo = { 0x35988, 0x35990 } },
	{ "MC", SPAN(GFX7, GFX8), GLOBAL, PORTS, BY_MC, .reach = BY_TILE, .width = 32,
	  .lo = { 0x029e4, 0x029ec, 0x02b64, 0x02b6c }, .controls = { 0x029dc, 0x029e0, 0x02bf4 } },
	{ "UMCCH", BIT(GFX90A), GLOBAL, PORTS, BY_UMC, .reach = BY_ADDRESS, .offset = umc_6_7,
	  .width = 48, .controls = { 0x50d00 },
	  .select = { 0x50d10, 0x50d1c, 0x50d28, 0x50d34, 0x50d40, 0x50d4c, 0x50d58, 0x50d64 },
	  .lo = { 0x50d14, 0x50d20, 0x50d2c, 0x50d38, 0x50d44, 0x50d50, 0x50d5c, 0x50d68 } },
	{}
};
