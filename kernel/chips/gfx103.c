// SPDX-License-Identifier: GPL-2.0-only OR MIT
/* gfx10.3: RDNA 2. */
#include "chips/families.h"
#include "chips/gfx103_regs.h"

/* The header has dropped this field of SQ's selects, but aqlprofile and Mesa still set it. */
#define GFX103_SQC_BANKS	0xf000

static const struct gpmu_setting gfx103_settings[] = { FORCE_EN(GFX103), {} };
static const struct gpmu_setting gfx103_rmi_settings[] = RMI_SETTINGS(GFX103);

static const struct gpmu_controls gfx103_controls = {
	.gfx_index	= GFX103_GRBM_GFX_INDEX,
	.perfmon_cntl	= GFX103_CP_PERFMON_CNTL,
	.gate_cntl	= GFX103_RLC_PERFMON_CLK_CNTL,
	.gate_bit	= GFX103_RLC_PERFMON_CLK_CNTL__PERFMON_CLOCK_STATE,
	.stage_cntls	= { GFX103_SQ_PERFCOUNTER_CTRL },
	.stages		= GPMU_ALL_STAGES,
	.grbm_first	= true,
	.settings	= { gfx103_settings },
};

const struct gpmu_family gpmu_gfx103 = {
	.controls = &gfx103_controls,
	.rows = ROWS(
		BLOCK(CB,	gfx103_cb,		 4,  453, SH,  RBS),
		BLOCK(CHA,	gfx103_cha,		 4,   40, GPU, SINGLE),
		BLOCK(CHC,	gfx103_chc,		 4,   40, GPU, FOUR),
		BLOCK(CHCG,	gfx103_chcg,		 4,   40, GPU, SINGLE),
		BLOCK(CPC,	gfx103_cpc,		 2,   47, GPU, SINGLE),
		BLOCK(CPF,	gfx103_cpf,		 2,   40, GPU, SINGLE),
		BLOCK(CPG,	gfx103_cpg,		 2,   82, GPU, SINGLE),
		BLOCK(DB,	gfx103_db,		 4,  391, SH,  RBS),
		BLOCK(GCR,	gfx103_gcr,		 2,  142, GPU, SINGLE),
		BLOCK(GDS,	gfx103_gds,		 4,  121, GPU, SINGLE),
		BLOCK(GE,	gfx103_ge1,		 4,   40, GPU, SINGLE),
		BLOCK(GEDIST,	gfx103_ge2_dist,	 4,   63, GPU, SINGLE),
		BLOCK(GESE,	gfx103_ge2_se,		 4,  139, SE,  SINGLE),
		BLOCK(GL1A,	gfx103_gl1a,		 4,   24, SH,  SINGLE, GPMU_FILTERED),
		BLOCK(GL1C,	gfx103_gl1c,		 4,   83, SH,  FOUR, GPMU_FILTERED),
		BLOCK(GL2A,	gfx103_gl2a,		 4,   91, GPU, GL2AS),
		BLOCK(GL2C,	gfx103_gl2c,		 4,  254, GPU, TCCS),
		BLOCK(GRBM,	gfx103_grbm,		 2,   47, GPU, SINGLE),
		BLOCK(GRBMSE,	gfx103_grbm_se,		 1,   19, SE,  SINGLE, GPMU_SET_PER_SE),
		BLOCK(PA_PH,	gfx103_pa_ph,		 8,  992, GPU, SINGLE),
		BLOCK(PA_SC,	gfx103_pa_sc,		 8,  578, SH,  TWO),
		BLOCK(PA_SU,	gfx103_pa_su,		 4,  276, SE,  SINGLE),
		/* Sets 0 and 1 see only reads, 2 and 3 only writes. */
		BLOCK(RMI,	gfx103_rmi,		 2,  258, SH,  RBS,
		      GPMU_HALVES, .settings = gfx103_rmi_settings),
		BLOCK(SPI,	gfx103_spi,		 6,  332, SE,  SINGLE),
		BLOCK(SQ,	gfx103_sq,		16,  512, SE,  SINGLE, STAGED, GFX103_SQC_BANKS),
		BLOCK(SX,	gfx103_sx,		 4,  225, SH,  SINGLE, GPMU_ZERO_RESULTS),
		BLOCK(TA,	gfx103_ta,		 2,  236, SH,  WGP_CUS, GPMU_FILTERED),
		BLOCK(TCP,	gfx103_tcp,		 4,   61, SH,  WGP_CUS, GPMU_FILTERED),
		BLOCK(TD,	gfx103_td,		 2,  192, SH,  WGP_CUS, GPMU_FILTERED),
		BLOCK(UTCL1,	gfx103_utcl1,		 2,   21, SH,  SINGLE, GPMU_FILTERED),

		BLOCK(ATC,	gfx103_atc,		 4,   24, GPU, SINGLE),
		BLOCK(DMA,	gfx103_sdma,		 2,  128, GPU, SDMAS),
		BLOCK(EA,	gfx103_gcea,		 2,   90, GPU, TCCS),
		BLOCK(GUS,	gfx103_gus,		 2,  176, GPU, SINGLE),
		BLOCK(MCVML2,	gfx103_gcmc_vm_l2,	 8,   91, GPU, SINGLE),
		BLOCK(RLC,	gfx103_rlc,		 2,    7, GPU, SINGLE),
		BLOCK(RPB,	gfx103_rpb,		 4,   64, GPU, SINGLE),
		BLOCK(UTCL2,	gfx103_gcutcl2,		 4,  ANY, GPU, SINGLE),
		ABSENT(DF,	IN_TREE),
		ABSENT(UMCCH,	NO_HEADER),
	),
};

const struct gpmu_family gpmu_gfx103_apu = {
	.controls = &gfx103_controls,
	.base = &gpmu_gfx103,
	.rows = ROWS(
		ABSENT(ATCL2,	NO_HEADER),
		ABSENT(CHCG,	NO_SUCH_BLOCK),
		ABSENT(GUS,	NO_SUCH_BLOCK),
	),
};
