/* SPDX-License-Identifier: MIT */
/* What a board says of itself. */
#ifndef GPUSIM_FUSES_H
#define GPUSIM_FUSES_H

#include <stdbool.h>
#include <stdint.h>

struct gpu;

/* These return false if the option or register is not theirs. */
bool fuses_option(struct gpu *gpu, const char *name, const char *text);
bool fuses_tell_of_channel(const struct gpu *gpu, int channel);
bool fuses_access(struct gpu *gpu, bool write, uint32_t address, uint32_t *value);

/* board.c */
uint32_t board_access(struct gpu *gpu, bool write, uint32_t offset, uint32_t value);

#endif
