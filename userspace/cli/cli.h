/* SPDX-License-Identifier: MIT */
/* The parts of the amdgpu-perf command. A failure prints one line and exits. */
#ifndef AMDGPU_PERF_CLI_H
#define AMDGPU_PERF_CLI_H

#include <stdio.h>

#define ARRAY_SIZE(a)	(sizeof(a) / sizeof((a)[0]))
#define EXIT_USAGE	2

/* load.c */
int load_main(int argc, char **argv);

/* layout.c: the module parameters that describe amdgpu. No @btf_path: the running one. */
void layout_print(const char *btf_path, FILE *out);

#endif
