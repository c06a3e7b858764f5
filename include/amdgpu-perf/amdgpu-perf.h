/* SPDX-License-Identifier: MIT */
/*
 * libamdgpu-perf: AMD GPU events and metrics by name, and their values around a
 * region of code. Documentation/library.rst is the manual.
 *
 * A function that returns int fails with a negative errno, and
 * amdgpu_perf_error() then says why. None prints or exits. All may be called
 * from any thread, but one region, profile or hold by only one thread at a time.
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
struct amdgpu_perf_profile;
struct amdgpu_perf_region;
struct perf_event_attr;

/**
 * amdgpu_perf_error() - say why this thread's latest call failed
 * Return: One line, which lasts until the next failure.
 */
const char *amdgpu_perf_error(void);

/* GPUs, and their blocks and units. */

/**
 * amdgpu_perf_gpu_count() - count the GPUs, which are numbered from 0
 * Return: How many there are, or -ENODEV if there are none.
 */
int amdgpu_perf_gpu_count(void);
/**
 * amdgpu_perf_gpu_open() - find a GPU of this machine
 * @number: the N of its PMU, amdgpuN
 * @gpu: receives the GPU, for amdgpu_perf_gpu_close()
 * Return: 0 or a negative errno: -ENODEV if there is no such GPU, and -ENXIO while amdgpu is
 * not bound to it.
 */
int amdgpu_perf_gpu_open(unsigned int number, struct amdgpu_perf_gpu **gpu);
/**
 * amdgpu_perf_gpu_assume() - make a GPU that has names and encodings, but no PMU or known units
 * @number: the number that it is to have
 * @chip: such as "vega10"
 * @gpu: receives the GPU, for amdgpu_perf_gpu_close()
 * Return: 0 or a negative errno: -ENOENT if there is no such chip.
 */
int amdgpu_perf_gpu_assume(unsigned int number, const char *chip, struct amdgpu_perf_gpu **gpu);
/**
 * amdgpu_perf_gpu_close() - free a GPU
 * @gpu: the GPU, or NULL
 */
void amdgpu_perf_gpu_close(struct amdgpu_perf_gpu *gpu);

/**
 * amdgpu_perf_gpu_number() - get the N of a GPU's PMU, amdgpuN
 * @gpu: the GPU
 */
unsigned int amdgpu_perf_gpu_number(const struct amdgpu_perf_gpu *gpu);
/**
 * amdgpu_perf_gpu_chip() - get the name of a GPU's chip, such as "vega10"
 * @gpu: the GPU
 */
const char *amdgpu_perf_gpu_chip(const struct amdgpu_perf_gpu *gpu);
/**
 * amdgpu_perf_gpu_pci_address() - get a GPU's address, such as "0000:03:00.0"
 * @gpu: the GPU; an assumed one gives ""
 */
const char *amdgpu_perf_gpu_pci_address(const struct amdgpu_perf_gpu *gpu);
/**
 * amdgpu_perf_gpu_path() - get the directory of a GPU's PMU in sysfs
 * @gpu: the GPU; an assumed one gives ""
 */
const char *amdgpu_perf_gpu_path(const struct amdgpu_perf_gpu *gpu);
/**
 * amdgpu_perf_gpu_is_bound() - get 1 if amdgpu is bound to a GPU now, and else 0
 * @gpu: the GPU
 */
int amdgpu_perf_gpu_is_bound(const struct amdgpu_perf_gpu *gpu);

/**
 * amdgpu_perf_chip_name() - list the known chips
 * @index: from 0, until the result is NULL
 */
const char *amdgpu_perf_chip_name(unsigned int index);
/**
 * amdgpu_perf_block_name() - get a block's name, such as "tcc"
 * @block: its id, such as AMDGPU_PERF_BLOCK_TCC; an id that no block has gives NULL
 */
const char *amdgpu_perf_block_name(unsigned int block);
/**
 * amdgpu_perf_block_counters() - get how many different selectors a block counts at once
 * @gpu: the GPU
 * @block: the block's id; one that the chip does not offer gives 0
 */
unsigned int amdgpu_perf_block_counters(const struct amdgpu_perf_gpu *gpu, unsigned int block);

/**
 * struct amdgpu_perf_unit - one copy of a block, by the numbers that modifiers take
 * @xcc: the die of an MI300
 * @se: the shader engine
 * @sh: the shader array of that engine
 * @instance: the L2 channel, CU or render backend
 *
 * A member is -1 if the block lacks that axis.
 */
struct amdgpu_perf_unit {
	int xcc, se, sh, instance;
};

/**
 * struct amdgpu_perf_partition - a compute partition of an MI300
 * @xcc_mask: its dies
 * @render_node: 128 for /dev/dri/renderD128, or -1 if it has none
 */
struct amdgpu_perf_partition {
	unsigned int xcc_mask;
	int render_node;
};

/**
 * amdgpu_perf_block_units() - list a block's live units
 * @gpu: the GPU, which must not be an assumed one
 * @block: the block's id
 * @units: receives the units
 * @max: the most that @units can take
 * Return: How many there are, even if that is more than @max, or a negative errno.
 */
int amdgpu_perf_block_units(const struct amdgpu_perf_gpu *gpu, unsigned int block,
			    struct amdgpu_perf_unit *units, size_t max);
/**
 * amdgpu_perf_gpu_partitions() - list a GPU's compute partitions, as they are now
 * @gpu: the GPU, which must not be an assumed one
 * @partitions: receives the partitions
 * @max: the most that @partitions can take
 * Return: How many there are, even if that is more than @max, or a negative errno.
 */
int amdgpu_perf_gpu_partitions(const struct amdgpu_perf_gpu *gpu,
			       struct amdgpu_perf_partition *partitions, size_t max);

/* Names and encodings. */

/**
 * amdgpu_perf_event_next() - list a GPU's named events, by block and selector
 * @gpu: the GPU
 * @event: the event before, or NULL for the first
 * Return: The event, or NULL after the last. It and its strings last for ever.
 */
const struct amdgpu_perf_event *amdgpu_perf_event_next(const struct amdgpu_perf_gpu *gpu,
						       const struct amdgpu_perf_event *event);
/**
 * amdgpu_perf_event_name() - get an event's name
 * @event: from amdgpu_perf_event_next()
 */
const char *amdgpu_perf_event_name(const struct amdgpu_perf_event *event);
/**
 * amdgpu_perf_event_description() - get an event's description, or "" if it has none
 * @event: from amdgpu_perf_event_next()
 */
const char *amdgpu_perf_event_description(const struct amdgpu_perf_event *event);
/**
 * amdgpu_perf_event_block() - get the id of an event's block
 * @event: from amdgpu_perf_event_next()
 */
unsigned int amdgpu_perf_event_block(const struct amdgpu_perf_event *event);
/**
 * amdgpu_perf_event_selector() - get an event's selector
 * @event: from amdgpu_perf_event_next()
 */
unsigned int amdgpu_perf_event_selector(const struct amdgpu_perf_event *event);
/**
 * amdgpu_perf_event_is_alias() - get 1 if perf too knows an event's name, from sysfs, and else 0
 * @event: from amdgpu_perf_event_next()
 */
int amdgpu_perf_event_is_alias(const struct amdgpu_perf_event *event);

/**
 * amdgpu_perf_encode() - turn an event's name into a perf_event_attr
 * @gpu: the GPU
 * @name: the name, with any modifiers
 * @attr: receives type, config and config1; the rest is left alone
 * Return: 0 or a negative errno: -ENOENT if the chip has no such event, and -EINVAL if the
 * kernel would refuse it.
 */
int amdgpu_perf_encode(const struct amdgpu_perf_gpu *gpu, const char *name,
		       struct perf_event_attr *attr);
/**
 * amdgpu_perf_decode() - turn a perf_event_attr into an event's name
 * @gpu: the GPU
 * @attr: has the config and config1
 * @name: receives the name, with modifiers
 * @size: the size of @name; AMDGPU_PERF_NAME_SIZE is always enough
 * Return: 0 or a negative errno.
 */
int amdgpu_perf_decode(const struct amdgpu_perf_gpu *gpu, const struct perf_event_attr *attr,
		       char *name, size_t size);
/**
 * amdgpu_perf_named_gpu() - find the modifier gpu= in an event's name
 * @name: the name
 * @number: receives the modifier's value
 * Return: 1 if @name has the modifier, 0 if not, or a negative errno.
 */
int amdgpu_perf_named_gpu(const char *name, unsigned int *number);
/**
 * amdgpu_perf_check_group() - check that events can count at once, as a group's must
 * @gpu: the GPU
 * @names: the events
 * @count: how many there are
 * Return: 0 or a negative errno: -ENOSPC if they can never count at once.
 */
int amdgpu_perf_check_group(const struct amdgpu_perf_gpu *gpu, const char *const *names,
			    size_t count);

/* For programs that read and schedule events themselves. */

/**
 * amdgpu_perf_open() - call perf_event_open() for all tasks, on the GPU's CPU
 * @gpu: the GPU
 * @attr: the event
 * @group_fd: its group's leader, or -1
 * Return: A descriptor that closes on exec, or a negative errno: -EIO if the GPU fails the
 * module's self-test.
 */
int amdgpu_perf_open(const struct amdgpu_perf_gpu *gpu, const struct perf_event_attr *attr,
		     int group_fd);
/**
 * amdgpu_perf_health_open() - open the files in the PMU's directory health/
 * @gpu: the GPU, which need not stay open
 * @health: receives the files, for amdgpu_perf_health_close()
 * Return: 0 or a negative errno.
 */
int amdgpu_perf_health_open(const struct amdgpu_perf_gpu *gpu, struct amdgpu_perf_health **health);
/**
 * amdgpu_perf_health_name() - list the names of the files in health/
 * @health: the files
 * @index: from 0, until the result is NULL
 */
const char *amdgpu_perf_health_name(const struct amdgpu_perf_health *health, unsigned int index);
/**
 * amdgpu_perf_health_read() - read a file in health/ afresh
 * @health: the files
 * @index: which one, as for amdgpu_perf_health_name()
 * @value: receives its number
 * Return: 0 or a negative errno.
 */
int amdgpu_perf_health_read(const struct amdgpu_perf_health *health, unsigned int index,
			    uint64_t *value);
/**
 * amdgpu_perf_health_close() - close the files in health/
 * @health: the files, or NULL
 */
void amdgpu_perf_health_close(struct amdgpu_perf_health *health);

/* The counting window. Most events of the shaders and caches may count only while it is open. */

/**
 * amdgpu_perf_event_is_windowed() - get 1 if an event may need the counting window, and else 0
 * @gpu: the GPU
 * @attr: has the event's config
 */
int amdgpu_perf_event_is_windowed(const struct amdgpu_perf_gpu *gpu,
				  const struct perf_event_attr *attr);
/**
 * amdgpu_perf_block_closures() - get how often the module has found a block's window closed
 * @gpu: the GPU
 * @block: the id of a windowed event's block
 * @closures: receives the number
 * Return: 0 or a negative errno.
 */
int amdgpu_perf_block_closures(const struct amdgpu_perf_gpu *gpu, unsigned int block,
			       uint64_t *closures);
/**
 * amdgpu_perf_hold_open() - prepare to hold the counting window open, but send nothing yet
 * @gpu: the GPU, which need not stay open
 * @hold: receives the hold, for amdgpu_perf_hold_close()
 * Return: 0 or a negative errno.
 */
int amdgpu_perf_hold_open(const struct amdgpu_perf_gpu *gpu, struct amdgpu_perf_hold **hold);
/**
 * amdgpu_perf_hold_renew() - open the counting window, if anything could have closed it
 * @hold: the hold
 *
 * Call it after enabling events, about once a second, and when amdgpu_perf_hold_fd() asks.
 *
 * Return: 1 if it opened a window that had been found closed, so that a count which spans the
 * call may lack the work that came first; else 0 or a negative errno: -ENOENT or -EACCES for a
 * missing or forbidden render node, and -EOPNOTSUPP if amdgpu has no ring to send packets to.
 */
int amdgpu_perf_hold_renew(struct amdgpu_perf_hold *hold);
/**
 * amdgpu_perf_hold_fd() - get a descriptor that polls POLLPRI when a hold must be renewed
 * @hold: the hold
 */
int amdgpu_perf_hold_fd(const struct amdgpu_perf_hold *hold);
/**
 * amdgpu_perf_hold_close() - end a hold, and free it
 * @hold: the hold, or NULL
 */
void amdgpu_perf_hold_close(struct amdgpu_perf_hold *hold);

/* Regions: events that count together and all of the time, or fail. */

/**
 * amdgpu_perf_region_open() - open events as one pinned group, which does not count yet
 * @gpu: the GPU, which need not stay open
 * @names: the events
 * @count: how many there are
 * @region: receives the region, for amdgpu_perf_region_close()
 * Return: 0 or a negative errno.
 */
int amdgpu_perf_region_open(const struct amdgpu_perf_gpu *gpu, const char *const *names,
			    size_t count, struct amdgpu_perf_region **region);
/**
 * amdgpu_perf_region_no_hold() - keep a region from holding the counting window open
 * @region: the region
 */
void amdgpu_perf_region_no_hold(struct amdgpu_perf_region *region);
/**
 * amdgpu_perf_region_start() - take the counters, open the counting window, and count from 0
 * @region: the region
 * Return: 0 or a negative errno: -EBUSY if others have the counters.
 */
int amdgpu_perf_region_start(struct amdgpu_perf_region *region);
/**
 * amdgpu_perf_region_read() - get the counts since the start or the last read
 * @region: the region
 * @counts: receives one count for each event
 * Return: 0 or a negative errno. With -ESTALE the counts are set, but may be inexact. With
 * -EBUSY the counters were lost, and the region must be started again.
 */
int amdgpu_perf_region_read(struct amdgpu_perf_region *region, uint64_t *counts);
/**
 * amdgpu_perf_region_time() - get the nanoseconds that the last read's counts cover
 * @region: the region
 */
uint64_t amdgpu_perf_region_time(const struct amdgpu_perf_region *region);
/**
 * amdgpu_perf_region_stop() - leave the counters to others until the next start
 * @region: the region
 * Return: 0 or a negative errno.
 */
int amdgpu_perf_region_stop(struct amdgpu_perf_region *region);
/**
 * amdgpu_perf_region_close() - close a region's events, and free it
 * @region: the region, or NULL
 */
void amdgpu_perf_region_close(struct amdgpu_perf_region *region);

/* Profiles: events and metrics on any GPUs, multiplexed if they do not fit at once. */

/**
 * struct amdgpu_perf_value - one event or metric on one GPU, from a start or read to the next read
 * @gpu: the GPU's number
 * @name: an event's as it was given, and a metric's as it is defined
 * @unit: a metric's, such as "percent"; "" for an event
 * @value: NAN if it was not counted, or if its formula divides by zero
 * @count: an event's value in full, which a double may not hold; else 0
 * @ns: the time that it covers
 * @counted: the share of that time, 0 to 1, for which it was counted and from which it is scaled up
 * @exact: 1 if it was counted all of the time, in one group, with no doubts; else 0
 * @unverified: 1 if AMD has no such formula for this chip; else 0
 * @doubts: why it may be wrong: names of files in health/ and "no_hold", between blanks; or ""
 * @reason: one line on the cause, as for a GPU that failed its self-test or a hold that failed; or ""
 *
 * Only the library makes these, and later versions may add members at the end.
 */
struct amdgpu_perf_value {
	unsigned int gpu;
	const char *name, *unit;
	double value;
	uint64_t count, ns;
	double counted;
	int exact, unverified;
	const char *doubts, *reason;
};

/**
 * amdgpu_perf_profile_create() - make a profile that counts nothing yet, on every GPU
 * @profile: receives the profile, for amdgpu_perf_profile_close()
 * Return: 0 or a negative errno.
 */
int amdgpu_perf_profile_create(struct amdgpu_perf_profile **profile);
/**
 * amdgpu_perf_profile_add_events() - add events to a profile, before its first start
 * @profile: the profile
 * @list: as for amdgpu-perf stat -e, such as "tcc_hit,{sq_waves,sq_insts_valu}"
 * Return: 0 or a negative errno. Whether the names exist is found at the start.
 */
int amdgpu_perf_profile_add_events(struct amdgpu_perf_profile *profile, const char *list);
/**
 * amdgpu_perf_profile_add_metrics() - add metrics or sets of them, before the first start
 * @profile: the profile
 * @list: as for amdgpu-perf stat -M, such as "l2_hit_rate,compute"
 * Return: 0 or a negative errno. Whether the names exist is found at the start.
 */
int amdgpu_perf_profile_add_metrics(struct amdgpu_perf_profile *profile, const char *list);
/**
 * amdgpu_perf_profile_load_metrics() - take the definitions of a file, before the first start
 * @profile: the profile
 * @path: a file as in amdgpu-perf-metrics(5)
 * Return: 0 or a negative errno.
 */
int amdgpu_perf_profile_load_metrics(struct amdgpu_perf_profile *profile, const char *path);
/**
 * amdgpu_perf_profile_add_gpu() - count only on the GPUs that are added before the first start
 * @profile: the profile
 * @number: the N of the GPU's PMU, amdgpuN
 * Return: 0 or a negative errno.
 */
int amdgpu_perf_profile_add_gpu(struct amdgpu_perf_profile *profile, unsigned int number);
/**
 * amdgpu_perf_profile_no_hold() - leave the counting window as it is, if before the first start
 * @profile: the profile
 * Return: 0 or a negative errno.
 */
int amdgpu_perf_profile_no_hold(struct amdgpu_perf_profile *profile);
/**
 * amdgpu_perf_profile_start() - open the events if that has not been done, and count from 0
 * @profile: the profile
 *
 * Until the stop, a thread of the library multiplexes the events and holds the counting window
 * open. The thread takes no signals. A child of fork() must not use the profile.
 *
 * Return: 0 or a negative errno: -ENOENT or -ENOTSUP if a GPU lacks an event or a metric.
 */
int amdgpu_perf_profile_start(struct amdgpu_perf_profile *profile);
/**
 * amdgpu_perf_profile_read() - take the values since the start or the last read, and count on
 * @profile: the profile
 * Return: How many values there are, or a negative errno, after which it must be started again.
 */
int amdgpu_perf_profile_read(struct amdgpu_perf_profile *profile);
/**
 * amdgpu_perf_profile_value() - get a value of the last read
 * @profile: the profile
 * @index: from 0
 *
 * Tell the values apart by their gpu and name. A set gives one for each of its metrics, a metric
 * that was added twice gives one, and a GPU that amdgpu binds later adds its own.
 *
 * Return: The value, which lasts until the next read or the close; NULL after the last.
 */
const struct amdgpu_perf_value *amdgpu_perf_profile_value(const struct amdgpu_perf_profile *profile,
							  unsigned int index);
/**
 * amdgpu_perf_profile_stop() - leave the counters and the window to others until the next start
 * @profile: the profile
 * Return: 0 or a negative errno, which may be that of a failure since the last read.
 */
int amdgpu_perf_profile_stop(struct amdgpu_perf_profile *profile);
/**
 * amdgpu_perf_profile_close() - close a profile's events, and free it
 * @profile: the profile, or NULL
 */
void amdgpu_perf_profile_close(struct amdgpu_perf_profile *profile);

#ifdef __cplusplus
}
#endif

#endif
