/* SPDX-License-Identifier: MIT */
/* Reads files of metrics. Only their syntax is checked here, since names depend on the chip. */
#ifndef APERF_METRICS_FILE_H
#define APERF_METRICS_FILE_H

#include "metrics/definitions.h"

/* Starts with the built-in definitions, unless @metrics, which starts as all zero, has them. */
int aperf_metrics_init(struct aperf_metrics *metrics);
/* The same, and adds those of a file. A failure defines nothing. */
int aperf_metrics_load(struct aperf_metrics *metrics, const char *path);
void aperf_metrics_free(struct aperf_metrics *metrics);

#endif
