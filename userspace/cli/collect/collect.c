// SPDX-License-Identifier: MIT
/*
 * Carries out each GPU's plan. Only the groups of one pass are enabled at a
 * time: left to the kernel, our surplus would cost other users their turns.
 *
 * The module keeps open events through a reset or an unbind, so nothing is
 * reopened for those; health/ shows them.
 */
#include <err.h>
#include <errno.h>
#include <stdlib.h>
#include <string.h>
#include <sys/ioctl.h>
#include <sys/syscall.h>
#include <time.h>
#include <unistd.h>

#include "../child.h"
#include "../cli.h"
#include "plan.h"
#include "system.h"

#define DEFAULT_TURN_NS	(10 * NS_PER_MS)

struct device {
	struct source source;		/* first, so that each is the other */
	struct plan plan;

	struct amdgpu_perf_health *health;
	struct health *reprograms, *blind_ns;
	uint64_t foreign[MAX_HEALTH];	/* health less our own, before the last reading */

	unsigned int pass;
	unsigned int turns;		/* begun since the last sample */
	uint64_t turn_ns, turned_ns, next_turn_ns;
	uint64_t sampled_ns;
};

struct session {
	struct collector collector;	/* likewise */
	const struct request *request;
	unsigned int runs;		/* of a replay */
};

#define for_each_device(device, c)							\
	for (size_t i_ = 0; i_ < (c)->nr_sources &&					\
			    ((device) = (struct device *)(c)->sources[i_]); i_++)
#define for_each_group(group, device)							\
	for ((group) = (device)->plan.groups;						\
	     (group) < (device)->plan.groups + (device)->plan.nr_groups; (group)++)

uint64_t monotonic_ns(void)
{
	struct timespec now;

	clock_gettime(CLOCK_MONOTONIC, &now);
	return now.tv_sec * NS_PER_S + now.tv_nsec;
}

/* Events */

static int open_counter(const struct device *device, const struct group *group,
			const struct counter *counter)
{
	struct perf_event_attr attr = {
		.size		= sizeof(attr),
		.read_format	= PERF_FORMAT_GROUP | PERF_FORMAT_TOTAL_TIME_ENABLED |
				  PERF_FORMAT_TOTAL_TIME_RUNNING,
		.disabled	= counter == group->counters,
	};
	long fd;

	/* This is for the PMU's type. */
	must(amdgpu_perf_encode(device->source.gpu, "grbm_count", &attr));
	attr.config = counter->config;
	attr.config1 = counter->config1;
	if (!group->system)
		return amdgpu_perf_open(device->source.gpu, &attr, group->counters[0].fd);

	attr.type = group->system->attr.type;
	fd = syscall(SYS_perf_event_open, &attr, -1, group->system->cpu, -1, PERF_FLAG_FD_CLOEXEC);
	if (fd < 0 && errno == EACCES)
		errx(EXIT_FAILURE, "no permission to count %s: run as root, or set kernel.perf_event_paranoid to 0 with sysctl",
		     group->system->name);
	if (fd < 0)
		err(EXIT_FAILURE, "cannot open %s", group->system->name);
	return (int)fd;
}

/* Members that outlived their leader would start to count on their own. */
static void close_groups(struct device *device)
{
	struct group *group;

	for_each_group(group, device) {
		for (size_t i = group->nr_counters; i--;) {
			if (group->counters[i].fd >= 0)
				close(group->counters[i].fd);
			group->counters[i].fd = -1;
		}
	}
}

/* Returns 0, or -ENXIO if the GPU has gone meanwhile. */
static int open_groups(struct device *device)
{
	struct group *group;

	for_each_group(group, device) {
		for (size_t i = 0; i < group->nr_counters; i++) {
			int fd = open_counter(device, group, &group->counters[i]);

			if (fd == -ENXIO) {
				close_groups(device);
				return fd;
			}
			group->counters[i].fd = must(fd);
		}
	}
	return 0;
}

static void read_group(const struct device *device, const struct group *group,
		       struct reading *reading)
{
	if (read(group->counters[0].fd, reading, sizeof(*reading)) <= 0)
		err(EXIT_FAILURE, "cannot read the events of GPU %u", device->source.number);
}

/* Health */

static void open_health(struct device *device)
{
	struct source *source = &device->source;

	must(amdgpu_perf_health_open(source->gpu, &device->health));
	for (; source->nr_health < MAX_HEALTH; source->nr_health++) {
		struct health *health = &source->health[source->nr_health];

		health->name = amdgpu_perf_health_name(device->health, source->nr_health);
		if (!health->name)
			break;
		if (!strcmp(health->name, "reprograms"))
			device->reprograms = health;
		if (!strcmp(health->name, "blind_ns"))
			device->blind_ns = health;
	}
	if (!device->reprograms || !device->blind_ns)
		errx(EXIT_FAILURE, "%s/health is incomplete", amdgpu_perf_gpu_path(source->gpu));
}

static uint64_t read_health(const struct device *device, const struct health *health)
{
	uint64_t value;

	must(amdgpu_perf_health_read(device->health, health - device->source.health, &value));
	return value;
}

static void read_foreign(struct device *device, uint64_t foreign[MAX_HEALTH])
{
	for (size_t i = 0; i < device->source.nr_health; i++) {
		struct health *health = &device->source.health[i];

		health->value = read_health(device, health);
		foreign[i] = health->value - health->own;
	}
}

/* Rotation */

/*
 * A switch reprograms the counters at most once. That casts no doubt, but perf
 * takes the blind time for running time, so it is set against all that is on.
 */
static void switch_group(struct device *device, struct group *group, bool on)
{
	uint64_t reprograms, blind_ns, took_ns;
	struct group *other;

	if (group->on == on)
		return;
	reprograms = read_health(device, device->reprograms);
	blind_ns = read_health(device, device->blind_ns);
	took_ns = monotonic_ns();
	if (ioctl(group->counters[0].fd, on ? PERF_EVENT_IOC_ENABLE : PERF_EVENT_IOC_DISABLE, 0))
		err(EXIT_FAILURE, "cannot switch the events of GPU %u", device->source.number);
	took_ns = monotonic_ns() - took_ns;
	group->on = on;

	blind_ns = read_health(device, device->blind_ns) - blind_ns;
	if (read_health(device, device->reprograms) != reprograms + 1 || blind_ns > took_ns)
		return;
	device->reprograms->own++;
	device->blind_ns->own += blind_ns;
	for_each_group(other, device)
		if (other->on && !other->system)
			other->blind_ns += blind_ns;
}

/* A pass that the plan lacks turns all off. */
static void enter_pass(struct device *device, unsigned int pass)
{
	uint64_t bit = pass < MAX_PASSES ? 1ULL << pass : 0;
	struct group *group;

	device->pass = pass;
	for_each_group(group, device)
		if (!(group->passes & bit))
			switch_group(device, group, false);
	for_each_group(group, device)
		if (group->passes & bit)
			switch_group(device, group, true);
}

static void begin_turn(struct device *device)
{
	device->turned_ns = monotonic_ns();
	device->next_turn_ns = device->turn_ns ? device->turned_ns + device->turn_ns : NEVER;
}

/* Keeps to the schedule, unless that would leave the pass less than half of its turn. */
static void rotate(struct device *device)
{
	uint64_t due_ns = device->next_turn_ns + device->turn_ns;

	enter_pass(device, (device->pass + 1) % device->plan.nr_passes);
	begin_turn(device);
	device->next_turn_ns = device->turned_ns + device->turn_ns / 2;
	if (device->next_turn_ns < due_ns)
		device->next_turn_ns = due_ns;
	device->turns++;
}

/* From when every pass will have had its turn in this interval. */
static uint64_t round_complete_ns(const struct device *device)
{
	if (device->next_turn_ns == NEVER || device->turns > device->plan.nr_passes)
		return 0;
	return device->turns < device->plan.nr_passes ? NEVER : device->turned_ns + device->turn_ns / 2;
}

int collector_wait(struct collector *c, uint64_t deadline_ns, struct pollfd *fds, size_t nr_fds)
{
	for (;;) {
		uint64_t now_ns = monotonic_ns(), end_ns = deadline_ns, wake_ns;
		struct timespec timeout = {};
		struct device *device;
		int ready;

		for_each_device(device, c)
			if (end_ns < round_complete_ns(device))
				end_ns = round_complete_ns(device);
		wake_ns = end_ns;
		for_each_device(device, c) {
			if (now_ns < end_ns && now_ns >= device->next_turn_ns) {
				rotate(device);
				wake_ns = 0;
			}
			if (wake_ns > device->next_turn_ns)
				wake_ns = device->next_turn_ns;
		}

		if (wake_ns > now_ns)
			timeout = (struct timespec){ (time_t)((wake_ns - now_ns) / NS_PER_S),
						     (long)((wake_ns - now_ns) % NS_PER_S) };
		ready = ppoll(fds, nr_fds, wake_ns == NEVER ? NULL : &timeout, NULL);
		if (ready < 0 && errno != EINTR)
			err(EXIT_FAILURE, "cannot wait");
		if (ready || now_ns >= end_ns)
			return ready;
	}
}

/* One GPU */

static uint64_t turn_of(const struct request *request, const struct device *device)
{
	uint64_t turn_ns = request->turn_ns ?: DEFAULT_TURN_NS;
	unsigned int passes = device->plan.nr_passes;

	if (passes == 1 || request->replay)
		return 0;
	if (request->interval_ns && turn_ns > request->interval_ns / passes)
		turn_ns = request->interval_ns / passes;
	return turn_ns < MIN_TURN_NS ? MIN_TURN_NS : turn_ns;
}

static void set_values(const struct collector *c, struct device *device)
{
	tally_rows(&device->plan, INTERVAL, c->interval_ns);
	tally_rows(&device->plan, TOTAL, c->elapsed_ns);
}

static void clear_device(const struct collector *c, struct device *device)
{
	struct group *group;

	for_each_group(group, device) {
		tally_clear(group, INTERVAL, c->interval_ns);
		tally_clear(group, TOTAL, c->elapsed_ns);
	}
	set_values(c, device);
}

/* Gives the device a new plan. If the GPU goes meanwhile, it keeps the old one. */
static int replan(struct session *s, struct device *device, bool lenient)
{
	struct plan old = device->plan, made;
	int error;

	plan_make(&device->plan, s->request, device->source.gpu, lenient);
	error = open_groups(device);
	made = device->plan;
	if (!error) {
		device->plan = old;
		close_groups(device);
	}
	plan_free(&device->plan);
	device->plan = error ? old : made;
	if (error)
		return error;

	device->source.rows = made.rows;
	device->source.nr_rows = made.nr_rows;
	device->source.nr_passes = made.nr_passes;
	device->source.generation++;
	device->turn_ns = turn_of(s->request, device);
	device->next_turn_ns = NEVER;
	clear_device(&s->collector, device);
	return 0;
}

static void start_device(const struct session *s, struct device *device)
{
	struct reading reading;
	struct group *group;

	enter_pass(device, s->request->replay ? s->runs - 1 : 0);
	read_foreign(device, device->foreign);
	device->source.present = amdgpu_perf_gpu_is_bound(device->source.gpu);
	device->sampled_ns = monotonic_ns();
	for_each_group(group, device) {
		read_group(device, group, &reading);
		tally_begin(group, &reading);
	}
	device->turns = 1;
	begin_turn(device);
}

/* An interval is in doubt if health moved from before its first reading until after its last. */
static void sample_device(const struct session *s, struct device *device)
{
	struct reading *readings = allocated(reallocarray(NULL, device->plan.nr_groups + 1,
							  sizeof(*readings)));
	uint64_t all = UINT64_MAX >> (MAX_PASSES - device->plan.nr_passes);
	uint64_t before[MAX_HEALTH] = {}, after[MAX_HEALTH] = {}, now_ns;
	struct source *source = &device->source;
	bool was_present = source->present;
	struct circumstances circumstances;
	struct group *group;

	read_foreign(device, before);
	now_ns = monotonic_ns();
	for_each_group(group, device)
		read_group(device, group, &readings[group - device->plan.groups]);
	read_foreign(device, after);
	source->present = amdgpu_perf_gpu_is_bound(source->gpu);

	circumstances = (struct circumstances){
		.elapsed_ns = now_ns - device->sampled_ns, .absent = !was_present && !source->present,
	};
	for (size_t i = 0; i < source->nr_health; i++)
		circumstances.doubts |= (uint32_t)(after[i] != device->foreign[i]) << i;
	memcpy(device->foreign, before, sizeof(before));
	device->sampled_ns = now_ns;

	for_each_group(group, device) {
		if (s->request->replay && !group->on)
			tally_clear(group, INTERVAL, circumstances.elapsed_ns);
		else
			tally_group(group, &readings[group - device->plan.groups],
				    s->request->replay || group->passes == all, &circumstances);
	}
	free(readings);

	/* The pass that is on begins the next round. Early samples must not hold it there. */
	if (device->turns >= device->plan.nr_passes) {
		device->turns = 1;
		begin_turn(device);
	}
}

static void close_device(struct device *device)
{
	close_groups(device);
	plan_free(&device->plan);
	amdgpu_perf_health_close(device->health);
	amdgpu_perf_gpu_close(device->source.gpu);
	free(device);
}

/* All GPUs */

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
	device = allocated(calloc(1, sizeof(*device)));
	device->source = (struct source){ gpu, number, .present = true };
	open_health(device);
	if (replan(s, device, lenient)) {
		close_device(device);
		return NULL;
	}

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
		close_device(device);
	free(c->sources);
	free(c);
}

void collector_start(struct collector *c)
{
	struct session *s = (struct session *)c;
	struct device *device;

	s->runs++;
	for_each_device(device, c)
		start_device(s, device);
	c->time_ns = monotonic_ns();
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
		sample_device(s, device);

	for_each_device(device, c) {
		set_values(c, device);
		if (device->source.present &&
		    plan_outdated(&device->plan, s->request, device->source.gpu) &&
		    !replan(s, device, true))
			start_device(s, device);
	}
	/* What a late GPU lacks must not end the counting on the others. */
	count = amdgpu_perf_gpu_count();
	for (int number = 0; number < count; number++) {
		device = is_chosen(s->request, number) && !is_attached(c, number) ?
			 attach(s, number, true) : NULL;
		if (device)
			start_device(s, device);
	}
}

void collector_stop(struct collector *c)
{
	struct device *device;

	for_each_device(device, c) {
		enter_pass(device, MAX_PASSES);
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
		clear_device(c, device);
}
