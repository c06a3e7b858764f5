/* SPDX-License-Identifier: MIT */
/* JSON that several subcommands write. */
#ifndef APERF_CLI_JSON_H
#define APERF_CLI_JSON_H

#include <jansson.h>

#include "collect/collect.h"
#include "common/cli.h"

/* A whole number where it is one; null if it is not finite. */
json_t *number_json(double number);
json_t *value_json(const struct aperf_row *row, const struct aperf_value *value);
json_t *doubts_json(const struct aperf_device *device, uint32_t doubts);
/* "" if there is no such member. */
const char *text_of(const json_t *object, const char *key);

/* These free @json. The first prints one line without its end, and the second indents. */
void print_json(json_t *json, FILE *file);
void print_document(json_t *json, size_t flags);

#endif
