// SPDX-License-Identifier: MIT
/* The interpreter: it fetches and checks instructions, and runs all but the memory's. */
#include <inttypes.h>
#include <stdarg.h>
#include <string.h>
#include <sys/param.h>

#include "wave.h"

#define PREFETCH_BYTES	(3UL * 64)	/* on RDNA, by Mesa's ac_align_shader_binary_for_prefetch() */
#define ACCESS_COST	16		/* of the budget; any other instruction takes 1 */

#define for_each_lane(lane)	for (unsigned int (lane) = 0; (lane) < MAX_LANES; (lane)++)

void wave_refuse(struct program *program, struct wave *wave, const struct instruction *in,
		 const char *format, ...)
{
	char text[120];
	va_list args;

	va_start(args, format);
	vsnprintf(text, sizeof(text), format, args);
	va_end(args);
	proc_refuse(program->proc, "%s at %#" PRIx64 " %s", in ? in->name : "the shader", wave->pc,
		    text);
	wave->running = false;
}

uint32_t wave_scalar(const struct wave *wave, struct operand operand)
{
	if (operand.number == CONSTANT)
		return operand.constant;
	return operand.number == NULL_REGISTER ? 0 : wave->scalars[operand.number];
}

uint64_t wave_exec(const struct program *program, const struct wave *wave)
{
	return pair(wave->scalars[EXEC], program->lanes > 32 ? wave->scalars[EXEC + 1] : 0);
}

/* Consecutive registers that an instruction uses. */
struct span {
	unsigned int first, count;
};

enum { TARGET_SPAN, CARRY_SPAN, SOURCE_SPANS, NR_SPANS = SOURCE_SPANS + 3 };

static void spans_of(const struct program *program, const struct instruction *in,
		     struct span *spans)
{
	bool memory = in->unit == VMEM;

	spans[TARGET_SPAN] = (struct span){ in->target, memory ? in->dwords : 1 };
	spans[CARRY_SPAN] = (struct span){
		in->carry, in->operation == V_ADD_CARRY ? program->lanes / 32 : 0
	};
	for (unsigned int i = 0; i < 3; i++)
		spans[SOURCE_SPANS + i] = (struct span){ in->sources[i].number, i < in->nr_sources };
	if (memory) {
		spans[SOURCE_SPANS].count = in->indexed + in->offset;
		spans[SOURCE_SPANS + 1].count = 4;
	}
}

static void check_counts(struct program *program, struct wave *wave, const struct instruction *in)
{
	const struct chip *chip = program->vm.gpu->chip;
	bool even = chip->generation == GFX90A || chip->generation == GFX942;
	struct span spans[NR_SPANS];

	spans_of(program, in, spans);
	for (const struct span *span = spans; span < spans + NR_SPANS; span++) {
		bool vector = span->first >= VGPR0;
		unsigned int end = span->first % VGPR0 + span->count;
		unsigned int limit = vector ? program->nr_vgprs : program->nr_sgprs;

		if (!span->count)
			continue;
		program->uses_vcc |= span->first / 2 == VCC / 2;
		if (!vector && span->first >= NR_SGPRS)
			continue;
		program->uses_last_sgprs |= !vector && end > limit - 2;
		if (end > limit)
			wave_refuse(program, wave, in, "uses %c%u, but COMPUTE_PGM_RSRC1 gives %u %s",
				    vector ? 'v' : 's', end - 1, limit, vector ? "VGPRs" : "SGPRs");
		if (vector && even && span->count > 1 && span->first % 2)
			wave_refuse(program, wave, in, "has a group of VGPRs that starts at an odd one");
	}
	if (program->uses_vcc && program->uses_last_sgprs && !chip_has_wgps(chip))
		wave_refuse(program, wave, in, "needs VCC, but COMPUTE_PGM_RSRC1 leaves it no SGPRs");
}

/* Only a later load may touch a register that a load has yet to fill. */
static void check_waits(struct program *program, struct wave *wave, const struct instruction *in)
{
	struct span spans[NR_SPANS];

	spans_of(program, in, spans);
	if (in->operation == LOAD)
		spans[TARGET_SPAN].count = 0;
	for (const struct span *span = spans; span < spans + NR_SPANS; span++)
		for (unsigned int n = span->first; n < span->first + span->count; n++)
			if (n >= VGPR0 && wave->loaded_by[n - VGPR0] > wave->completed)
				wave_refuse(program, wave, in,
					    "uses v%u without waiting for its load", n - VGPR0);
}

static uint32_t fetch_word(struct program *program, uint64_t address, const char **reason)
{
	const uint32_t *word = vm_translate(&program->vm, address, EXECUTE, reason);

	if (!word)
		return 0;
	*reason = NULL;
	return *word;
}

static void decode(struct program *program, struct wave *wave, struct instruction *in)
{
	const struct chip *chip = program->vm.gpu->chip;
	const char *faults[MAX_INSTRUCTION], *error;
	uint32_t words[MAX_INSTRUCTION];

	for (size_t i = 0; i < MAX_INSTRUCTION; i++)
		words[i] = fetch_word(program, wave->pc + 4 * i, &faults[i]);
	error = isa_decode(chip, words, in);
	if (faults[0] || (!error && faults[in->length - 1]))
		wave_refuse(program, wave, NULL, "%s", faults[0] ?: faults[in->length - 1]);
	else if (error)
		wave_refuse(program, wave, NULL, "has 0x%08x, which %s", words[0], error);
	else if (in->unit != CONTROL_UNIT)
		check_counts(program, wave, in);

	if (wave->running && in->operation == END && chip_has_wgps(chip) &&
	    !vm_translate(&program->vm, wave->pc + PREFETCH_BYTES, READ, &error))
		wave_refuse(program, wave, in, "is within the prefetch of a page that %s", error);
}

static const struct instruction *fetch(struct program *program, struct wave *wave)
{
	struct decoded *decoded = &program->decoded[wave->pc / 4 % NR_DECODED];

	if (decoded->address != wave->pc || !decoded->instruction.name) {
		decoded->address = wave->pc;
		decode(program, wave, &decoded->instruction);
	}
	return &decoded->instruction;
}

static uint32_t arithmetic(enum operation operation, uint32_t a, uint32_t b, bool *scc)
{
	uint64_t sum = (uint64_t)a + b + (operation == S_ADDC && *scc);
	int32_t result = 0;

	switch (operation) {
	case S_ADD_U:
	case S_ADDC:
		*scc = sum >> 32;
		return sum;
	case S_SUB_U:
		*scc = b > a;
		return a - b;
	case S_ADD_I:
		*scc = __builtin_add_overflow((int32_t)a, (int32_t)b, &result);
		return result;
	case S_SUB_I:
		*scc = __builtin_sub_overflow((int32_t)a, (int32_t)b, &result);
		return result;
	case S_MUL:
		return a * b;
	default:
		return a;
	}
}

/* A comparison's target is the null register. Both kinds leave in SCC whether they gave 0. */
static void run_scalar(struct wave *wave, const struct instruction *in)
{
	uint32_t a = wave_scalar(wave, in->sources[0]), b = wave_scalar(wave, in->sources[1]);
	const uint32_t results[] = {
		[S_LSHL] = a << b % 32, [S_LSHR] = a >> b % 32,
		[S_AND] = a & b, [S_OR] = a | b, [S_XOR] = a ^ b,
		[S_EQ] = a == b, [S_LG] = a != b, [S_GT] = a > b, [S_GE] = a >= b,
		[S_LT] = a < b, [S_LE] = a <= b,
		[S_GT_I] = (int32_t)a > (int32_t)b, [S_LT_I] = (int32_t)a < (int32_t)b,
	};

	if (in->operation < S_LSHL) {
		wave->scalars[in->target] = arithmetic(in->operation, a, b, &wave->scc);
	} else {
		wave->scalars[in->target] = results[in->operation];
		wave->scc = results[in->operation];
	}
}

static const uint32_t *lanes_of(const struct wave *wave, struct operand operand, uint32_t *spare)
{
	uint32_t value;

	if (operand.number >= VGPR0)
		return wave->vgprs[operand.number - VGPR0];
	value = wave_scalar(wave, operand);
	for_each_lane(lane)
		spare[lane] = value;
	return spare;
}

static void compute(enum operation operation, const uint32_t *a, const uint32_t *b,
		    const uint32_t *c, uint32_t *restrict out)
{
	switch (operation) {
	case V_ADD:
	case V_ADD_CARRY:
		for_each_lane(n)
			out[n] = a[n] + b[n];
		break;
	case V_LSHLREV:
		for_each_lane(n)
			out[n] = b[n] << a[n] % 32;
		break;
	case V_LSHRREV:
		for_each_lane(n)
			out[n] = b[n] >> a[n] % 32;
		break;
	case V_AND:
		for_each_lane(n)
			out[n] = a[n] & b[n];
		break;
	case V_OR:
		for_each_lane(n)
			out[n] = a[n] | b[n];
		break;
	case V_XOR:
		for_each_lane(n)
			out[n] = a[n] ^ b[n];
		break;
	case V_LSHL_ADD:
		for_each_lane(n)
			out[n] = (a[n] << b[n] % 32) + c[n];
		break;
	default:
		memcpy(out, a, MAX_LANES * sizeof(*out));
	}
}

/* Most additions carry in no lane, which is quick to find. */
static uint64_t carries(const uint32_t *a, const uint32_t *sums)
{
	uint64_t mask = 0;
	uint32_t any = 0;

	for_each_lane(n)
		any |= sums[n] < a[n];
	for (unsigned int n = 0; any && n < MAX_LANES; n++)
		mask |= (uint64_t)(sums[n] < a[n]) << n;
	return mask;
}

static void run_vector(const struct program *program, struct wave *wave,
		       const struct instruction *in)
{
	uint32_t spare[3][MAX_LANES], result[MAX_LANES], *target = wave->vgprs[in->target - VGPR0];
	const uint32_t *sources[3] = { target, target, target };
	uint64_t exec = wave_exec(program, wave);

	for (unsigned int i = 0; i < in->nr_sources; i++)
		sources[i] = lanes_of(wave, in->sources[i], spare[i]);
	compute(in->operation, sources[0], sources[1], sources[2], result);
	if (in->operation == V_ADD_CARRY && in->carry != NULL_REGISTER) {
		uint64_t mask = carries(sources[0], result) & exec;

		memcpy(&wave->scalars[in->carry], &mask, program->lanes / 8);
	}

	if (exec == UINT64_MAX >> (MAX_LANES - program->lanes))
		memcpy(target, result, sizeof(result));
	else
		for (; exec; exec &= exec - 1)
			target[__builtin_ctzll(exec)] = result[__builtin_ctzll(exec)];
}

static void run_control(struct program *program, struct wave *wave, const struct instruction *in)
{
	uint64_t allowed = (uint16_t)in->immediate;

	if (in->operation == BRANCH || in->operation == (wave->scc ? BRANCH_SCC1 : BRANCH_SCC0))
		wave->pc += 4LL * in->immediate;
	else if (in->operation == WAIT_LOADS && wave->issued > allowed)
		wave->completed = MAX(wave->completed, wave->issued - allowed);
	else if (in->operation == WAIT_IDLE)
		wave->completed = wave->issued;
	else if (in->operation == END)
		wave->running = false;
	else if (in->operation == CODE_END)
		wave_refuse(program, wave, in, "is past the end of the program: s_endpgm is missing");
}

int wave_run(struct program *program, struct wave *wave, int budget)
{
	while (budget > 0 && wave->running) {
		const struct instruction *in = fetch(program, wave);

		if (wave->running && wave->issued > wave->completed && in->unit != CONTROL_UNIT)
			check_waits(program, wave, in);
		if (!wave->running)
			break;
		program->counts.instructions[in->unit]++;
		budget -= in->unit == VMEM ? ACCESS_COST : 1;

		if (in->unit == SALU)
			run_scalar(wave, in);
		else if (in->unit == VALU)
			run_vector(program, wave, in);
		else if (in->unit == VMEM)
			wave_access(program, wave, in);
		else
			run_control(program, wave, in);
		wave->pc += 4ULL * in->length;
	}
	return budget;
}
