/* SPDX-License-Identifier: MIT */
/* What stat prints. These only format: the caller flushes, and finds write errors. */
#ifndef AMDGPU_PERF_OUTPUT_H
#define AMDGPU_PERF_OUTPUT_H

#include <jansson.h>
#include <stdio.h>

#include "collect/collect.h"

enum format { FORMAT_TABLE, FORMAT_JSON, FORMAT_CSV };

/* Of the repeats that had a value. */
struct spread {
	unsigned int runs;
	double mean, squares;	/* of the differences from the mean */
	double min, max;
};

struct line {
	const struct source *source;
	const struct row *row;
	struct value value;
	uint64_t time_ns;		/* from the start to the end of what it covers */
	bool total;			/* else an interval */
	const struct spread *spread;	/* NULL without repeats */
};

/* All zero but for the first four. */
struct output {
	FILE *file;
	enum format format;
	bool intervals, repeats;

	bool begun;
	int name_width, unit_width;
	uint64_t introduced;		/* a bit for each GPU that the table has named */
};

void spread_add(struct spread *spread, double value);

/* Before each batch of lines: prints the headings that have not been printed yet. */
void output_begin(struct output *output, const struct collector *c);
void output_line(const struct output *output, const struct line *line);

/* For record too: a value as a JSON number or null, and the names of its doubts. */
json_t *value_json(const struct row *row, const struct value *value);
json_t *doubts_json(const struct source *source, uint32_t doubts);
/* Prints @json in one line, without its end, and frees it. */
void print_json(json_t *json, FILE *file);

#endif
