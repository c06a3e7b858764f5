// SPDX-License-Identifier: MIT
#include <inttypes.h>
#include <math.h>

#include "export/text.h"

#define PREFIX		"amdgpu_perf_"

struct sample {
	FILE *out;
	const char *family;
	const struct aperf_device *device;
	const struct aperf_row *row;	/* NULL for a sample of the whole GPU */
};

static void print_label(const char *name, const char *value, FILE *out)
{
	fprintf(out, ",%s=\"", name);
	for (; *value; value++) {
		if (strchr("\\\"\n", *value))
			fputc('\\', out);
		fputc(*value == '\n' ? 'n' : *value, out);
	}
	fputc('"', out);
}

static void print_row_labels(const struct aperf_row *row, FILE *out)
{
	int stage = row_number(row, APERF_AXIS_STAGE);

	fprintf(out, row->partition < 0 ? ",partition=\"all\"" : ",partition=\"%d\"", row->partition);
	/* Prometheus keeps "instance" for the exporter's address. */
	for (int axis = 0; axis < GPMU_NR_AXES; axis++)
		if (row_number(row, axis) >= 0)
			fprintf(out, ",%s%s=\"%d\"", axis == GPMU_AXIS_INSTANCE ? "block_" : "",
				aperf_axis_name(axis), row_number(row, axis));
	if (stage >= 0)
		print_label("stage", aperf_stage_name(stage), out);
	print_label(row->metric ? "metric" : "event", row->name, out);
}

/* Prints all but the value, with one more @label unless that is NULL. Returns the stream. */
static FILE *begin(const struct sample *s, const char *label, const char *value)
{
	fprintf(s->out, PREFIX "%s{gpu=\"%u\"", s->family, s->device->gpu->number);
	print_label("pci_address", s->device->gpu->pci_address, s->out);
	print_label("chip", s->device->gpu->chip->name, s->out);
	if (s->row)
		print_row_labels(s->row, s->out);
	if (label)
		print_label(label, value, s->out);
	fputs("} ", s->out);
	return s->out;
}

/* Prometheus refuses a series twice, as from a metric that is also in a set. */
static bool is_repeat(const struct aperf_device *device, const struct aperf_row *row)
{
	for (const struct aperf_row *other = device->plan.rows; other->item != row->item; other++)
		if (other->metric == row->metric && !strcmp(other->name, row->name))
			return true;
	return false;
}

static void print_event(const struct sample *s)
{
	/* Of a total that stands still, rate() would make a 0. */
	if (!s->row->metric && !s->device->paused && !*s->device->refusal)
		fprintf(begin(s, NULL, NULL), "%" PRIu64 "\n", s->row->values[TOTAL].count);
}

static void print_metric(const struct sample *s)
{
	if (s->row->metric && isfinite(s->row->values[INTERVAL].value))
		fprintf(begin(s, "unit", s->row->unit), "%.15g\n", s->row->values[INTERVAL].value);
}

static void print_share(const struct sample *s)
{
	fprintf(begin(s, NULL, NULL), "%g\n", s->row->values[INTERVAL].share);
}

#define DEFINE_FLAG(name, condition)					\
	static void print_##name(const struct sample *s)		\
	{								\
		fprintf(begin(s, NULL, NULL), "%d\n", !!(condition));	\
	}

DEFINE_FLAG(up, s->device->present)
DEFINE_FLAG(paused, s->device->paused)
DEFINE_FLAG(refused, *s->device->refusal)
DEFINE_FLAG(no_hold, *s->device->doubts.hold_failure)
DEFINE_FLAG(doubt, s->row->values[INTERVAL].doubts)

static void print_health(const struct sample *s)
{
	for_each(file, s->device->doubts.health, s->device->doubts.nr_health)
		if (file != s->device->rotation.blind_ns)
			fprintf(begin(s, "cause", file->name), "%" PRIu64 "\n", file->value);
}

static void print_blind(const struct sample *s)
{
	fprintf(begin(s, NULL, NULL), "%.9f\n", (double)s->device->rotation.blind_ns->value / NS_PER_S);
}

static const struct family {
	const char *name, *type, *help;
	void (*of_gpu)(const struct sample *s);
	void (*of_row)(const struct sample *s);
} families[] = {
	{ "gpu_up", "gauge", "Whether amdgpu is bound to the GPU.", print_up },
	{ "gpu_paused", "gauge", "Whether counting is paused on the GPU.", print_paused },
	{ "gpu_refused", "gauge", "Whether the GPU's self-test keeps the events from opening.",
	  print_refused },
	{ "gpu_no_hold", "gauge", "Whether the counting window cannot be held open.", print_no_hold },
	{ "events_total", "counter", "Hardware events, whichever process caused them.",
	  .of_row = print_event },
	{ "metric", "gauge", "A formula's value since the previous scrape.", .of_row = print_metric },
	{ "counted_ratio", "gauge", "The share of the time since the previous scrape that was counted.",
	  .of_row = print_share },
	{ "in_doubt", "gauge", "Whether what was counted since the previous scrape may be wrong.",
	  .of_row = print_doubt },
	{ "health_total", "counter", "What can make counts inexact, by cause.", print_health },
	{ "blind_seconds_total", "counter", "Time for which the counters were being restarted.",
	  print_blind },
};

void export_text(const struct aperf_collector *c, FILE *out)
{
	for_each(f, families, ARRAY_SIZE(families)) {
		fprintf(out, "# HELP " PREFIX "%s %s\n# TYPE " PREFIX "%s %s\n", f->name, f->help,
			f->name, f->type);
		for_each_device(device, c) {
			if (f->of_gpu)
				f->of_gpu(&(struct sample){ out, f->name, device });
			for_each_row(row, &device->plan)
				if (f->of_row && !is_repeat(device, row))
					f->of_row(&(struct sample){ out, f->name, device, row });
		}
	}
}
