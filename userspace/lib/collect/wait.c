// SPDX-License-Identifier: MIT
/* What the collector does between samples: it rotates the passes, and renews the holds. */
#include <sys/param.h>

#include "collect/internal.h"

/* A hold's descriptor signals only restarts, so its retries need a timer. */
#define RENEWAL_NS		NS_PER_S
/*
 * Every rotation restarts the counters, and to send packets so often would disturb
 * the work. So that is done only for a while after a window was found closed.
 */
#define ROTATING_RENEWAL_NS	(250 * NS_PER_MS)
#define AFTER_CLOSURE_NS	NS_PER_S

static bool is_rotating(const struct aperf_device *device)
{
	return device->rotation.next_ns != NEVER;
}

static uint64_t renewal_ns(const struct aperf_device *device)
{
	if (!device->doubts.hold)
		return NEVER;
	return device->renewed_ns + (is_rotating(device) ? ROTATING_RENEWAL_NS : RENEWAL_NS);
}

static int renew_after_rotation(struct aperf_device *device)
{
	struct aperf_health_file *closed_window = device->doubts.closed_window;
	int error = aperf_health_update(&device->doubts, closed_window);

	if (closed_window->value != device->closures)
		device->closed_ns = monotonic_ns();
	device->closures = closed_window->value;
	if (error || !device->closed_ns || monotonic_ns() >= device->closed_ns + AFTER_CLOSURE_NS)
		return error;
	/* If the rotation has closed the window, the module must see that before it opens again. */
	error = groups_read(device->gpu, &device->plan, false);
	if (!error)
		device_renew_hold(device);
	return error;
}

/* A renewal waits behind the rings' work, so the pass gets its time after that. */
static int rotate(struct aperf_device *device)
{
	struct rotation *rotation = &device->rotation;
	int error = rotation_enter(rotation, (rotation->pass + 1) % device->plan.nr_passes);

	if (!error && device->doubts.hold)
		error = renew_after_rotation(device);
	rotation_begin_pass(rotation);
	return error;
}

/* ppoll(), which meanwhile renews the holds that ask for it. Returns whether to stop waiting. */
static int poll_and_renew(struct aperf_collector *c, struct pollfd *fds, size_t nr_fds, uint64_t ns)
{
	struct timespec timeout = { (time_t)(ns / NS_PER_S), (long)(ns % NS_PER_S) };
	struct pollfd all[nr_fds + c->nr_devices + 1], *next = all + nr_fds;
	int ready;

	for (size_t i = 0; i < nr_fds; i++)
		all[i] = (struct pollfd){ fds[i].fd, fds[i].events };
	for_each_device(device, c) {
		struct amdgpu_perf_hold *hold = is_rotating(device) ? NULL : device->doubts.hold;

		*next++ = (struct pollfd){ hold ? amdgpu_perf_hold_fd(hold) : -1, POLLPRI };
	}
	ready = ppoll(all, nr_fds + c->nr_devices, ns == NEVER ? NULL : &timeout, NULL);
	if (ready < 0 && errno != EINTR)
		return aperf_fail_errno("cannot wait");

	for (size_t i = 0; i < nr_fds; i++)
		fds[i].revents = all[i].revents;
	for (size_t i = 0; ready > 0 && i < c->nr_devices; i++) {
		if (all[nr_fds + i].revents) {
			device_renew_hold(c->devices[i]);
			ready--;
		}
	}
	return !!ready;
}

int aperf_collector_wait(struct aperf_collector *c, uint64_t deadline_ns, struct pollfd *fds,
			 size_t nr_fds)
{
	for (;;) {
		uint64_t now_ns = monotonic_ns(), end_ns = deadline_ns, wake_ns, timeout_ns;
		int result = 0;

		for_each_device(device, c)
			end_ns = MAX(end_ns, rotation_complete_ns(&device->rotation));
		wake_ns = end_ns;
		for_each_device(device, c) {
			if (now_ns < end_ns && now_ns >= device->rotation.next_ns) {
				result = result ?: rotate(device);
				wake_ns = 0;
			}
			if (!result && now_ns >= renewal_ns(device)) {
				device_renew_hold(device);
				wake_ns = 0;
			}
			wake_ns = MIN(wake_ns, MIN(device->rotation.next_ns, renewal_ns(device)));
		}
		timeout_ns = wake_ns == NEVER ? NEVER : wake_ns - MIN(wake_ns, now_ns);
		result = result ?: poll_and_renew(c, fds, nr_fds, timeout_ns);
		if (result || now_ns >= end_ns)
			return result;
	}
}
