// SPDX-License-Identifier: MIT
/*
 * From the COMPUTE_* registers to waves, and from what the waves did to events.
 * A wave's first state is as LLVM's AMDGPUUsage describes it.
 */
#include <err.h>
#include <inttypes.h>
#include <stdlib.h>
#include <string.h>
#include <sys/param.h>

#include "dispatch.h"
#include "wave.h"

/* COMPUTE_DISPATCH_INITIATOR */
#define COMPUTE_SHADER_EN	BIT(0)
#define PARTIAL_TG_EN		BIT(1)
#define FORCE_START_AT_000	BIT(2)
#define USE_THREAD_DIMENSIONS	BIT(5)
#define CS_W32_EN		BIT(15)

/* COMPUTE_PGM_RSRC2 */
#define USER_SGPRS(rsrc2)	field(rsrc2, 5, 1)
#define TGID_EN(axis)		BIT(7 + (axis))
#define TG_SIZE_EN		BIT(10)
#define TIDIG_COMP_CNT(rsrc2)	field(rsrc2, 12, 11)
#define LDS_BYTES(rsrc2)	(512 * field(rsrc2, 23, 15))

#define NR_AXES		3
#define MAX_USER_SGPRS	16
#define MAX_LDS_BYTES	(64U << 10)
#define STALE		0xbd	/* in each byte of a register that nothing has set */

/* In instructions */
#define SLICE		8192
#define LAUNCH_COST	8
#define REPORT_PERIOD	(256 * SLICE)

struct axis {
	uint32_t first, end;	/* workgroups */
	uint32_t full, last;	/* threads in one */
	uint32_t group;		/* whose waves are being launched */
};

struct dispatch {
	struct axis axes[NR_AXES];
	unsigned int next_wave;		/* of the workgroup */
	bool launched;			/* all waves */
	int unreported;
	struct program program;
	struct wave wave;
};

/* COMPUTE_STATIC_THREAD_MGMT_SEn */
static unsigned int cu_mask_register(const struct chip *chip, int se)
{
	static const uint8_t first_four[] = { 0x16, 0x17, 0x19, 0x1a };

	return se < 4 ? first_four[se] : (chip->generation < GFX11 ? 0x25 : 0x2b) + se - 4;
}

void dispatch_reset(struct processor *proc)
{
	memset(proc->compute, 0, sizeof(proc->compute));
	for (int se = 0; se < (int)proc->gpu->chip->ses; se++)
		proc->compute[cu_mask_register(proc->gpu->chip, se)] = UINT32_MAX;
}

/* A mask has 16 bits for each array, and numbers only its live CUs. */
static bool has_enabled_cu(const struct processor *proc)
{
	const struct chip *chip = proc->gpu->chip;

	for (int se = 0; se < (int)chip->ses; se++) {
		for (int sh = 0; sh < (int)chip->shs; sh++) {
			int cus = __builtin_popcount(live_cus(proc->gpu, proc->xcc, se, sh));

			if (proc->compute[cu_mask_register(chip, se)] >> 16 * sh & (BIT(cus) - 1))
				return true;
		}
	}
	return false;
}

/* The packet's size is where the workgroups end, not how many there are. */
static struct axis axis_of(const struct processor *proc, int n, uint32_t size, uint32_t initiator)
{
	uint32_t threads = proc->compute[NUM_THREAD_X + n];
	struct axis axis = {
		.first	= initiator & FORCE_START_AT_000 ? 0 : proc->compute[START_X + n],
		.end	= size,
		.full	= field(threads, proc->gpu->chip->generation < GFX12 ? 15 : 12, 0),
	};

	if ((initiator & USE_THREAD_DIMENSIONS) && axis.full) {
		axis.end = howmany((uint64_t)size, axis.full);
		axis.last = size % axis.full;
	} else if (initiator & PARTIAL_TG_EN) {
		axis.last = field(threads, 31, 16);
	}
	axis.last = axis.last ?: axis.full;
	axis.group = axis.first;
	return axis;
}

static void check_registers(struct processor *proc, const struct axis *axes, uint32_t initiator)
{
	unsigned int most = proc->gpu->chip->generation < GFX9 ? 2048 : 1024;
	uint32_t rsrc2 = proc->compute[PGM_RSRC2];
	uint64_t threads = 1;

	for (const struct axis *axis = axes; axis < axes + NR_AXES; axis++)
		threads *= axis->full ? MAX(axis->full, axis->last) : 0;
	if (!(initiator & COMPUTE_SHADER_EN))
		proc_refuse(proc, "a dispatch lacks COMPUTE_SHADER_EN");
	if (!has_enabled_cu(proc))
		proc_refuse(proc, "COMPUTE_STATIC_THREAD_MGMT enables no CU");
	if (!threads || threads > most)
		proc_refuse(proc, "COMPUTE_NUM_THREAD gives a workgroup %" PRIu64
			    " threads, not 1 to %u", threads, most);
	if (USER_SGPRS(rsrc2) > MAX_USER_SGPRS)
		proc_refuse(proc, "COMPUTE_PGM_RSRC2 asks for %u user SGPRs, and there are %u",
			    USER_SGPRS(rsrc2), MAX_USER_SGPRS);
	if (LDS_BYTES(rsrc2) > MAX_LDS_BYTES)
		proc_refuse(proc, "COMPUTE_PGM_RSRC2 asks for %u bytes of LDS, and there are %u",
			    LDS_BYTES(rsrc2), MAX_LDS_BYTES);
}

/* gfx8 and gfx9 allocate SGPRs by sixteen, and RDNA gives every wave all of them. */
static void count_registers(struct program *program, uint32_t rsrc1)
{
	const struct chip *chip = program->vm.gpu->chip;
	bool by_eight = program->lanes == 32 || (BIT(chip->generation) & SPAN(GFX90A, GFX942));
	unsigned int sgprs = 8 * (field(rsrc1, 9, 6) + 1);

	program->nr_vgprs = MIN((by_eight ? 8 : 4) * (field(rsrc1, 5, 0) + 1), NR_VGPRS);
	if (chip_has_wgps(chip))
		program->nr_sgprs = NR_SGPRS;
	else
		program->nr_sgprs = chip->generation == GFX7 ? sgprs : roundup(sgprs, 16);
}

static void clear_counts(struct program *program)
{
	uint32_t channels = live_tccs(program->vm.gpu, program->proc->xcc);

	program->counts = (struct wave_counts){ .l2.nr_channels = __builtin_popcount(channels) };
}

void dispatch_begin(struct processor *proc, const uint32_t *sizes, uint32_t initiator)
{
	struct dispatch *dispatch = calloc(1, sizeof(*dispatch));
	struct program *program;

	if (!dispatch)
		err(1, "dispatch");
	for (int n = 0; n < NR_AXES; n++) {
		dispatch->axes[n] = axis_of(proc, n, sizes[n], initiator);
		dispatch->launched |= dispatch->axes[n].first >= dispatch->axes[n].end;
	}
	if (!dispatch->launched)
		check_registers(proc, dispatch->axes, initiator);
	/* amdgpu's own dispatches only clear registers, with instructions that the model lacks. */
	if (dispatch->launched || proc->refused || !proc_vm(proc).vmid) {
		free(dispatch);
		return;
	}

	program = &dispatch->program;
	program->proc = proc;
	program->vm = proc_vm(proc);
	program->lanes = chip_has_wgps(proc->gpu->chip) && (initiator & CS_W32_EN) ? 32 : 64;
	count_registers(program, proc->compute[PGM_RSRC1]);
	clear_counts(program);
	proc->dispatch = dispatch;
}

static uint32_t threads_along(const struct axis *axis)
{
	return axis->group == axis->end - 1 ? axis->last : axis->full;
}

/* The workgroup's place follows the user's SGPRs, or on gfx12 is in the trap handler's. */
static void set_scalars(const struct processor *proc, unsigned int nr_waves, struct wave *wave)
{
	const struct dispatch *dispatch = proc->dispatch;
	uint32_t rsrc2 = proc->compute[PGM_RSRC2], *next = &wave->scalars[USER_SGPRS(rsrc2)];
	const struct axis *axes = dispatch->axes;
	bool in_ttmps = proc->gpu->chip->generation >= GFX12;

	memset(wave->scalars, STALE, sizeof(wave->scalars));
	memcpy(wave->scalars, &proc->compute[USER_DATA], USER_SGPRS(rsrc2) * sizeof(*next));
	for (int n = 0; n < NR_AXES && !in_ttmps; n++)
		if (rsrc2 & TGID_EN(n))
			*next++ = axes[n].group;
	if (rsrc2 & TG_SIZE_EN)
		*next = nr_waves | dispatch->next_wave << 6 | (uint32_t)!dispatch->next_wave << 31;
	if (!in_ttmps)
		return;

	wave->scalars[TTMP0 + 8] = dispatch->next_wave << 25;
	if (rsrc2 & TGID_EN(0))
		wave->scalars[TTMP0 + 9] = axes[0].group;
	if (rsrc2 & (TGID_EN(1) | TGID_EN(2)))
		wave->scalars[TTMP0 + 7] = axes[1].group | axes[2].group << 16;
}

/* A thread's place is in v0 to v2, or from MI200 and gfx11 on in ten bits each of v0. */
static void set_lane(const struct processor *proc, unsigned int lane, uint32_t thread,
		     struct wave *wave)
{
	bool packed = BIT(proc->gpu->chip->generation) & (SPAN(GFX90A, GFX942) | SPAN(GFX11, GFX12));

	wave->vgprs[0][lane] = 0;
	for (unsigned int n = 0; n <= TIDIG_COMP_CNT(proc->compute[PGM_RSRC2]) && n < NR_AXES; n++) {
		uint32_t size = threads_along(&proc->dispatch->axes[n]);

		if (packed)
			wave->vgprs[0][lane] |= thread % size << 10 * n;
		else
			wave->vgprs[n][lane] = thread % size;
		thread /= size;
	}
}

static void next_group(struct dispatch *dispatch)
{
	dispatch->next_wave = 0;
	for (struct axis *axis = dispatch->axes; axis < dispatch->axes + NR_AXES; axis++) {
		if (++axis->group < axis->end)
			return;
		axis->group = axis->first;
	}
	dispatch->launched = true;
}

static void launch(struct processor *proc)
{
	struct dispatch *dispatch = proc->dispatch;
	struct program *program = &dispatch->program;
	struct wave *wave = &dispatch->wave;
	const struct axis *axes = dispatch->axes;
	uint32_t threads = threads_along(axes) * threads_along(axes + 1) * threads_along(axes + 2);
	uint32_t first = dispatch->next_wave * program->lanes;
	unsigned int nr_waves = howmany(threads, program->lanes);
	uint64_t exec = 0;

	set_scalars(proc, nr_waves, wave);
	memset(wave->vgprs, STALE, program->nr_vgprs * sizeof(wave->vgprs[0]));
	for (unsigned int lane = 0; lane < program->lanes && first + lane < threads; lane++) {
		set_lane(proc, lane, first + lane, wave);
		exec |= 1ULL << lane;
	}
	memcpy(&wave->scalars[EXEC], &exec, sizeof(exec));
	wave->pc = pair(proc->compute[PGM_LO], field(proc->compute[PGM_HI], 7, 0)) << 8;
	wave->scc = false;
	wave->completed = wave->issued;
	wave->running = true;

	program->counts.waves++;
	if (++dispatch->next_wave == nr_waves)
		next_group(dispatch);
}

static void report(struct processor *proc)
{
	struct program *program = &proc->dispatch->program;
	const struct wave_counts *counts = &program->counts;
	struct emitter e;

	emit_begin(&e, proc->gpu, proc_queue(proc), proc->xcc);
	emit_launch(&e, CS, counts->waves);
	emit_valu(&e, counts->instructions[VALU], program->lanes);
	emit_spread(&e, SQ_INSTS_SALU, counts->instructions[SALU]);
	for (int write = 0; write < 2; write++)
		emit_memory(&e, write, counts->accesses[write], counts->lanes[write],
			    counts->requests[write]);
	l2_emit(&e, &counts->l2);
	emit_end(&e);

	clear_counts(program);
	proc->dispatch->unreported = 0;
}

void dispatch_end(struct processor *proc)
{
	free(proc->dispatch);
	proc->dispatch = NULL;
}

enum progress dispatch_run(struct processor *proc)
{
	struct dispatch *dispatch = proc->dispatch;

	if (proc->gpu->engines.fault == HANG)
		return WAITING;
	for (int budget = SLICE; budget > 0;) {
		if (!dispatch->wave.running) {
			launch(proc);
			budget -= LAUNCH_COST;
		}
		budget = wave_run(&dispatch->program, &dispatch->wave, budget);
		if (proc->refused || (dispatch->launched && !dispatch->wave.running)) {
			report(proc);
			dispatch_end(proc);
			return IDLE;
		}
	}
	dispatch->unreported += SLICE;
	if (dispatch->unreported >= REPORT_PERIOD)
		report(proc);
	return BUSY;
}
