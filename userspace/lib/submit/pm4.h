/* SPDX-License-Identifier: MIT */
/* Packets and registers, as Mesa and Linux have them. */
#ifndef APERF_PM4_H
#define APERF_PM4_H

#define PACKET3(opcode)			(3U << 30 | (opcode) << 8)
/* A body of no words wraps around, to a count that only a NOP may have. */
#define PACKET3_LENGTH(words)		((((words) - 1) & 0x3fff) << 16)
#define PACKET3_COMPUTE			BIT(1)

#define NOP				PACKET3(0x10)
#define DISPATCH_DIRECT			(PACKET3(0x15) | PACKET3_COMPUTE)
#define CONTEXT_CONTROL			PACKET3(0x28)
#define EVENT_WRITE			PACKET3(0x46)
#define SET_SH_REG			(PACKET3(0x76) | PACKET3_COMPUTE)
#define SET_UCONFIG_REG			PACKET3(0x79)
#define SET_SH_REG_INDEX		(PACKET3(0x9b) | PACKET3_COMPUTE)

/* DISPATCH_DIRECT */
#define COMPUTE_SHADER_EN		BIT(0)
#define FORCE_START_AT_000		BIT(2)
#define CS_W32_EN			BIT(15)

/* CONTEXT_CONTROL */
#define UPDATE_ENABLES			BIT(31)

/* EVENT_WRITE */
#define CS_PARTIAL_FLUSH		(0x07 | 4 << 8)
#define PERFCOUNTER_START		0x17

/* SET_SH_REG_INDEX */
#define INDEX_INTERLEAVE		(2U << 28)

/* A packet takes a register's distance from the first of its kind. */
#define SH_REG(address)			(((address) - 0xb000) / 4)
#define UCONFIG_REG(address)		(((address) - 0x30000) / 4)

#define COMPUTE_START_X			SH_REG(0xb810)
#define COMPUTE_NUM_THREAD_X		SH_REG(0xb81c)
#define COMPUTE_PERFCOUNT_ENABLE	SH_REG(0xb82c)
#define COMPUTE_PGM_LO			SH_REG(0xb830)
#define COMPUTE_DISPATCH_PKT_ADDR_LO	SH_REG(0xb838)
#define COMPUTE_PGM_RSRC1		SH_REG(0xb848)
#define COMPUTE_RESOURCE_LIMITS		SH_REG(0xb854)
#define COMPUTE_STATIC_THREAD_MGMT_SE0	SH_REG(0xb858)
#define COMPUTE_TMPRING_SIZE		SH_REG(0xb860)
#define COMPUTE_STATIC_THREAD_MGMT_SE2	SH_REG(0xb864)
#define COMPUTE_THREAD_TRACE_ENABLE	SH_REG(0xb878)
#define COMPUTE_REQ_CTRL		SH_REG(0xb888)
#define COMPUTE_STATIC_THREAD_MGMT_SE8	SH_REG(0xb88c)
#define COMPUTE_USER_ACCUM_0		SH_REG(0xb890)
#define COMPUTE_PGM_RSRC3		SH_REG(0xb8a0)
#define COMPUTE_STATIC_THREAD_MGMT_SE4	SH_REG(0xb8ac)
#define COMPUTE_DISPATCH_INTERLEAVE	SH_REG(0xb8bc)
#define COMPUTE_USER_DATA_0		SH_REG(0xb900)
#define COMPUTE_DISPATCH_TUNNEL		SH_REG(0xb9f4)
#define CP_COHER_START_DELAY		UCONFIG_REG(0x301ec)
/* CDNA has these at addresses of its own. */
#define CDNA_STATIC_THREAD_MGMT_SE4	SH_REG(0xb894)
#define CDNA_TG_CHUNK_SIZE		SH_REG(0xb89c)
#define CDNA_PGM_RSRC3			SH_REG(0xb8b4)

/* COMPUTE_PGM_RSRC1 */
#define VGPR_BLOCKS(n)			((n) - 1)
#define SGPRS(n)			(((n) / 8 - 1) << 6)

/* COMPUTE_PGM_RSRC2 */
#define USER_SGPR(n)			((n) << 1)
#define TGID_X_EN			BIT(7)

/* CDNA_PGM_RSRC3 */
#define ACCUM_OFFSET(vgprs)		((vgprs) / 4 - 1)

/* The last word of a buffer's descriptor */
#define DST_SEL_XYZW			0xfac
#define GCN_FORMAT_32_FLOAT		(7 << 12 | 4 << 15)
#define RDNA_FORMAT_32_FLOAT		(22 << 12)
#define RESOURCE_LEVEL			BIT(24)
#define OOB_SELECT_RAW			(3 << 28)

#endif
