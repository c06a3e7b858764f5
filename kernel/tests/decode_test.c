// SPDX-License-Identifier: GPL-2.0-only
/* Decoding. Configs are spelled as numbers, so that the layout cannot drift unseen. */
#include "fake_device.h"

#define SE(mask)	((u64)(mask) << 24)
#define SH(mask)	((u64)(mask) << 40)
#define XCC(mask)	((u64)(mask) << 44)

static const struct decode_case {
	const char *name;
	u64 config, config1;
	unsigned int units;	/* 0: refused */
} cases[] = {
	{ "all L2 channels",			0x0b0014, 0, 16 },
	{ "two L2 channels",			0x0b0014, 0x8001, 2 },
	{ "all live CUs",			0x0a0001, 0, 44 },
	{ "the CUs of one engine",		0x0a0001 | SE(1), 0, 14 },
	{ "a CU that some engines have",	0x0a0001, 0x1, 2 },
	{ "one CU on every axis",		0x0a0001 | SE(8) | SH(1), 0x8000, 1 },
	{ "live engines",			0x060004, 0, 3 },
	{ "engines by register set",		0x120001 | SE(0xc), 0, 2 },
	{ "live backends",			0x0e0001, 0, 10 },
	{ "both halves of five RMIs",		0x1f0001, 0, 10 },
	{ "pairs of engines",			0x010001, 0, 2 },
	{ "the last selector",			0x0b00ff, 0, 16 },
	{ "past the last selector",		0x0b0100 },
	{ "a block of later chips",		0x260000 },
	{ "a hole in ROCt's list",		0x060000 | 200 },
	{ "a block with controls of its own",	0x130000, 0, 1 },
	{ "the data fabric",			0x300000 },
	{ "a block in the gap of the ids",	0x310000 },
	{ "a block without an id",		0xff0000 },
	{ "the reserved bit",			0x0b0014 | BIT_ULL(63) },
	{ "a die",				0x0b0014 | BIT_ULL(44) },
	{ "an engine of a global block",	0x0b0014 | SE(1) },
	{ "an array of an engine's block",	0x060004 | SH(1) },
	{ "an instance of a single block",	0x060004, 1 },
	{ "a stage of the L2",			0x0b0014 | BIT_ULL(62) },
	{ "a stage of a filtered block",	0x0a0001 | BIT_ULL(62) },
	{ "a harvested engine among others",	0x060004 | SE(3) },
	{ "an engine past the last",		0x060004 | SE(0x10) },
	{ "an array past the last",		0x0a0001 | SH(2) },
	{ "a CU that no engine has",		0x0a0001, 0x6 },
	{ "a CU that this engine lacks",	0x0a0001 | SE(1), 0x1 },
	{ "an engine that has no chosen CU",	0x0a0001 | SE(5), 0x1 },
	{ "a channel past the last",		0x0b0014, 0x10001 },
	{ "the highest instance bit",		0x0b0014, BIT_ULL(63) },
};

KUNIT_ARRAY_PARAM_DESC(decode, cases, name);

static int decode(struct kunit *test, u64 config, u64 config1, struct gpmu_spec *spec)
{
	return gpmu_decode(gpu_of(test)->counters, config, config1, 0, spec);
}

static void config_chooses_live_units(struct kunit *test)
{
	const struct decode_case *c = test->param_value;
	const struct gpmu_units *units;
	unsigned int i, covered = 0;
	struct gpmu_spec spec;

	KUNIT_ASSERT_EQ(test, decode(test, c->config, c->config1, &spec), c->units ? 0 : -EINVAL);
	if (!c->units)
		return;
	units = &gpu_of(test)->counters->units[spec.claim.block];
	for (i = 0; i < units->count; i++)
		covered += gpmu_unit_set_has(&spec.units, units->unit[i].numbers);
	KUNIT_EXPECT_EQ(test, covered, c->units);
	KUNIT_EXPECT_EQ(test, spec.claim.select.selector, (u16)c->config);
}

/* No stage bit means all stages, on the blocks that the filter reaches. */
static void stages_are_claimed(struct kunit *test)
{
	static const struct {
		u64 config;
		u8 stages;
	} claims[] = {
		{ 0x060004 | BIT_ULL(62), 0x40 }, { 0x060004 | BIT_ULL(56) | BIT_ULL(57), 0x03 },
		{ 0x060004, 0x7f }, { 0x080001, 0x7f }, { 0x090001, 0x7f }, { 0x0a0001, 0x7f },
		{ 0x0b0014, 0 },
	};
	struct gpmu_spec spec;
	unsigned int i;

	for (i = 0; i < ARRAY_SIZE(claims); i++) {
		KUNIT_ASSERT_EQ(test, decode(test, claims[i].config, 0, &spec), 0);
		KUNIT_EXPECT_EQ(test, spec.claim.stages, claims[i].stages);
	}
}

static void dies_are_an_axis_of_every_block(struct kunit *test)
{
	struct gpmu_spec spec;

	fake_gpu_become(test, "mi300x", &fake_two_dies);
	KUNIT_EXPECT_EQ(test, decode(test, 0x110000 | XCC(0xa), 0, &spec), 0);
	KUNIT_EXPECT_EQ(test, decode(test, 0x110000 | XCC(0x3), 0, &spec), -EINVAL);
	KUNIT_EXPECT_EQ(test, decode(test, 0x0a0001 | XCC(0x8), 0x4, &spec), 0);
	KUNIT_EXPECT_EQ(test, decode(test, 0x0a0001 | XCC(0x2), 0x4, &spec), -EINVAL);
}

static void gfx11_has_four_stages(struct kunit *test)
{
	struct gpmu_spec spec;

	fake_gpu_become(test, "navi31", &fake_small);
	KUNIT_EXPECT_EQ(test, decode(test, 0x060004 | BIT_ULL(57), 0, &spec), -EINVAL);
	KUNIT_ASSERT_EQ(test, decode(test, 0x400004 | 0x55ULL << 56, 0, &spec), 0);
	KUNIT_EXPECT_EQ(test, spec.claim.stages, 0x7f);
}

static struct kunit_case decode_cases[] = {
	KUNIT_CASE_PARAM(config_chooses_live_units, decode_gen_params),
	KUNIT_CASE(stages_are_claimed),
	KUNIT_CASE(dies_are_an_axis_of_every_block),
	KUNIT_CASE(gfx11_has_four_stages),
	{}
};

FAKE_GPU_SUITE(decode);
