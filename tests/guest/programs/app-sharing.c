// SPDX-License-Identifier: MIT
/* Many events on one GPU: shared counters, multiplexing, and pinned events. */
#include <sys/resource.h>

#include "app.h"

CASE(sixteen_channels_use_one_counter)
{
	int fds[CHANNELS + 3];

	for (unsigned int i = 0; i < ARRAY_SIZE(fds); i++)
		fds[i] = i < CHANNELS ? OPEN(DEVICE, TCC_HIT, .config1 = 1 << i, .pinned = 1) :
					OPEN(DEVICE, TCC(i), .pinned = 1);
	for (unsigned int i = 0; i < CHANNELS; i++)
		gpusim("add TCC 20 %u --instance %u", 100 + i, i);
	for (unsigned int i = 0; i < ARRAY_SIZE(fds); i++)
		CHECK(count_of(fds[i]), ==, i < CHANNELS ? 100 + i : 0);
}

/* SQ_LEVEL_WAVES_CU stands for level-cycles in the model, which only an accumulator sums. */
CASE(a_level_event_takes_an_accumulator_with_it)
{
	int leader = LEAD(DEVICE, SQ_WAVES), level = JOIN(DEVICE, leader, 0x060000 | 12);
	int lone_accumulator = JOIN(DEVICE, leader, 0x060000 | 157);

	for (int selector = 26; selector < 29; selector++)
		JOIN(DEVICE, leader, 0x060000 | selector);
	CHECK(error_of(TRY_ON("amdgpu0", DEVICE, leader, 0x060000 | 29)), ==, EINVAL);
	enable(leader);
	gpusim("add SQ 12 1000 + add SQ 4 7");
	CHECK(count_of(level), ==, ENGINES * 1000);
	CHECK(count_of(lone_accumulator), ==, 0);
	CHECK(group_of(leader).counts[0], ==, ENGINES * 7);
}

/* A hit every nanosecond, in one channel. */
CASE(reprogramming_loses_no_more_than_the_blind_time)
{
	int fd = OPEN(DEVICE, TCC_HIT);
	uint64_t blind = HEALTH("blind_ns"), reprograms = HEALTH("reprograms");
	uint64_t before = strtoull(gpusim("total TCC 20"), NULL, 10), lost;

	gpusim("rate TCC 20 1000000000 --instance 0");
	for (int selector = 1; selector <= 10; selector++)
		close(OPEN(DEVICE, TCC(selector)));
	gpusim("rate off");

	lost = strtoull(gpusim("total TCC 20"), NULL, 10) - before - count_of(fd);
	blind = HEALTH("blind_ns") - blind;
	printf("lost %" PRIu64 " ns of work in %" PRIu64 " blind\n", lost, blind);
	CHECK(HEALTH("reprograms") - reprograms, ==, 10);
	CHECK(lost, >, 0);
	CHECK(lost, <=, blind);
}

#define MUX_INTERVAL	PMUS "amdgpu0/perf_event_mux_interval_ms"

/*
 * A register access takes thirty times as long here as over PCIe, or far more on
 * a busy host, and so does the blind time of a rotation. Stretch the interval to
 * make up for it, and form groups of five so that a few rotations reach them all.
 */
CASE(forty_events_scale_to_the_truth)
{
	static const struct {
		const char *name;
		uint64_t config, config1;
		unsigned int units;
	} blocks[] = {
		{ "TCC", 0x0b0000, 1, 1 }, { "SQ", 0x01060000, 0, 1 }, { "GDS", 0x0f0000, 0, 1 },
		{ "TCA", 0x0c0000, 0, 2 }, { "SPI", 0x02050000, 0, 1 },
	};
	static const unsigned int selectors[] = { 2, 3, 4, 15, 16, 20, 22, 26 };
	double worst = 0;
	int fds[40];

	put_number(MUX_INTERVAL, 3000);
	for (unsigned int i = 0; i < 40; i++) {
		gpusim("rate %s %u %u", blocks[i % 5].name, selectors[i / 5], 1000000 * (i + 1));
		fds[i] = JOIN(DEVICE, i % 5 ? fds[i - i % 5] : ALONE,
			      blocks[i % 5].config | selectors[i / 5],
			      .config1 = blocks[i % 5].config1, .disabled = !(i % 5));
	}
	for (unsigned int i = 0; i < 40; i += 5)
		enable(fds[i]);
	for (unsigned int i = 0; i < 40; i++)
		AWAIT(reading_of(fds[i]).running > 2800 * MS || usleep(200000));

	for (unsigned int i = 0; i < 40; i++) {
		struct reading r = reading_of(fds[i]);
		double truth = (double)r.enabled / 1000 * (i + 1) * blocks[i % 5].units;
		double error = (double)r.count * (double)r.enabled / (double)r.running / truth - 1;

		CHECK(r.running, <, r.enabled);
		if (error * error > worst * worst)
			worst = error;
	}
	printf("worst error %+.2f%%\n", 100 * worst);
	CHECK(worst > -0.05 && worst < 0.05, ==, true);
}

CASE(a_hit_rate_stays_within_bounds_on_a_bursty_load)
{
	int leader = LEAD(DEVICE, TCC(3), .config1 = 1);
	struct group_reading last = {}, now;
	unsigned int counted = 0, missed = 0, seed = 1;

	JOIN(DEVICE, leader, TCC_HIT, .config1 = 1);
	JOIN(DEVICE, leader, TCC_MISS, .config1 = 1);
	OPEN(DEVICE, TCC(1), .config1 = 1);
	OPEN(DEVICE, TCC(2), .config1 = 1);
	enable(leader);

	for (uint64_t end = now_ms() + 120000; counted < 20 || missed < 20; last = now) {
		unsigned int hits = 1U << rand_r(&seed) % 20, misses = 1U << rand_r(&seed) % 20;

		CHECK(now_ms(), <, end);
		gpusim("add TCC 3 %u + add TCC 20 %u + add TCC 22 %u", hits + misses, hits, misses);
		usleep(rand_r(&seed) % 10000);
		now = group_of(leader);
		CHECK(now.counts[1] + now.counts[2], ==, now.counts[0]);
		counted += now.counts[0] != last.counts[0];
		missed += now.counts[0] == last.counts[0];
	}
	CHECK(last.running, <, last.enabled);
}

CASE(a_rotation_reprograms_once)
{
	uint64_t start, reprograms, interval = number_in(MUX_INTERVAL);
	int leaders[2];

	for (int i = 0; i < 8; i++) {
		if (i % 4)
			JOIN(DEVICE, leaders[i / 4], TCC(i), .config1 = 1);
		else
			leaders[i / 4] = LEAD(DEVICE, TCC(i), .config1 = 1);
	}
	enable(leaders[0]);
	enable(leaders[1]);

	start = now_ms();
	reprograms = HEALTH("reprograms");
	AWAIT(HEALTH("reprograms") >= reprograms + 10 || usleep(50000));
	reprograms = HEALTH("reprograms") - reprograms;
	CHECK(reprograms, <=, (now_ms() - start) / interval + 2);
}

/* The loser keeps the rotation timer going, and takes an idle counter at each try. */
CASE(a_rotation_that_changes_nothing_touches_no_select)
{
	int leader = LEAD(DEVICE, TCC(4)), pinned[3], flexible;
	uint64_t selects;

	for (int i = 0; i < 3; i++)
		pinned[i] = OPEN(DEVICE, TCC(1 + i), .pinned = 1);
	flexible = OPEN(DEVICE, TCC_HIT);
	JOIN(DEVICE, leader, TCC(5));
	enable(leader);

	selects = accesses("select_writes");
	AWAIT(group_of(leader).enabled > 300 * MS || usleep(50000));
	AWAIT((add_hits(1), count_of(flexible) > 0));
	CHECK(accesses("select_writes"), ==, selects);
	CHECK(group_of(leader).running, ==, 0);
	for (int i = 0; i < 3; i++) {
		struct reading r = reading_of(pinned[i]);

		CHECK(r.running, ==, r.enabled);
	}
}

CASE(a_pinned_event_gets_a_counter_or_reads_as_end_of_file)
{
	struct reading r;
	int fds[5], flexible = OPEN(DEVICE, TCC(9));

	for (int i = 0; i < 5; i++)
		fds[i] = OPEN(DEVICE, TCC(16 + i), .pinned = 1);
	gpusim("add TCC 9 1 + add TCC 19 1");
	CHECK(count_of(flexible), ==, 0);
	CHECK(count_of(fds[3]), ==, CHANNELS);
	CHECK(read(fds[4], &r, sizeof(r)), ==, 0);
	CHECK(read(OPEN(SELF, TCC_HIT, .pinned = 1), &r, sizeof(r)), ==, 0);

	close(fds[0]);
	enable(fds[4]);
	add_hits(1);
	CHECK(count_of(fds[4]), ==, CHANNELS);
}

static void expect_no_time(int fd)
{
	AWAIT(reading_of(fd).enabled > 100 * MS);
	CHECK(reading_of(fd).running, ==, 0);
}

/* The other events are on another CPU and another PMU, where the core sees no conflict. */
CASE(an_exclusive_group_has_the_gpu_to_itself)
{
	int leader = LEAD(DEVICE, TCC_MISS, .exclusive = 1), other;

	move_to(1);
	JOIN(DEVICE, leader, TCC_HIT);
	enable(leader);
	other = OPEN(SELF, SQ_WAVES);
	expect_no_time(other);
	add_hits(1);
	CHECK(group_of(leader).counts[1], ==, CHANNELS);

	disable(leader);
	AWAIT(reading_of(other).running > 0);
	close(other);
	OPEN(DEVICE, SQ_WAVES);
	expect_no_time(OPEN(SELF, TCC_HIT, .exclusive = 1));
}

/* TCP is windowed by the filter, so a count of it under a filter would be short. */
CASE(a_filter_changes_no_other_count)
{
	int tcp = OPEN(DEVICE, 0x010a001e, .config1 = 1), all = OPEN(DEVICE, SQ_WAVES);
	int pixel = OPEN(DEVICE, SQ_WAVES | STAGE_PS), compute = OPEN(DEVICE, SQ_WAVES | STAGE_CS);
	const struct {
		int fd;
		uint64_t step;
	} users[] = { { tcp, 1001 }, { all, 1001 }, { pixel, 1 }, { compute, 1000 } };
	unsigned int done = 0;

	for (uint64_t end = now_ms() + 120000; done != 15; usleep(3000)) {
		CHECK(now_ms(), <, end);
		for (unsigned int i = 0; i < ARRAY_SIZE(users); i++) {
			uint64_t before = count_of(users[i].fd), change;

			gpusim("add TCP 30 1 --stage ps + add TCP 30 1000 --stage cs + %s + %s",
			       "add SQ 4 1 --se 0 --stage ps", "add SQ 4 1000 --se 0 --stage cs");
			change = count_of(users[i].fd) - before;
			CHECK(change, ==, change ? users[i].step : 0);
			done |= (count_of(users[i].fd) >= 10 * users[i].step) << i;
		}
	}
	for (unsigned int i = 0; i < ARRAY_SIZE(users); i++) {
		struct reading r = reading_of(users[i].fd);

		CHECK(r.running, <, r.enabled);
	}
}

static uint64_t slab_bytes(void)
{
	int fd = MUST(open("/proc/meminfo", O_RDONLY));
	char text[4096] = "";

	MUST(read(fd, text, sizeof(text) - 1));
	close(fd);
	return 1024 * strtoull(strstr(text, "SUnreclaim:") + strlen("SUnreclaim:"), NULL, 10);
}

/* The core re-adds all events at each enable, so they come in groups of @size. */
static void count_on_a_thousand(int size)
{
	struct perf_event_attr attr = {
		.type = number_in(PMUS "amdgpu0/type"), .size = sizeof(attr), .config = TCC_HIT,
		.read_format = TIMES,
	};
	uint64_t slab[3];
	int fds[1000];

	MUST(setrlimit(RLIMIT_NOFILE, &(struct rlimit){ 2000, 2000 }));
	move_to(0);
	slab[0] = slab_bytes();
	for (int i = 0; i < 1000; i++) {
		attr.config1 = 1 << i % CHANNELS;
		attr.disabled = !(i % size);
		fds[i] = MUST(syscall(SYS_perf_event_open, &attr, -1, 0,
					   i % size ? fds[i - i % size] : -1, 0));
		if (i % 500 == 499)
			slab[1 + i / 500] = slab_bytes();
	}
	for (int i = 0; i < 1000; i += size)
		enable(fds[i]);
	for (unsigned int i = 0; i < CHANNELS; i++)
		gpusim("add TCC 20 %u --instance %u", 100 + i, i);
	for (int i = 0; i < 1000; i++)
		CHECK(count_of(fds[i]), ==, 100 + i % CHANNELS);

	/* With the core's share, under 2 KiB but for KASAN. Slabs may also shrink meanwhile. */
	printf("%" PRId64 " bytes an event, then %" PRId64 "\n",
	       (int64_t)(slab[1] - slab[0]) / 500, (int64_t)(slab[2] - slab[1]) / 500);
	CHECK(slab[1], <, slab[0] + 500 * 8000ULL);
	CHECK(slab[2], <, slab[1] + 500 * 8000ULL);
}

CASE(a_thousand_events_one_by_one)
{
	count_on_a_thousand(1);
}

CASE(a_thousand_events_in_groups)
{
	count_on_a_thousand(50);
}
