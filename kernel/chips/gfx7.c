// SPDX-License-Identifier: GPL-2.0-only OR MIT
/* gfx7: Sea Islands. It has no perfmon clock to turn on. */
#include "chips/families.h"
#include "chips/gfx7_regs.h"

static const struct gpmu_setting gfx7_settings[] = { ALL_CUS(GFX7), FORCE_EN(GFX7), {} };

static const struct gpmu_controls gfx7_controls = {
	.gfx_index	= GFX7_GRBM_GFX_INDEX,
	.perfmon_cntl	= GFX7_CP_PERFMON_CNTL,
	.stage_cntls	= { GFX7_SQ_PERFCOUNTER_CTRL },
	.stages		= GPMU_ALL_STAGES,
	.settings	= { gfx7_settings },
	.l2_fuses	= { TCC_FUSE(GFX7) },
};

const struct gpmu_family gpmu_gfx7 = {
	.controls = &gfx7_controls,
	.rows = ROWS(
		BLOCK(CB,	gfx7_cb,		 4,  226, SH,  RBS),
		BLOCK(CPC,	gfx7_cpc,		 2,   22, GPU, SINGLE),
		BLOCK(CPF,	gfx7_cpf,		 2,   17, GPU, SINGLE),
		BLOCK(CPG,	gfx7_cpg,		 2,   46, GPU, SINGLE),
		BLOCK(DB,	gfx7_db,		 4,  257, SH,  RBS),
		BLOCK(GDS,	gfx7_gds,		 4,  121, GPU, SINGLE),
		BLOCK(GRBM,	gfx7_grbm,		 2,   34, GPU, SINGLE),
		BLOCK(GRBMSE,	gfx7_grbm_se,		 1,   15, SE,  SINGLE, GPMU_SET_PER_SE),
		BLOCK(IA,	gfx7_ia,		 4,   18, GPU, SE_PAIRS),
		BLOCK(PA_SC,	gfx7_pa_sc,		 8,  395, SE,  SINGLE),
		BLOCK(PA_SU,	gfx7_pa_su,		 4,  153, SE,  SINGLE),
		BLOCK(SPI,	gfx7_spi,		 6,  186, SE,  SINGLE),
		/* Only the first eight of its sixteen register sets have a counter. */
		BLOCK(SQ,	gfx7_sq,		 8,  251, SE,  SINGLE,
		      STAGED, GCN_SQ_MASKS(GFX7)),
		BLOCK(SX,	gfx7_sx,		 4,   34, SH,  SINGLE, GPMU_ZERO_RESULTS),
		BLOCK(TA,	gfx7_ta,		 2,  111, SH,  CUS, GPMU_FILTERED),
		BLOCK(TCA,	gfx7_tca,		 4,   39, GPU, TWO),
		BLOCK(TCC,	gfx7_tcc,		 4,  160, GPU, TCCS),
		BLOCK(TCP,	gfx7_tcp,		 4,  154, SH,  CUS, GPMU_FILTERED),
		BLOCK(TD,	gfx7_td,		 2,   55, SH,  CUS, GPMU_FILTERED),
		BLOCK(VGT,	gfx7_vgt,		 4,  140, SE,  SINGLE),
		BLOCK(WD,	gfx7_wd,		 4,   10, GPU, SINGLE),

		BLOCK(ATC,	gfx7_atc,		 4,  ANY, GPU, SINGLE),
		BLOCK(DMA,	gfx7_sdma,		 2,   53, GPU, SDMAS),
		BLOCK(MCVML2,	gfx7_mc_vm_l2,		 2,  ANY, GPU, SINGLE),
		BLOCK(RLC,	gfx7_rlc,		 2,    7, GPU, SINGLE),
		BLOCK(RPB,	gfx7_mc_rpb,		 4,  ANY, GPU, SINGLE),
		BLOCK(SRBM,	gfx7_srbm,		 2,   19, GPU, SINGLE),
		BLOCK(MC,	gfx7_mc_seq,		 4,   22, GPU, CHANNELS),
	),
};

const struct gpmu_family gpmu_gfx7_apu = {
	.controls = &gfx7_controls,
	.base = &gpmu_gfx7,
	.rows = ROWS(
		ABSENT(MC,	NO_HEADER),
	),
};

const struct gpmu_family gpmu_kaveri = {
	.controls = &gfx7_controls,
	.base = &gpmu_gfx7_apu,
	.rows = ROWS(
		BLOCK(TCS,	gfx7_tcs,		 4,  128, GPU, SINGLE),
	),
};
