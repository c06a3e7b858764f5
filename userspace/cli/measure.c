// SPDX-License-Identifier: MIT
/* Counts around a command, or until a signal, and samples on a schedule that does not drift. */
#include <err.h>
#include <stdlib.h>

#include "measure.h"
#include "selection.h"

struct collector *measure_open(const struct request *request)
{
	struct collector *c = collector_open(request);
	bool split = request->items[0].per == PER_GPU;

	for (size_t i = 0; i < c->nr_sources; i++) {
		const struct source *source = c->sources[i];
		uint64_t round_ns = source->nr_passes * MIN_TURN_NS;

		if (request->interval_ns && request->interval_ns < round_ns)
			errx(EXIT_FAILURE,
			     "GPU %u needs %u passes for this, and so intervals of at least %llu ms",
			     source->number, source->nr_passes, round_ns / NS_PER_MS);
		for (size_t j = 0; j < source->nr_rows; j++)
			split |= *source->rows[j].place.label != '\0';
	}
	if (!split)
		warnx("nothing here can be broken down by %s", per_name(request->items[0].per));
	return c;
}

void measure(struct collector *c, struct measurement *m)
{
	struct pollfd signals = { signals_open(), POLLIN };
	uint64_t deadline_ns;
	bool ended = false;

	child_prepare(&m->child, m->command);
	collector_start(c);
	deadline_ns = m->interval_ns ? c->time_ns + m->interval_ns : NEVER;
	child_release(&m->child);

	while (!ended) {
		if (collector_wait(c, deadline_ns, &signals, 1)) {
			ended = child_ended(&m->child, signals.fd);
			if (!ended)
				continue;
		}
		collector_sample(c);
		if (m->sampled)
			m->sampled(c, m->data);
		/* After a delay, no sliver of an interval to catch up with. */
		while (m->interval_ns && deadline_ns < c->time_ns + m->interval_ns / 2)
			deadline_ns += m->interval_ns;
	}
	collector_stop(c);
}
