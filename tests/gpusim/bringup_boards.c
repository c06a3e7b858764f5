// SPDX-License-Identifier: MIT
/*
 * The chips that the real amdgpu binds to: tables only. Numbers are from its
 * asic_reg and ip_offset headers, amdgpu_doorbell.h and amdgpu_ucode.c.
 */
#include "bringup.h"

#define VRAM_MIB	(VRAM_BYTES >> 20)
#define POSTED		0x200		/* in BIOS_SCRATCH_7 */
#define FLUSHED		0xffff		/* in VM_INVALIDATE_ENG17_ACK */
#define GRANTED		1		/* in VM_INVALIDATE_ENG17_SEM */

/* These never moved, though their segments did. */
#define DIRECT_QUEUE(doorbell)	{ COMPUTE, 0x324d, 0x324e, 0x3256, 0x324f, doorbell }
#define KERNEL_QUEUE		DIRECT_QUEUE(0x000)
#define GRAPHICS_RING(...)	{ GRAPHICS, 0x3040, 0x30b1, 0x3041, 0x21c0, __VA_ARGS__ }

#define MAPPED_RING(engine, doorbell)	{ engine, 8, 9, 17, 10, doorbell, .mapped = true }

/* It comes before the kernel's queue in each list, to be ring 0 among the windows. */
#define COMPUTE_RING		MAPPED_RING(COMPUTE, 0x018)

#define SDMA_RING(base, ...) \
	{ SDMA, (base) + 0x81, (base) + 0x82, (base) + 0x80, (base) + 0x83, __VA_ARGS__ }

/* gfx7 and gfx8 */

#define LEGACY_ANSWERS								\
	{ 0x05d0, POSTED },							\
	{ 0x150a, VRAM_MIB },	/* CONFIG_MEMSIZE */				\
	{ 0x0a32, 1 },		/* MC_SEQ_SUP_CNTL: memory is trained */	\
	{ 0x3247, 0 }		/* CP_HQD_ACTIVE */

#define LEGACY_ENGINES(...)							\
	.hub = 0x54f,								\
	.rings = {								\
		__VA_ARGS__, GRAPHICS_RING(0x080, 0x3045),			\
		SDMA_RING(0x3400, 0x780, 0x3484), SDMA_RING(0x3600, 0x784, 0x3684),	\
	}

static const struct platform gfx7 = {
	.rom_index = 0x80, .rom_data = 0x81,
	.answers = (const struct answer[]){
		LEGACY_ANSWERS,
		{ 0x3100, 6 },		/* RLC_GPM_STAT: power and clocks are on */
		{ 0x313a, 0 },		/* RLC_GPR_REG2: safe mode is acknowledged */
		{}
	},
	LEGACY_ENGINES(DIRECT_QUEUE(0x040)),
};

static const struct platform gfx8 = {
	.rom_index = 0x1ac, .rom_data = 0x1ad,
	.answers = (const struct answer[]){
		LEGACY_ANSWERS,
		{ 0x0a80, 0x80 },	/* MC_SEQ_MISC0: Polaris's memory is trained */
		{ 0x2002, 8 },		/* GRBM_STATUS2: idle */
		{ 0xec40, 6 },		/* RLC_GPM_STAT */
		{ 0xec05, 0 },		/* RLC_SAFE_MODE */
		{}
	},
	LEGACY_ENGINES(MAPPED_RING(COMPUTE, 0x040), KERNEL_QUEUE),
};

/* gfx9 and CDNA */

#define SOC15_ANSWERS								\
	{ 0x00053, POSTED },							\
	{ 0x00de3, VRAM_MIB },	/* RCC_CONFIG_MEMSIZE */			\
	{ 0x16061, BIT(31) },	/* MP0_SMN_C2PMSG_33: discovery is ready */	\
	{ 0x03247, 0 }		/* CP_HQD_ACTIVE */

#define GFX9_ANSWERS								\
	SOC15_ANSWERS,								\
	{ 0x028c6, FLUSHED },							\
	{ 0x0ec05, 0 }		/* RLC_SAFE_MODE */

#define GFX9_HUBS(sdma)	.hub = 0x28eb, .sdma_hub = (sdma)

static const struct answer gfx9_answers[] = {
	GFX9_ANSWERS, { 0x1a706, FLUSHED }, { 0x1a6e2, GRANTED }, {}
};

#define VEGA10_RINGS								\
	.rings = {								\
		COMPUTE_RING, KERNEL_QUEUE, GRAPHICS_RING(0x458),		\
		SDMA_RING(0x1260, 0x780), SDMA_RING(0x1460, 0x790),		\
	}

static const struct platform vega10 = {
	.rom_index = 0x16828, .rom_data = 0x16829,
	.answers = gfx9_answers,
	GFX9_HUBS(0x1a72b), VEGA10_RINGS,
};

static const struct platform vega20 = {
	.rom_index = 0x168e4, .rom_data = 0x168e5,
	.answers = gfx9_answers,
	GFX9_HUBS(0x1a72b),
	.rings = {
		COMPUTE_RING, KERNEL_QUEUE, GRAPHICS_RING(0x458),
		SDMA_RING(0x1260, 0x800), SDMA_RING(0x1860, 0x850),
	},
};

#define CDNA_RINGS								\
	COMPUTE_RING, KERNEL_QUEUE,						\
	SDMA_RING(0x1260, 0x800), SDMA_RING(0x1860, 0x850),			\
	SDMA_RING(0x1e000, 0x8a0), SDMA_RING(0x1e400, 0x8f0), SDMA_RING(0x1e800, 0x940)

static const struct platform mi100 = {
	.rom_index = 0x168e4, .rom_data = 0x168e5,
	.answers = (const struct answer[]){
		GFX9_ANSWERS,
		{ 0x1aa46, FLUSHED }, { 0x1aa22, GRANTED },
		{ 0x1da46, FLUSHED }, { 0x1da22, GRANTED },
		{}
	},
	GFX9_HUBS(0x1aa6b),
	.rings = {
		CDNA_RINGS, SDMA_RING(0x1ec00, 0x990, .hub = 0x1da6b),
		SDMA_RING(0x1f000, 0x9e0, .hub = 0x1da6b), SDMA_RING(0x1f400, 0xa30, .hub = 0x1da6b),
	},
};

static const struct platform mi200 = {
	.rom_index = 0x168e5, .rom_data = 0x168e6,
	.answers = (const struct answer[]){ GFX9_ANSWERS, { 0x1ac06, FLUSHED }, {} },
	GFX9_HUBS(0x1ac2b),
	.rings = { CDNA_RINGS },
};

/* Chips that describe themselves */

enum {
	MP1 = 1, THM = 3, SMUIO = 4, VCN = 12, MMHUB = 34, ATHUB = 35, OSSSYS = 40, HDP = 41,
	SDMA0 = 42, DF = 46, NBIF = 108, MP0 = 255, DMU = 271,
};

/*
 * Blocks that the model lacks and amdgpu is told to skip, though it wants
 * versions that it knows. They are alike on every chip. The SMU is Vega10's,
 * since amdgpu would ask a later one for a reset before it binds to Renoir.
 */
#define SKIPPED_BLOCKS								\
	{ MP0, 11, 0, 0, { 0x16000 } },						\
	{ MP1, 9, 0, 0, { 0x16000 } },						\
	{ THM, 11, 0, 0, { 0x16600 } },						\
	{ VCN, 2, 0, 0, { 0x7800, 0x7e00 } },					\
	{ DMU, 2, 0, 2, { 0x12, 0xc0, 0x34c0, 0x9000 } }

#define SMUIO_WITH_ROM	{ SMUIO, 11, 0, 0, { 0x16800, 0x16a00 } }
#define NBIF_BASES	{ 0, 0x14, 0xd20, 0x10400, 0x241b000, 0x4040000 }

static const struct platform renoir = {
	.answers = gfx9_answers,
	GFX9_HUBS(0x1a72b), VEGA10_RINGS,
	.ip_blocks = (const struct ip_block[]){
		SKIPPED_BLOCKS, SMUIO_WITH_ROM,
		{ NBIF, 2, 5, 0, NBIF_BASES },
		{ MMHUB, 1, 5, 0, { 0x1a000 } },
		{ ATHUB, 1, 5, 0, { 0xc20 } },
		{ OSSSYS, 4, 3, 0, { 0x10a0 } },
		{ HDP, 4, 1, 2, { 0xf20 } },
		{}
	},
	.sdma = { SDMA0, 4, 1, 2, { 0x1260 } },
};

/* One I/O die of four, with its copy engines in a gap of the first XCC's registers. */
static const struct platform mi300 = {
	.hub = 0x28cb, .sdma_hub = 0x1ac0b,
	.answers = (const struct answer[]){
		SOC15_ANSWERS,
		{ 0x00007, POSTED },	/* asked before amdgpu knows the scratch registers */
		{ 0x00d36, 1 << 24 },	/* RCC_DEV0_EPF0_STRAP0: it refuses revision 0 */
		{ 0x00e82, 1 }, { 0x00e84, 1 << 4 },	/* PARTITION_MEM_{CAP,STATUS}: one part */
		{ 0x0ec05, 0 },		/* RLC_SAFE_MODE */
		{ 0x028a6, FLUSHED }, { 0x1abe6, FLUSHED },
		{}
	},
	.rings = {
		MAPPED_RING(COMPUTE, 0x040), KERNEL_QUEUE,
		SDMA_RING(0x4000, 0x800), SDMA_RING(0x4400, 0x850),
		SDMA_RING(0x4800, 0x8a0), SDMA_RING(0x4c00, 0x8f0),
	},
	.ip_blocks = (const struct ip_block[]){
		SKIPPED_BLOCKS,
		{ SMUIO, 13, 0, 3, { 0x16800, 0x16a00 } },
		{ NBIF, 7, 9, 0, NBIF_BASES },
		{ MMHUB, 1, 8, 0, { 0x1a000 } },
		{ ATHUB, 1, 8, 0, { 0xc20 } },
		{ OSSSYS, 4, 4, 2, { 0x10a0 } },
		{ HDP, 4, 4, 2, { 0xf20 } },
		{}
	},
	.sdma = { SDMA0, 4, 4, 2, { 0x4000 } },
	.sdma_firmware = "sdma_4_4_2",
};

/* RDNA chips have the hubs and copy engines of their generation's first. */

#define GFX10_ANSWERS								\
	SOC15_ANSWERS,								\
	{ 0x0320b, 0 },		/* CP_HQD_ACTIVE */				\
	{ 0x1a706, FLUSHED }, { 0x1a6e2, GRANTED },				\
	/* CP_{PFP,ME,CE,CPC}_IC_OP_CNTL: the cache is invalidated */		\
	{ 0x0f843, 2 }, { 0x0f847, 2 }, { 0x0f84b, 2 }, { 0x0f84f, 2 }

#define GFX10_RINGS								\
	.rings = {								\
		COMPUTE_RING, { COMPUTE, 0x3211, 0x3212, 0x321a, 0x3213, 0x000 },\
		MAPPED_RING(GRAPHICS, 0x458), MAPPED_RING(GRAPHICS, 0x460),	\
		SDMA_RING(0x1260, 0x800), SDMA_RING(0x1860, 0x850),		\
		SDMA_RING(0x1c000, 0x8a0), SDMA_RING(0x1c400, 0x8f0),		\
	}

static const struct platform gfx10_1 = {
	.rom_index = 0x168e4, .rom_data = 0x168e5,
	.hub = 0x28eb,
	.answers = (const struct answer[]){ GFX10_ANSWERS, { 0x028c6, FLUSHED }, {} },
	GFX10_RINGS,
	.ip_blocks = (const struct ip_block[]){
		SKIPPED_BLOCKS, SMUIO_WITH_ROM,
		{ NBIF, 2, 3, 0, NBIF_BASES },
		{ MMHUB, 2, 0, 0, { 0x1a000 } },
		{ ATHUB, 2, 0, 0, { 0xc00 } },
		{ OSSSYS, 5, 0, 0, { 0x10a0 } },
		{ HDP, 5, 0, 0, { 0xf20 } },
		{}
	},
	.sdma = { SDMA0, 5, 0, 0, { 0x1260, 0xa000 } },
	.sdma_firmware = "navi10_sdma",
};

static const struct platform gfx10_3 = {
	.rom_index = 0x168e4, .rom_data = 0x168e5,
	.hub = 0x28c7,
	.answers = (const struct answer[]){ GFX10_ANSWERS, { 0x028a2, FLUSHED }, {} },
	GFX10_RINGS,
	.ip_blocks = (const struct ip_block[]){
		SKIPPED_BLOCKS, SMUIO_WITH_ROM,
		{ NBIF, 3, 3, 0, NBIF_BASES },
		{ MMHUB, 2, 1, 0, { 0x1a000 } },
		{ ATHUB, 2, 1, 0, { 0xc00 } },
		{ OSSSYS, 5, 0, 3, { 0x10a0 } },
		{ HDP, 5, 0, 3, { 0xf20 } },
		{}
	},
	.sdma = { SDMA0, 5, 2, 0, { 0x1260, 0xa000 } },
	.sdma_firmware = "sienna_cichlid_sdma",
};

#define GFX11_ANSWERS								\
	SOC15_ANSWERS,								\
	{ 0x00015, 0 },		/* RSMU_DATA: all that lies beyond the BAR */	\
	{ 0x0320b, 0 },		/* CP_HQD_ACTIVE */				\
	/* CP_{PFP,ME,CPC}_IC_OP_CNTL: the cache is invalidated and primed */	\
	{ 0x0f843, 0x22 }, { 0x0f847, 0x22 }, { 0x0c97a, 0x22 },		\
	/* CP_{GFX_RS64,MEC}_DC_OP_CNTL: the cache is invalidated */		\
	{ 0x0ca09, 2 }, { 0x0c90c, 2 }

#define GFX11_RINGS								\
	.rings = {								\
		COMPUTE_RING, { COMPUTE, 0x3211, 0x3212, 0x321a, 0x3213, 0x060 },\
		MAPPED_RING(MES, 0x058), MAPPED_RING(GRAPHICS, 0x458),		\
		SDMA_RING(0x1260, 0x800), SDMA_RING(0x1860, 0x850),		\
	}

static const struct ip_block gfx11_blocks[] = {
	SKIPPED_BLOCKS, SMUIO_WITH_ROM,
	{ NBIF, 4, 3, 0, NBIF_BASES },
	{ MMHUB, 3, 0, 0, { 0x1a000 } },
	{ ATHUB, 3, 0, 0, { 0xc00 } },
	{ OSSSYS, 6, 0, 0, { 0x10a0 } },
	{ HDP, 6, 0, 0, { 0xf20 } },
	{}
};

/* The graphics hub's registers moved by @shift in two of gfx11's versions. */
#define GFX11_PLATFORM(shift) {							\
	.rom_index = 0x168e4, .rom_data = 0x168e5,				\
	.hub = 0x2953 + (shift),						\
	.answers = (const struct answer[]){					\
		GFX11_ANSWERS, { 0x0292e + (shift), FLUSHED },			\
		{ 0x1a786, FLUSHED }, { 0x1a762, GRANTED }, {}			\
	},									\
	GFX11_RINGS,								\
	.ip_blocks = gfx11_blocks,						\
	.sdma = { SDMA0, 6, 0, 0, { 0x1260, 0xa000 } },				\
	.sdma_firmware = "sdma_6_0_0",						\
}

static const struct platform gfx11 = GFX11_PLATFORM(0);
static const struct platform gfx11_0_3 = GFX11_PLATFORM(0x10);
static const struct platform gfx11_5 = GFX11_PLATFORM(4);

static const struct platform gfx12 = {
	.rom_index = 0x168e4, .rom_data = 0x168e5,
	.hub = 0x28ef,
	.answers = (const struct answer[]){
		GFX11_ANSWERS, { 0x028ca, FLUSHED }, { 0x1a5aa, FLUSHED }, { 0x1a586, GRANTED },
		/* SDMAn_IC_OP_CNTL: the cache is primed. SDMAn_STATUS_REG: loaded and idle. */
		{ 0x0f892, 0x20 }, { 0x01284, BIT(27) | 1 },
		{ 0x0f8b2, 0x20 }, { 0x01884, BIT(27) | 1 },
		{}
	},
	GFX11_RINGS,
	.ip_blocks = (const struct ip_block[]){
		SKIPPED_BLOCKS, SMUIO_WITH_ROM,
		{ NBIF, 6, 3, 1, NBIF_BASES },
		{ DF, 4, 15, 0, { 0x7000, 0x240b800 } },
		{ MMHUB, 4, 1, 0, { 0x1a000 } },
		{ ATHUB, 4, 1, 0, { 0xc00 } },
		{ OSSSYS, 7, 0, 0, { 0x10a0 } },
		{ HDP, 7, 0, 0, { 0xf20 } },
		{}
	},
	.sdma = { SDMA0, 7, 0, 0, { 0x1260, 0xa000 } },
	.sdma_firmware = "sdma_7_0_0",
};

static const struct board boards[] = {
	{ "kaveri kabini mullins bonaire hawaii", &gfx7 },
	{ "carrizo stoney tonga fiji polaris10 polaris11 polaris12 vegam", &gfx8 },
	{ "iceland",	&gfx8, "topaz" },
	{ "vega10 vega12 raven", &vega10 },
	{ "vega20",	&vega20 },
	/* Only the revision in RCC_DEV0_EPF0_STRAP0 tells it from Raven. */
	{ "raven2",	&vega10, .strap = { 0xd2f, 8 << 24 } },
	{ "renoir",	&renoir },
	{ "mi100",	&mi100, "arcturus" },
	/* RCC_IOV_FUNC_IDENTIFIER: in a guest, amdgpu would want an SMU unless SR-IOV is on. */
	{ "mi200",	&mi200, "aldebaran", { 0xde5, BIT(31) } },
	{ "mi300a mi300x mi300", &mi300, "gc_9_4_3" },
	{ "navi10 navi12 navi14", &gfx10_1 },
	{ "cyan_skillfish", &gfx10_1, "cyan_skillfish2" },
	{ "navi21",	&gfx10_3, "sienna_cichlid" },
	{ "navi22",	&gfx10_3, "navy_flounder" },
	{ "navi23",	&gfx10_3, "dimgrey_cavefish" },
	{ "navi24",	&gfx10_3, "beige_goby" },
	{ "vangogh",	&gfx10_3 },
	{ "rembrandt",	&gfx10_3, "yellow_carp" },
	{ "raphael",	&gfx10_3, "gc_10_3_6" },
	{ "mendocino",	&gfx10_3, "gc_10_3_7" },
	{ "navi31",	&gfx11, "gc_11_0_0" },
	{ "navi32",	&gfx11_0_3, "gc_11_0_3" },
	{ "navi33",	&gfx11, "gc_11_0_2" },
	{ "phoenix1",	&gfx11, "gc_11_0_1" },
	{ "phoenix2",	&gfx11, "gc_11_0_4" },
	{ "strix",	&gfx11_5, "gc_11_5_0" },
	{ "strix_halo",	&gfx11_5, "gc_11_5_1" },
	{ "krackan",	&gfx11_5, "gc_11_5_2" },
	{ "navi44",	&gfx12, "gc_12_0_0" },
	{ "navi48",	&gfx12, "gc_12_0_1" },
};

const struct board *board_of(const struct chip *chip)
{
	for (size_t i = 0; i < ARRAY_SIZE(boards); i++)
		if (lists(boards[i].chips, chip->name))
			return &boards[i];
	return NULL;
}
