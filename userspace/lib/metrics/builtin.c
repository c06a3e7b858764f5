// SPDX-License-Identifier: MIT
#include "metrics/builtin.h"

#define FILES(F)	F(chips) F(core) F(rocprofiler)

#define EMBED(name)								\
	extern const char builtin_##name[] __attribute__((visibility("hidden")));	\
	asm(".pushsection .rodata\n"						\
	    "builtin_" #name ":\n"						\
	    ".incbin \"userspace/metrics/" #name ".metrics\"\n"			\
	    ".byte 0\n"								\
	    ".popsection");
FILES(EMBED)

#define ROW(name)	{ #name ".metrics", builtin_##name },
const struct builtin_file builtin_files[] = { FILES(ROW) {} };
