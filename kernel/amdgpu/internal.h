/* SPDX-License-Identifier: GPL-2.0-only */
/* Private to the amdgpu layer. */
#ifndef GPMU_AMDGPU_INTERNAL_H
#define GPMU_AMDGPU_INTERNAL_H

#include <linux/atomic.h>
#include <linux/completion.h>
#include <linux/hrtimer.h>
#include <linux/mutex.h>
#include <linux/rwsem.h>
#include <linux/spinlock.h>
#include <linux/wait.h>
#include <linux/workqueue.h>

#include "amdgpu/amdgpu.h"

#define GPMU_REGISTER_BAR	5

/* What we use of one amdgpu_device. Valid while amdgpu is bound. */
struct gpmu_amdgpu {
	void *adev;
	struct rw_semaphore *reset_sem;
	struct mutex *srbm_mutex, *grbm_mutex;
	spinlock_t *pcie_idx_lock;	/* guards PCIE_INDEX2 and PCIE_DATA2 */
	atomic_t *resets;
	struct mutex *level_mutex, *pm_mutex;
	const u32 *power_level;
	const bool *in_safe_mode;
	const bool *job_hang, *gfx_is_off;	/* NULL if amdgpu has none */
};

/* amdgpu is recovering from a job's timeout. This is only a flag: it excludes nothing. */
static inline bool gpmu_job_hangs(const struct gpmu_amdgpu *amdgpu)
{
	return amdgpu->job_hang && READ_ONCE(*amdgpu->job_hang);
}

/* The perfmon clock, with amdgpu's resets and power level when we last made sure that it runs. */
struct gpmu_clock {
	bool held;
	bool found_stopped;	/* a sweep has found it stopped */
	bool ours;		/* it was stopped until we started it */
	bool despite_level;	/* we did so at the profiling level that still holds */
	int resets;
	u32 power_level;
};

/* How far the start of a thread has come. */
enum gpmu_start_state { GPMU_START_DONE, GPMU_START_WAKING, GPMU_START_FORKING };

struct gpmu_device {
	struct list_head node;
	u64 address;
	char name[20];
	const struct gpmu_lease_ops *ops;
	void *data;

	/*
	 * Guards the binding to amdgpu, which outlasts the thread and its start. Its holder may
	 * wait for anything, so opening and closing an event never take it.
	 */
	struct mutex admin_lock;
	struct pci_dev *pdev;		/* NULL while unbound */
	struct gpmu_amdgpu amdgpu;
	bool gates_clock;		/* amdgpu stops the perfmon clock at most power levels */
	void __iomem *mmio;
	resource_size_t mmio_size;

	/* Guards all below. Its holder never waits for kthreadd, and the thread never takes it. */
	struct mutex lock;
	unsigned int users;
	bool bound, suspended;
	bool paused;			/* may be read without the lock */
	struct task_struct *thread;	/* with a reference */
	struct delayed_work work;	/* starts the thread, and reaps one that ends late */
	enum gpmu_start_state start_state;	/* may be read without the lock */
	wait_queue_head_t progress;
	int start_err;
	unsigned long retry_delay;
	enum gpmu_stop why;		/* the thread is cleaning up */
	bool cleaning_up, stopping;	/* the thread reads these without the lock */

	/* The thread's own, and its timer's while it sleeps */
	struct completion first_lease, finished;
	struct hrtimer timer;
	struct task_struct *sleeper;	/* NULL once the timer has woken it */
	bool gfx_kept_on;		/* we have a GFXOFF reference */
	unsigned long gfx_asked, gfx_delay;	/* of the last refusal, in jiffies */
	bool leased, setting_clock;	/* registers may be accessed while either is set */
	bool unrestored;		/* the registers have not been put back since a lease */
	bool cleaned_up;
	int resets_seen;
	struct gpmu_clock clock;
};

/* layout.c: amdgpu's private structures and functions */
int gpmu_layout_init(void);
int gpmu_layout_version(struct pci_dev *pdev, struct gpmu_identity *id);
int gpmu_layout_locate(struct pci_dev *pdev, struct gpmu_amdgpu *amdgpu);
void gpmu_allow_gfxoff(const struct gpmu_amdgpu *amdgpu, bool allow);
bool gpmu_is_mutex(void *at);

/* clock.c. The thread calls the last two without the lease; they fail if amdgpu is busy. */
bool gpmu_clock_is_stale(const struct gpmu_device *gdev);
bool gpmu_clock_hold(struct gpmu_device *gdev);
bool gpmu_clock_release(struct gpmu_device *gdev);

/* topology.c */
int gpmu_layout_topology(struct pci_dev *pdev, const struct gpmu_amdgpu *amdgpu,
			 const struct gpmu_chip *chip, struct gpmu_identity *id);

/*
 * lease.c: power and the thread. A GPU that has been woken may sleep again when the fork fails,
 * or when the thread is discarded or stopped. The last three need gdev->lock.
 */
int gpmu_lease_wake_gpu(struct gpmu_device *gdev);
struct task_struct *gpmu_lease_fork(struct gpmu_device *gdev);
void gpmu_lease_discard(struct gpmu_device *gdev, struct task_struct *thread);
void gpmu_lease_start(struct gpmu_device *gdev, struct task_struct *thread, bool count);
void gpmu_lease_clean_up(struct gpmu_device *gdev);
void gpmu_lease_stop(struct gpmu_device *gdev);

/* Whether the hardware is not yet as it was found. That can outlast a thread. */
static inline bool gpmu_lease_needs_cleanup(const struct gpmu_device *gdev)
{
	return READ_ONCE(gdev->unrestored) || READ_ONCE(gdev->clock.ours);
}

/* For a GPU that has gone, and has no thread. */
static inline void gpmu_lease_skip_cleanup(struct gpmu_device *gdev)
{
	WRITE_ONCE(gdev->unrestored, false);
	WRITE_ONCE(gdev->clock.ours, false);
}

#endif
