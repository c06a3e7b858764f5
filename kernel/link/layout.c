// SPDX-License-Identifier: GPL-2.0-only
/*
 * A view into amdgpu, which exports nothing. The loader supplies the offsets
 * of its fields. They may be wrong, so until they have been checked against
 * what the PCI core knows, memory is only read, and in a way that cannot fault.
 */
#include "log.h"

#include <linux/delay.h>
#include <linux/kprobes.h>
#include <linux/module.h>
#include <linux/pci.h>
#include <linux/static_call.h>
#include <linux/uaccess.h>

#include <amdgpu_layout.h>

#include "compat.h"
#include "link/internal.h"

#define AMDGPU_SRIOV_CAPS_IS_VF	BIT(2)

/* cu_info.bitmap is indexed by engine and array, with room for four arrays. */
#define CU_BITMAP_ROW		4

#define UNSET			UINT_MAX

#define PARAMETER(name, owner, path, type)					\
	static unsigned int at_##name = UNSET;					\
	module_param(at_##name, uint, 0400);					\
	MODULE_PARM_DESC(at_##name, "offset of " #owner "." path ", set by amdgpu-perf load");
AMDGPU_LAYOUT(PARAMETER)

#define ADDRESS(name, owner, path, type)	&at_##name,
static const unsigned int *const offsets[] __initconst = { AMDGPU_LAYOUT(ADDRESS) };

/* The value at a doubtful address, or 0. */
#define peek(type, address) ({							\
	type __value;								\
	copy_from_kernel_nofault(&__value, address, sizeof(__value)) ? (type)0 : __value; \
})

/* With IBT the function is sealed against indirect calls, so patch in a direct one. */
typedef void gfx_off_ctrl_t(void *adev, bool allow);
DEFINE_STATIC_CALL_NULL(gpmu_gfx_off_ctrl, gfx_off_ctrl_t);

void gpmu_allow_gfxoff(const struct gpmu_amdgpu *amdgpu, bool allow)
{
	static_call_cond(gpmu_gfx_off_ctrl)(amdgpu->adev, allow);
}

/* The caller has pinned amdgpu, so the address stays good. */
int __init gpmu_layout_init(void)
{
	struct kprobe probe = {
		.symbol_name	= AMDGPU_GFX_OFF_CTRL,
		.flags		= KPROBE_FLAG_DISABLED,
	};
	unsigned int i;
	int err;

	for (i = 0; i < ARRAY_SIZE(offsets); i++) {
		if (*offsets[i] == UNSET) {
			pr_err("amdgpu's layout is missing: load the module with \"amdgpu-perf load\"\n");
			return -EINVAL;
		}
	}

	err = register_kprobe(&probe);
	if (err) {
		pr_err("kprobes cannot find " AMDGPU_GFX_OFF_CTRL " (%pe)\n", ERR_PTR(err));
		return err;
	}
	static_call_update(gpmu_gfx_off_ctrl, (gfx_off_ctrl_t *)probe.addr);
	unregister_kprobe(&probe);
	return 0;
}

/* A list in use may be caught in mid-update, so look more than once. */
static bool is_list(struct list_head *head)
{
	int tries;

	for (tries = 0; tries < 5; tries++) {
		struct list_head *next = peek(struct list_head *, &head->next);

		if (next && peek(struct list_head *, &next->prev) == head)
			return true;
		fsleep(USEC_PER_MSEC);
	}
	return false;
}

/* Returns the name of the first field that is not what it should be. */
static const char *cross_check(struct pci_dev *pdev, const struct gpmu_amdgpu *amdgpu)
{
	void *adev = amdgpu->adev;

	if (peek(void *, adev + at_dev) != &pdev->dev)
		return "dev";
	if (peek(void *, adev + at_pdev) != pdev)
		return "pdev";
	if (peek(u64, adev + at_rmmio_base) != pci_resource_start(pdev, GPMU_REGISTER_BAR))
		return "rmmio_base";
	if (peek(u64, adev + at_rmmio_size) != pci_resource_len(pdev, GPMU_REGISTER_BAR))
		return "rmmio_size";
	if (!is_list(lock_waiters(amdgpu->srbm_mutex)))
		return "srbm_mutex";
	if (!is_list(lock_waiters(amdgpu->grbm_mutex)) || amdgpu->grbm_mutex == amdgpu->srbm_mutex)
		return "grbm_idx_mutex";
	if (!is_list(lock_waiters(amdgpu->reset_sem)))
		return "reset_domain";
	return NULL;
}

static int mismatch(struct pci_dev *pdev, const char *field)
{
	gpmu_refuse(pdev, "amdgpu's layout fails its cross-check at %s; is the BTF that of the running driver?",
		    field);
	return -EINVAL;
}

/* @pdev is bound to amdgpu, and locked. */
int gpmu_layout_locate(struct pci_dev *pdev, struct gpmu_amdgpu *amdgpu, u32 *gc_version)
{
	void *adev = pci_get_drvdata(pdev) - at_ddev;
	const char *field;

	*amdgpu = (struct gpmu_amdgpu){
		.adev		= adev,
		.reset_sem	= peek(void *, adev + at_reset_domain) + at_reset_sem,
		.srbm_mutex	= adev + at_srbm_mutex,
		.grbm_mutex	= adev + at_grbm_mutex,
		.resets		= adev + at_resets,
	};
	field = cross_check(pdev, amdgpu);
	if (field)
		return mismatch(pdev, field);

	/* A function that was passed to a guest does not look virtual to its PCI core. */
	if (pdev->is_virtfn || (peek(u32, adev + at_virt_caps) & AMDGPU_SRIOV_CAPS_IS_VF)) {
		gpmu_refuse(pdev, "an SR-IOV virtual function has no direct access to the counters");
		return -EOPNOTSUPP;
	}

	/* Later amdgpus append a byte to the version, whatever kernel they are built for. */
	*gc_version = peek(u32, adev + at_gc_version);
	if (*gc_version >> 24)
		*gc_version >>= 8;
	return 0;
}

static bool within(u32 value, u32 max)
{
	return value >= 1 && value <= max;
}

/* amdgpu read the fuses when it bound, so this needs no register. */
int gpmu_layout_topology(struct pci_dev *pdev, const struct gpmu_amdgpu *amdgpu,
			 struct gpmu_topology *topology)
{
	void *adev = amdgpu->adev;
	u32 ses = peek(u32, adev + at_ses), shs = peek(u32, adev + at_shs);
	u32 cus = peek(u32, adev + at_cus), rbs = peek(u32, adev + at_rbs);
	u32 tccs = peek(u32, adev + at_tccs), rb_bitmap = peek(u32, adev + at_rb_bitmap);
	u32 *cu_bitmap = adev + at_cu_bitmap;
	u32 se, sh, cu_total = 0;

	if (!within(ses, GPMU_MAX_SES) || !within(shs, GPMU_MAX_SHS) || !within(cus, 32) ||
	    !within(rbs, 32 / ses) || !within(rbs / shs, 16) || !within(tccs, 32))
		return mismatch(pdev, "gfx.config");
	if (hweight32(rb_bitmap) != peek(u32, adev + at_rb_total))
		return mismatch(pdev, "backend_enable_mask");

	*topology = (struct gpmu_topology){ ses, shs, GENMASK(tccs - 1, 0) };
	rbs /= shs;
	for (se = 0; se < ses; se++) {
		for (sh = 0; sh < shs; sh++, rb_bitmap >>= rbs) {
			u32 cu_mask = peek(u32, &cu_bitmap[se * CU_BITMAP_ROW + sh]);

			topology->cu_masks[se][sh] = cu_mask & GENMASK(cus - 1, 0);
			topology->rb_masks[se][sh] = rb_bitmap & GENMASK(rbs - 1, 0);
			cu_total += hweight32(topology->cu_masks[se][sh]);
		}
	}
	if (!cu_total || cu_total != peek(u32, adev + at_cu_total))
		return mismatch(pdev, "cu_info");
	return 0;
}
