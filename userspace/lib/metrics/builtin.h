/* SPDX-License-Identifier: MIT */
/* The files of userspace/metrics, which the assembler copies into the library. */
#ifndef APERF_METRICS_BUILTIN_H
#define APERF_METRICS_BUILTIN_H

/* In the order of reading */
#define BUILTIN_FILES(F)	F(chips) F(core) F(rocprofiler)

#define DECLARE_BUILTIN(name)	extern const char builtin_##name[];
BUILTIN_FILES(DECLARE_BUILTIN)

#endif
