// SPDX-License-Identifier: MIT
/*
 * pfmlib_amdgpu_perf_event.c : perf_events encoding for AMD GPUs
 *
 * This file is part of libpfm, a performance monitoring support library for
 * applications on Linux.
 */
#include <stdlib.h>

/* private headers */
#include "pfmlib_priv.h"
#include "pfmlib_perf_event_priv.h"
#include "pfmlib_amdgpu_priv.h"

int
pfm_amdgpu_get_perf_encoding(void *this, pfmlib_event_desc_t *e)
{
	struct perf_event_attr *attr = e->os_data;
	char type[16];
	int ret;

	ret = pfm_amdgpu_get_encoding(this, e);
	if (ret != PFM_SUCCESS)
		return ret;

	ret = pfm_amdgpu_read_sysfs(this, "type", type, sizeof(type));
	if (ret != PFM_SUCCESS)
		return ret;

	attr->type = strtoul(type, NULL, 10);
	attr->config = e->codes[0];
	attr->config1 = e->codes[1];
	return PFM_SUCCESS;
}

void
pfm_amdgpu_perf_validate_pattrs(void *this, pfmlib_event_desc_t *e)
{
	int i;

	/* drop the modifiers for privilege levels and for sampling: a GPU has neither */
	for (i = e->npattrs - 1; i >= 0; i--) {
		uint64_t idx = e->pattrs[i].idx;

		if (e->pattrs[i].ctrl == PFM_ATTR_CTRL_PERF_EVENT &&
		    idx != PERF_ATTR_CPU && idx != PERF_ATTR_PIN && idx != PERF_ATTR_EX)
			pfmlib_compact_pattrs(e, i);
	}
}
