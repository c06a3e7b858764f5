/* SPDX-License-Identifier: MIT */
/*
 * What the stand-in for amdgpu has in place of firmware: 32-bit words at the
 * start of the doorbell BAR. No GPU has them. They are not register accesses,
 * so they show in neither the statistics nor the trace.
 */
#ifndef GPUSIM_BOARD_H
#define GPUSIM_BOARD_H

#define BOARD_BAR	2

enum board_word {
	/* To read: what amdgpu learns from its tables, the VBIOS or IP discovery. */
	BOARD_GC_VERSION,	/* major << 16 | minor << 8 | revision; 0 before gfx9 */
	BOARD_APU,
	BOARD_XCC_MASK,
	BOARD_SES,
	BOARD_SHS_PER_SE,
	BOARD_CUS_PER_SH,
	BOARD_RBS_PER_SE,
	BOARD_TCCS,
	BOARD_HAS_GFXOFF,

	/* To write: what it tells the SMU and the PSP. */
	BOARD_GFXOFF,
	BOARD_REPARTITION,

	/* To write: its own clock gating, which the rules for profilers do not bind. */
	BOARD_UNGATED,
	BOARD_PERFMON_CLOCK,	/* the bit in RLC_CGTT_MGCG_OVERRIDE */

	/* To write: while 1, the registers are lost and nobody may touch them. */
	BOARD_POWER_OFF,

	/* To write: COMPUTE_PERFCOUNT_ENABLE, in the descriptors of all of KFD's queues. */
	BOARD_KFD_PERFCOUNT,
};

#endif
