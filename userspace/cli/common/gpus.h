/* SPDX-License-Identifier: MIT */
/* The GPUs of the subcommands that take --chip. @chip is NULL without it. */
#ifndef APERF_CLI_GPUS_H
#define APERF_CLI_GPUS_H

#include "common/cli.h"

/* All that amdgpu is bound to. With @chip, those of that chip, or else an assumed GPU 0. */
struct aperf_gpus gpus_of_chip(const char *chip);

#endif
