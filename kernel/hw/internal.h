/* SPDX-License-Identifier: GPL-2.0-only */
/* What each way of programming a block provides, and what else only kernel/hw shares. */
#ifndef GPMU_HW_INTERNAL_H
#define GPMU_HW_INTERNAL_H

#include "hw/hw.h"

/* The registers of a block's counters, as one unit sees them. */
struct gpmu_bank {
	struct gpmu_hw *hw;
	const struct gpmu_block *block;
	const struct gpmu_reg_set *sets;	/* one for each counter */
	u32 offset;				/* to add to every address */
	u8 instance;
	bool recent;				/* see gpmu_hw_read() */
};

/*
 * check() and read() run with the unit's index set, and return the errors of
 * hw.h. The others run under broadcast, once for all units that share a bank.
 */
struct gpmu_scheme_ops {
	/* The counters in @used are to count from zero, at once or when CP starts them. */
	void (*program)(const struct gpmu_bank *bank, unsigned long used, const u16 *selectors);
	/* NULL if CP's latch serves, or the results are live. */
	int (*latch)(const struct gpmu_bank *bank);
	/* Is the counter still set as we left it? */
	int (*check)(const struct gpmu_bank *bank, unsigned int counter, u16 selector);
	/* @value holds the last reading. */
	int (*read)(const struct gpmu_bank *bank, unsigned int counter, u64 *value);
	/* So that its selects may be written. NULL if CP's reset state serves, or they always may. */
	void (*reset)(const struct gpmu_bank *bank);
};

/* selects.c */
extern const struct gpmu_scheme_ops gpmu_selects_ops, gpmu_own_state_ops;
/* memory.c */
extern const struct gpmu_scheme_ops gpmu_cfg_ops, gpmu_packed_ops, gpmu_sequencer_ops, gpmu_umc_ops;

/* CP_PERFMON_CNTL, and the controls that are like it. */
#define GPMU_PERFMON_STATE	GENMASK(3, 0)
#define GPMU_PERFMON_RESET	0
#define GPMU_PERFMON_COUNT	1
#define GPMU_PERFMON_SPM_STATE	GENMASK(7, 4)
#define GPMU_PERFMON_SAMPLE	BIT(10)

#define GPMU_CLOCK_ON		1

/* selects.c. If @sampled, we left SAMPLE_ENABLE set, and only a restart clears it. */
int gpmu_perfmon_latch(const struct gpmu_bank *bank, u32 reg, bool sampled);
int gpmu_read_hi(const struct gpmu_bank *bank, unsigned int counter, u32 lo, u64 *value);

/* index.c. An address includes the die's offset. */
u32 gpmu_hw_get(struct gpmu_hw *hw, u32 address);
void gpmu_hw_set(struct gpmu_hw *hw, u32 address, u32 value);
int gpmu_hw_enter_first_die(struct gpmu_hw *hw, unsigned int xcc);
void gpmu_hw_set_index(struct gpmu_hw *hw, unsigned int xcc, u32 index);
int gpmu_hw_check_index(struct gpmu_hw *hw);
int gpmu_hw_leave_die(struct gpmu_hw *hw);

/* cycles.c */
void gpmu_cycles_restart(struct gpmu_hw *hw, const struct gpmu_program *program);
int gpmu_cycles_check(struct gpmu_hw *hw);
void gpmu_cycles_note(struct gpmu_hw *hw);
void gpmu_cycles_forget(struct gpmu_hw *hw);

/* hw.c. To visit a unit is to point the index at it. */
struct gpmu_bank gpmu_hw_bank(struct gpmu_hw *hw, const struct gpmu_unit *unit);
struct gpmu_bank gpmu_hw_address_unit(struct gpmu_hw *hw, const struct gpmu_unit *unit);
void gpmu_hw_after_sample(struct gpmu_hw *hw);
void gpmu_hw_reset(struct gpmu_hw *hw);

/* saved.c */
int gpmu_saved_init(struct gpmu_hw *hw);
int gpmu_hw_save(struct gpmu_hw *hw, const u16 *used);
void gpmu_hw_restore(struct gpmu_hw *hw);
void gpmu_saved_forget(struct gpmu_hw *hw);

/* units.c */
bool gpmu_block_is_in_cus(const struct gpmu_block *block);
const struct gpmu_unit *gpmu_hw_first_unit(const struct gpmu_hw *hw, unsigned int block,
					   unsigned int xcc);

static inline u32 gpmu_hw_die_offset(const struct gpmu_hw *hw)
{
	return hw->xcc * hw->controls->xcc_stride;
}

static inline u32 bank_read(const struct gpmu_bank *bank, u32 reg)
{
	return gpmu_hw_get(bank->hw, bank->offset + reg);
}

static inline void bank_write(const struct gpmu_bank *bank, u32 reg, u32 value)
{
	gpmu_hw_set(bank->hw, bank->offset + reg, value);
}

static inline int bank_expect(const struct gpmu_bank *bank, u32 reg, u32 mask, u32 expected)
{
	u32 value = bank_read(bank, reg);

	if (value == U32_MAX)
		return -ENODEV;
	return (value & mask) == expected ? 0 : -ESTALE;
}

static inline u32 bank_selector_mask(const struct gpmu_bank *bank)
{
	return GENMASK(bank->block->regs->selector_bits - 1, 0);
}

/* No counter is left running for long enough to fill HI. */
static inline int bank_join(const struct gpmu_bank *bank, u32 lo, u32 hi, u64 *value)
{
	*value = ((u64)hi << 32 | lo) & GENMASK_ULL(bank->block->regs->width - 1, 0);
	return hi == U32_MAX ? -ENODEV : 0;
}

#endif
