/* SPDX-License-Identifier: MIT */
/*
 * The checks of amdgpu-perf doctor. Each reports what it finds at once, so that a machine
 * that hangs has shown how far it got. All of that may go into a public bug report.
 */
#ifndef APERF_DOCTOR_DOCTOR_H
#define APERF_DOCTOR_DOCTOR_H

#include "doctor/unknowns.h"
#include "gpu/gpu.h"

#define POWER_LEVEL_SIZE	64

enum aperf_verdict { APERF_OK, APERF_NOTE, APERF_FAIL };

/* The examination of one GPU, or of the machine. All zero but for the first three. */
struct aperf_doctor {
	const struct amdgpu_perf_gpu *gpu;	/* NULL for the machine */
	/* @remedy may be NULL. */
	void (*report)(const struct amdgpu_perf_gpu *gpu, enum aperf_verdict verdict,
		       const char *remedy, const char *text);
	bool (*interrupted)(void);

	struct aperf_answer answers[NR_UNKNOWNS];
	char power_level[POWER_LEVEL_SIZE];	/* while an event kept it awake; "" if none opened */
	double read_latency_us;			/* 0 if it is unknown */
};

void aperf_report(const struct aperf_doctor *doctor, enum aperf_verdict verdict, const char *remedy,
		  const char *format, ...) PRINTF(4);
#define pass(doctor, ...)		aperf_report(doctor, APERF_OK, NULL, __VA_ARGS__)
#define note(doctor, ...)		aperf_report(doctor, APERF_NOTE, NULL, __VA_ARGS__)
#define advise(doctor, remedy, ...)	aperf_report(doctor, APERF_NOTE, remedy, __VA_ARGS__)
#define fail(doctor, remedy, ...)	aperf_report(doctor, APERF_FAIL, remedy, __VA_ARGS__)

/* Records evidence for an answer of yes, and evidence against it. */
void answer(struct aperf_doctor *doctor, enum aperf_unknown unknown, bool yes, bool no);

#define BLOCK_LIST_SIZE	512
/* Adds a blank and the block's name. */
void list_block(char list[BLOCK_LIST_SIZE], unsigned int block);
/* amdgpu_perf_error(), once the GPU's PCI address has been taken out of it. */
const char *anonymous_error(const struct amdgpu_perf_gpu *gpu);

#endif
