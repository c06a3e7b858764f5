// SPDX-License-Identifier: GPL-2.0-only
/*
 * GFXOFF, RLC safe mode and the power level, in the steps and under the locks
 * of amdgpu_gfx.c, amdgpu_rlc.c, amdgpu_dpm.c and amdgpu_smu.c.
 */
#include <linux/delay.h>
#include <linux/pci.h>

#include "amdgpu.h"

#define RLC_CNTL		0x3b000
#define RLC_PERFMON_CLK_CNTL	0x37390
#define SAFE_MODE_CMD		BIT(0)
#define SAFE_MODE_ENTER		BIT(1)

#define GFX_OFF_DELAY		(HZ / 10)
#define USEC_TIMEOUT		100000

#define PROFILE_LEVELS	(AMD_DPM_FORCED_LEVEL_PROFILE_STANDARD |	\
			 AMD_DPM_FORCED_LEVEL_PROFILE_MIN_SCLK |	\
			 AMD_DPM_FORCED_LEVEL_PROFILE_MIN_MCLK |	\
			 AMD_DPM_FORCED_LEVEL_PROFILE_PEAK)

/* In the order of their bits. */
static const char *const level_names[] = {
	"auto", "manual", "low", "high", "profile_standard", "profile_min_sclk",
	"profile_min_mclk", "profile_peak", "profile_exit", "perf_determinism",
};

/* If the firmware refuses, the state stays, and amdgpu's callers are not told. */
static void set_gfxoff(struct amdgpu_device *adev, bool down)
{
	if (!down && READ_ONCE(adev->standin.gfx_off_stuck)) {
		adev->standin.gfx_off_refusals++;
		return;
	}
	mutex_lock(&adev->pm.mutex);
	board_write(adev, BOARD_GFXOFF, down);
	mutex_unlock(&adev->pm.mutex);
	adev->gfx.gfx_off_state = down;
}

static void gfx_off_delayed(struct work_struct *work)
{
	set_gfxoff(container_of(work, struct amdgpu_device, gfx.gfx_off_delay_work.work), true);
}

/* Unlike amdgpu, this counts on chips without GFXOFF too, so that every test sees a leak. */
static void gfx_off_ctrl(struct amdgpu_device *adev, bool enable, bool own)
{
	struct amdgpu_gfx *gfx = &adev->gfx;

	mutex_lock(&gfx->gfx_off_mutex);
	might_lock(&adev->pm.mutex);
	if (own)
		adev->standin.own_gfx_off_reqs += enable ? -1 : 1;
	if (enable) {
		WARN_ON(gfx->gfx_off_req_count <= adev->standin.own_gfx_off_reqs);
		if (!--gfx->gfx_off_req_count && !gfx->gfx_off_state &&
		    (adev->pm.pp_feature & PP_GFXOFF_MASK))
			schedule_delayed_work(&gfx->gfx_off_delay_work, GFX_OFF_DELAY);
	} else if (!gfx->gfx_off_req_count++) {
		cancel_delayed_work_sync(&gfx->gfx_off_delay_work);
		if (gfx->gfx_off_state)
			set_gfxoff(adev, false);
	}
	mutex_unlock(&gfx->gfx_off_mutex);
}

void standin_keep_gfx_on(struct amdgpu_device *adev, bool keep)
{
	gfx_off_ctrl(adev, !keep, true);
}

void amdgpu_gfx_off_ctrl(struct amdgpu_device *adev, bool enable)
{
	if (!enable)
		lockdep_assert_held(&adev->reset_domain->sem);
	gfx_off_ctrl(adev, enable, false);
}

static void set_safe_mode(struct amdgpu_device *adev, bool *in_safe_mode, bool enter)
{
	u32 version = gc_version(adev), tries = 0;
	void __iomem *reg = adev->rmmio + (version >= IP_VERSION(11, 0, 0) ? 0x2a600 :
					   version >= IP_VERSION(10, 3, 0) ? 0x3b280 : 0x3b014);

	if (*in_safe_mode == enter || !(readl(adev->rmmio + RLC_CNTL) & 1) ||
	    !(adev->cg_flags & AMD_CG_SUPPORT_GFX_MGCG))
		return;
	/* amdgpu would poll a GPU that has gone until the timeout, which here takes seconds. */
	if (!pci_device_is_present(adev->pdev))
		tries = USEC_TIMEOUT;
	writel(SAFE_MODE_CMD | (enter ? SAFE_MODE_ENTER : 0), reg);
	for (; enter && tries < USEC_TIMEOUT && (readl(reg) & SAFE_MODE_CMD); tries++)
		udelay(1);
	*in_safe_mode = enter;
}

void amdgpu_gfx_rlc_enter_safe_mode(WITH_XCC(struct amdgpu_device *adev, int xcc_id))
{
	set_safe_mode(adev, &PER_XCC(adev->gfx.rlc.in_safe_mode, xcc_id), true);
}

void amdgpu_gfx_rlc_exit_safe_mode(WITH_XCC(struct amdgpu_device *adev, int xcc_id))
{
	set_safe_mode(adev, &PER_XCC(adev->gfx.rlc.in_safe_mode, xcc_id), false);
}

static void update_perf_clk(struct amdgpu_device *adev, bool gate)
{
	if (adev->cg_flags & AMD_CG_SUPPORT_GFX_PERF_CLK)
		board_write(adev, BOARD_PERFMON_CLOCK, !gate);
}

/* To gate, gfx10 sets the very bit that other drivers set in order to count. */
static void update_perfmon_mgcg(struct amdgpu_device *adev, bool gate)
{
	if (gc_version(adev) >= IP_VERSION(11, 0, 0))
		update_perf_clk(adev, gate);
	else if ((readl(adev->rmmio + RLC_PERFMON_CLK_CNTL) & 1) != gate)
		writel(gate, adev->rmmio + RLC_PERFMON_CLK_CNTL);
}

/* Under no lock of its own, and it leaves safe mode whoever entered it. */
static void set_clockgating(struct amdgpu_device *adev, bool gate)
{
	if (!is_rdna(adev))
		return;
	amdgpu_gfx_rlc_enter_safe_mode(WITH_XCC(adev, 0));
	board_write(adev, BOARD_UNGATED, !gate);
	update_perf_clk(adev, gate);
	amdgpu_gfx_rlc_exit_safe_mode(WITH_XCC(adev, 0));
}

static void set_gating(struct amdgpu_device *adev, bool gate)
{
	if (!gate)
		gfx_off_ctrl(adev, false, true);
	set_clockgating(adev, gate);
	if (gate)
		gfx_off_ctrl(adev, true, true);
}

/*
 * Before the hardware goes down, and when it is back, whatever the power level.
 * The model comes back with its clocks gated, unless an option says otherwise.
 */
void standin_gate(struct amdgpu_device *adev, bool gate)
{
	if (gate)
		gfx_off_ctrl(adev, true, true);
	else
		set_gating(adev, false);
}

/* Safe mode lasts for as long as a profiling level does. */
static void update_umd_stable_pstate(struct amdgpu_device *adev, bool enter)
{
	if (!is_rdna(adev))
		return;
	if (enter)
		amdgpu_gfx_rlc_enter_safe_mode(WITH_XCC(adev, 0));
	else
		amdgpu_gfx_rlc_exit_safe_mode(WITH_XCC(adev, 0));
	update_perfmon_mgcg(adev, !enter);
}

enum amd_dpm_forced_level amdgpu_dpm_get_performance_level(struct amdgpu_device *adev)
{
	enum amd_dpm_forced_level level;

	mutex_lock(&adev->pm.mutex);
	level = adev->standin.level;
	mutex_unlock(&adev->pm.mutex);
	return level;
}

static int force_performance_level(struct amdgpu_device *adev, enum amd_dpm_forced_level level)
{
	enum amd_dpm_forced_level before = amdgpu_dpm_get_performance_level(adev);
	bool was_profiling = before & PROFILE_LEVELS, profiling = level & PROFILE_LEVELS;

	if (level == before)
		return 0;
	if (level == AMD_DPM_FORCED_LEVEL_PROFILE_EXIT && !was_profiling)
		return -EINVAL;
	if (profiling != was_profiling)
		set_gating(adev, !profiling);

	mutex_lock(&adev->pm.mutex);
	if (profiling != was_profiling)
		update_umd_stable_pstate(adev, profiling);
	if (!was_profiling)
		adev->standin.saved_level = before;
	adev->standin.level = level == AMD_DPM_FORCED_LEVEL_PROFILE_EXIT ?
			      adev->standin.saved_level : level;
	adev->pm.dpm.forced_level = level;
	mutex_unlock(&adev->pm.mutex);
	return 0;
}

static bool is_down(struct amdgpu_device *adev)
{
	return atomic_read(&adev->reset_domain->in_gpu_reset) ||
	       (adev->in_suspend && !adev->in_runpm);
}

static ssize_t power_dpm_force_performance_level_show(struct device *dev,
						      struct device_attribute *attr, char *text)
{
	struct amdgpu_device *adev = to_adev(dev);

	if (is_down(adev))
		return -EPERM;
	return sysfs_emit(text, "%s\n", level_names[__ffs(amdgpu_dpm_get_performance_level(adev))]);
}

static ssize_t power_dpm_force_performance_level_store(struct device *dev,
						       struct device_attribute *attr,
						       const char *text, size_t size)
{
	struct amdgpu_device *adev = to_adev(dev);
	int bit = sysfs_match_string(level_names, text), err;

	if (is_down(adev))
		return -EPERM;
	if (bit < 0)
		return -EINVAL;
	err = standin_file_enter(adev);
	if (err)
		return err;
	mutex_lock(&adev->pm.stable_pstate_ctx_lock);
	err = force_performance_level(adev, BIT(bit));
	mutex_unlock(&adev->pm.stable_pstate_ctx_lock);
	standin_file_leave(adev);
	return err ?: size;
}
static DEVICE_ATTR_RW(power_dpm_force_performance_level);

static struct attribute *attributes[] = { &dev_attr_power_dpm_force_performance_level.attr, NULL };

const struct attribute_group standin_power_group = { .attrs = attributes };

/* GFXOFF stays off until the first standin_gate(). */
void standin_power_init(struct amdgpu_device *adev)
{
	mutex_init(&adev->pm.stable_pstate_ctx_lock);
	mutex_init(&adev->pm.mutex);
	mutex_init(&adev->gfx.gfx_off_mutex);
	INIT_DELAYED_WORK(&adev->gfx.gfx_off_delay_work, gfx_off_delayed);
	adev->pm.dpm_enabled = true;
	adev->pm.pp_feature = board_read(adev, BOARD_HAS_GFXOFF) ? PP_GFXOFF_MASK : 0;
	adev->standin.level = AMD_DPM_FORCED_LEVEL_AUTO;
	gfx_off_ctrl(adev, false, true);
}
