// SPDX-License-Identifier: MIT
/* The decoder. Opcodes and fields are as LLVM's assembler encodes them. */
#include "isa.h"
#include "vm.h"

/* CDNA has gfx9's. */
enum encoding { E7, E8, E9, E10, E11, E12, NR_ENCODINGS };

enum format { SOP1, SOP2, SOPC, SOPK, SOPP, VOP1, VOP2, VOP3, BUFFER, OTHER };

#define NO		(-1)
#define ALL(opcode)	{ opcode, opcode, opcode, opcode, opcode, opcode }
#define FORMATTED	true

/* VOP3 has the opcodes of VOP2 and VOP1 too, from these on. */
#define VOP3_VOP2		256
#define VOP3_VOP1(encoding)	((encoding) == E8 || (encoding) == E9 ? 320 : 384)

static const struct row {
	const char *name;
	enum format format;
	enum operation operation;
	short opcodes[NR_ENCODINGS];
	unsigned int dwords;
	bool formatted;
} rows[] = {
	{ "s_mov_b32",		SOP1, S_MOV,	{ 3, 0, 0, 3, 0, 0 } },
	{ "s_add_u32",		SOP2, S_ADD_U,	ALL(0) },
	{ "s_sub_u32",		SOP2, S_SUB_U,	ALL(1) },
	{ "s_add_i32",		SOP2, S_ADD_I,	ALL(2) },
	{ "s_sub_i32",		SOP2, S_SUB_I,	ALL(3) },
	{ "s_addc_u32",		SOP2, S_ADDC,	ALL(4) },
	{ "s_mul_i32",		SOP2, S_MUL,	{ 38, 36, 36, 38, 44, 44 } },
	{ "s_lshl_b32",		SOP2, S_LSHL,	{ 30, 28, 28, 30, 8, 8 } },
	{ "s_lshr_b32",		SOP2, S_LSHR,	{ 32, 30, 30, 32, 10, 10 } },
	{ "s_and_b32",		SOP2, S_AND,	{ 14, 12, 12, 14, 22, 22 } },
	{ "s_or_b32",		SOP2, S_OR,	{ 16, 14, 14, 16, 24, 24 } },
	{ "s_xor_b32",		SOP2, S_XOR,	{ 18, 16, 16, 18, 26, 26 } },
	{ "s_cmp_eq_i32",	SOPC, S_EQ,	ALL(0) },
	{ "s_cmp_lg_i32",	SOPC, S_LG,	ALL(1) },
	{ "s_cmp_gt_i32",	SOPC, S_GT_I,	ALL(2) },
	{ "s_cmp_lt_i32",	SOPC, S_LT_I,	ALL(4) },
	{ "s_cmp_eq_u32",	SOPC, S_EQ,	ALL(6) },
	{ "s_cmp_lg_u32",	SOPC, S_LG,	ALL(7) },
	{ "s_cmp_gt_u32",	SOPC, S_GT,	ALL(8) },
	{ "s_cmp_ge_u32",	SOPC, S_GE,	ALL(9) },
	{ "s_cmp_lt_u32",	SOPC, S_LT,	ALL(10) },
	{ "s_cmp_le_u32",	SOPC, S_LE,	ALL(11) },
	{ "s_movk_i32",		SOPK, S_MOV,	ALL(0) },
	{ "s_version",		SOPK, NOTHING,	{ NO, NO, NO, 1, 1, 1 } },
	{ "s_waitcnt_vscnt",	SOPK, NOTHING,	{ NO, NO, NO, 23, 24, NO } },
	{ "s_waitcnt_vmcnt",	SOPK, WAIT_LOADS, { NO, NO, NO, 24, 25, NO } },

	{ "s_nop",		SOPP, NOTHING,	ALL(0) },
	{ "s_endpgm",		SOPP, END,	{ 1, 1, 1, 1, 48, 48 } },
	{ "s_code_end",		SOPP, CODE_END,	{ NO, NO, NO, 31, 31, 31 } },
	{ "s_branch",		SOPP, BRANCH,	{ 2, 2, 2, 2, 32, 32 } },
	{ "s_cbranch_scc0",	SOPP, BRANCH_SCC0, { 4, 4, 4, 4, 33, 33 } },
	{ "s_cbranch_scc1",	SOPP, BRANCH_SCC1, { 5, 5, 5, 5, 34, 34 } },
	{ "s_waitcnt",		SOPP, WAIT_LOADS, { 12, 12, 12, 12, 9, NO } },
	{ "s_waitcnt",		SOPP, WAIT_IDLE, { NO, NO, NO, NO, NO, 9 } },
	{ "s_wait_idle",	SOPP, WAIT_IDLE, { NO, NO, NO, 34, 10, 10 } },
	{ "s_wait_loadcnt",	SOPP, WAIT_LOADS, { NO, NO, NO, NO, NO, 64 } },
	{ "s_wait_storecnt",	SOPP, NOTHING,	{ NO, NO, NO, NO, NO, 65 } },
	{ "s_waitcnt_depctr",	SOPP, NOTHING,	{ NO, NO, NO, 35, 8, 8 } },
	{ "s_delay_alu",	SOPP, NOTHING,	{ NO, NO, NO, NO, 7, 7 } },
	{ "s_clause",		SOPP, NOTHING,	{ NO, NO, NO, 33, 5, 5 } },
	{ "s_inst_prefetch",	SOPP, NOTHING,	{ NO, NO, NO, 32, 4, NO } },
	{ "s_sendmsg",		SOPP, NOTHING,	{ 16, 16, 16, 16, 54, 54 } },
	{ "s_sleep",		SOPP, NOTHING,	{ 14, 14, 14, 14, 3, 3 } },
	{ "s_setprio",		SOPP, NOTHING,	{ 15, 15, 15, 15, 53, 53 } },

	{ "v_mov_b32",		VOP1, V_MOV,	ALL(1) },
	{ "v_add_co_u32",	VOP2, V_ADD_CARRY, { 37, 25, 25, NO, NO, NO } },
	{ "v_add_co_u32",	VOP3, V_ADD_CARRY, { NO, NO, NO, 783, 768, 768 } },
	{ "v_add_nc_u32",	VOP2, V_ADD,	{ NO, NO, 52, 37, 37, 37 } },
	{ "v_lshlrev_b32",	VOP2, V_LSHLREV, { 26, 18, 18, 26, 24, 24 } },
	{ "v_lshrrev_b32",	VOP2, V_LSHRREV, { 22, 16, 16, 22, 25, 25 } },
	{ "v_and_b32",		VOP2, V_AND,	{ 27, 19, 19, 27, 27, 27 } },
	{ "v_or_b32",		VOP2, V_OR,	{ 28, 20, 20, 28, 28, 28 } },
	{ "v_xor_b32",		VOP2, V_XOR,	{ 29, 21, 21, 29, 29, 29 } },
	{ "v_lshl_add_u32",	VOP3, V_LSHL_ADD, { NO, NO, 509, 838, 582, 582 } },

	{ "buffer_load_dword",		BUFFER, LOAD,	{ 12, 20, 20, 12, 20, 20 }, 1 },
	{ "buffer_load_dwordx2",	BUFFER, LOAD,	{ 13, 21, 21, 13, 21, 21 }, 2 },
	{ "buffer_load_dwordx4",	BUFFER, LOAD,	{ 14, 23, 23, 14, 23, 23 }, 4 },
	{ "buffer_load_format_xyzw",	BUFFER, LOAD,	ALL(3), 4, FORMATTED },
	{ "buffer_store_dword",		BUFFER, STORE,	{ 28, 28, 28, 28, 26, 26 }, 1 },
	{ "buffer_store_dwordx2",	BUFFER, STORE,	{ 29, 29, 29, 29, 27, 27 }, 2 },
	{ "buffer_store_dwordx4",	BUFFER, STORE,	{ 30, 31, 31, 30, 29, 29 }, 4 },
	{ "buffer_store_format_xyzw",	BUFFER, STORE,	ALL(7), 4, FORMATTED },
};

static const char unknown_operand[] = "has an operand that the model does not know";
static const char unknown_modifier[] = "has a modifier that the model does not know";

struct decoding {
	enum encoding encoding;
	const uint32_t *words;
	uint64_t both;		/* the first two */
	struct instruction *out;
	unsigned int literal;	/* which word that is, if it may have one */
	const char *error;
};

static enum encoding encoding_of(const struct chip *chip)
{
	static const enum generation firsts[] = { GFX7, GFX8, GFX9, GFX10_1, GFX11, GFX12 };
	enum encoding encoding = E12;

	while (encoding > E7 && chip->generation < firsts[encoding])
		encoding--;
	return encoding;
}

static enum format format_of(enum encoding encoding, uint32_t word, unsigned int *opcode)
{
	const struct {
		enum format format;
		uint32_t prefix, prefix_bits, high, low;
	} formats[] = {
		{ SOP1, 0x17d, 9, 15, 8 },
		{ SOPC, 0x17e, 9, 22, 16 },
		{ SOPP, 0x17f, 9, 22, 16 },
		{ SOPK, 0xb, 4, 27, 23 },
		{ SOP2, 0x2, 2, 29, 23 },
		{ VOP1, 0x3f, 7, 16, 9 },
		{ VOP2, 0x0, 1, 30, 25 },
		{ VOP3, encoding < E10 ? 0x34 : 0x35, 6, 25, encoding == E7 ? 17 : 16 },
		{ BUFFER, encoding < E12 ? 0x38 : 0x31, 6, encoding < E12 ? 25 : 21,
		  encoding < E12 ? 18 : 14 },
	};

	for (size_t i = 0; i < ARRAY_SIZE(formats); i++) {
		*opcode = field(word, formats[i].high, formats[i].low);
		if (word >> (32 - formats[i].prefix_bits) == formats[i].prefix)
			return formats[i].format;
	}
	return OTHER;
}

static const struct row *find(enum encoding encoding, enum format format, unsigned int opcode)
{
	for (const struct row *row = rows; row < rows + ARRAY_SIZE(rows); row++) {
		unsigned int own = row->opcodes[encoding];

		if (row->opcodes[encoding] == NO)
			continue;
		if (row->format == format && opcode == own)
			return row;
		if (format == VOP3 && ((row->format == VOP2 && opcode == own + VOP3_VOP2) ||
				       (row->format == VOP1 && opcode == own + VOP3_VOP1(encoding))))
			return row;
	}
	return NULL;
}

static unsigned int scalar(struct decoding *d, unsigned int number)
{
	static const unsigned int sgprs[NR_ENCODINGS] = { 104, 102, 102, 106, 106, 106 };

	if (d->encoding >= E11 && (number == M0 || number == NULL_REGISTER))
		return number ^ 1;
	if ((number >= sgprs[d->encoding] && number < VCC) ||
	    (number == NULL_REGISTER && d->encoding < E10))
		d->error = unknown_operand;
	return number;
}

static unsigned int scalar_target(struct decoding *d, unsigned int number)
{
	if (number >= TTMP0 && number < M0)
		d->error = "writes a trap handler's register";
	return scalar(d, number);
}

static void add_constant(struct decoding *d, uint32_t value)
{
	d->out->sources[d->out->nr_sources++] = (struct operand){ CONSTANT, value };
}

static void add_source(struct decoding *d, unsigned int number)
{
	/* 0.5, 1, 2 and 4, each followed by its negative */
	static const uint32_t floats[] = { 0x3f000000, 0x3f800000, 0x40000000, 0x40800000 };

	if (number < NR_SCALARS || number >= VGPR0) {
		d->out->sources[d->out->nr_sources++].number =
			number < VGPR0 ? scalar(d, number) : number;
	} else if (number <= 208) {
		add_constant(d, number <= 192 ? number - 128 : 192 - number);
	} else if (number >= 240 && number <= 247) {
		add_constant(d, floats[(number - 240) / 2] | number << 31);
	} else if (number == CONSTANT && d->literal) {
		add_constant(d, d->words[d->literal]);
		d->out->length = d->literal + 1;
	} else {
		d->error = unknown_operand;
	}
}

static int wait_count(enum encoding encoding, uint32_t word)
{
	if (encoding >= E11)
		return (int)(encoding == E11 ? field(word, 15, 10) : field(word, 5, 0));
	return (int)(field(word, 3, 0) | (encoding >= E9 ? field(word, 15, 14) << 4 : 0));
}

static void decode_scalar(struct decoding *d, enum format format)
{
	struct instruction *out = d->out;
	uint32_t word = d->words[0];

	out->unit = out->operation >= NOTHING ? CONTROL_UNIT : SALU;
	out->immediate = (int16_t)word;
	if (format == SOPP && out->operation == WAIT_LOADS)
		out->immediate = wait_count(d->encoding, word);
	if (out->unit == CONTROL_UNIT)
		return;

	out->target = format == SOPC ? NULL_REGISTER : scalar_target(d, field(word, 22, 16));
	if (format == SOPK)
		add_constant(d, out->immediate);
	else
		add_source(d, field(word, 7, 0));
	if (format == SOP2 || format == SOPC)
		add_source(d, field(word, 15, 8));
}

static void decode_vop3(struct decoding *d, unsigned int nr_sources)
{
	struct instruction *out = d->out;
	bool carries = out->operation == V_ADD_CARRY;

	out->length = 2;
	d->literal = d->encoding >= E10 ? 2 : 0;
	out->target = VGPR0 + field(d->both, 7, 0);
	if (carries)
		out->carry = scalar_target(d, field(d->both, 14, 8));
	for (unsigned int i = 0; i < nr_sources; i++)
		add_source(d, field(d->both, 40 + 9 * i, 32 + 9 * i));
	if (field(d->both, 15, carries ? 15 : 8) || field(d->both, 63, 59))
		d->error = unknown_modifier;
}

static void decode_vector(struct decoding *d, enum format format)
{
	struct instruction *out = d->out;

	out->unit = VALU;
	out->carry = out->operation == V_ADD_CARRY ? VCC : NULL_REGISTER;
	if (format == VOP3) {
		decode_vop3(d, out->operation == V_MOV ? 1 : out->operation == V_LSHL_ADD ? 3 : 2);
		return;
	}
	out->target = VGPR0 + field(d->both, 24, 17);
	add_source(d, field(d->both, 8, 0));
	if (format == VOP2)
		add_source(d, VGPR0 + field(d->both, 16, 9));
}

/* The bits that steer the caches are passed over. */
static void decode_buffer(struct decoding *d)
{
	/* To LDS, with a 64-bit address, with a status, or to accumulation registers */
	static const uint64_t unknown[NR_ENCODINGS] = {
		BIT(15) | BIT(16) | 1ULL << 55, BIT(16) | 1ULL << 55, BIT(16) | 1ULL << 55,
		BIT(16) | 1ULL << 55, 1ULL << 53, BIT(22),
	};
	static const unsigned int offen[NR_ENCODINGS] = { 12, 12, 12, 12, 54, 62 };
	struct instruction *out = d->out;

	out->unit = VMEM;
	out->offset = d->both >> offen[d->encoding] & 1;
	out->indexed = d->both >> offen[d->encoding] & 2;
	d->literal = 0;
	if (d->encoding < E12) {
		out->length = 2;
		out->target = VGPR0 + field(d->both, 47, 40);
		out->immediate = (int)field(d->both, 11, 0);
		add_source(d, VGPR0 + field(d->both, 39, 32));
		add_source(d, 4 * field(d->both, 52, 48));
		add_source(d, field(d->both, 63, 56));
	} else {
		out->length = 3;
		out->target = VGPR0 + field(d->both, 39, 32);
		out->immediate = (int)field(d->words[2], 31, 8);
		add_source(d, VGPR0 + field(d->words[2], 7, 0));
		add_source(d, field(d->both, 49, 41));
		add_source(d, field(d->both, 6, 0));
	}
	if (out->sources[1].number > NR_SGPRS - 4 || out->sources[1].number % 4)
		d->error = unknown_operand;
	if (d->both & unknown[d->encoding])
		d->error = unknown_modifier;
}

const char *isa_decode(const struct chip *chip, const uint32_t *words, struct instruction *out)
{
	struct decoding d = { encoding_of(chip), words, pair(words[0], words[1]), out, 1 };
	unsigned int opcode;
	enum format format = format_of(d.encoding, words[0], &opcode);
	const struct row *row = find(d.encoding, format, opcode);

	if (!row)
		return words[0] ? "is no instruction that the model knows" :
				  "is past the end of the program: s_endpgm is missing";
	*out = (struct instruction){
		row->name, row->operation, .length = 1, .dwords = row->dwords,
		.formatted = row->formatted,
	};
	if (format <= SOPP)
		decode_scalar(&d, format);
	else if (format <= VOP3)
		decode_vector(&d, format);
	else
		decode_buffer(&d);
	return d.error;
}
