/* SPDX-License-Identifier: MIT */
/* The options that say what to count, which the counting commands share. */
#ifndef AMDGPU_PERF_SELECTION_H
#define AMDGPU_PERF_SELECTION_H

#include "collect/collect.h"
#include "options.h"

enum { OPTION_PER = 0x100, OPTION_GPU, OPTION_METRICS_FILE, OPTION_NO_HOLD };

#define GPU_OPTION	{ "gpu", required_argument, NULL, OPTION_GPU }
#define GPU_USAGE	"  --gpu LIST           only these GPUs, by number\n"
#define NO_HOLD_OPTION	{ "no-hold", no_argument, NULL, OPTION_NO_HOLD }
#define NO_HOLD_USAGE	"  --no-hold            do not hold the counting window open\n"
#define INTERVAL_OPTION	{ "interval", required_argument, NULL, 'I' }

#define SELECTION_LETTERS	"e:M:"
#define SELECTION_OPTIONS							\
	{ "events", required_argument, NULL, 'e' },				\
	{ "metrics", required_argument, NULL, 'M' },				\
	{ "metrics-file", required_argument, NULL, OPTION_METRICS_FILE },	\
	GPU_OPTION,								\
	NO_HOLD_OPTION,								\
	{ "per", required_argument, NULL, OPTION_PER }
#define SELECTION_USAGE									\
	"  -e, --events LIST    events, such as tcc_hit,sq_waves:stage=cs or '{A,B}'\n"	\
	"  -M, --metrics LIST   metrics, or the sets overview, memory, compute, graphics\n"	\
	"  --metrics-file FILE  also take the metrics that FILE defines\n"		\
	GPU_USAGE									\
	NO_HOLD_USAGE									\
	"  --per UNIT           break down by se, instance, xcc, partition or stage\n"

/* Starts as all zero. */
struct selection {
	struct request request;		/* complete after selection_finish() */
	enum per per;
	struct item *items;
	unsigned int *gpus;
	unsigned int braces;
};

/* Takes any of the options above. Cuts up @argument, and keeps it. */
void selection_option(struct selection *selection, int option, char *argument);
/* If nothing was chosen, chooses the overview; or by stage, waves. */
void selection_finish(struct selection *selection);
void selection_free(struct selection *selection);

/* As --per spells it. */
const char *per_name(enum per per);

#endif
