// SPDX-License-Identifier: MIT
/* The files of userspace/metrics, which the assembler copies into the library. */
#include "metrics/internal.h"

#define EMBED(name)							\
	asm(".pushsection .rodata\n"					\
	    ".globl builtin_" #name "\n"				\
	    "builtin_" #name ":\n"					\
	    ".incbin \"userspace/metrics/" #name ".metrics\"\n"		\
	    ".byte 0\n"							\
	    ".popsection");
BUILTIN_FILES(EMBED)
