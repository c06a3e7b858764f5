// SPDX-License-Identifier: MIT
/* The collector's values in Prometheus's text format. Users' names go only into labels. */
#include <inttypes.h>
#include <math.h>
#include <string.h>

#include "cli.h"
#include "export.h"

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
static void begin_sample(const char *family, const struct source *source, FILE *out)
{
	fprintf(out, PREFIX "%s{gpu=\"%u\"", family, source->number);
	print_label("pci_address", amdgpu_perf_gpu_pci_address(source->gpu), out);
	print_label("chip", amdgpu_perf_gpu_chip(source->gpu), out);
}

static void begin_row(const char *family, const struct source *source, const struct row *row,
		      FILE *out)
{
	const struct place *at = &row->place;
	struct place_axis axes[NR_PLACE_AXES];
	size_t nr_axes = place_axes(at, axes);

	begin_sample(family, source, out);
	if (at->partition < 0)
		print_label("partition", "all", out);
	/* Prometheus keeps "instance" for the exporter's address. */
	for (size_t i = 0; i < nr_axes; i++)
		fprintf(out, ",%s%s=\"%d\"", strcmp(axes[i].name, "instance") ? "" : "block_",
			axes[i].name, axes[i].number);
	if (at->stage)
		print_label("stage", at->stage, out);
	print_label(row->metric ? "metric" : "event", row->name, out);
}

/* Prometheus refuses a series twice, as from a metric that is also in a set. */
static bool is_repeat(const struct source *source, const struct row *row)
{
	for (const struct row *other = source->rows; other->item != row->item; other++)
		if (other->metric == row->metric && !strcmp(other->name, row->name))
			return true;
	return false;
}

static void print_event(const char *family, const struct source *source, const struct row *row,
			FILE *out)
{
	/* Of a total that stands still, rate() would make a 0. */
	if (row->metric || source->paused || source->refusal)
		return;
	begin_row(family, source, row, out);
	fprintf(out, "} %" PRIu64 "\n", row->total.count);
}

static void print_metric(const char *family, const struct source *source, const struct row *row,
			 FILE *out)
{
	if (!row->metric || !isfinite(row->interval.value))
		return;
	begin_row(family, source, row, out);
	print_label("unit", row->unit, out);
	fprintf(out, "} %.15g\n", row->interval.value);
}

static void print_share(const char *family, const struct source *source, const struct row *row,
			FILE *out)
{
	begin_row(family, source, row, out);
	fprintf(out, "} %g\n", row->interval.share);
}

static void print_doubt(const char *family, const struct source *source, const struct row *row,
			FILE *out)
{
	begin_row(family, source, row, out);
	fprintf(out, "} %d\n", !!row->interval.doubts);
}

static void print_flag(const char *family, const struct source *source, bool flag, FILE *out)
{
	begin_sample(family, source, out);
	fprintf(out, "} %d\n", flag);
}

static void print_up(const char *family, const struct source *source, FILE *out)
{
	print_flag(family, source, source->present, out);
}

static void print_paused(const char *family, const struct source *source, FILE *out)
{
	print_flag(family, source, source->paused, out);
}

static void print_refused(const char *family, const struct source *source, FILE *out)
{
	print_flag(family, source, source->refusal, out);
}

static void print_no_hold(const char *family, const struct source *source, FILE *out)
{
	print_flag(family, source, source->hold_failure, out);
}

static void print_health(const char *family, const struct source *source, FILE *out)
{
	for (const struct health *h = source->health; h < source->health + source->nr_health; h++) {
		if (!strcmp(h->name, BLIND_NS))
			continue;
		begin_sample(family, source, out);
		print_label("cause", h->name, out);
		fprintf(out, "} %" PRIu64 "\n", h->value);
	}
}

static void print_blind(const char *family, const struct source *source, FILE *out)
{
	for (const struct health *h = source->health; h < source->health + source->nr_health; h++) {
		if (strcmp(h->name, BLIND_NS) != 0)
			continue;
		begin_sample(family, source, out);
		fprintf(out, "} %.9f\n", (double)h->value / NS_PER_S);
	}
}

static const struct family {
	const char *name, *type, *help;
	void (*of_gpu)(const char *family, const struct source *source, FILE *out);
	void (*of_row)(const char *family, const struct source *source, const struct row *row,
		       FILE *out);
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

void export_text(const struct collector *c, FILE *out)
{
	for (const struct family *f = families; f < families + ARRAY_SIZE(families); f++) {
		fprintf(out, "# HELP " PREFIX "%s %s\n# TYPE " PREFIX "%s %s\n", f->name, f->help,
			f->name, f->type);
		for (size_t i = 0; i < c->nr_sources; i++) {
			const struct source *source = c->sources[i];

			if (f->of_gpu)
				f->of_gpu(f->name, source, out);
			for (size_t n = 0; f->of_row && n < source->nr_rows; n++)
				if (!is_repeat(source, &source->rows[n]))
					f->of_row(f->name, source, &source->rows[n], out);
		}
	}
}
