/* SPDX-License-Identifier: MIT */
/* A compute dispatch, whose waves run one after another. */
#ifndef GPUSIM_DISPATCH_H
#define GPUSIM_DISPATCH_H

#include "processor.h"

/* Among a processor's compute registers */
enum {
	START_X = 0x04, NUM_THREAD_X = 0x07, PERFCOUNT_ENABLE = 0x0b, PGM_LO, PGM_HI,
	PGM_RSRC1 = 0x12, PGM_RSRC2, USER_DATA = 0x40,
};

/* Give the compute registers the values of a reset. */
void dispatch_reset(struct processor *proc);

/* Check the registers, and leave the work in proc->dispatch unless it is refused. */
void dispatch_begin(struct processor *proc, const uint32_t *sizes, uint32_t initiator);

/* Do some of it. Once it is over, this returns IDLE. */
enum progress dispatch_run(struct processor *proc);
void dispatch_end(struct processor *proc);

#endif
