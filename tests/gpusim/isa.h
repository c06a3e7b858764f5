/* SPDX-License-Identifier: MIT */
/* Shader instructions, in one form for all generations. */
#ifndef GPUSIM_ISA_H
#define GPUSIM_ISA_H

#include "chip.h"

#define MAX_INSTRUCTION	3	/* dwords */

enum operation {
	/* Scalar */
	S_MOV, S_ADD_U, S_SUB_U, S_ADD_I, S_SUB_I, S_ADDC, S_MUL, S_LSHL, S_LSHR, S_AND, S_OR,
	S_XOR, S_EQ, S_LG, S_GT, S_GE, S_LT, S_LE, S_GT_I, S_LT_I,
	/* Vector */
	V_MOV, V_ADD, V_ADD_CARRY, V_LSHLREV, V_LSHRREV, V_AND, V_OR, V_XOR, V_LSHL_ADD,
	/* Memory */
	LOAD, STORE,
	/* Control */
	NOTHING, BRANCH, BRANCH_SCC0, BRANCH_SCC1, WAIT_LOADS, WAIT_IDLE, END, CODE_END,
};

enum unit_kind { SALU, VALU, VMEM, CONTROL_UNIT, NR_UNIT_KINDS };

/* Operands have gfx10's numbers. */
enum {
	NR_SGPRS = 106, VCC = NR_SGPRS, TTMP0 = 108, M0 = 124, NULL_REGISTER, EXEC, NR_SCALARS = 128,
	CONSTANT = 255, VGPR0, NR_VGPRS = 256,
};

struct operand {
	unsigned int number;
	uint32_t constant;
};

struct instruction {
	const char *name;
	enum operation operation;
	enum unit_kind unit;
	unsigned int length;		/* in dwords */
	unsigned int target;		/* of a store too: where its data is */
	unsigned int carry;		/* where V_ADD_CARRY leaves that */
	/* Of a load or store: the address's first VGPR, the descriptor and the scalar offset */
	struct operand sources[3];
	unsigned int nr_sources;
	int immediate;			/* a branch's dwords, a wait's loads, an offset's bytes */

	unsigned int dwords;		/* that each lane loads or stores */
	bool formatted, indexed, offset;
};

/* Returns NULL, or what is wrong with it. */
const char *isa_decode(const struct chip *chip, const uint32_t *words, struct instruction *out);

#endif
