// SPDX-License-Identifier: GPL-2.0-only
/*
 * Blocks that have a select, and a latched LO and HI, for each counter. Most
 * obey CP_PERFMON_CNTL. RLC and SRBM each have a control of the same kind.
 */
#include "hw/internal.h"

/* Copy every counter to its LO and HI, at one instant; they keep counting. */
enum gpmu_fault gpmu_perfmon_latch(const struct gpmu_bank *bank, u32 reg, bool sampled)
{
	u32 sample = sampled ? GPMU_PERFMON_SAMPLE : 0;
	/* Look first: our write would restart them, and hide that they had stopped. */
	enum gpmu_fault fault = bank_expect(bank, reg, GPMU_PERFMON_STATE | sample,
					    GPMU_PERFMON_COUNT | sample);

	if (fault)
		return fault;
	/* Whether the bit acts when written or when it rises is unknown, so do both. */
	bank_write(bank, reg, GPMU_PERFMON_COUNT);
	bank_write(bank, reg, GPMU_PERFMON_COUNT | GPMU_PERFMON_SAMPLE);
	return 0;
}

/*
 * @value holds the last reading, and @lo has just been read. Results may be
 * live, so if HI has moved while LO was high, a carry may have come in between.
 */
enum gpmu_fault gpmu_read_hi(const struct gpmu_bank *bank, unsigned int counter, u32 lo, u64 *value)
{
	const struct gpmu_reg_set *regs = &bank->sets[counter];
	unsigned int tries = 3;

	for (;;) {
		u64 before = *value;
		enum gpmu_fault fault = bank_join(bank, lo, bank_read(bank, regs->hi), value);

		if (fault || !upper_32_bits(*value ^ before) || !(lo & BIT(31)) || !--tries)
			return fault;
		lo = bank_read(bank, regs->lo);
	}
}

static void selects_program(const struct gpmu_bank *bank, unsigned long used, const u16 *selectors)
{
	unsigned int counter;

	for_each_set_bit(counter, &used, GPMU_MAX_COUNTERS) {
		const struct gpmu_reg_set *regs = &bank->sets[counter];

		bank_write(bank, regs->select, selectors[counter] | bank->block->select_or);
		if (regs->select1)
			bank_write(bank, regs->select1, 0);
		if (bank->block->flags & GPMU_ZERO_RESULTS) {
			bank_write(bank, regs->lo, 0);
			if (regs->hi)
				bank_write(bank, regs->hi, 0);
		}
	}
}

static enum gpmu_fault selects_check(const struct gpmu_bank *bank, unsigned int counter,
				     u16 selector)
{
	return bank_expect(bank, bank->sets[counter].select, bank_selector_mask(bank), selector);
}

static enum gpmu_fault selects_read(const struct gpmu_bank *bank, unsigned int counter, u64 *value)
{
	const struct gpmu_reg_set *regs = &bank->sets[counter];
	u32 lo = bank_read(bank, regs->lo);

	/* If LO fell, only HI tells a carry from somebody's reset. */
	if (regs->hi && (!bank->recent || lo < lower_32_bits(*value)))
		return gpmu_read_hi(bank, counter, lo, value);
	return bank_join(bank, lo, upper_32_bits(*value), value);
}

const struct gpmu_scheme_ops gpmu_selects_ops = {
	.program	= selects_program,
	.check		= selects_check,
	.read		= selects_read,
};

static void own_state_reset(const struct gpmu_bank *bank)
{
	bank_write(bank, bank->block->regs->control, GPMU_PERFMON_RESET);
}

static void own_state_program(const struct gpmu_bank *bank, unsigned long used,
			      const u16 *selectors)
{
	own_state_reset(bank);
	selects_program(bank, used, selectors);
	bank_write(bank, bank->block->regs->control, GPMU_PERFMON_COUNT);
}

static enum gpmu_fault own_state_latch(const struct gpmu_bank *bank)
{
	return gpmu_perfmon_latch(bank, bank->block->regs->control, false);
}

const struct gpmu_scheme_ops gpmu_own_state_ops = {
	.program	= own_state_program,
	.latch		= own_state_latch,
	.check		= selects_check,
	.read		= selects_read,
	.reset		= own_state_reset,
};
