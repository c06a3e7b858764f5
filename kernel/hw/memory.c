// SPDX-License-Identifier: GPL-2.0-only
/*
 * The schemes of the memory side. None has a latch. AMD's profilers stop such a block to read
 * it, which would lose events at every read, so we read it while it runs.
 */
#include <linux/bitfield.h>

#include "hw/internal.h"

static enum gpmu_fault read_running(const struct gpmu_bank *bank, unsigned int counter, u64 *value)
{
	return gpmu_read_hi(bank, counter, bank_read(bank, bank->sets[counter].lo), value);
}

static void write_selects(const struct gpmu_bank *bank, unsigned long used, const u16 *selectors,
			  u32 enable)
{
	unsigned int counter;

	for_each_set_bit(counter, &used, GPMU_MAX_COUNTERS)
		bank_write(bank, bank->sets[counter].select, selectors[counter] | enable);
}

static enum gpmu_fault check_enables(const struct gpmu_bank *bank, unsigned int counter,
				     u16 selector, u32 enable, u32 block_enable)
{
	return bank_expect(bank, bank->block->regs->control, block_enable, block_enable) ?:
	       bank_expect(bank, bank->sets[counter].select, bank_selector_mask(bank) | enable,
			   selector | enable);
}

/* PERFCOUNTERn_CFG, and PERFCOUNTER_RSLT_CNTL, whose low bits choose what LO and HI show. */
#define CFG_ENABLE		BIT(28)
#define RSLT_ENABLE_ANY		BIT(24)
#define RSLT_CLEAR_ALL		BIT(25)

static void cfg_program(const struct gpmu_bank *bank, unsigned long used, const u16 *selectors)
{
	bank_write(bank, bank->block->regs->control, RSLT_CLEAR_ALL);
	write_selects(bank, used, selectors, CFG_ENABLE);
	bank_write(bank, bank->block->regs->control, RSLT_ENABLE_ANY);
}

static enum gpmu_fault cfg_check(const struct gpmu_bank *bank, unsigned int counter, u16 selector)
{
	return check_enables(bank, counter, selector, CFG_ENABLE, RSLT_ENABLE_ANY);
}

static enum gpmu_fault cfg_read(const struct gpmu_bank *bank, unsigned int counter, u64 *value)
{
	bank_write(bank, bank->block->regs->control, RSLT_ENABLE_ANY | counter);
	return read_running(bank, counter, value);
}

const struct gpmu_scheme_ops gpmu_cfg_ops = {
	.program	= cfg_program,
	.check		= cfg_check,
	.read		= cfg_read,
};

/* UMCCH's PerfMonCtln and PerfMonCtlClk */
#define UMC_ENABLE		BIT(31)
#define UMC_RESET_MASK		GENMASK(8, 0)
#define UMC_RESET		BIT(24)
#define UMC_MONITOR		BIT(25)

static void umc_program(const struct gpmu_bank *bank, unsigned long used, const u16 *selectors)
{
	bank_write(bank, bank->block->regs->control, 0);
	write_selects(bank, used, selectors, UMC_ENABLE);
	bank_write(bank, bank->block->regs->control, UMC_RESET | UMC_RESET_MASK);
	bank_write(bank, bank->block->regs->control, UMC_MONITOR);
}

static enum gpmu_fault umc_check(const struct gpmu_bank *bank, unsigned int counter, u16 selector)
{
	return check_enables(bank, counter, selector, UMC_ENABLE, UMC_MONITOR);
}

const struct gpmu_scheme_ops gpmu_umc_ops = {
	.program	= umc_program,
	.check		= umc_check,
	.read		= read_running,
};

/* SDMAn_PERFMON_CNTL has these for one counter, and then for the other. */
#define PACKED_ENABLE		BIT(0)
#define PACKED_CLEAR		BIT(1)
#define PACKED_SELECTOR_SHIFT	2

static u32 pack(const struct gpmu_bank *bank, unsigned int counter, u32 selector, u32 flags)
{
	unsigned int bits = PACKED_SELECTOR_SHIFT + bank->block->regs->selector_bits;

	return (selector << PACKED_SELECTOR_SHIFT | flags) << (counter * bits);
}

static void packed_program(const struct gpmu_bank *bank, unsigned long used, const u16 *selectors)
{
	u32 clear = 0, enable = 0;
	unsigned int counter;

	for_each_set_bit(counter, &used, GPMU_MAX_COUNTERS) {
		clear |= pack(bank, counter, selectors[counter], PACKED_CLEAR);
		enable |= pack(bank, counter, selectors[counter], PACKED_ENABLE);
	}
	bank_write(bank, bank->block->regs->control, clear);
	bank_write(bank, bank->block->regs->control, enable);
}

static enum gpmu_fault packed_check(const struct gpmu_bank *bank, unsigned int counter,
				    u16 selector)
{
	return bank_expect(bank, bank->block->regs->control,
			   pack(bank, counter, bank_selector_mask(bank), PACKED_ENABLE),
			   pack(bank, counter, selector, PACKED_ENABLE));
}

static enum gpmu_fault packed_read(const struct gpmu_bank *bank, unsigned int counter, u64 *value)
{
	*value = bank_read(bank, bank->sets[counter].lo);
	return 0;
}

const struct gpmu_scheme_ops gpmu_packed_ops = {
	.program	= packed_program,
	.check		= packed_check,
	.read		= packed_read,
};

/*
 * A memory tile has two channels of four counters. MC_SEQ_PERF_SEQ_CTL has the
 * low four bits of all eight selectors, and MC_SEQ_PERF_CNTL_1 the fifth.
 */
#define SEQ_LOW(n, selector)	(((selector) & 0xfU) << (4 * (n)))
#define SEQ_HIGH(n, selector)	((selector) >> 4 << (8 + (n)))
#define SEQ_PAUSE		BIT(0)		/* in CNTL_1 */
#define SEQ_COUNT		0		/* in MC_SEQ_PERF_CNTL, as PAL has them */
#define SEQ_CLEAR		BIT(31)
#define MCD_READ_TILE		GENMASK(10, 8)	/* in MC_CONFIG_MCD */

/*
 * Writes reach every tile, and we leave it so: firmware that changes the memory
 * clock relies on that, and takes no lock of ours.
 */
static void sequencer_program(const struct gpmu_bank *bank, unsigned long used,
			      const u16 *selectors)
{
	unsigned int counter, other = bank->block->counters;
	u32 low = 0, high = 0;

	if (bank->instance)
		return;
	for_each_set_bit(counter, &used, GPMU_MAX_COUNTERS) {
		u32 selector = selectors[counter];

		low |= SEQ_LOW(counter, selector) | SEQ_LOW(other + counter, selector);
		high |= SEQ_HIGH(counter, selector) | SEQ_HIGH(other + counter, selector);
	}
	bank_write(bank, bank->sets->select, low);
	bank_write(bank, bank->sets->select1, high);
	bank_write(bank, bank->block->regs->control, SEQ_CLEAR);
	bank_write(bank, bank->block->regs->control, SEQ_COUNT);
}

/* Either channel of any tile will do. All ones is a valid SEQ_CTL, but not a CNTL_1. */
static enum gpmu_fault sequencer_check(const struct gpmu_bank *bank, unsigned int counter,
				       u16 selector)
{
	u32 low = bank_read(bank, bank->sets->select) & SEQ_LOW(counter, U32_MAX);

	return bank_expect(bank, bank->sets->select1, SEQ_HIGH(counter, 0x1f) | SEQ_PAUSE,
			   SEQ_HIGH(counter, selector)) ?:
	       low == SEQ_LOW(counter, selector) ? 0 : GPMU_FAULT_REPROGRAMMED;
}

static enum gpmu_fault sequencer_read(const struct gpmu_bank *bank, unsigned int counter,
				      u64 *value)
{
	u32 window = bank->block->regs->window, found = bank_read(bank, window);

	if (found == U32_MAX)
		return GPMU_FAULT_DEAD;
	bank_write(bank, window, u32_replace_bits(found, bank->instance / 2, MCD_READ_TILE));
	*value = bank_read(bank, bank->sets[counter].lo);
	/* Put MC_CONFIG_MCD back, even if a fault has just ended the sequence. */
	gpmu_device_write(bank->hw->gdev, bank->offset + window, found);
	return 0;
}

const struct gpmu_scheme_ops gpmu_sequencer_ops = {
	.program	= sequencer_program,
	.check		= sequencer_check,
	.read		= sequencer_read,
};
