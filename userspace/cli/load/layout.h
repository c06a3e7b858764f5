/* SPDX-License-Identifier: MIT */
/* Finds the fields of amdgpu_layout.h in amdgpu's BTF. */
#ifndef APERF_CLI_LOAD_LAYOUT_H
#define APERF_CLI_LOAD_LAYOUT_H

#include "common/cli.h"

/* Prints the module parameters that describe amdgpu. */
void layout_print(const char *btf_path, FILE *out);

#endif
