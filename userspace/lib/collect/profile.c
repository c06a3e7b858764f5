// SPDX-License-Identifier: MIT
/*
 * The public profiles: a request and its collector. The program is busy with its own work
 * between two reads, so a thread of ours waits in the collector. That thread has the
 * collector to itself, and is joined before anything else touches it.
 */
#include <pthread.h>
#include <signal.h>
#include <stdio.h>
#include <sys/eventfd.h>
#include <unistd.h>

#include "collect/collect.h"

struct amdgpu_perf_profile {
	struct aperf_request request;
	struct aperf_collector collector;	/* open from the first start */

	bool started;			/* the thread is running */
	pthread_t thread;
	int wakeup;			/* an eventfd, which ends it */
	int error;			/* that ended the thread, and its message */
	char message[APERF_ERROR_SIZE];

	struct result {
		struct amdgpu_perf_value value;
		char doubts[512], reason[256];
	} *results;
	size_t nr_results;
};

int amdgpu_perf_profile_create(struct amdgpu_perf_profile **result)
{
	struct amdgpu_perf_profile *profile = calloc(1, sizeof(*profile));

	*result = NULL;
	if (!profile)
		return aperf_no_memory();
	profile->wakeup = eventfd(0, EFD_CLOEXEC);
	if (profile->wakeup < 0) {
		int error = aperf_fail_errno("cannot create a profile");

		free(profile);
		return error;
	}
	*result = profile;
	return 0;
}

static int check_unused(const struct amdgpu_perf_profile *profile)
{
	if (profile->collector.request)
		return aperf_fail(EBUSY, "a profile cannot be changed after its first start");
	return 0;
}

static int add(struct amdgpu_perf_profile *profile, const char *list, bool metrics)
{
	int count = check_unused(profile) ?: aperf_request_add(&profile->request, list, metrics);

	return count > 0 ? 0 : count ?: aperf_fail(EINVAL, "the list names nothing");
}

int amdgpu_perf_profile_add_events(struct amdgpu_perf_profile *profile, const char *list)
{
	return add(profile, list, false);
}

int amdgpu_perf_profile_add_metrics(struct amdgpu_perf_profile *profile, const char *list)
{
	return add(profile, list, true);
}

int amdgpu_perf_profile_add_gpu(struct amdgpu_perf_profile *profile, unsigned int number)
{
	struct aperf_gpu_numbers *gpus = &profile->request.gpus;

	return check_unused(profile) ?: APPEND(gpus->numbers, gpus->count, number);
}

int amdgpu_perf_profile_load_metrics(struct amdgpu_perf_profile *profile, const char *path)
{
	return check_unused(profile) ?: aperf_metrics_load(&profile->request.metrics, path);
}

int amdgpu_perf_profile_no_hold(struct amdgpu_perf_profile *profile)
{
	int error = check_unused(profile);

	profile->request.no_hold |= !error;
	return error;
}

static void *wait_in_collector(void *data)
{
	struct amdgpu_perf_profile *profile = data;
	struct pollfd wakeup = { profile->wakeup, POLLIN };

	do {
		profile->error = aperf_collector_wait(&profile->collector, NEVER, &wakeup, 1);
	} while (profile->error >= 0 && !wakeup.revents);
	snprintf(profile->message, sizeof(profile->message), "%s", amdgpu_perf_error());
	return NULL;
}

/* The thread takes none of the program's signals. */
static int start_thread(struct amdgpu_perf_profile *profile)
{
	sigset_t all, given;
	int error;

	sigfillset(&all);
	pthread_sigmask(SIG_SETMASK, &all, &given);
	error = pthread_create(&profile->thread, NULL, wait_in_collector, profile);
	pthread_sigmask(SIG_SETMASK, &given, NULL);
	profile->started = !error;
	errno = error;
	return error ? aperf_fail(error, "cannot start a thread: %m") : 0;
}

static int end_thread(struct amdgpu_perf_profile *profile)
{
	if (!profile->started)
		return 0;
	eventfd_write(profile->wakeup, 1);
	pthread_join(profile->thread, NULL);
	eventfd_read(profile->wakeup, &(eventfd_t){ 0 });
	profile->started = false;
	return profile->error < 0 ? aperf_fail(-profile->error, "%s", profile->message) : 0;
}

int amdgpu_perf_profile_start(struct amdgpu_perf_profile *profile)
{
	struct aperf_collector *c = &profile->collector;
	int error = 0;

	end_thread(profile);
	if (!profile->request.nr_items)
		return aperf_fail(EINVAL, "the profile has no event or metric");
	if (!c->request)
		error = aperf_collector_open(c, &profile->request);
	if (error)
		aperf_collector_close(c);
	return error ?: aperf_collector_start(c) ?: start_thread(profile);
}

static int add_result(struct amdgpu_perf_profile *profile, const struct aperf_device *device,
		      const struct aperf_row *row)
{
	const struct aperf_value *value = &row->values[INTERVAL];
	struct result result = { {
		.gpu = device->gpu->number, .name = row->name, .unit = row->unit,
		.value = value->value, .count = value->count, .ns = value->ns,
		.counted = value->share, .exact = value->exact, .unverified = row->unverified,
	} };

	aperf_doubts_spell(&device->doubts, value->doubts, result.doubts, sizeof(result.doubts));
	snprintf(result.reason, sizeof(result.reason), "%s", *device->refusal ? device->refusal :
		 value->doubts & APERF_NO_HOLD ? device->doubts.hold_failure :
		 aperf_doubts_advice(&device->doubts, value->doubts) ?: "");
	return APPEND(profile->results, profile->nr_results, result);
}

int amdgpu_perf_profile_read(struct amdgpu_perf_profile *profile)
{
	int error;

	profile->nr_results = 0;
	if (!profile->started)
		return aperf_fail(EINVAL, "the profile is not started");
	error = end_thread(profile) ?: aperf_collector_sample(&profile->collector);
	for_each_device(device, &profile->collector)
		for_each_row(row, &device->plan)
			error = error ?: add_result(profile, device, row);
	for_each(result, profile->results, profile->nr_results) {
		result->value.doubts = result->doubts;
		result->value.reason = result->reason;
	}
	error = error ?: start_thread(profile);
	if (error)
		profile->nr_results = 0;
	return error ?: (int)profile->nr_results;
}

const struct amdgpu_perf_value *amdgpu_perf_profile_value(const struct amdgpu_perf_profile *profile,
							  unsigned int index)
{
	return index < profile->nr_results ? &profile->results[index].value : NULL;
}

int amdgpu_perf_profile_stop(struct amdgpu_perf_profile *profile)
{
	int error = end_thread(profile);

	for_each_device(device, &profile->collector)
		aperf_doubts_end_hold(&device->doubts);
	if (error)
		aperf_say("%s", profile->message);
	return aperf_collector_stop(&profile->collector) ?: error;
}

void amdgpu_perf_profile_close(struct amdgpu_perf_profile *profile)
{
	if (!profile)
		return;
	end_thread(profile);
	aperf_collector_close(&profile->collector);
	aperf_request_free(&profile->request);
	close(profile->wakeup);
	free(profile->results);
	free(profile);
}
