/* SPDX-License-Identifier: MIT */
/* What stat prints. These only format: the caller flushes, and finds write errors. */
#ifndef APERF_CLI_STAT_OUTPUT_H
#define APERF_CLI_STAT_OUTPUT_H

#include "stat/repeats.h"

struct line {
	const struct aperf_device *device;
	const struct aperf_row *row;
	struct aperf_value value;
	uint64_t time_ns;		/* from the start to the end of what it covers */
	bool total;			/* else an interval */
	const struct spread *spread;	/* NULL without repeats */
};

/* All zero but for the first five. */
struct output {
	FILE *file;
	bool json, csv;			/* with neither, a table */
	bool intervals, repeats;

	bool begun;
	int name_width, unit_width;
	uint64_t introduced;		/* a bit for each GPU that the table has named */
};

/* Before each batch of lines: prints the headings that have not been printed yet. */
void output_begin(struct output *output, const struct aperf_collector *c);
void output_line(const struct output *output, const struct line *line);

#endif
