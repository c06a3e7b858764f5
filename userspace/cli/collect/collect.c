// SPDX-License-Identifier: MIT
/* The collector: finds the GPUs, now and later, and keeps time for them all. */
#include <err.h>
#include <errno.h>
#include <sys/param.h>
#include <time.h>

#include "../child.h"
#include "../cli.h"
#include "device.h"
#include "system.h"

struct session {
	struct collector collector;	/* first, so that each is the other */
	const struct request *request;
	unsigned int runs;		/* of a replay */
};

#define for_each_device(device, c)							\
	for (size_t i_ = 0; i_ < (c)->nr_sources &&					\
			    ((device) = (struct device *)(c)->sources[i_]); i_++)

uint64_t monotonic_ns(void)
{
	struct timespec now;

	clock_gettime(CLOCK_MONOTONIC, &now);
	return now.tv_sec * NS_PER_S + now.tv_nsec;
}

static bool is_chosen(const struct request *request, unsigned int number)
{
	for (size_t i = 0; i < request->nr_gpus; i++)
		if (request->gpus[i] == number)
			return true;
	return !request->nr_gpus;
}

static bool is_attached(const struct collector *c, unsigned int number)
{
	for (size_t i = 0; i < c->nr_sources; i++)
		if (c->sources[i]->number == number)
			return true;
	return false;
}

/* Returns the new device, or NULL if amdgpu is not bound to it or, if @lenient, it is unknown. */
static struct device *attach(struct session *s, unsigned int number, bool lenient)
{
	struct collector *c = &s->collector;
	struct amdgpu_perf_gpu *gpu;
	int error = amdgpu_perf_gpu_open(number, &gpu);
	struct device *device;
	size_t i;

	if (error == -ENXIO || (error && lenient))
		return NULL;
	must(error);
	device = device_open(c, s->request, gpu, lenient);
	if (!device)
		return NULL;

	APPEND(c->sources, c->nr_sources);
	for (i = c->nr_sources - 1; i && c->sources[i - 1]->number > number; i--)
		c->sources[i] = c->sources[i - 1];
	c->sources[i] = &device->source;
	return device;
}

/* Fails for a GPU that is not there. Returns how many there are. */
static unsigned int check_gpus(const struct request *request)
{
	unsigned int count = must(amdgpu_perf_gpu_count()), number;
	struct amdgpu_perf_gpu *gpu;

	for (size_t i = 0; !request->lenient && i < request->nr_gpus; i++) {
		must(amdgpu_perf_gpu_open(request->gpus[i], &gpu));
		amdgpu_perf_gpu_close(gpu);
	}
	for (const struct item *item = request->items;
	     !request->lenient && item < request->items + request->nr_items; item++) {
		if (item->metric || is_system_event(item->name) ||
		    !must(amdgpu_perf_named_gpu(item->name, &number)))
			continue;
		must(amdgpu_perf_gpu_open(number, &gpu));
		amdgpu_perf_gpu_close(gpu);
		if (!is_chosen(request, number))
			errx(EXIT_FAILURE, "%s is an event of GPU %u, which is not chosen",
			     item->name, number);
	}
	return count;
}

static void warn_of_refusal(const struct source *source)
{
	if (source->refusal)
		warnx("%s", source->refusal);
}

/* A refused GPU is a failure if it was asked for by number, or if none is left to count on. */
static void check_refusals(const struct request *request, const struct collector *c)
{
	size_t refused = 0;

	for (size_t i = 0; i < c->nr_sources; i++) {
		warn_of_refusal(c->sources[i]);
		refused += !!c->sources[i]->refusal;
	}
	if (refused && !request->lenient && (request->nr_gpus || refused == c->nr_sources))
		exit(EXIT_FAILURE);
}

struct collector *collector_open(const struct request *request)
{
	struct session *s = allocated(calloc(1, sizeof(*s)));
	unsigned int count = check_gpus(request);

	s->request = request;
	raise_file_limit();
	for (unsigned int number = 0; number < count; number++)
		if (is_chosen(request, number))
			attach(s, number, request->lenient);
	if (!s->collector.nr_sources && !request->lenient)
		errx(EXIT_FAILURE, "%s", amdgpu_perf_error());
	check_refusals(request, &s->collector);
	return &s->collector;
}

void collector_explain(const struct request *request, FILE *out)
{
	unsigned int count = check_gpus(request);

	for (unsigned int number = 0; number < count; number++) {
		struct amdgpu_perf_gpu *gpu;
		struct plan plan;
		int error = is_chosen(request, number) ? amdgpu_perf_gpu_open(number, &gpu) : -ENXIO;

		if (error == -ENXIO)
			continue;
		must(error);
		plan_make(&plan, request, gpu, false);
		fprintf(out, "GPU %u, %s: %u pass%s\n", number, amdgpu_perf_gpu_chip(gpu),
			plan.nr_passes, plan.nr_passes == 1 ? "" : "es");
		plan_print(&plan, out);
		plan_free(&plan);
		amdgpu_perf_gpu_close(gpu);
	}
}

void collector_close(struct collector *c)
{
	struct device *device;

	for_each_device(device, c)
		device_close(device);
	free(c->sources);
	free(c);
}

void collector_start(struct collector *c)
{
	struct session *s = (struct session *)c;
	struct device *device;

	s->runs++;
	for_each_device(device, c)
		device_start(device, s->runs - 1);
	c->time_ns = monotonic_ns();
}

/* ppoll(), which meanwhile renews the holds that ask for it. Returns how many of @fds are ready. */
static int poll_and_renew(struct collector *c, struct pollfd *fds, size_t nr_fds,
			  const struct timespec *timeout)
{
	struct pollfd *all = allocated(calloc(nr_fds + c->nr_sources + 1, sizeof(*all)));
	struct pollfd *holds = all + nr_fds;
	int ready;

	for (size_t i = 0; i < nr_fds; i++)
		all[i] = fds[i];
	for (size_t i = 0; i < c->nr_sources; i++)
		holds[i] = (struct pollfd){ window_fd((struct device *)c->sources[i]), POLLPRI };
	ready = ppoll(all, nr_fds + c->nr_sources, timeout, NULL);
	if (ready < 0 && errno != EINTR)
		err(EXIT_FAILURE, "cannot wait");

	for (size_t i = 0; i < nr_fds; i++)
		fds[i] = all[i];
	for (size_t i = 0; ready > 0 && i < c->nr_sources; i++) {
		if (holds[i].revents) {
			window_renew((struct device *)c->sources[i]);
			ready--;
		}
	}
	free(all);
	return ready;
}

int collector_wait(struct collector *c, uint64_t deadline_ns, struct pollfd *fds, size_t nr_fds)
{
	for (;;) {
		uint64_t now_ns = monotonic_ns(), end_ns = deadline_ns, wake_ns;
		struct timespec timeout = {};
		struct device *device;
		int ready;

		for_each_device(device, c)
			if (end_ns < rotation_complete_ns(device))
				end_ns = rotation_complete_ns(device);
		wake_ns = end_ns;
		for_each_device(device, c) {
			if (now_ns < end_ns && now_ns >= device->next_turn_ns) {
				rotation_advance(device);
				wake_ns = 0;
			}
			if (now_ns >= window_due_ns(device)) {
				window_renew(device);
				wake_ns = 0;
			}
			wake_ns = MIN(wake_ns, MIN(device->next_turn_ns, window_due_ns(device)));
		}

		if (wake_ns > now_ns)
			timeout = (struct timespec){ (time_t)((wake_ns - now_ns) / NS_PER_S),
						     (long)((wake_ns - now_ns) % NS_PER_S) };
		ready = poll_and_renew(c, fds, nr_fds, wake_ns == NEVER ? NULL : &timeout);
		if (ready || now_ns >= end_ns)
			return ready;
	}
}

void collector_sample(struct collector *c)
{
	struct session *s = (struct session *)c;
	uint64_t now_ns = monotonic_ns();
	struct device *device;
	int count;

	c->interval_ns = now_ns - c->time_ns;
	c->elapsed_ns += c->interval_ns;
	c->time_ns = now_ns;
	for_each_device(device, c)
		device_sample(device);

	for_each_device(device, c)
		device_evaluate(device, s->runs - 1);

	/* What a late GPU lacks must not end the counting on the others. */
	count = amdgpu_perf_gpu_count();
	for (int number = 0; number < count; number++) {
		device = is_chosen(s->request, number) && !is_attached(c, number) ?
			 attach(s, number, true) : NULL;
		if (device) {
			warn_of_refusal(&device->source);
			device_start(device, s->runs - 1);
		}
	}
}

void collector_stop(struct collector *c)
{
	struct device *device;

	for_each_device(device, c) {
		rotation_enter(device, MAX_PASSES);
		device->next_turn_ns = NEVER;
	}
}

void collector_reset(struct collector *c)
{
	struct device *device;

	((struct session *)c)->runs = 0;
	c->elapsed_ns = 0;
	c->interval_ns = 0;
	for_each_device(device, c)
		device_clear(device);
}
