// SPDX-License-Identifier: GPL-2.0-only
/* The layers between perf and the link, as they ship, built against the fake link. */
#include "chips/blocks.c"
#include "chips/chips.c"
#include "chips/gfx9.c"
#include "counters/counters.c"
#include "counters/decode.c"
#include "counters/slots.c"
#include "counters/sweep.c"
#include "counters/taps.c"
#include "hw/hw.c"
#include "hw/units.c"
