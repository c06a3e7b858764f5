// SPDX-License-Identifier: MIT
/* doctor's checks of all that must be in place before anything can count. */
#include <err.h>
#include <errno.h>
#include <stdlib.h>
#include <string.h>
#include <time.h>
#include <unistd.h>

#include "doctor.h"

#define TIMINGS		9
#define UNIT_READS	2	/* LO and HI */

static bool exists(const char *path)
{
	return !access(path, F_OK);
}

/* Whatever would stop the module from loading matters only while it is not loaded. */
static void explain_no_module(void)
{
	const char *lockdown = first_line("/sys/kernel/security/lockdown");

	if (*lockdown && !strstr(lockdown, "[none]")) {
		report(FAILED, "the kernel is locked down, and takes only signed modules");
		remedy("sign amdgpu_perf.ko with a key that is enrolled, or turn Secure Boot off");
	} else {
		report(PASSED, "the kernel is not locked down");
	}
	if (exists("/sys/kernel/btf/amdgpu")) {
		report(PASSED, "amdgpu has BTF");
	} else {
		report(FAILED, "amdgpu has no BTF in /sys/kernel/btf");
		remedy("if DKMS built amdgpu, as root run amdgpu-perf btf; else use a kernel with module BTF, or give amdgpu-perf load --btf FILE");
	}
	report(FAILED, "the module amdgpu_perf is not loaded");
	remedy("as root, run modprobe amdgpu_perf; if it is not installed, amdgpu-perf load");
}

static bool any_gpu_is_bound(void)
{
	struct amdgpu_perf_gpu *gpu;

	for (int number = 0; number < amdgpu_perf_gpu_count(); number++) {
		if (amdgpu_perf_gpu_open(number, &gpu) != -ENXIO) {
			amdgpu_perf_gpu_close(gpu);
			return true;
		}
	}
	return false;
}

bool check_machine(void)
{
	if (!exists("/sys/module/amdgpu")) {
		report(FAILED, "amdgpu is not loaded");
		remedy("as root, run modprobe amdgpu");
		return false;
	}
	report(PASSED, "amdgpu is loaded");
	if (!exists("/sys/module/amdgpu_perf")) {
		explain_no_module();
		return false;
	}
	report(PASSED, "the module amdgpu_perf is loaded, so BTF and lockdown are not in the way");
	if (any_gpu_is_bound())
		return true;
	report(FAILED, "the module has no GPU");
	remedy("see dmesg for whether amdgpu has bound, and whether amdgpu_perf skipped the GPU");
	return false;
}

static const char *of_device(const struct amdgpu_perf_gpu *gpu, const char *file)
{
	return first_line("/sys/bus/pci/devices/%s/%s", amdgpu_perf_gpu_pci_address(gpu), file);
}

const char *power_level(const struct amdgpu_perf_gpu *gpu)
{
	const char *level = of_device(gpu, "power_dpm_force_performance_level");

	return *level ? level : "unknown";
}

static int open_event(const struct amdgpu_perf_gpu *gpu, const char *name)
{
	struct perf_event_attr attr = { .size = sizeof(attr) };

	return amdgpu_perf_encode(gpu, name, &attr) ?: amdgpu_perf_open(gpu, &attr, -1);
}

bool clock_may_be_gated(const struct amdgpu_perf_gpu *gpu)
{
	bool rdna = amdgpu_perf_block_counters(gpu, BLOCK(GL2C));

	return rdna && strncmp(power_level(gpu), "profile", strlen("profile")) != 0;
}

void explain_no_clock(const struct amdgpu_perf_gpu *gpu, const char *symptom)
{
	unsigned int number = amdgpu_perf_gpu_number(gpu);
	bool gfx10 = amdgpu_perf_block_counters(gpu, BLOCK(GL2C)) &&
		     !amdgpu_perf_block_counters(gpu, BLOCK(SQG));

	if (clock_may_be_gated(gpu)) {
		report(FAILED, "GPU %u: gated clock, most likely: at power level %s %s", number,
		       power_level(gpu), symptom);
		remedy(UNGATE_CLOCK);
	} else {
		report(FAILED, "GPU %u: ignored latch, or start%s: %s", number,
		       gfx10 ? ", or an inverted clock bit" : "", symptom);
		remedy("end any other profiler; if none runs, the module cannot count on this chip, so please report it");
	}
}

static unsigned long pmu_number(const struct amdgpu_perf_gpu *gpu, const char *file)
{
	return strtoul(first_line("%s/%s", amdgpu_perf_gpu_path(gpu), file), NULL, 10);
}

/* Returns an open event, if the GPU has passed the module's self-test; else -1. */
static int check_open(const struct amdgpu_perf_gpu *gpu)
{
	unsigned long dead_reads = pmu_number(gpu, "health/dead_reads");
	unsigned int number = amdgpu_perf_gpu_number(gpu);
	int fd = open_event(gpu, "grbm_count");

	if (fd >= 0) {
		report(PASSED, "GPU %u: you may open events", number);
		return fd;
	}
	if (fd != -EIO) {
		report(FAILED, "GPU %u: an event does not open", number);
		remedy(amdgpu_perf_error());
	} else if (pmu_number(gpu, "health/dead_reads") != dead_reads ||
		   !pmu_number(gpu, "health/failed_self_tests")) {
		report(FAILED, "GPU %u: no answer: it did not wake, or its registers read as all ones",
		       number);
		remedy("see dmesg for whether it has hung, or left the bus");
	} else {
		explain_no_clock(gpu, "the cycle counts stood still in the module's self-test");
	}
	return -1;
}

/* The self-test refuses only the blocks whose @units it could not tell apart. */
static bool check_units(const struct amdgpu_perf_gpu *gpu, const char *event, const char *units)
{
	int fd = open_event(gpu, event);

	if (fd != -EIO) {
		close(must(fd));
		return true;
	}
	report(FAILED, "GPU %u: lost units: in the module's self-test, some %s did not answer at their numbers",
	       amdgpu_perf_gpu_number(gpu), units);
	remedy("none is known: their blocks cannot count on this board, though the others may; please report it");
	return false;
}

bool check_gpu(const struct amdgpu_perf_gpu *gpu)
{
	unsigned int number = amdgpu_perf_gpu_number(gpu);
	bool usable;
	int fd;

	report(NOTED, "GPU %u is a %s, device %s, with %d CUs", number, amdgpu_perf_gpu_chip(gpu),
	       of_device(gpu, "device"), amdgpu_perf_block_units(gpu, BLOCK(TA), NULL, 0));
	if (pmu_number(gpu, "paused")) {
		report(FAILED, "GPU %u: paused: it counts nothing, so that another profiler can", number);
		remedy("once that has ended, as root write 0 to the file paused of its PMU in /sys/bus/event_source/devices");
		return false;
	}
	fd = check_open(gpu);
	if (fd < 0)
		return false;
	/* While the event keeps it awake. */
	report(NOTED, "GPU %u: its power level is %s", number, power_level(gpu));
	usable = check_units(gpu, "ta_ta_busy", "CUs");
	usable &= check_units(gpu, "tcc_req", "L2 channels");
	close(fd);
	return usable;
}

static double now_us(void)
{
	struct timespec now;

	clock_gettime(CLOCK_MONOTONIC, &now);
	return (double)now.tv_sec * 1e6 + (double)now.tv_nsec / 1e3;
}

/* The pause is so that the module does not leave HI out. */
static double quickest_read(const struct amdgpu_perf_gpu *gpu, const char *name)
{
	int fd = must(open_event(gpu, name));
	double best = 0;
	uint64_t count;

	for (int i = 0; i < TIMINGS; i++) {
		double time;

		usleep(5000);
		time = now_us();
		if (read(fd, &count, sizeof(count)) < 0)
			err(EXIT_FAILURE, "cannot read %s", name);
		time = now_us() - time;
		best = i && best < time ? best : time;
	}
	close(fd);
	return best;
}

/* The difference between a long sweep and a short one leaves the system call out. */
void time_a_read(const struct amdgpu_perf_gpu *gpu)
{
	int many = must(amdgpu_perf_block_units(gpu, BLOCK(TA), NULL, 0));
	int few = must(amdgpu_perf_block_units(gpu, BLOCK(GRBM), NULL, 0));
	double extra = quickest_read(gpu, "ta_ta_busy") - quickest_read(gpu, "grbm_count");

	if (many > few)
		report(NOTED, "GPU %u: a register read takes about %.2f us",
		       amdgpu_perf_gpu_number(gpu), extra / (UNIT_READS * (many - few)));
}
