// SPDX-License-Identifier: MIT
#include "metrics/builtin.h"

#define EMBED(name)							\
	asm(".pushsection .rodata\n"					\
	    ".globl builtin_" #name "\n"				\
	    "builtin_" #name ":\n"					\
	    ".incbin \"userspace/metrics/" #name ".metrics\"\n"		\
	    ".byte 0\n"							\
	    ".popsection");
BUILTIN_FILES(EMBED)
