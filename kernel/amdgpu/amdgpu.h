/* SPDX-License-Identifier: GPL-2.0-only */
/*
 * The amdgpu layer: finding GPUs, their topology, power, and the lease. The rest of the module
 * knows amdgpu only through this file, so an in-tree port would replace this directory and
 * nothing else.
 */
#ifndef GPMU_AMDGPU_H
#define GPMU_AMDGPU_H

#include "chips/chips.h"

#define GPMU_MAX_XCCS	8
#define GPMU_MAX_SES	8
#define GPMU_MAX_SHS	2

struct gpmu_device;
struct pci_dev;

/* As harvested. Masks name physical units; an absent array or die has no CUs. */
struct gpmu_topology {
	u32 ses, shs;		/* engines in a die, and arrays in each, absent ones included */
	u32 xcc_mask, tcc_mask;
	u32 sdmas;
	u32 cu_masks[GPMU_MAX_XCCS][GPMU_MAX_SES][GPMU_MAX_SHS];
	u32 rb_masks[GPMU_MAX_SES][GPMU_MAX_SHS];	/* chips of several dies have none */
};

struct gpmu_identity {
	u32 gc_version;		/* as GPMU_GC_VERSION() makes it; 0 before gfx9 */
	u32 asic_type;
	struct gpmu_topology topology;
};

/*
 * GPUs coming and going. Calls are serialised, and may sleep. A gpmu_device belongs to a PCI
 * address, and lasts until gpmu_amdgpu_exit().
 */
struct gpmu_device_ops {
	/* amdgpu has bound. An error, which the callee logs, leaves the GPU alone. */
	int (*bound)(struct gpmu_device *gdev, struct pci_dev *pdev, const struct gpmu_chip *chip,
		     const struct gpmu_identity *identity);
	/* amdgpu is about to unbind; the lease has ended. */
	void (*unbound)(struct gpmu_device *gdev);
	/* The device is about to be freed. It may never have been bound. */
	void (*forget)(struct gpmu_device *gdev);
};

enum gpmu_stop {
	GPMU_UNUSED,		/* the last user has left */
	GPMU_PAUSED,
	GPMU_INTERRUPTED,	/* the GPU has gone, or the system is going to sleep */
};

/*
 * The lease is the right to touch registers, and runs from begin() to end(). All but stopped()
 * run with some of amdgpu's locks held, in the GPU's thread or its timer. Except for
 * set_clock(), those must not sleep, allocate or call amdgpu.
 */
struct gpmu_lease_ops {
	void (*begin)(void *data);
	void (*tick)(void *data);		/* about every millisecond */
	/*
	 * @last: no lease follows soon, so leave the hardware as it was found. Returns
	 * false if somebody is in the way of that, to be given another last lease.
	 */
	bool (*end)(void *data, bool last);
	/* amdgpu has reset the GPU or a queue. May come just before begin(). */
	void (*reset)(void *data);
	/* amdgpu has changed the power level, or stopped the perfmon clock. Between two leases. */
	void (*power_changed)(void *data, bool clock_lost);
	/*
	 * Starts or stops the perfmon clock, and returns whether that was a change. It runs
	 * between two leases, and may sleep, access registers and use safe mode.
	 */
	bool (*set_clock)(void *data, bool on);
	/* No thread runs any more. */
	void (*stopped)(void *data, enum gpmu_stop why);
};

int gpmu_amdgpu_init(const struct gpmu_device_ops *ops);
void gpmu_amdgpu_exit(void);

void gpmu_device_set_client(struct gpmu_device *gdev, const struct gpmu_lease_ops *ops, void *data);

/*
 * While it has users, a GPU is kept awake and leased whenever amdgpu can spare it.
 * Both may sleep, and the caller may hold the mutex of any perf context.
 */
int gpmu_device_get(struct gpmu_device *gdev);
void gpmu_device_put(struct gpmu_device *gdev);

/*
 * While it is paused, a GPU is left alone as if it had no users. May sleep. An error leaves it
 * paused or not as before; -EBUSY says that the counters could not be stopped.
 */
int gpmu_device_pause(struct gpmu_device *gdev, bool paused);
bool gpmu_device_is_paused(const struct gpmu_device *gdev);

/* Its PCI address. */
const char *gpmu_device_name(const struct gpmu_device *gdev);

/* A compute partition of a GPU with several dies. */
struct gpmu_partition {
	u32 xcc_mask;		/* physical dies */
	int render_minor;	/* negative if it has no render node */
};

/* Returns how many there are at this moment, at most GPMU_MAX_XCCS, or an error. May sleep. */
int gpmu_device_partitions(struct gpmu_device *gdev, struct gpmu_partition *partitions);

/*
 * Under the lease. amdgpu is recovering from a hung job, and relies on the index
 * with no lock. So no sequence may begin, though the lease has yet to end.
 */
bool gpmu_device_is_recovering(const struct gpmu_device *gdev);

/* Under the lease: the perfmon clock has been found stopped. set_clock() follows within a tick. */
void gpmu_device_clock_stopped(struct gpmu_device *gdev);

/* For set_clock(). Exit RLC safe mode only if entering returned true: amdgpu may be in it. */
bool gpmu_device_enter_safe_mode(struct gpmu_device *gdev);
void gpmu_device_exit_safe_mode(struct gpmu_device *gdev);

/* Under the lease or in set_clock(). @reg is a byte address. False: it could not be sent. */
bool gpmu_device_read(struct gpmu_device *gdev, u32 reg, u32 *value);
bool gpmu_device_write(struct gpmu_device *gdev, u32 reg, u32 value);

#endif
