// SPDX-License-Identifier: GPL-2.0-only
/*
 * The index, and harvesting as gfx_v6_0.c to gfx_v12_0.c record it, with what
 * they overlook or get wrong.
 */
#include "amdgpu.h"

#define GFX6_GRBM_GFX_INDEX		0x0802c
#define GRBM_GFX_INDEX			0x30800

#define CC_GC_SA_UNIT_DISABLE		0x08924
#define CC_GC_SHADER_ARRAY_CONFIG	0x089bc
#define CC_RB_BACKEND_DISABLE		0x098f4

/* Other versions' mistakes with gfx11's backends. A change takes effect at the next bind. */
static enum { RBS_RIGHT, RBS_OF_FIRST_ARRAY, RBS_ORED } rb_mistake;
module_param_cb(rb_mistake, &param_ops_uint, &rb_mistake, 0644);
MODULE_PARM_DESC(rb_mistake, "1: as in Linux 6.2; 2: as in 6.3 to 6.8");

static u32 low_bits(u32 count)
{
	return BIT_ULL(count) - 1;
}

static bool from_gfx11(const struct amdgpu_device *adev)
{
	return gc_version(adev) >= IP_VERSION(11, 0, 0);
}

/* The registers of an XCC, by its logical number. */
static void __iomem *window(struct amdgpu_device *adev, int xcc)
{
#if LINUX_6_1
	return adev->rmmio;
#else
	return adev->rmmio + adev->ip_map.dev_inst[GC_HWIP][xcc] * XCC_BYTES;
#endif
}

void __iomem *standin_index(struct amdgpu_device *adev, int xcc)
{
	return window(adev, xcc) +
	       (adev->asic_type < CHIP_BONAIRE ? GFX6_GRBM_GFX_INDEX : GRBM_GFX_INDEX);
}

void standin_select(struct amdgpu_device *adev, int xcc, u32 se, u32 sh, u32 instance)
{
	lockdep_assert_held(&adev->grbm_idx_mutex);
	writel((se == ALL ? BIT(31) : se << 16) | (sh == ALL ? BIT(29) : sh << 8) |
	       (instance == ALL ? BIT(30) : instance), standin_index(adev, xcc));
}

/* A unit is absent if its fuse says so, or the fuse's GC_USER twin. */
static u32 fuse(struct amdgpu_device *adev, int xcc, u32 reg, u32 user, u32 gfx11_user)
{
	return readl(window(adev, xcc) + reg) |
	       readl(window(adev, xcc) + (from_gfx11(adev) ? gfx11_user : user));
}

static u32 rb_fuse(struct amdgpu_device *adev)
{
	return fuse(adev, 0, CC_RB_BACKEND_DISABLE, 0x09b7c, 0x3ee50);
}

/*
 * One bit for each array. Most of gfx10.3 does not ask, Mendocino asks only for
 * its CUs, and in Linux 6.1 gfx11 asks only for its backends.
 */
static u32 absent_arrays(struct amdgpu_device *adev, bool for_cus)
{
	u32 version = gc_version(adev);

	if ((from_gfx11(adev) && !(LINUX_6_1 && for_cus)) || version == IP_VERSION(10, 3, 0) ||
	    version == IP_VERSION(10, 3, 3) || version == IP_VERSION(10, 3, 6) ||
	    (version == IP_VERSION(10, 3, 7) && for_cus))
		return fuse(adev, 0, CC_GC_SA_UNIT_DISABLE, 0x08928, 0x3ee48) >> 8;
	return 0;
}

static u32 active_cus(struct amdgpu_device *adev, int xcc)
{
	u32 active = ~fuse(adev, xcc, CC_GC_SHADER_ARRAY_CONFIG, 0x089c0, 0x3ee40) >> 16;
	u32 max = adev->gfx.config.max_cu_per_sh, cus = 0, wgp;

	if (!is_rdna(adev))
		return active & low_bits(max);
	for (wgp = 0; wgp < max / 2; wgp++)
		if (active & BIT(wgp))
			cus |= 3U << 2 * wgp;
	return cus;
}

/* The bitmap has four rows. Engines from 4 on go into the columns that arrays leave. */
static void read_cus(struct amdgpu_device *adev, int xcc)
{
	const struct amdgpu_gfx_config *config = &adev->gfx.config;
	u32 absent = absent_arrays(adev, true), fold = from_gfx11(adev) ? 2 : 1, se, sh, cus;
	struct amdgpu_cu_info *info = &adev->gfx.cu_info;

	for (se = 0; se < config->max_shader_engines; se++) {
		for (sh = 0; sh < config->max_sh_per_se; sh++, absent >>= 1) {
			if (absent & 1)
				continue;
			standin_select(adev, xcc, se, sh, ALL);
			cus = active_cus(adev, xcc);
			PER_XCC(info->bitmap, xcc)[se % 4][sh + se / 4 * fold] = cus;
			info->number += hweight32(cus);
		}
	}
	standin_select(adev, xcc, ALL, ALL, ALL);
}

static u32 rbs_to_gfx10(struct amdgpu_device *adev)
{
	const struct amdgpu_gfx_config *config = &adev->gfx.config;
	u32 shs = config->max_sh_per_se, width = config->max_backends_per_se / shs;
	u32 absent = absent_arrays(adev, false), active = 0, array;

	for (array = 0; array < config->max_shader_engines * shs; array++) {
		if (absent & BIT(array))
			continue;
		standin_select(adev, 0, array / shs, array % shs, ALL);
		active |= (~rb_fuse(adev) >> 16 & low_bits(width)) << array * width;
	}
	standin_select(adev, 0, ALL, ALL, ALL);
	return active;
}

/* Every array is taken to have two. gfx12 reads four fuses, and ORs where gfx11 ANDs. */
static u32 rbs_from_gfx11(struct amdgpu_device *adev)
{
	const struct amdgpu_gfx_config *config = &adev->gfx.config;
	u32 shs = config->max_sh_per_se, width = config->max_backends_per_se / shs;
	u32 all = low_bits(config->max_shader_engines * config->max_backends_per_se);
	u32 absent = absent_arrays(adev, false), fuses = rb_fuse(adev) >> 4, active = 0, array;

	for (array = 0; array < config->max_shader_engines * shs; array++)
		if (rb_mistake == RBS_OF_FIRST_ARRAY)
			active |= (~fuses & low_bits(width)) << array * width;
		else if (!(absent & BIT(array)))
			active |= 3U << array * width;
	if (rb_mistake == RBS_OF_FIRST_ARRAY)
		return active;
	if (rb_mistake == RBS_ORED)
		return active | (all & ~fuses);
	if (gc_version(adev) >= IP_VERSION(12, 0, 0))
		return active | (all & ~(fuses & 0xf));
	return active & all & ~fuses;
}

/* Only gfx10 and gfx11 ask. */
static u32 absent_tccs(struct amdgpu_device *adev)
{
	u32 fuses;

	if (!is_rdna(adev) || gc_version(adev) >= IP_VERSION(12, 0, 0))
		return 0;
	if (gc_version(adev) >= IP_VERSION(10, 3, 0))
		fuses = fuse(adev, 0, 0x3c018, 0x3c01c, 0x3ee58);
	else
		fuses = fuse(adev, 0, 0x3c028, 0x3c02c, 0);
	return fuses >> 16 | (fuses >> 8 & 0xff) << 16;
}

/* Logical numbers leave no holes. Returns how many there are. */
static int map_xccs(struct amdgpu_device *adev)
{
	unsigned long mask = board_read(adev, BOARD_XCC_MASK);
#if !LINUX_6_1
	u32 *map = adev->ip_map.dev_inst[GC_HWIP];
	unsigned int xcc;

	adev->gfx.xcc_mask = mask;
	if (is_mi300(adev))
		memset(map, 0xff, HWIP_MAX_INSTANCE * sizeof(*map));
	for_each_set_bit(xcc, &mask, MAX_XCCS)
		*map++ = xcc;
#endif
	return hweight_long(mask);
}

void standin_read_fuses(struct amdgpu_device *adev)
{
	bool cdna = gc_version(adev) >= IP_VERSION(9, 4, 1) && !is_rdna(adev);
	struct amdgpu_gfx_config *config = &adev->gfx.config;
	int xccs = map_xccs(adev), xcc;

	config->max_shader_engines = board_read(adev, BOARD_SES);
	config->max_sh_per_se = board_read(adev, BOARD_SHS_PER_SE);
	config->max_cu_per_sh = board_read(adev, BOARD_CUS_PER_SH);
	config->max_backends_per_se = board_read(adev, BOARD_RBS_PER_SE);
	config->max_texture_channel_caches = board_read(adev, BOARD_TCCS);
	/* What a Radeon VII's VBIOS says, by Mesa's capture of one. */
	if (adev->asic_type == CHIP_VEGA20)
		config->max_texture_channel_caches = 2;
	config->tcc_disabled_mask = absent_tccs(adev);

	/* Only the last is needed. The others show lockdep the orders of powerplay and KFD. */
	mutex_lock(&adev->pm.mutex);
	mutex_lock(&adev->srbm_mutex);
	mutex_lock(&adev->grbm_idx_mutex);
	if (!cdna)
		config->backend_enable_mask = from_gfx11(adev) ? rbs_from_gfx11(adev) :
								 rbs_to_gfx10(adev);
	config->num_rbs = hweight32(config->backend_enable_mask);
	for (xcc = 0; xcc < xccs; xcc++)
		read_cus(adev, xcc);
	mutex_unlock(&adev->grbm_idx_mutex);
	mutex_unlock(&adev->srbm_mutex);
	mutex_unlock(&adev->pm.mutex);
}
