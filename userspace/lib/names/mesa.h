/* SPDX-License-Identifier: MIT */
/* Mesa's numbered names, such as TCC3_020. */
#ifndef APERF_NAMES_MESA_H
#define APERF_NAMES_MESA_H

#include "events/spec.h"

/* Returns 1 if @word is such a name, else 0 or an error. */
int aperf_parse_numbered(const struct gpmu_chip *chip, const char *word, struct aperf_spec *spec);
/* The word by which such a name calls the block. */
const char *aperf_numbered_block(const struct gpmu_chip *chip, unsigned int block);

#endif
