/* SPDX-License-Identifier: MIT */
/* Packets and registers, from Mesa's sid.h. Each is the same on every chip that has it. */
#ifndef APERF_PM4_H
#define APERF_PM4_H

#define PACKET3(opcode)			(3U << 30 | (opcode) << 8)
/* A body of no words wraps around, to a count that only a NOP may have. */
#define PACKET3_LENGTH(words)		((((words) - 1) & 0x3fff) << 16)
#define PACKET3_COMPUTE			BIT(1)

#define NOP				PACKET3(0x10)
#define CONTEXT_CONTROL			PACKET3(0x28)
#define EVENT_WRITE			PACKET3(0x46)
#define SET_SH_REG			(PACKET3(0x76) | PACKET3_COMPUTE)

/* CONTEXT_CONTROL */
#define UPDATE_ENABLES			BIT(31)

/* EVENT_WRITE */
#define PERFCOUNTER_START		0x17

/* SET_SH_REG takes a register's distance from the first. */
#define SH_REG(address)			(((address) - 0xb000) / 4)
#define COMPUTE_PERFCOUNT_ENABLE	SH_REG(0xb82c)

#endif
