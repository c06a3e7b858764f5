/* SPDX-License-Identifier: GPL-2.0-only */
/* For suites that follow the hardware layer access by access. */
#ifndef GPMU_SEQUENCE_H
#define GPMU_SEQUENCE_H

#include "fake_device.h"

#define R(reg)		{ 'R', reg }
#define W(reg, value)	{ 'W', reg, value }

/* Check the accesses since the last check. */
#define EXPECT_ACCESSES(test, ...) do {						\
	static const struct fake_access __list[] = { __VA_ARGS__ };		\
	expect_accesses(test, __list, ARRAY_SIZE(__list));			\
} while (0)

/* Leaving an index that has been used. */
#define MOVE(index)	R(GFX_INDEX), W(GFX_INDEX, index)

static inline struct gpmu_device *device_of(struct kunit *test)
{
	return &gpu_of(test)->gdev;
}

static inline struct gpmu_hw *hw_of(struct kunit *test)
{
	return gpu_of(test)->counters->hw;
}

static inline void expect_accesses(struct kunit *test, const struct fake_access *list,
				   unsigned int count)
{
	struct gpmu_device *gdev = device_of(test);
	unsigned int i;

	KUNIT_EXPECT_EQ(test, gdev->nr_accesses, count);
	for (i = 0; i < min(count, gdev->nr_accesses); i++) {
		KUNIT_EXPECT_EQ_MSG(test, gdev->log[i].kind, list[i].kind, "access %u", i);
		KUNIT_EXPECT_EQ_MSG(test, gdev->log[i].reg, list[i].reg, "access %u", i);
		KUNIT_EXPECT_EQ_MSG(test, gdev->log[i].value, list[i].value, "access %u", i);
	}
	gdev->nr_accesses = 0;
}

static inline struct gpmu_hw *begin(struct kunit *test)
{
	KUNIT_ASSERT_EQ(test, gpmu_hw_begin(hw_of(test)), 0);
	EXPECT_ACCESSES(test, R(GFX_INDEX));
	return hw_of(test);
}

/* Selectors 4, 5 and so on, in the first @count counters of a block. */
static inline struct gpmu_program *new_program(struct kunit *test, unsigned int id,
					       unsigned int count, u8 stages)
{
	struct gpmu_program *p = kunit_kzalloc(test, sizeof(*p), GFP_KERNEL);

	KUNIT_ASSERT_NOT_NULL(test, p);
	p->stages = stages;
	p->used[id] = BIT(count) - 1;
	while (count--)
		p->selectors[id][count] = 4 + count;
	return p;
}

/* The first time saves the registers, which saved_test.c follows. The log has the second. */
static inline struct gpmu_hw *reprogram(struct kunit *test, struct gpmu_hw *hw,
					const struct gpmu_program *p)
{
	gpmu_hw_program(hw, p);
	device_of(test)->nr_accesses = 0;
	gpmu_hw_program(hw, p);
	return hw;
}

static inline struct gpmu_hw *program(struct kunit *test, unsigned int id, unsigned int count,
				      u8 stages)
{
	return reprogram(test, begin(test), new_program(test, id, count, stages));
}

static inline u64 read_unit(struct kunit *test, struct gpmu_hw *hw, unsigned int id,
			    unsigned int counter, unsigned int unit)
{
	u64 value = 0;

	KUNIT_EXPECT_EQ(test, gpmu_hw_read(hw, &hw->units[id].unit[unit], counter, false, &value),
			0);
	return value;
}

#endif
