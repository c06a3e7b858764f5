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
		remedy("use a kernel with module BTF, or give amdgpu-perf load --btf FILE");
	}
	report(FAILED, "the module amdgpu_perf is not loaded");
	remedy("as root, run amdgpu-perf load");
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

bool check_gpu(const struct amdgpu_perf_gpu *gpu)
{
	unsigned int number = amdgpu_perf_gpu_number(gpu);
	int fd = open_event(gpu, "grbm_count");

	report(NOTED, "GPU %u is a %s, device %s, with %d CUs", number, amdgpu_perf_gpu_chip(gpu),
	       of_device(gpu, "device"), amdgpu_perf_block_units(gpu, AMDGPU_PERF_BLOCK_TA, NULL, 0));
	if (fd < 0) {
		report(FAILED, "GPU %u: an event does not open", number);
		remedy(amdgpu_perf_error());
		return false;
	}
	report(PASSED, "GPU %u: you may open events", number);
	/* While the event keeps it awake. */
	report(NOTED, "GPU %u: its power level is %s", number, power_level(gpu));
	close(fd);
	return true;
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
	int many = must(amdgpu_perf_block_units(gpu, AMDGPU_PERF_BLOCK_TA, NULL, 0));
	int few = must(amdgpu_perf_block_units(gpu, AMDGPU_PERF_BLOCK_GRBM, NULL, 0));
	double extra = quickest_read(gpu, "ta_ta_busy") - quickest_read(gpu, "grbm_count");

	if (many > few)
		report(NOTED, "GPU %u: a register read takes about %.2f us",
		       amdgpu_perf_gpu_number(gpu), extra / (UNIT_READS * (many - few)));
}
