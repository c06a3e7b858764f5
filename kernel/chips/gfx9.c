// SPDX-License-Identifier: GPL-2.0-only OR MIT
/* gfx9: Vega, and the APUs that have its graphics block. */
#include "chips/families.h"
#include "chips/gfx9_regs.h"

/* Only CDNA's headers name this field, but aqlprofile sets it on all of gfx9. */
#define GFX9_ALL_VMIDS	0xffff0000

static const struct gpmu_setting gfx9_settings[] = { ALL_CUS(GFX9), FORCE_EN(GFX9), {} };
static const struct gpmu_setting gfx9_rmi_settings[] = RMI_SETTINGS(GFX9);

static const struct gpmu_controls gfx9_controls = {
	.gfx_index	= GFX9_GRBM_GFX_INDEX,
	.perfmon_cntl	= GFX9_CP_PERFMON_CNTL,
	.stage_cntls	= { GFX9_SQ_PERFCOUNTER_CTRL },
	.stages		= GPMU_ALL_STAGES,
	.clock_cntl	= GFX9_RLC_PERFMON_CLK_CNTL,
	.stage_or	= GFX9_ALL_VMIDS,
	.settings	= { gfx9_settings },
	.l2_fuses	= { TCC_FUSE(GFX9) },
};

const struct gpmu_family gpmu_gfx9 = {
	.controls = &gfx9_controls,
	.rows = ROWS(
		BLOCK(CB,	gfx9_cb,		 4,  438, SH,  RBS),
		BLOCK(CPC,	gfx9_cpc,		 2,   35, GPU, SINGLE),
		BLOCK(CPF,	gfx9_cpf,		 2,   32, GPU, SINGLE),
		BLOCK(CPG,	gfx9_cpg,		 2,   60, GPU, SINGLE),
		BLOCK(DB,	gfx9_db,		 4,  328, SH,  RBS),
		BLOCK(GDS,	gfx9_gds,		 4,  121, GPU, SINGLE),
		BLOCK(GRBM,	gfx9_grbm,		 2,   38, GPU, SINGLE),
		BLOCK(GRBMSE,	gfx9_grbm_se,		 1,   16, SE,  SINGLE, GPMU_SET_PER_SE),
		BLOCK(IA,	gfx9_ia,		 4,   32, GPU, SE_PAIRS),
		BLOCK(PA_SC,	gfx9_pa_sc,		 8,  491, SH,  SINGLE),
		BLOCK(PA_SU,	gfx9_pa_su,		 4,  292, SE,  SINGLE),
		/* Sets 0 and 1 see only the left half of an RMI, 2 and 3 only the right. */
		BLOCK(RMI,	gfx9_rmi,		 2,  257, SH,  RB_PAIRS,
		      GPMU_HALVES, .settings = gfx9_rmi_settings),
		BLOCK(SPI,	gfx9_spi,		 6,  196, SE,  SINGLE),
		/* Only the first eight of its sixteen register sets have a counter. */
		BLOCK(SQ,	gfx9_sq,		 8,  374, SE,  SINGLE,
		      STAGED, GCN_SQ_MASKS(GFX9)),
		BLOCK(SX,	gfx9_sx,		 4,  208, SE,  SINGLE, GPMU_ZERO_RESULTS),
		BLOCK(TA,	gfx9_ta,		 2,  119, SH,  CUS, GPMU_FILTERED),
		BLOCK(TCA,	gfx9_tca,		 4,   35, GPU, TWO),
		BLOCK(TCC,	gfx9_tcc,		 4,  256, GPU, TCCS),
		BLOCK(TCP,	gfx9_tcp,		 4,   85, SH,  CUS, GPMU_FILTERED),
		BLOCK(TD,	gfx9_td,		 2,   57, SH,  CUS, GPMU_FILTERED),
		BLOCK(VGT,	gfx9_vgt,		 4,  148, SE,  SINGLE),
		BLOCK(WD,	gfx9_wd,		 4,   58, GPU, SINGLE),

		BLOCK(ATC,	gfx9_atc,		 4,   24, GPU, SINGLE),
		BLOCK(ATCL2,	gfx9_atc_l2,		 2,    9, GPU, SINGLE),
		BLOCK(DMA,	vega10_sdma,		 2,  256, GPU, SDMAS),
		BLOCK(EA,	gfx9_gcea,		 2,   77, GPU, EAS),
		BLOCK(MCVML2,	gfx9_mc_vm_l2,		 8,   21, GPU, SINGLE),
		BLOCK(RLC,	gfx9_rlc,		 2,    7, GPU, SINGLE),
		BLOCK(RPB,	gfx9_rpb,		 4,   64, GPU, SINGLE),
		ABSENT(DF,	IN_TREE),
		ABSENT(UMCCH,	NO_HEADER),
	),
};

/* And the first Raven. */
const struct gpmu_family gpmu_vega10 = {
	.controls = &gfx9_controls,
	.base = &gpmu_gfx9,
	.rows = ROWS(
		BLOCK(EA,	vega10_gcea,		 2,   77, GPU, EAS),
	),
};

const struct gpmu_family gpmu_vega20 = {
	.controls = &gfx9_controls,
	.base = &gpmu_gfx9,
	.rows = ROWS(
		BLOCK(DMA,	vega20_sdma,		 2,  256, GPU, SDMAS),
	),
};

const struct gpmu_family gpmu_renoir = {
	.controls = &gfx9_controls,
	.base = &gpmu_gfx9,
	.rows = ROWS(
		/* PAL has it one register further on than the header that amdgpu uses. */
		ABSENT(RPB,	NO_HEADER),
	),
};
