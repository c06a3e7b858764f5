/* SPDX-License-Identifier: MIT */
/* The collector's values in Prometheus's text format. Users' names go only into labels. */
#ifndef APERF_CLI_EXPORT_TEXT_H
#define APERF_CLI_EXPORT_TEXT_H

#include "collect/collect.h"
#include "common/cli.h"

void export_text(const struct aperf_collector *c, FILE *out);

#endif
