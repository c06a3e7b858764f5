// SPDX-License-Identifier: GPL-2.0-only
/*
 * Which units a GPU may have. amdgpu read the fuses when it bound, so this needs no
 * register. Where it may have erred, too many are listed: hw/fuses.c can only take away.
 */
#include "log.h"

#include <linux/pci.h>

#include "amdgpu/internal.h"
#include "amdgpu/layout.h"

#define GC_MAJOR(version)	((version) >> 16)

/* cu_info.bitmap has a square of this side for each die. */
#define CU_BITMAP_SIDE		4

static bool within(u32 value, u32 max)
{
	return value >= 1 && value <= max;
}

/* amdgpu numbers the live dies from 0. It folds engines from 4 on into the spare columns. */
static bool read_cus(void *adev, u32 gc_version, u32 cus, struct gpmu_topology *topology)
{
	unsigned int fold = GC_MAJOR(gc_version) >= 11 ? 2 : 1;
	u32 (*bitmap)[CU_BITMAP_SIDE][CU_BITMAP_SIDE] = adev + gpmu_at.cu_bitmap;
	unsigned long xccs = topology->xcc_mask;
	unsigned int xcc, se, sh, total = 0;

	for_each_set_bit(xcc, &xccs, GPMU_MAX_XCCS) {
		for (se = 0; se < topology->ses; se++) {
			for (sh = 0; sh < topology->shs; sh++) {
				u32 *row = (*bitmap)[se % CU_BITMAP_SIDE];
				u32 mask = peek(u32, &row[sh + se / CU_BITMAP_SIDE * fold]);

				topology->cu_masks[xcc][se][sh] = mask & GENMASK(cus - 1, 0);
				total += hweight32(topology->cu_masks[xcc][se][sh]);
			}
		}
		bitmap++;
	}
	return total == peek(u32, adev + gpmu_at.cu_total);
}

/*
 * Early versions of amdgpu give every array of gfx11 the first array's fuses, so a backend that
 * all arrays seem to lack may be absent only from the first. List it, which also shows
 * hw/fuses.c how many backends an array can have. If only some arrays have no backend at all,
 * amdgpu has that from the arrays' own fuse, so they stay empty.
 */
static void add_doubtful_rbs(struct gpmu_topology *topology, u32 all)
{
	unsigned int se, sh;
	u32 seen = 0;

	for (se = 0; se < topology->ses; se++)
		for (sh = 0; sh < topology->shs; sh++)
			seen |= topology->rb_masks[se][sh];
	for (se = 0; se < topology->ses; se++)
		for (sh = 0; sh < topology->shs; sh++)
			if (topology->rb_masks[se][sh] || !seen)
				topology->rb_masks[se][sh] |= all & ~seen;
}

/* On CDNA amdgpu leaves the mask empty, and the count per engine means nothing. */
static bool read_rbs(void *adev, u32 gc_version, struct gpmu_topology *topology)
{
	u32 bitmap = peek(u32, adev + gpmu_at.rb_bitmap), per_se = peek(u32, adev + gpmu_at.rbs);
	unsigned int se, sh, per_sh = per_se / topology->shs;
	bool doubtful = GC_MAJOR(gc_version) >= 11;

	if (hweight32(bitmap) != peek(u32, adev + gpmu_at.rb_total))
		return false;
	if (!bitmap && !doubtful)
		return true;
	if (!within(per_se, 32 / topology->ses) || !within(per_sh, 16))
		return false;

	for (se = 0; se < topology->ses; se++)
		for (sh = 0; sh < topology->shs; sh++, bitmap >>= per_sh)
			topology->rb_masks[se][sh] = bitmap & GENMASK(per_sh - 1, 0);
	if (doubtful)
		add_doubtful_rbs(topology, GENMASK(per_sh - 1, 0));
	return true;
}

/* Where amdgpu has left out an array's CUs, it may still list its backends. */
static void drop_phantom_rbs(struct gpmu_topology *topology)
{
	unsigned int se, sh;

	for (se = 0; se < topology->ses; se++)
		for (sh = 0; sh < topology->shs; sh++)
			if (!topology->cu_masks[0][se][sh])
				topology->rb_masks[se][sh] = 0;
}

static bool every_die_has_cus(const struct gpmu_topology *topology)
{
	unsigned long xccs = topology->xcc_mask;
	unsigned int xcc;

	for_each_set_bit(xcc, &xccs, GPMU_MAX_XCCS)
		if (!memchr_inv(topology->cu_masks[xcc], 0, sizeof(topology->cu_masks[xcc])))
			return false;
	return true;
}

int gpmu_layout_topology(struct pci_dev *pdev, const struct gpmu_amdgpu *amdgpu,
			 const struct gpmu_chip *chip, struct gpmu_identity *id)
{
	u32 xcc_stride = chip->family->controls->xcc_stride;
	struct gpmu_topology *topology = &id->topology;
	void *adev = amdgpu->adev;
	u32 cus = peek(u32, adev + gpmu_at.cus);
	u32 tccs = chip->tccs ?: peek(u32, adev + gpmu_at.tccs);

	memset(topology, 0, sizeof(*topology));
	topology->ses = peek(u32, adev + gpmu_at.ses);
	topology->shs = peek(u32, adev + gpmu_at.shs);
	topology->sdmas = peek(u32, adev + gpmu_at.sdmas);
	if (!within(topology->ses, GPMU_MAX_SES) || !within(topology->shs, GPMU_MAX_SHS) ||
	    !within(cus, 32) || !within(tccs, 32))
		return gpmu_layout_mismatch(pdev, "gfx.config");

	topology->tcc_mask = GENMASK(tccs - 1, 0) & ~peek(u64, adev + gpmu_at.tccs_disabled);
	if (!topology->tcc_mask)
		return gpmu_layout_mismatch(pdev, "tcc_disabled_mask");

	topology->xcc_mask = 1;
	if (xcc_stride) {
		topology->xcc_mask = gpmu_at.xcc_mask == GPMU_UNSET ? 0 :
				     peek(u16, adev + gpmu_at.xcc_mask);
		if (!within(topology->xcc_mask, BIT(GPMU_MAX_XCCS) - 1) ||
		    fls(topology->xcc_mask) * xcc_stride > pci_resource_len(pdev, GPMU_REGISTER_BAR))
			return gpmu_layout_mismatch(pdev, "xcc_mask");
	}

	if (!read_rbs(adev, id->gc_version, topology))
		return gpmu_layout_mismatch(pdev, "backend_enable_mask");
	if (!read_cus(adev, id->gc_version, cus, topology))
		return gpmu_layout_mismatch(pdev, "cu_info");
	drop_phantom_rbs(topology);
	return every_die_has_cus(topology) ? 0 : gpmu_layout_mismatch(pdev, "cu_info");
}
