// SPDX-License-Identifier: GPL-2.0-only
/* An MI300's compute partitions. amdgpu tells nobody of a change, so look each time. */
#include <linux/bitmap.h>

#include "link/internal.h"
#include "link/layout.h"

/* amdgpu's masks number the live dies from 0. */
static u32 physical_xccs(unsigned long logical, unsigned long live)
{
	unsigned int xcc;
	u32 physical = 0;

	for_each_set_bit(xcc, &live, GPMU_MAX_XCCS) {
		physical |= (logical & 1) << xcc;
		logical >>= 1;
	}
	return physical;
}

static int render_minor(void *xcp)
{
	void *ddev = peek(void *, xcp + gpmu_at.xcp_ddev);
	void *render = ddev ? peek(void *, ddev + gpmu_at.render) : NULL;

	return render ? peek(int, render + gpmu_at.minor) : -ENODEV;
}

static int read_partitions(void *adev, struct gpmu_partition *partitions)
{
	void *manager = peek(void *, adev + gpmu_at.xcp_mgr), *xcp = manager + gpmu_at.xcps;
	struct mutex *lock = manager + gpmu_at.xcp_lock;
	int count;

	if (!manager || !gpmu_is_mutex(lock))
		return -ENODATA;
	if (mutex_lock_killable(lock))
		return -EINTR;
	for (count = 0; count < GPMU_MAX_XCCS && peek(u8, xcp + gpmu_at.xcp_valid); count++) {
		partitions[count] = (struct gpmu_partition){
			physical_xccs(peek(u32, xcp + gpmu_at.xcp_xccs),
				      peek(u16, adev + gpmu_at.xcc_mask)),
			render_minor(xcp),
		};
		xcp += gpmu_at.xcp_size;
	}
	mutex_unlock(lock);
	return count;
}

#define IS_UNSET(name, owner, path, type)	gpmu_at.name == GPMU_UNSET ||

int gpmu_link_partitions(struct gpmu_link *link, struct gpmu_partition *partitions)
{
	int result;

	if (AMDGPU_PARTITION_LAYOUT(IS_UNSET) false)
		return -ENODATA;
	if (mutex_lock_killable(&link->admin_lock))
		return -EINTR;
	result = link->pdev ? read_partitions(link->amdgpu.adev, partitions) : -ENODEV;
	mutex_unlock(&link->admin_lock);
	return result;
}
