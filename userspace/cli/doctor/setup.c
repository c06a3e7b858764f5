// SPDX-License-Identifier: MIT
#include <errno.h>
#include <linux/perf_event.h>
#include <math.h>
#include <unistd.h>

#include "../collect/collect.h"
#include "facts.h"
#include "report.h"
#include "setup.h"

#define TIMINGS		9
#define UNIT_READS	2	/* LO and HI */

/* Whatever would stop the module from loading matters only while it is not loaded. */
static void explain_no_module(void)
{
	const char *lockdown = first_line("/sys/kernel/security/lockdown");

	if (*lockdown && !strstr(lockdown, "[none]"))
		fail(NULL, "sign amdgpu_perf.ko with a key that is enrolled, or turn Secure Boot off",
		     "the kernel is locked down, and takes only signed modules");
	else
		pass(NULL, "the kernel is not locked down");
	if (exists("/sys/kernel/btf/amdgpu"))
		pass(NULL, "amdgpu has BTF");
	else
		fail(NULL,
		     "if DKMS built amdgpu, as root run amdgpu-perf btf; else use a kernel with module BTF, or give amdgpu-perf load --btf FILE",
		     "amdgpu has no BTF in /sys/kernel/btf");
	fail(NULL, "as root, run modprobe amdgpu_perf; if it is not installed, amdgpu-perf load",
	     "the module amdgpu_perf is not loaded");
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
		fail(NULL, "as root, run modprobe amdgpu", "amdgpu is not loaded");
		return false;
	}
	pass(NULL, "amdgpu is loaded");
	if (!exists("/sys/module/amdgpu_perf")) {
		explain_no_module();
		return false;
	}
	pass(NULL, "the module amdgpu_perf is loaded, so BTF and lockdown are not in the way");
	if (any_gpu_is_bound())
		return true;
	fail(NULL, "see dmesg for whether amdgpu has bound, and whether amdgpu_perf skipped the GPU",
	     "the module has no GPU");
	return false;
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
	bool gfx10 = amdgpu_perf_block_counters(gpu, BLOCK(GL2C)) &&
		     !amdgpu_perf_block_counters(gpu, BLOCK(SQG));

	if (clock_may_be_gated(gpu))
		fail(gpu, UNGATE_CLOCK, "gated clock, most likely: at power level %s %s",
		     power_level(gpu), symptom);
	else
		fail(gpu,
		     "end any other profiler; if none runs, the module cannot count on this chip, so please report it",
		     "ignored latch, or start%s: %s", gfx10 ? ", or an inverted clock bit" : "", symptom);
}

/* Returns an open event, if the GPU has passed the module's self-test; else -1. */
static int check_open(const struct amdgpu_perf_gpu *gpu)
{
	uint64_t dead_reads = pmu_number(gpu, "health/dead_reads");
	int fd = open_event(gpu, "grbm_count");

	if (fd >= 0) {
		pass(gpu, "you may open events");
		return fd;
	}
	if (fd != -EIO)
		fail(gpu, last_error(gpu), "an event does not open");
	else if (pmu_number(gpu, "health/dead_reads") != dead_reads ||
		 !pmu_number(gpu, "health/failed_self_tests"))
		fail(gpu, "see dmesg for whether it has hung, or left the bus",
		     "no answer: it did not wake, or its registers read as all ones");
	else
		explain_no_clock(gpu, "the cycle counts stood still in the module's self-test");
	return -1;
}

/* The self-test refuses only the blocks whose @units it could not tell apart. */
static bool check_units(const struct amdgpu_perf_gpu *gpu, const char *event, const char *units)
{
	int fd = open_event(gpu, event);

	if (fd >= 0)
		close(fd);
	else if (fd != -EIO)
		fail(gpu, last_error(gpu), "an event does not open");
	else
		fail(gpu,
		     "none is known: their blocks cannot count on this board, though the others may; please report it",
		     "lost units: in the module's self-test, some %s did not answer at their numbers",
		     units);
	return fd >= 0;
}

/* In microseconds, or NAN. The pause is so that the module does not leave HI out. */
static double quickest_read(const struct amdgpu_perf_gpu *gpu, const char *name)
{
	int fd = open_event(gpu, name);
	double best = NAN;

	if (fd < 0)
		return NAN;
	for (int i = 0; i < TIMINGS; i++) {
		uint64_t count, start;

		usleep(5000);
		start = monotonic_ns();
		if (read(fd, &count, sizeof(count)) == sizeof(count))
			best = fmin(best, (double)(monotonic_ns() - start) / 1e3);
	}
	close(fd);
	return best;
}

/* The difference between a long sweep and a short one leaves the system call out. */
static void time_a_read(const struct amdgpu_perf_gpu *gpu)
{
	int more = amdgpu_perf_block_units(gpu, BLOCK(TA), NULL, 0) -
		   amdgpu_perf_block_units(gpu, BLOCK(GRBM), NULL, 0);
	double us = quickest_read(gpu, "ta_ta_busy") - quickest_read(gpu, "grbm_count");

	if (more <= 0 || isnan(us))
		return;
	us /= UNIT_READS * more;
	report_set(gpu, "read_latency_us", json_real(us));
	note(gpu, "a register read takes about %.2f us", us);
}

bool check_gpu(const struct amdgpu_perf_gpu *gpu)
{
	bool usable;
	int fd;

	describe_gpu(gpu);
	if (pmu_number(gpu, "paused")) {
		fail(gpu,
		     "once that has ended, as root write 0 to the file paused of its PMU in /sys/bus/event_source/devices",
		     "paused: it counts nothing, so that another profiler can");
		return false;
	}
	fd = check_open(gpu);
	if (fd < 0)
		return false;
	/* While the event keeps it awake. */
	report_set(gpu, "power_level", json_string(power_level(gpu)));
	note(gpu, "its power level is %s", power_level(gpu));
	usable = check_units(gpu, "ta_ta_busy", "CUs");
	usable &= check_units(gpu, "tcc_req", "L2 channels");
	close(fd);
	if (usable)
		time_a_read(gpu);
	return usable;
}
