// SPDX-License-Identifier: GPL-2.0-only OR MIT
/* gfx8: Volcanic Islands and Polaris. */
#include "chips/families.h"
#include "chips/gfx8_regs.h"

static const struct gpmu_setting gfx8_settings[] = { ALL_CUS(GFX8), FORCE_EN(GFX8), {} };

static const struct gpmu_controls gfx8_controls = {
	.gfx_index	= GFX8_GRBM_GFX_INDEX,
	.perfmon_cntl	= GFX8_CP_PERFMON_CNTL,
	.stage_cntls	= { GFX8_SQ_PERFCOUNTER_CTRL },
	.stages		= GPMU_ALL_STAGES,
	.clock_cntl	= GFX8_RLC_PERFMON_CLK_CNTL,
	.settings	= { gfx8_settings },
	.l2_fuses	= { TCC_FUSE(GFX8) },
};

const struct gpmu_family gpmu_gfx8 = {
	.controls = &gfx8_controls,
	.rows = ROWS(
		BLOCK(CB,	gfx8_cb,		 4,  396, SH,  RBS),
		BLOCK(CPC,	gfx8_cpc,		 2,   25, GPU, SINGLE),
		BLOCK(CPF,	gfx8_cpf,		 2,   20, GPU, SINGLE),
		BLOCK(CPG,	gfx8_cpg,		 2,   49, GPU, SINGLE),
		BLOCK(DB,	gfx8_db,		 4,  257, SH,  RBS),
		BLOCK(GDS,	gfx8_gds,		 4,  121, GPU, SINGLE),
		BLOCK(GRBM,	gfx8_grbm,		 2,   34, GPU, SINGLE),
		BLOCK(GRBMSE,	gfx8_grbm_se,		 1,   15, SE,  SINGLE, GPMU_SET_PER_SE),
		BLOCK(IA,	gfx8_ia,		 4,   24, GPU, SE_PAIRS),
		BLOCK(PA_SC,	gfx8_pa_sc,		 8,  397, SE,  SINGLE),
		BLOCK(PA_SU,	gfx8_pa_su,		 4,  153, SE,  SINGLE),
		BLOCK(SPI,	gfx8_spi,		 6,  197, SE,  SINGLE),
		/* Only the first eight of its sixteen register sets have a counter. */
		BLOCK(SQ,	gfx8_sq,		 8,  292, SE,  SINGLE,
		      STAGED, GCN_SQ_MASKS(GFX8)),
		BLOCK(SX,	gfx8_sx,		 4,   34, SH,  SINGLE, GPMU_ZERO_RESULTS),
		BLOCK(TA,	gfx8_ta,		 2,  119, SH,  CUS, GPMU_FILTERED),
		BLOCK(TCA,	gfx8_tca,		 4,   35, GPU, TWO),
		BLOCK(TCC,	gfx8_tcc,		 4,  256, GPU, TCCS),
		BLOCK(TCP,	gfx8_tcp,		 4,  154, SH,  CUS, GPMU_FILTERED),
		BLOCK(TD,	gfx8_td,		 2,   55, SH,  CUS, GPMU_FILTERED),
		BLOCK(VGT,	gfx8_vgt,		 4,  146, SE,  SINGLE),
		BLOCK(WD,	gfx8_wd,		 4,   37, GPU, SINGLE),

		BLOCK(ATC,	gfx8_atc,		 4,  ANY, GPU, SINGLE),
		BLOCK(DMA,	gfx8_sdma,		 2,   62, GPU, SDMAS),
		BLOCK(MCVML2,	gfx8_mc_vm_l2,		 2,  ANY, GPU, SINGLE),
		BLOCK(RLC,	gfx8_rlc,		 2,    7, GPU, SINGLE),
		BLOCK(RPB,	gfx8_mc_rpb,		 4,  ANY, GPU, SINGLE),
		BLOCK(SRBM,	gfx8_srbm,		 2,   28, GPU, SINGLE),
		BLOCK(MC,	gfx8_mc_seq,		 4,   22, GPU, CHANNELS),
	),
};

const struct gpmu_family gpmu_gfx8_apu = {
	.controls = &gfx8_controls,
	.base = &gpmu_gfx8,
	.rows = ROWS(
		/* Linux's oss_3_0_1 header and PAL disagree on where the second select lies. */
		BLOCK(DMA,	gfx8_sdma,		 1,   62, GPU, SDMAS),
		ABSENT(MC,	NO_HEADER),
	),
};
