// SPDX-License-Identifier: GPL-2.0-only
/* Which chip this is, as amdgpu_drv.c, amdgpu_discovery.c and amdgpu_virt.c record it. */
#include <linux/pci.h>

#include "amdgpu.h"

#define BIF_IOV_FUNC_IDENTIFIER	0x0540c
#define RCC_IOV_FUNC_IDENTIFIER	0x03794

/* amdgpu lists the ids one by one. It matches all others by their class. */
static const struct asic {
	u16 first, last;
	enum amd_asic_type type;
	unsigned long apu_flags;
	u32 iov_register;
} asics[] = {
	{ 0x6780, 0x679f, CHIP_TAHITI },
	{ 0x6640, 0x665f, CHIP_BONAIRE },
	{ 0x1304, 0x131d, CHIP_KAVERI },
	{ 0x9830, 0x983f, CHIP_KABINI },
	{ 0x67a0, 0x67be, CHIP_HAWAII },
	{ 0x9850, 0x985f, CHIP_MULLINS },
	{ 0x6900, 0x6907, CHIP_TOPAZ },
	{ 0x6920, 0x693b, CHIP_TONGA, 0, BIF_IOV_FUNC_IDENTIFIER },
	{ 0x7300, 0x730f, CHIP_FIJI, 0, BIF_IOV_FUNC_IDENTIFIER },
	{ 0x9870, 0x9877, CHIP_CARRIZO },
	{ 0x98e4, 0x98e4, CHIP_STONEY },
	{ 0x67c0, 0x67df, CHIP_POLARIS10 },
	{ 0x67e0, 0x67ff, CHIP_POLARIS11 },
	{ 0x6980, 0x699f, CHIP_POLARIS12 },
	{ 0x694c, 0x694f, CHIP_VEGAM },
	{ 0x6860, 0x687f, CHIP_VEGA10, 0, RCC_IOV_FUNC_IDENTIFIER },
	{ 0x69a0, 0x69af, CHIP_VEGA12 },
	{ 0x66a0, 0x66af, CHIP_VEGA20, 0, RCC_IOV_FUNC_IDENTIFIER },
	{ 0x15dd, 0x15dd, CHIP_RAVEN, AMD_APU_IS_RAVEN },
	{ 0x7388, 0x7390, CHIP_ARCTURUS, 0, RCC_IOV_FUNC_IDENTIFIER },
	{ 0x1636, 0x1636, CHIP_RENOIR, AMD_APU_IS_RENOIR },
	{ 0x7408, 0x7410, CHIP_ALDEBARAN, 0, RCC_IOV_FUNC_IDENTIFIER },
	{ 0x7310, 0x731f, CHIP_NAVI10, 0, RCC_IOV_FUNC_IDENTIFIER },
	{ 0x13fe, 0x13fe, CHIP_CYAN_SKILLFISH, AMD_APU_IS_CYAN_SKILLFISH2 },
	{ 0x7340, 0x734f, CHIP_NAVI14 },
	{ 0x7360, 0x7362, CHIP_NAVI12, 0, RCC_IOV_FUNC_IDENTIFIER },
	{ 0x73a0, 0x73bf, CHIP_SIENNA_CICHLID, 0, RCC_IOV_FUNC_IDENTIFIER },
	{ 0x73c0, 0x73df, CHIP_NAVY_FLOUNDER },
	{ 0x163f, 0x163f, LINUX_6_1 ? CHIP_VANGOGH : CHIP_IP_DISCOVERY, AMD_APU_IS_VANGOGH },
	{ 0x73e0, 0x73ef, CHIP_DIMGREY_CAVEFISH },
	{ 0x73ff, 0x73ff, CHIP_DIMGREY_CAVEFISH },
	{ 0x7420, 0x743f, CHIP_BEIGE_GOBY },
	{ 0x1681, 0x1681, CHIP_YELLOW_CARP },
	{ 0x0000, 0xffff, CHIP_IP_DISCOVERY, 0, RCC_IOV_FUNC_IDENTIFIER },
};

static int sdma_instances(const struct amdgpu_device *adev)
{
	if (is_mi300(adev))
		return 16;
	switch (gc_version(adev)) {
	case 0:
		return adev->asic_type == CHIP_STONEY ? 1 : 2;
	case IP_VERSION(9, 4, 1):
		return 8;
	case IP_VERSION(9, 4, 2):
		return 5;
	case IP_VERSION(10, 1, 3):
		return 2;
	case IP_VERSION(10, 3, 0):
		return 4;
	case IP_VERSION(10, 3, 5):
		return 1;
	default:
		return adev->flags & AMD_IS_APU ? 1 : 2;
	}
}

/* As nv.c, soc21.c and soc24.c have them. amdgpu never touches Navi32's perfmon clock. */
static u64 cg_flags(const struct amdgpu_device *adev)
{
	if (adev->asic_type == CHIP_CYAN_SKILLFISH)
		return 0;
	if (gc_version(adev) < IP_VERSION(11, 0, 0) || gc_version(adev) == IP_VERSION(11, 0, 3))
		return AMD_CG_SUPPORT_GFX_MGCG;
	return AMD_CG_SUPPORT_GFX_MGCG | AMD_CG_SUPPORT_GFX_PERF_CLK;
}

/*
 * On Linux 6.12 this takes any version, gfx950's included, as a later amdgpu
 * built for that kernel might.
 */
int standin_identify(struct amdgpu_device *adev)
{
	u32 version = board_read(adev, BOARD_GC_VERSION);
	u8 major = version >> 16, minor = version >> 8, revision = version;
	const struct asic *asic = asics;

	while (adev->pdev->device < asic->first || adev->pdev->device > asic->last)
		asic++;
	adev->asic_type = asic->type;
	adev->apu_flags = asic->apu_flags;
	adev->flags = asic->type | (board_read(adev, BOARD_APU) ? AMD_IS_APU : 0);
	adev->ip_versions[GC_HWIP][0] = IP_VERSION((u32)major, minor, revision);

	/* amdgpu tells Raven2 from Raven only after it has set the versions. */
	if (gc_version(adev) == IP_VERSION(9, 2, 2)) {
		adev->ip_versions[GC_HWIP][0] = IP_VERSION(9, 1, 0);
		adev->apu_flags |= AMD_APU_IS_RAVEN2;
	}
	if (LINUX_6_1 && (is_mi300(adev) || gc_version(adev) >= IP_VERSION(11, 5, 0))) {
		dev_err(adev->dev, "Linux 6.1's amdgpu cannot drive graphics IP %u.%u.%u\n",
			major, minor, revision);
		return -ENODEV;
	}

	adev->sdma.num_instances = sdma_instances(adev);
	adev->cg_flags = cg_flags(adev);
	if (asic->iov_register && (readl(adev->rmmio + asic->iov_register) & 1))
		adev->virt.caps |= AMDGPU_SRIOV_CAPS_IS_VF;
	return 0;
}
