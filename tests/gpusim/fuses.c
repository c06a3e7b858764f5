// SPDX-License-Identifier: MIT
/*
 * The registers that tell which units were harvested: a set bit means absent.
 * Each fuse has a twin through which the VBIOS or the driver can take away
 * more, which reads 0 here. Addresses and fields are from Linux's headers.
 */
#include "gpu.h"

#define GFX6_GRBM_GFX_INDEX	0x0802c

static uint32_t function_id(const struct gpu *gpu, struct place at)
{
	return gpu->virtual_function;
}

static uint32_t cus(const struct gpu *gpu, struct place at)
{
	return ~live_cus(gpu, at.xcc, at.se, at.sh) << 16;
}

static uint32_t wgps(const struct gpu *gpu, struct place at)
{
	return ~live_wgps(gpu, at.xcc, at.se, at.sh) << 16;
}

static uint32_t arrays(const struct gpu *gpu, struct place at)
{
	const struct chip *chip = gpu->chip;
	uint32_t live = 0;

	for (int se = 0; se < (int)chip->ses; se++)
		live |= live_shs(gpu, at.xcc, se) << se * chip->shs;
	return (LOW_BITS(chip->ses * chip->shs) & ~live) << 8;
}

static uint32_t rbs_of_array(const struct gpu *gpu, struct place at)
{
	return (~live_rbs(gpu, at.xcc, at.se, at.sh) & 0xff) << 16;
}

/* This leaves out the backends of an absent array, since amdgpu does not expect them here. */
static uint32_t rbs_of_chip(const struct gpu *gpu, struct place at)
{
	const struct chip *chip = gpu->chip;
	uint32_t absent = 0;

	for (unsigned int se = 0; se < chip->ses; se++)
		for (unsigned int sh = 0; sh < chip->shs; sh++)
			absent |= gpu->xccs[at.xcc].absent_rbs[se][sh] <<
				  (se * chip->shs + sh) * chip->rbs;
	return absent << 4;
}

/*
 * The header has this among an engine's registers, with four bits. That they are
 * the indexed engine's backends is inferred from that.
 */
static uint32_t rbs_of_engine(const struct gpu *gpu, struct place at)
{
	uint32_t live = 0;

	for (int sh = 0; sh < (int)gpu->chip->shs; sh++)
		live |= live_rbs(gpu, at.xcc, at.se, sh) << sh * gpu->chip->rbs;
	return (~live & 0xf) << 4;
}

/* No header gives MI100 a fuse for the channels from 16 on. */
bool fuses_tell_of_channel(const struct gpu *gpu, int channel)
{
	return !gpu->unknowns.blank_l2_fuses && (gpu->chip->generation != GFX908 || channel < 16);
}

static uint32_t absent_tccs(const struct gpu *gpu, struct place at)
{
	if (gpu->unknowns.blank_l2_fuses)
		return 0;
	return LOW_BITS(gpu->chip->tccs) & ~live_tccs(gpu, at.xcc);
}

static uint32_t low_tccs(const struct gpu *gpu, struct place at)
{
	return absent_tccs(gpu, at) << 16;
}

static uint32_t high_tccs(const struct gpu *gpu, struct place at)
{
	return absent_tccs(gpu, at) & ~LOW_BITS(16);
}

/* On gfx10 and gfx11, channels from 16 on have a field in the same register. */
static uint32_t tccs(const struct gpu *gpu, struct place at)
{
	return low_tccs(gpu, at) | (high_tccs(gpu, at) >> 16 & 0xff) << 8;
}

static const struct fuse {
	enum generation first, last;
	uint32_t address, twin;
	uint32_t (*read)(const struct gpu *gpu, struct place at);
} fuses[] = {
	/* BIF_IOV_FUNC_IDENTIFIER, then RCC_IOV_FUNC_IDENTIFIER */
	{ GFX8,		GFX8,		0x0540c, 0x0540c, function_id },
	{ GFX9,		GFX12,		0x03794, 0x03794, function_id },
	/* CC_GC_SHADER_ARRAY_CONFIG */
	{ GFX6,		GFX942,		0x089bc, 0x089c0, cus },
	{ GFX10_1,	GFX10_3,	0x089bc, 0x089c0, wgps },
	{ GFX11,	GFX12,		0x089bc, 0x3ee40, wgps },
	/* CC_GC_SA_UNIT_DISABLE */
	{ GFX10_3,	GFX10_3,	0x08924, 0x08928, arrays },
	{ GFX11,	GFX12,		0x08924, 0x3ee48, arrays },
	/* CC_RB_BACKEND_DISABLE */
	{ GFX6,		GFX10_3,	0x098f4, 0x09b7c, rbs_of_array },
	{ GFX11,	GFX11_5,	0x098f4, 0x3ee50, rbs_of_chip },
	{ GFX12,	GFX12,		0x098f4, 0x3ee50, rbs_of_engine },
	/* CGTS_TCC_DISABLE */
	{ GFX7,		GFX942,		0x3c00c, 0x3c010, low_tccs },
	{ GFX10_1,	GFX10_1,	0x3c028, 0x3c02c, tccs },
	{ GFX10_3,	GFX10_3,	0x3c018, 0x3c01c, tccs },
	{ GFX11,	GFX11_5,	0x3c018, 0x3ee58, tccs },
	/* CGTS_TCC_DISABLE2, then CC_GC_GL2C_DISABLE_0 and 1 */
	{ GFX90A,	GFX90A,		0x3c014, 0x3c018, high_tccs },
	{ GFX12,	GFX12,		0x3c01c, 0x3ee60, low_tccs },
	{ GFX12,	GFX12,		0x3c020, 0x3ee64, high_tccs },
};

/*
 * Under broadcast the first array answers. An absent one says that it has no
 * units, but from gfx11, where only its own fuse tells, a live one answers for it.
 */
static uint32_t fuse_read(struct gpu *gpu, const struct fuse *fuse, int xcc)
{
	struct place at = index_place(gpu, xcc);

	if (fuse->read == rbs_of_engine && at.se != ANY && !live_shs(gpu, xcc, at.se) &&
	    !gpu->xccs[xcc].foreign_index)
		violation(gpu, "read of %#x in the absent engine %d", fuse->address, at.se);
	at.se = at.se == ANY ? 0 : at.se;
	at.sh = at.sh == ANY ? 0 : at.sh;
	if (fuse->read == wgps && gpu->chip->generation >= GFX11 &&
	    !live_cus(gpu, xcc, at.se, at.sh)) {
		at.se = __builtin_ctz(live_ses(gpu, xcc));
		at.sh = __builtin_ctz(live_shs(gpu, xcc, at.se));
	}
	return fuse->read(gpu, at);
}

bool fuses_access(struct gpu *gpu, bool write, uint32_t address, uint32_t *value)
{
	enum generation generation = gpu->chip->generation;
	int xcc = xcc_of(gpu, &address);

	/* The model has no counters on gfx6, so only the fuses use its index. */
	if (generation == GFX6 && address == GFX6_GRBM_GFX_INDEX && write) {
		gpu->xccs[0].index = *value;
		gpu->xccs[0].index_moved = time(NULL);
		return true;
	}

	for (const struct fuse *fuse = fuses; fuse < fuses + ARRAY_SIZE(fuses); fuse++) {
		if (generation < fuse->first || generation > fuse->last ||
		    (address != fuse->address && address != fuse->twin))
			continue;
		/* The real amdgpu asks more of this one: see bringup.c. */
		if (fuse->read == function_id && !gpu->bare)
			return false;
		if (write)
			violation(gpu, "harvesting register %#x written", address);
		else if (fuse->read != function_id && !(live_xccs(gpu) & BIT(xcc)))
			violation(gpu, "read of %#x in the absent XCC %d", address, xcc);
		else if (address == fuse->address)
			*value = fuse_read(gpu, fuse, xcc);
		return true;
	}
	return false;
}
