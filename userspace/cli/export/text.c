// SPDX-License-Identifier: MIT
#include <inttypes.h>
#include <math.h>

#include "export/text.h"

#define PREFIX		"amdgpu_perf_"
#define BLIND_NS	"blind_ns"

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

/* The caller closes the brace. */
static void begin_sample(const char *family, const struct aperf_device *device, FILE *out)
{
	fprintf(out, PREFIX "%s{gpu=\"%u\"", family, device->gpu->number);
	print_label("pci_address", device->gpu->pci_address, out);
	print_label("chip", device->gpu->chip->name, out);
}

static void begin_row(const char *family, const struct aperf_device *device,
		      const struct aperf_row *row, FILE *out)
{
	int stage = row_number(row, APERF_AXIS_STAGE);

	begin_sample(family, device, out);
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

/* Prometheus refuses a series twice, as from a metric that is also in a set. */
static bool is_repeat(const struct aperf_device *device, const struct aperf_row *row)
{
	for (const struct aperf_row *other = device->plan.rows; other->item != row->item; other++)
		if (other->metric == row->metric && !strcmp(other->name, row->name))
			return true;
	return false;
}

static void print_event(const char *family, const struct aperf_device *device,
			const struct aperf_row *row, FILE *out)
{
	/* Of a total that stands still, rate() would make a 0. */
	if (row->metric || device->paused || *device->refusal)
		return;
	begin_row(family, device, row, out);
	fprintf(out, "} %" PRIu64 "\n", row->values[TOTAL].count);
}

static void print_metric(const char *family, const struct aperf_device *device,
			 const struct aperf_row *row, FILE *out)
{
	if (!row->metric || !isfinite(row->values[INTERVAL].value))
		return;
	begin_row(family, device, row, out);
	print_label("unit", row->unit, out);
	fprintf(out, "} %.15g\n", row->values[INTERVAL].value);
}

static void print_share(const char *family, const struct aperf_device *device,
			const struct aperf_row *row, FILE *out)
{
	begin_row(family, device, row, out);
	fprintf(out, "} %g\n", row->values[INTERVAL].share);
}

static void print_doubt(const char *family, const struct aperf_device *device,
			const struct aperf_row *row, FILE *out)
{
	begin_row(family, device, row, out);
	fprintf(out, "} %d\n", !!row->values[INTERVAL].doubts);
}

static void print_flag(const char *family, const struct aperf_device *device, bool flag, FILE *out)
{
	begin_sample(family, device, out);
	fprintf(out, "} %d\n", flag);
}

static void print_up(const char *family, const struct aperf_device *device, FILE *out)
{
	print_flag(family, device, device->present, out);
}

static void print_paused(const char *family, const struct aperf_device *device, FILE *out)
{
	print_flag(family, device, device->paused, out);
}

static void print_refused(const char *family, const struct aperf_device *device, FILE *out)
{
	print_flag(family, device, *device->refusal, out);
}

static void print_no_hold(const char *family, const struct aperf_device *device, FILE *out)
{
	print_flag(family, device, *device->doubts.hold_failure, out);
}

static void print_health(const char *family, const struct aperf_device *device, FILE *out)
{
	for_each(h, device->doubts.health, device->doubts.nr_health) {
		if (!strcmp(h->name, BLIND_NS))
			continue;
		begin_sample(family, device, out);
		print_label("cause", h->name, out);
		fprintf(out, "} %" PRIu64 "\n", h->value);
	}
}

static void print_blind(const char *family, const struct aperf_device *device, FILE *out)
{
	for_each(h, device->doubts.health, device->doubts.nr_health) {
		if (strcmp(h->name, BLIND_NS) != 0)
			continue;
		begin_sample(family, device, out);
		fprintf(out, "} %.9f\n", (double)h->value / NS_PER_S);
	}
}

static const struct family {
	const char *name, *type, *help;
	void (*of_gpu)(const char *family, const struct aperf_device *device, FILE *out);
	void (*of_row)(const char *family, const struct aperf_device *device,
		       const struct aperf_row *row, FILE *out);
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
				f->of_gpu(f->name, device, out);
			for_each_row(row, &device->plan)
				if (f->of_row && !is_repeat(device, row))
					f->of_row(f->name, device, row, out);
		}
	}
}
