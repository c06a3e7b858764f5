// SPDX-License-Identifier: MIT
/* The rest of perf_event_open()'s interface: ioctls, formats, CPUs, privilege, odd readers. */
#include <linux/bpf.h>
#include <linux/capability.h>
#include <linux/hw_breakpoint.h>
#include <sys/prctl.h>
#include <sys/resource.h>

#include "app.h"

static void check_ioctls(struct target target)
{
	int leader = LEAD(target, TCC_HIT), sibling = JOIN(target, leader, TCC_HIT, .config1 = 1);

	add_hits(1);
	enable(leader);
	add_hits(10);
	disable(sibling);
	add_hits(100);
	enable(sibling);
	add_hits(1000);
	CHECK(group_of(leader).counts[0], ==, CHANNELS * 1110);
	CHECK(count_of(sibling), ==, 1010);

	add_hits(1);
	MUST(ioctl(sibling, PERF_EVENT_IOC_RESET, 0));
	add_hits(2);
	CHECK(group_of(leader).counts[0], ==, CHANNELS * 1113);
	CHECK(count_of(sibling), ==, 2);

	add_hits(1);
	MUST(ioctl(leader, PERF_EVENT_IOC_RESET, PERF_IOC_FLAG_GROUP));
	add_hits(5);
	MUST(ioctl(sibling, PERF_EVENT_IOC_DISABLE, PERF_IOC_FLAG_GROUP));
	add_hits(100);
	CHECK(group_of(leader).counts[0], ==, CHANNELS * 5);
	CHECK(count_of(sibling), ==, 5);
}

CASE(enable_disable_and_reset)
{
	check_ioctls(DEVICE);
	check_ioctls(SELF);
}

/* The layouts are those of perf_event_open(2). */
static void check_format(struct target target, uint64_t format)
{
	bool group = format & PERF_FORMAT_GROUP;
	uint64_t words[16], *word = words, id;
	int fds[2];
	long size;

	/* Not OPEN(), which takes a format of 0 to mean its default. */
	fds[0] = MUST(syscall(SYS_perf_event_open, &(struct perf_event_attr){
		.type = number_in(PMUS "amdgpu0/type"), .size = sizeof(struct perf_event_attr),
		.config = TCC_HIT, .config1 = 1, .read_format = format,
	}, target.pid, target.cpu, ALONE, 0));
	fds[1] = JOIN(target, fds[0], TCC_HIT, .config1 = 3);
	add_hits(7);
	/* perf's clock stands still while an emulated tick is late. */
	AWAIT((size = MUST(read(fds[0], words, sizeof(words))), !(format & TIMES) || words[1]));

	CHECK(*word++, ==, group ? 2 : 7);
	if (format & PERF_FORMAT_TOTAL_TIME_ENABLED)
		CHECK(*word++, >, 0);
	if (format & PERF_FORMAT_TOTAL_TIME_RUNNING)
		CHECK(*word++, >, 0);
	if ((format & TIMES) == TIMES)
		CHECK(words[1], ==, words[2]);
	for (uint64_t i = 0; i <= group; i++) {
		MUST(ioctl(fds[i], PERF_EVENT_IOC_ID, &id));
		if (group)
			CHECK(*word++, ==, 7 * (i + 1));
		if (format & PERF_FORMAT_ID)
			CHECK(*word++, ==, id);
		if (format & PERF_FORMAT_LOST)
			CHECK(*word++, ==, 0);
	}
	CHECK(size, ==, 8 * (word - words));
	close(fds[1]);
	close(fds[0]);
}

CASE(every_read_format)
{
	OPEN(DEVICE, TCC_HIT, .disabled = 1);
	for (uint64_t format = 0; format < 2ULL * PERF_FORMAT_LOST; format++) {
		check_format(DEVICE, format);
		check_format(SELF, format);
	}
}

#define CPU1_ONLINE	"/sys/devices/system/cpu/cpu1/online"

/* x86 cannot do without CPU 0, so this starts with the module on CPU 1. */
CASE(events_outlive_the_cpumask_cpu)
{
	int leader, sibling, disabled, task;
	struct reading reading;

	move_to(0);
	CHECK(number_in(PMUS "amdgpu0/cpumask"), ==, 1);
	leader = OPEN(DEVICE, TCC_HIT);
	sibling = JOIN(DEVICE, leader, TCC_HIT, .config1 = 1);
	disabled = OPEN(DEVICE, TCC_HIT, .disabled = 1);
	task = OPEN(SELF, TCC_HIT);
	add_hits(1);

	put_number(CPU1_ONLINE, 0);
	CHECK(number_in(PMUS "amdgpu0/cpumask"), ==, 0);
	CHECK(HEALTH("interruptions"), ==, 1);
	add_hits(10);
	CHECK(count_of(leader), ==, CHANNELS * 11);
	CHECK(count_of(sibling), ==, 11);
	CHECK(count_of(task), ==, CHANNELS * 11);
	CHECK(count_of(disabled), ==, 0);
	/* Nothing was counted while the events were being moved. */
	reading = reading_of(leader);
	CHECK(reading.running, <, reading.enabled);

	enable(disabled);
	add_hits(100);
	CHECK(count_of(disabled), ==, CHANNELS * 100);
}

CASE(an_event_opened_on_another_cpu_moves)
{
	int fd = OPEN(((struct target){ -1, 1 }), TCC_HIT);

	/* The core refuses a sibling on any CPU but its leader's. */
	OPEN_ON("software", DEVICE, fd, PERF_COUNT_SW_DUMMY);
	put_number(CPU1_ONLINE, 0);
	add_hits(1);
	CHECK(count_of(fd), ==, CHANNELS);
}

#define PARANOID	"/proc/sys/kernel/perf_event_paranoid"

static void become_user(int capability)
{
	struct __user_cap_header_struct header = { _LINUX_CAPABILITY_VERSION_3 };
	struct __user_cap_data_struct sets[2] = {};

	if (capability >= 0) {
		sets[capability / 32].effective = 1U << capability % 32;
		sets[capability / 32].permitted = 1U << capability % 32;
	}
	MUST(prctl(PR_SET_KEEPCAPS, 1));
	MUST(setuid(1000));
	MUST(syscall(SYS_capset, &header, sets));
}

static void expect_access(struct target target, bool granted)
{
	uint64_t before = accesses("reads") + accesses("writes");
	int fd = TRY_ON("amdgpu0", target, ALONE, TCC_HIT);

	CHECK(error_of(fd), ==, granted ? 0 : EACCES);
	if (!granted)
		CHECK(accesses("reads") + accesses("writes"), ==, before);
	add_hits(1);
	if (granted)
		CHECK(count_of(fd), ==, CHANNELS);
	close(fd);
}

CASE(who_may_open_an_event)
{
	static const struct {
		int paranoia, capability;
		bool device, task;
	} rules[] = {
		{ 3, CAP_SYS_ADMIN, true, true },
		{ 3, CAP_PERFMON, false, false },
		{ 2, CAP_PERFMON, true, true },
		{ 2, -1, false, false },
		{ 1, -1, false, false },
		{ 0, -1, true, false },
	};

	for (size_t i = 0; i < ARRAY_SIZE(rules); i++) {
		put_number(PARANOID, rules[i].paranoia);
		IN_CHILD(({
			become_user(rules[i].capability);
			expect_access(DEVICE, rules[i].device);
			expect_access(SELF, rules[i].task);
		}));
	}
}

#define SAMPLING	.sample_period = 1, .sample_type = PERF_SAMPLE_READ, \
			.read_format = PERF_FORMAT_GROUP

/* What the last sample of a group of two gives for the second. */
static uint64_t last_sample(const volatile struct perf_event_mmap_page *ring)
{
	uint64_t head = ring->data_head;

	CHECK(head, >, 0);
	return *(const volatile uint64_t *)((const volatile char *)ring + ring->data_offset +
					    (head - 8) % ring->data_size);
}

static const struct perf_event_mmap_page *map_ring(int fd)
{
	void *ring = mmap(NULL, 17 * 4096UL, PROT_READ | PROT_WRITE, MAP_SHARED, fd, 0);

	if (ring == MAP_FAILED)
		err(1, "mmap");
	return ring;
}

/* On a slow machine, a short sleep can be over before it has begun. */
static void leave_the_cpu(void)
{
	struct rusage before, now;

	MUST(getrusage(RUSAGE_SELF, &before));
	AWAIT(!usleep(20000) && !getrusage(RUSAGE_SELF, &now) && now.ru_nvcsw > before.ru_nvcsw);
}

CASE(a_software_leader_samples_the_gpu_from_any_cpu)
{
	const struct target targets[] = { DEVICE, { -1, 1 }, SELF };

	for (size_t i = 0; i < ARRAY_SIZE(targets); i++) {
		int leader = OPEN_ON("software", targets[i], ALONE, PERF_COUNT_SW_CONTEXT_SWITCHES,
				     SAMPLING, .disabled = 1);
		const struct perf_event_mmap_page *ring = map_ring(leader);

		move_to(targets[i].cpu == 1);
		JOIN(targets[i], leader, TCC_HIT, .config1 = 1);
		enable(leader);
		add_hits(5);
		leave_the_cpu();
		disable(leader);
		CHECK(last_sample(ring), ==, 5);
	}
}

/* A watchpoint that the kernel trips is taken as an NMI. */
CASE(a_read_from_nmi_has_the_last_count_and_shows)
{
	static struct timespec watched;
	int leader = OPEN_ON("breakpoint", DEVICE, ALONE, 0, SAMPLING, .disabled = 1,
			     .bp_type = HW_BREAKPOINT_W, .bp_addr = (uintptr_t)&watched,
			     .bp_len = HW_BREAKPOINT_LEN_8);
	const struct perf_event_mmap_page *ring = map_ring(leader);
	int fd = JOIN(DEVICE, leader, TCC_HIT);
	uint64_t missed = HEALTH("missed_callbacks");

	move_to(0);
	enable(leader);
	add_hits(1);
	CHECK(count_of(fd), ==, CHANNELS);
	add_hits(10);
	MUST(syscall(SYS_clock_gettime, CLOCK_MONOTONIC, &watched));
	CHECK(last_sample(ring), ==, CHANNELS);
	CHECK(HEALTH("missed_callbacks"), >, missed);
	CHECK(count_of(fd), ==, CHANNELS * 11);
}

#define BPF(command, ...) \
	MUST(syscall(SYS_bpf, command, &(union bpf_attr){ __VA_ARGS__ }, sizeof(union bpf_attr)))

static const uint32_t zero;

/* At each call of @function, read @fd into the returned map. */
static int read_from_bpf(int fd, const char *function)
{
	int events = BPF(BPF_MAP_CREATE, .map_type = BPF_MAP_TYPE_PERF_EVENT_ARRAY, .key_size = 4,
			 .value_size = 4, .max_entries = 1);
	int result = BPF(BPF_MAP_CREATE, .map_type = BPF_MAP_TYPE_ARRAY, .key_size = 4,
			 .value_size = 8, .max_entries = 1);
	const struct bpf_insn program[] = {
		{ BPF_LD | BPF_DW, BPF_REG_1, BPF_PSEUDO_MAP_FD, 0, events }, {},
		{ BPF_ALU64 | BPF_MOV, BPF_REG_2 },
		{ BPF_JMP | BPF_CALL, .imm = BPF_FUNC_perf_event_read },
		{ BPF_LD | BPF_DW, BPF_REG_1, BPF_PSEUDO_MAP_VALUE, 0, result }, {},
		{ BPF_STX | BPF_MEM | BPF_DW, BPF_REG_1, BPF_REG_0 },
		{ BPF_ALU64 | BPF_MOV, BPF_REG_0 },
		{ BPF_JMP | BPF_EXIT },
	};

	BPF(BPF_MAP_UPDATE_ELEM, .map_fd = events, .key = (uintptr_t)&zero, .value = (uintptr_t)&fd);
	MUST(ioctl(OPEN_ON("kprobe", DEVICE, ALONE, 0, .kprobe_func = (uintptr_t)function),
		   PERF_EVENT_IOC_SET_BPF,
		   BPF(BPF_PROG_LOAD, .prog_type = BPF_PROG_TYPE_KPROBE, .license = (uintptr_t)"GPL",
		       .insn_cnt = ARRAY_SIZE(program), .insns = (uintptr_t)program)));
	return result;
}

static uint64_t result_in(int map)
{
	uint64_t value = 0;

	BPF(BPF_MAP_LOOKUP_ELEM, .map_fd = map, .key = (uintptr_t)&zero, .value = (uintptr_t)&value);
	return value;
}

CASE(bpf_reads_exactly_or_from_inside_a_sweep_without_deadlock)
{
	int fd = OPEN(DEVICE, TCC_HIT), map = read_from_bpf(fd, "__x64_sys_getppid");
	uint64_t missed = HEALTH("missed_callbacks");

	move_to(0);
	add_hits(1);
	getppid();
	CHECK(result_in(map), ==, CHANNELS);
	CHECK(HEALTH("missed_callbacks"), ==, missed);

	map = read_from_bpf(fd, "gpmu_device_read");
	add_hits(10);
	CHECK(count_of(fd), ==, CHANNELS * 11);
	CHECK(result_in(map), ==, CHANNELS);
	CHECK(HEALTH("missed_callbacks"), >, missed);
}
