// SPDX-License-Identifier: MIT
#include "common/measure.h"
#include "common/options.h"

static struct aperf_collector collector;

void finish_request(struct aperf_request *request, enum aperf_per per)
{
	if (!request->nr_items)
		must(aperf_request_add(request, per == PER_STAGE ? "waves" : "overview", true));
	for_each(item, request->items, request->nr_items)
		item->per = per;
	request->warn_of_hold = warnx;
}

static void close_collector(void)
{
	struct aperf_request *request = collector.request;

	aperf_collector_close(&collector);
	aperf_request_free(request);
}

struct aperf_collector *open_collector(struct aperf_request *request)
{
	request->warn_of_refusal = warnx;
	raise_file_limit();
	atexit(close_collector);
	must(aperf_collector_open(&collector, request));
	return &collector;
}

struct aperf_collector *open_measurement(struct aperf_request *request)
{
	struct aperf_collector *c = open_collector(request);
	bool split = request->items[0].per == PER_GPU;

	for_each_device(device, c) {
		uint64_t round_ns = device->plan.nr_passes * MIN_PASS_NS;

		if (request->interval_ns && request->interval_ns < round_ns)
			errx(EXIT_FAILURE,
			     "GPU %u needs %u passes for this, and so intervals of at least %llu ms",
			     device->gpu->number, device->plan.nr_passes, round_ns / NS_PER_MS);
		for_each_row(row, &device->plan)
			split |= *row->label != '\0';
	}
	if (!split)
		warnx("nothing here can be broken down by %s", per_name(request->items[0].per));
	return c;
}

/* Samples on a schedule that does not drift. */
void measure(struct aperf_collector *c, struct measurement *m)
{
	struct pollfd signals = { signals_open(), POLLIN };
	uint64_t deadline_ns;
	bool ended = false;

	child_prepare(&m->child, m->command);
	must(aperf_collector_start(c));
	deadline_ns = m->interval_ns ? c->clock.sampled_ns + m->interval_ns : NEVER;
	child_release(&m->child);

	while (!ended) {
		if (must(aperf_collector_wait(c, deadline_ns, &signals, 1))) {
			ended = child_ended(&m->child);
			if (!ended)
				continue;
		}
		must(aperf_collector_sample(c));
		if (m->sampled)
			m->sampled(c, m->data);
		/* After a delay, skip the deadlines that would leave less than half an interval. */
		while (m->interval_ns && deadline_ns < c->clock.sampled_ns + m->interval_ns / 2)
			deadline_ns += m->interval_ns;
	}
	must(aperf_collector_stop(c));
}
