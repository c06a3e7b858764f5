/* SPDX-License-Identifier: MIT */
/* The options that say what to count, which the counting commands share. */
#ifndef AMDGPU_PERF_SELECTION_H
#define AMDGPU_PERF_SELECTION_H

#include <getopt.h>

#include "collect/collect.h"

enum { OPTION_PER = 0x100, OPTION_GPU, OPTION_METRICS_FILE };

#define SELECTION_LETTERS	"e:M:"
#define SELECTION_OPTIONS							\
	{ "events", required_argument, NULL, 'e' },				\
	{ "metrics", required_argument, NULL, 'M' },				\
	{ "metrics-file", required_argument, NULL, OPTION_METRICS_FILE },	\
	{ "gpu", required_argument, NULL, OPTION_GPU },				\
	{ "per", required_argument, NULL, OPTION_PER }
#define SELECTION_USAGE									\
	"  -e, --events LIST    events, such as tcc_hit,sq_waves:stage=cs or '{A,B}'\n"	\
	"  -M, --metrics LIST   metrics, or the sets overview, memory, compute, graphics\n"	\
	"  --metrics-file FILE  also take the metrics that FILE defines\n"		\
	"  --gpu LIST           only these GPUs, by number\n"				\
	"  --per UNIT           break down by se, instance, xcc, partition or stage\n"

/* Starts as all zero. */
struct selection {
	struct request request;		/* complete after selection_finish() */
	enum per per;
	struct item *items;
	unsigned int *gpus;
	unsigned int braces;
};

/* Returns whether the option was one of these. Cuts up @argument, and keeps it. */
bool selection_option(struct selection *selection, int option, char *argument);
/* @metric, which may be a set, is what to count if nothing was chosen. */
void selection_finish(struct selection *selection, const char *metric);
void selection_free(struct selection *selection);

/* As --per spells it. */
const char *per_name(enum per per);
/* A decimal argument, or else bad usage. */
unsigned long number_argument(const char *option, const char *text, unsigned long least,
			      unsigned long most);
/* That of -I, in nanoseconds. */
uint64_t interval_argument(const char *text);

#endif
