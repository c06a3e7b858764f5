/* SPDX-License-Identifier: MIT */
/* A partition's render node, as a device of libdrm. */
#ifndef APERF_NODE_H
#define APERF_NODE_H

#include <amdgpu.h>

#include <amdgpu-perf/amdgpu-perf.h>

/* Returns a descriptor of it, or an error. */
int aperf_render_node_open(const struct amdgpu_perf_gpu *gpu, unsigned int partition);
/* Fails as aperf_queue_open() does. */
int aperf_node_open(const struct amdgpu_perf_gpu *gpu, unsigned int partition,
		    struct amdgpu_device **device);
void aperf_node_close(struct amdgpu_device *device);

#endif
