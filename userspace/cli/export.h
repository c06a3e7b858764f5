/* SPDX-License-Identifier: MIT */
/* The Prometheus exporter: export.c serves what export-text.c writes. */
#ifndef AMDGPU_PERF_EXPORT_H
#define AMDGPU_PERF_EXPORT_H

#include "collect/collect.h"

void export_text(const struct collector *c, FILE *out);

#endif
