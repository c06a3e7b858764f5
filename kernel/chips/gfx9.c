// SPDX-License-Identifier: GPL-2.0-only OR MIT
/*
 * The select-style blocks of gfx9. What the register headers do not say (how
 * many counters and selectors there are, and where the copies of a block sit)
 * is from AMD's PAL; which blocks are windowed is from Mesa.
 */
#include "chips/chips.h"
#include "chips/gfx9_regs.h"

#define SQ_ALL_CUS	(GFX9_SQ_PERFCOUNTER_MASK__SH0_MASK | GFX9_SQ_PERFCOUNTER_MASK__SH1_MASK)
/* Only CDNA's headers name this field, but aqlprofile sets it on all of gfx9. */
#define SQ_ALL_VMIDS	0xffff0000
#define SQ_SELECT_MASKS	(GFX9_SQ_PERFCOUNTER0_SELECT__SQC_BANK_MASK |	\
			 GFX9_SQ_PERFCOUNTER0_SELECT__SQC_CLIENT_MASK |	\
			 GFX9_SQ_PERFCOUNTER0_SELECT__SIMD_MASK)

/*
 * AMD's profilers open the counting window from a command stream, which we do
 * not have. FORCE_EN appears to override the window from gfx11 on; that it does
 * so here is unknown, and none of them sets it on gfx9.
 */
static const struct gpmu_setting sq_settings[] = {
	{ GFX9_SQ_PERFCOUNTER_MASK, SQ_ALL_CUS, SQ_ALL_CUS },
	{ GFX9_SQ_PERFCOUNTER_CTRL2, GFX9_SQ_PERFCOUNTER_CTRL2__FORCE_EN, 0 },
	{}
};

#define RMI(field, value) \
	((u32)AMDGPU_PERF_FIELD(GFX9_RMI_PERF_COUNTER_CNTL__##field, value))

/* RMI has a reset and enables of its own. These are the values that PAL writes. */
static const struct gpmu_setting rmi_settings[] = {
	{ GFX9_RMI_PERF_COUNTER_CNTL, RMI(PERF_SOFT_RESET, 1), 0 },
	{ GFX9_RMI_PERF_COUNTER_CNTL,
	  RMI(TRANS_BASED_PERF_EN_SEL, 1) | RMI(EVENT_BASED_PERF_EN_SEL, 1) |
	  RMI(TC_PERF_EN_SEL, 1) | RMI(PERF_EVENT_WINDOW_MASK0, 1) |
	  RMI(PERF_EVENT_WINDOW_MASK1, 2) | RMI(PERF_COUNTER_CID, 8) |
	  RMI(PERF_COUNTER_BURST_LENGTH_THRESHOLD, 1), 0 },
	{}
};

#define BLOCK(id, regs, counters, selectors, scope, instances, ...)		\
	[AMDGPU_PERF_BLOCK_##id] = { &gfx9_##regs, counters, selectors,		\
				     GPMU_PER_##scope, GPMU_##instances, __VA_ARGS__ }

const struct gpmu_family gpmu_gfx9 = {
	.gfx_index	= GFX9_GRBM_GFX_INDEX,
	.perfmon_cntl	= GFX9_CP_PERFMON_CNTL,
	.clock_cntl	= GFX9_RLC_PERFMON_CLK_CNTL,
	.stage_cntl	= GFX9_SQ_PERFCOUNTER_CTRL,
	.stage_or	= SQ_ALL_VMIDS,
	.settings	= sq_settings,
	.blocks = {
		BLOCK(CB,	cb,	4, 438, SH,  RBS),
		BLOCK(CPC,	cpc,	2,  35, GPU, SINGLE),
		BLOCK(CPF,	cpf,	2,  32, GPU, SINGLE),
		BLOCK(CPG,	cpg,	2,  60, GPU, SINGLE),
		BLOCK(DB,	db,	4, 328, SH,  RBS),
		BLOCK(GDS,	gds,	4, 121, GPU, SINGLE),
		BLOCK(GRBM,	grbm,	2,  38, GPU, SINGLE),
		BLOCK(GRBMSE,	grbmse,	1,  16, SE,  SINGLE, GPMU_SET_PER_SE),
		BLOCK(IA,	ia,	4,  32, GPU, SE_PAIRS),
		BLOCK(PA_SC,	pa_sc,	8, 491, SH,  SINGLE),
		BLOCK(PA_SU,	pa_su,	4, 292, SE,  SINGLE),
		/* Sets 0 and 1 see only the left half of an RMI, 2 and 3 only the right. */
		BLOCK(RMI,	rmi,	2, 257, SH,  RB_PAIRS, GPMU_HALVES, 0, rmi_settings),
		BLOCK(SPI,	spi,	6, 196, SE,  SINGLE),
		/* Only the first eight of its sixteen register sets have a counter. */
		BLOCK(SQ,	sq,	8, 374, SE,  SINGLE, GPMU_WINDOWED | GPMU_STAGES,
		      SQ_SELECT_MASKS),
		BLOCK(SX,	sx,	4, 208, SE,  SINGLE, GPMU_ZERO_RESULTS),
		BLOCK(TA,	ta,	2, 119, SH,  CUS, GPMU_WINDOWED),
		BLOCK(TCA,	tca,	4,  35, GPU, TWO),
		BLOCK(TCC,	tcc,	4, 256, GPU, TCCS),
		BLOCK(TCP,	tcp,	4,  85, SH,  CUS, GPMU_WINDOWED),
		BLOCK(TD,	td,	2,  57, SH,  CUS, GPMU_WINDOWED),
		BLOCK(VGT,	vgt,	4, 148, SE,  SINGLE),
		BLOCK(WD,	wd,	4,  58, GPU, SINGLE),
	},
};
