/* SPDX-License-Identifier: MIT */
/*
 * libamdgpu-perf: AMD GPU events by name, and exact counts around a region of
 * code. Documentation/library.rst is the manual.
 *
 * A function that returns int fails with a negative errno, and
 * amdgpu_perf_error() then says why. None prints or exits. All may be called
 * from any thread, but one region by only one thread at a time.
 */
#ifndef AMDGPU_PERF_H
#define AMDGPU_PERF_H

#include <stddef.h>
#include <stdint.h>

#include <amdgpu-perf/config.h>

#ifdef __cplusplus
extern "C" {
#endif

/* The most that an event's name takes, with its modifiers and the final NUL. */
#define AMDGPU_PERF_NAME_SIZE	256
/* The most events in a group or a region. The perf core limits the size of a read. */
#define AMDGPU_PERF_MAX_GROUP	1000

struct amdgpu_perf_event;
struct amdgpu_perf_gpu;
struct amdgpu_perf_health;
struct amdgpu_perf_hold;
struct amdgpu_perf_region;
struct perf_event_attr;

/* One line on this thread's latest failure. It lasts until the next. */
const char *amdgpu_perf_error(void);

/*
 * GPUs. Number N is the PMU amdgpuN.
 */

/* How many there are, numbered from 0. Fails with -ENODEV if there are none. */
int amdgpu_perf_gpu_count(void);
/* Fails with -ENODEV if there is no such GPU, and -ENXIO while amdgpu is not bound to it. */
int amdgpu_perf_gpu_open(unsigned int number, struct amdgpu_perf_gpu **gpu);
/* A GPU that is not here. It has names and encodings, but no PMU and no known units. */
int amdgpu_perf_gpu_assume(unsigned int number, const char *chip, struct amdgpu_perf_gpu **gpu);
void amdgpu_perf_gpu_close(struct amdgpu_perf_gpu *gpu);

unsigned int amdgpu_perf_gpu_number(const struct amdgpu_perf_gpu *gpu);
/* Such as "vega10". */
const char *amdgpu_perf_gpu_chip(const struct amdgpu_perf_gpu *gpu);
/* Such as "0000:03:00.0"; "" for an assumed GPU. */
const char *amdgpu_perf_gpu_pci_address(const struct amdgpu_perf_gpu *gpu);
/* Its PMU's directory in sysfs; "" for an assumed GPU. */
const char *amdgpu_perf_gpu_path(const struct amdgpu_perf_gpu *gpu);
/* 1 if amdgpu is bound to it now; else 0. */
int amdgpu_perf_gpu_is_bound(const struct amdgpu_perf_gpu *gpu);

/* The known chips, from @index 0 until NULL. */
const char *amdgpu_perf_chip_name(unsigned int index);
/* Such as "tcc" for AMDGPU_PERF_BLOCK_TCC; NULL if no block has that id. */
const char *amdgpu_perf_block_name(unsigned int block);
/* How many different selectors a block counts at once; 0 if the chip does not offer it. */
unsigned int amdgpu_perf_block_counters(const struct amdgpu_perf_gpu *gpu, unsigned int block);

/* One copy of a block, by the numbers that modifiers take; -1 on an axis that the block lacks. */
struct amdgpu_perf_unit {
	int xcc, se, sh, instance;
};

/* A compute partition: some of an MI300's dies, or all of another GPU. */
struct amdgpu_perf_partition {
	unsigned int xcc_mask;
	int render_node;	/* 128 for /dev/dri/renderD128; -1 if it has none */
};

/* Returns how many live units there are, and stores at most @max. An assumed GPU's are unknown. */
int amdgpu_perf_block_units(const struct amdgpu_perf_gpu *gpu, unsigned int block,
			    struct amdgpu_perf_unit *units, size_t max);
/* The same for the compute partitions, as they are now. */
int amdgpu_perf_gpu_partitions(const struct amdgpu_perf_gpu *gpu,
			       struct amdgpu_perf_partition *partitions, size_t max);

/*
 * A GPU's named events, by block and selector. They and their strings last for ever.
 */

/* The first if @event is NULL, and NULL after the last. */
const struct amdgpu_perf_event *amdgpu_perf_event_next(const struct amdgpu_perf_gpu *gpu,
						       const struct amdgpu_perf_event *event);
const char *amdgpu_perf_event_name(const struct amdgpu_perf_event *event);
/* "" if it has none. */
const char *amdgpu_perf_event_description(const struct amdgpu_perf_event *event);
unsigned int amdgpu_perf_event_block(const struct amdgpu_perf_event *event);
unsigned int amdgpu_perf_event_selector(const struct amdgpu_perf_event *event);
/* 1 if the PMU has it in sysfs, so that perf knows the name too; else 0. */
int amdgpu_perf_event_is_alias(const struct amdgpu_perf_event *event);

/*
 * Names and encodings.
 */

/*
 * Sets type, config and config1, and leaves the rest of @attr alone. Fails with
 * -ENOENT if the chip has no such event, and -EINVAL if the kernel would refuse it.
 */
int amdgpu_perf_encode(const struct amdgpu_perf_gpu *gpu, const char *name,
		       struct perf_event_attr *attr);
/* Writes the name, with modifiers, that encodes to @attr's config and config1. */
int amdgpu_perf_decode(const struct amdgpu_perf_gpu *gpu, const struct perf_event_attr *attr,
		       char *name, size_t size);
/* Returns 1 and sets @number if @name has the modifier gpu=; else 0. */
int amdgpu_perf_named_gpu(const char *name, unsigned int *number);
/* Fails with -ENOSPC if the events can never count at once, as a group's must. */
int amdgpu_perf_check_group(const struct amdgpu_perf_gpu *gpu, const char *const *names,
			    size_t count);

/*
 * For those who read and schedule events themselves.
 */

/*
 * perf_event_open() for all tasks, on the GPU's CPU. Returns a descriptor that
 * closes on exec. Fails with -EIO if the GPU fails the module's self-test.
 */
int amdgpu_perf_open(const struct amdgpu_perf_gpu *gpu, const struct perf_event_attr *attr,
		     int group_fd);
/* The numbers in the PMU's health/. They do not need @gpu to stay open. */
int amdgpu_perf_health_open(const struct amdgpu_perf_gpu *gpu, struct amdgpu_perf_health **health);
/* The files' names, from @index 0 until NULL. */
const char *amdgpu_perf_health_name(const struct amdgpu_perf_health *health, unsigned int index);
/* Reads the file of that @index afresh. */
int amdgpu_perf_health_read(const struct amdgpu_perf_health *health, unsigned int index,
			    uint64_t *value);
void amdgpu_perf_health_close(struct amdgpu_perf_health *health);

/*
 * The counting window. Most events of the shaders and caches may count only while it is open.
 */

/* 1 if @attr's config is such an event; else 0. */
int amdgpu_perf_event_is_windowed(const struct amdgpu_perf_gpu *gpu,
				  const struct perf_event_attr *attr);
/* How often the module has found the window of a windowed event's block closed. */
int amdgpu_perf_block_closures(const struct amdgpu_perf_gpu *gpu, unsigned int block,
			       uint64_t *closures);
/* Sends nothing yet. @gpu need not stay open. */
int amdgpu_perf_hold_open(const struct amdgpu_perf_gpu *gpu, struct amdgpu_perf_hold **hold);
/*
 * Opens the window, unless nothing has happened that could have closed it. Call it
 * after enabling events. Returns 1 if it did so after a window was found closed, so
 * that a count which spans the call may lack the work that came first; else 0. Fails
 * with -ENOENT or -EACCES for a missing or forbidden render node, and with
 * -EOPNOTSUPP if amdgpu has no ring to send packets to.
 */
int amdgpu_perf_hold_renew(struct amdgpu_perf_hold *hold);
/* Renew the hold when this polls POLLPRI, and about once a second. */
int amdgpu_perf_hold_fd(const struct amdgpu_perf_hold *hold);
void amdgpu_perf_hold_close(struct amdgpu_perf_hold *hold);

/*
 * Regions: events that count together and all of the time, or fail.
 */

/* Opens the events as one group, which does not count yet. @gpu need not stay open. */
int amdgpu_perf_region_open(const struct amdgpu_perf_gpu *gpu, const char *const *names,
			    size_t count, struct amdgpu_perf_region **region);
/* From now on the region does not hold the window open. */
void amdgpu_perf_region_no_hold(struct amdgpu_perf_region *region);
/* Takes the counters, or fails with -EBUSY, and opens the window. Counts are from here. */
int amdgpu_perf_region_start(struct amdgpu_perf_region *region);
/*
 * Sets one count for each event, since the start or the last read. With -ESTALE
 * they are set but may be inexact. With -EBUSY the counters were lost: start again.
 */
int amdgpu_perf_region_read(struct amdgpu_perf_region *region, uint64_t *counts);
/* The nanoseconds that the last read's counts cover. */
uint64_t amdgpu_perf_region_time(const struct amdgpu_perf_region *region);
/* Leaves the counters to others until the next start. */
int amdgpu_perf_region_stop(struct amdgpu_perf_region *region);
void amdgpu_perf_region_close(struct amdgpu_perf_region *region);

#ifdef __cplusplus
}
#endif

#endif
