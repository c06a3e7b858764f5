/* SPDX-License-Identifier: MIT */
/* "PROGRAM NAME" runs one CASE(), on the shared guest's first GPU: a whole Vega10. */
#ifndef GUEST_APP_H
#define GUEST_APP_H

#include "open.h"

/* Its constructor runs the case if the command line names it. main() is for when none did. */
#define CASE(name)								\
	static void name(void);							\
	__attribute__((constructor)) static void try_##name(int argc, char **argv)	\
	{									\
		if (argc == 2 && !strcmp(argv[1], #name)) {			\
			name();							\
			exit(0);						\
		}								\
	}									\
	static void name(void)

int main(void)
{
	errx(2, "no such case");
}

#endif
