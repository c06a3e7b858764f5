/* SPDX-License-Identifier: MIT */
/*
 * For tests that call perf_event_open() as an application would, with none of
 * the product's headers.
 */
#ifndef GUEST_OPEN_H
#define GUEST_OPEN_H

#include <errno.h>
#include <inttypes.h>
#include <linux/perf_event.h>
#include <sched.h>
#include <stdbool.h>
#include <stdlib.h>
#include <sys/ioctl.h>
#include <sys/syscall.h>
#include <sys/wait.h>
#include <time.h>
#include <unistd.h>

#include "model.h"

#define ARRAY_SIZE(a)	(sizeof(a) / sizeof((a)[0]))

#define PMUS		"/sys/bus/event_source/devices/"
#define CHANNELS	16ULL
#define ENGINES		4ULL
#define TCC(selector)	(0x0b0000 | (selector))
#define TCC_HIT		TCC(20)
#define TCC_MISS	TCC(22)
#define SQ_WAVES	0x060004
#define STAGE_PS	(1ULL << 56)
#define STAGE_CS	(1ULL << 62)
#define ON_CPU		.config2 = 1
#define MS		1000000ULL

#define CHECK(a, op, b) do {							\
	uint64_t a_ = (a), b_ = (b);						\
	if (!(a_ op b_))							\
		errx(1, "line %d: %s %s %s, but they are %" PRIu64 " and %" PRIu64,	\
		     __LINE__, #a, #op, #b, a_, b_);				\
} while (0)

static inline int must(long result, int line, const char *call)
{
	if (result < 0)
		err(1, "line %d: %s", line, call);
	return (int)result;
}

#define MUST(call)	must(call, __LINE__, #call)

static inline uint64_t number_in(const char *path)
{
	int fd = MUST(open(path, O_RDONLY));
	char text[32] = "";

	MUST(read(fd, text, sizeof(text) - 1));
	close(fd);
	return strtoull(text, NULL, 0);
}

static inline void put_number(const char *path, int64_t number)
{
	int fd = MUST(open(path, O_WRONLY));

	MUST(dprintf(fd, "%" PRId64, number));
	close(fd);
}

#define HEALTH(name)	number_in(PMUS "amdgpu0/health/" name)

#define TIMES		(PERF_FORMAT_TOTAL_TIME_ENABLED | PERF_FORMAT_TOTAL_TIME_RUNNING)

/* A read with TIMES, and one with PERF_FORMAT_GROUP too. */
struct reading {
	uint64_t count, enabled, running;
};

struct group_reading {
	uint64_t members, enabled, running, counts[20];
};

/* Where an event counts. */
struct target {
	int pid, cpu;
};

#define DEVICE		((struct target){ -1, 0 })
#define SELF		((struct target){ 0, -1 })
#define ALONE		(-1)

static inline uint64_t pmu_number(const char *pmu, const char *file)
{
	char path[128];

	snprintf(path, sizeof(path), PMUS "%s/%s", pmu, file);
	return number_in(path);
}

static inline int try_open(const char *pmu, struct target target, int leader,
			   struct perf_event_attr attr)
{
	attr.type = pmu_number(pmu, "type");
	attr.size = sizeof(attr);
	attr.read_format = attr.read_format ?: TIMES;
	return (int)syscall(SYS_perf_event_open, &attr, target.pid, target.cpu, leader, 0);
}

#define TRY_ON(pmu, target, leader, event, ...) \
	try_open(pmu, target, leader, (struct perf_event_attr){ .config = (event), __VA_ARGS__ })
#define OPEN_ON(...)		MUST(TRY_ON(__VA_ARGS__))
#define OPEN(target, ...)	OPEN_ON("amdgpu0", target, ALONE, __VA_ARGS__)
#define JOIN(target, ...)	OPEN_ON("amdgpu0", target, __VA_ARGS__)
#define LEAD(target, event, ...) \
	OPEN(target, event, .read_format = TIMES | PERF_FORMAT_GROUP, .disabled = 1, __VA_ARGS__)

static inline int error_of(int fd)
{
	return fd < 0 ? errno : 0;
}

static inline void enable(int fd)
{
	MUST(ioctl(fd, PERF_EVENT_IOC_ENABLE, 0));
}

static inline void disable(int fd)
{
	MUST(ioctl(fd, PERF_EVENT_IOC_DISABLE, 0));
}

static inline struct reading reading_of(int fd)
{
	struct reading reading;

	CHECK(MUST(read(fd, &reading, sizeof(reading))), ==, sizeof(reading));
	return reading;
}

static inline struct group_reading group_of(int fd)
{
	struct group_reading reading;

	CHECK(MUST(read(fd, &reading, sizeof(reading))), >, 0);
	return reading;
}

static inline uint64_t count_of(int fd)
{
	return reading_of(fd).count;
}

static inline void add_hits(unsigned int each_channel)
{
	gpusim("add TCC 20 %u", each_channel);
}

/* The number after @name in what gpusim has printed. */
static inline uint64_t field(const char *text, const char *name)
{
	return strtoull(strstr(text, name) + strlen(name), NULL, 10);
}

/* One line of "gpusim stats". */
static inline uint64_t accesses(const char *kind)
{
	return field(gpusim("stats"), kind);
}

static inline void move_to(int cpu)
{
	cpu_set_t cpus;

	CPU_ZERO(&cpus);
	CPU_SET(cpu, &cpus);
	MUST(sched_setaffinity(0, sizeof(cpus), &cpus));
}

static inline uint64_t now_ms(void)
{
	struct timespec now;

	clock_gettime(CLOCK_MONOTONIC, &now);
	return now.tv_sec * 1000ULL + now.tv_nsec / 1000000;
}

/* Spin until something is so: how soon depends on the machine. */
#define AWAIT(condition) do {							\
	uint64_t deadline_ = now_ms() + 120000;					\
	while (!(condition))							\
		if (now_ms() > deadline_)					\
			errx(1, "line %d: never %s", __LINE__, #condition);	\
} while (0)

/* Run a statement in a child, which must succeed. */
#define IN_CHILD(statement) do {						\
	int status_;								\
	if (!MUST(fork())) {							\
		statement;							\
		_exit(0);							\
	}									\
	MUST(wait(&status_));							\
	CHECK(status_, ==, 0);							\
} while (0)

#endif
