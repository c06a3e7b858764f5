// SPDX-License-Identifier: MIT
/* A line as JSON, as CSV, which has the same fields, or as a row of a table. */
#include <inttypes.h>
#include <math.h>

#include "common/json.h"
#include "stat/output.h"

#define VALUE_WIDTH	22
#define NUMBER_SIZE	48
#define DOUBTS_SIZE	512

/* New columns go at the end. */
static const char *const columns[] = {
	"time", "gpu", "name", "value", "unit", "running_percent", "exact", "duration", "total",
	"partition", "xcc", "se", "sh", "instance", "stage", "render_node", "estimate", "unverified",
	"doubts", "runs", "stddev", "min", "max", "chip", "pci_address", "scope",
};

/* To two places, but 100 only for all of the time, and 0 only for none of it. */
static double percent(double share)
{
	double rounded = round(share * 10000) / 100;

	return share <= 0 || share >= 1 ? rounded : fmin(fmax(rounded, 0.01), 99.99);
}

static double seconds(uint64_t ns)
{
	return (double)ns / NS_PER_S;
}

static const char *spell_doubts(const struct line *line, char text[DOUBTS_SIZE])
{
	return aperf_doubts_spell(&line->device->doubts, line->value.doubts, text, DOUBTS_SIZE);
}

/* JSON */

static json_t *line_json(const struct line *line)
{
	const struct amdgpu_perf_gpu *gpu = line->device->gpu;
	const struct aperf_row *row = line->row;
	const struct spread *spread = line->spread;
	const struct aperf_value *value = &line->value;
	int stage = row_number(row, APERF_AXIS_STAGE);
	json_t *object;

	object = allocated(json_pack("{s:f s:i s:s s:o s:s s:f s:b}",
				     "time", seconds(line->time_ns),
				     "gpu", line->device->gpu->number,
				     "name", row->name,
				     "value", value_json(row, value),
				     "unit", row->unit,
				     "running_percent", percent(value->share),
				     "exact", value->exact));
	if (row->partition >= 0)
		json_object_set_new(object, "partition", json_integer(row->partition));
	for (int axis = 0; axis < GPMU_NR_AXES; axis++)
		if (row_number(row, axis) >= 0)
			json_object_set_new(object, aperf_axis_name(axis),
					    json_integer(row_number(row, axis)));
	if (stage >= 0)
		json_object_set_new(object, "stage", json_string(aperf_stage_name(stage)));
	if (row->render_node >= 0)
		json_object_set_new(object, "render_node", json_sprintf("renderD%d", row->render_node));
	if (spread)
		json_object_update_new(object,
				       json_pack("{s:i s:o s:o s:o}", "runs", spread->runs,
						 "stddev", number_json(spread_stddev(spread)),
						 "min", number_json(spread->runs ? spread->min : NAN),
						 "max", number_json(spread->runs ? spread->max : NAN)));
	json_object_update_new(object,
			       json_pack("{s:f s:b s:b s:b s:o s:s s:s s:s}",
					 "duration", seconds(value->ns),
					 "total", line->total,
					 "estimate", row->estimate,
					 "unverified", row->unverified,
					 "doubts", doubts_json(line->device, value->doubts),
					 "chip", gpu->chip->name,
					 "pci_address", gpu->pci_address,
					 "scope", "device"));
	return object;
}

/* CSV */

/* RFC 4180. A spreadsheet takes text that begins with one of =+-@ for a formula, even in quotes. */
static void print_text(const char *text, FILE *file)
{
	char first = text[strspn(text, BLANKS)];
	bool formula = first && strchr("=+-@", first);

	if (!formula && !strpbrk(text, "\",;\t\r\n")) {
		fputs(text, file);
		return;
	}
	fputs(formula ? "\"'" : "\"", file);
	for (; *text; text++)
		fprintf(file, *text == '"' ? "\"%c" : "%c", *text);
	fputc('"', file);
}

static void print_csv(const struct line *line, FILE *file)
{
	json_t *object = line_json(line);
	char doubts[DOUBTS_SIZE];

	for (size_t i = 0; i < ARRAY_SIZE(columns); i++) {
		json_t *field = json_object_get(object, columns[i]);

		fputs(i ? "," : "", file);
		if (json_is_string(field))
			print_text(json_string_value(field), file);
		else if (json_is_array(field))
			fputs(spell_doubts(line, doubts), file);
		else if (field && !json_is_null(field))
			print_json(json_incref(field), file);
	}
	json_decref(object);
}

/* The table */

static void group_digits(char text[NUMBER_SIZE])
{
	char *digits = text + (*text == '-');

	for (size_t left = strspn(digits, DIGITS); left > 3; left -= 3) {
		memmove(digits + left - 2, digits + left - 3, strlen(digits + left - 3) + 1);
		digits[left - 3] = ',';
	}
}

static const char *spell_value(const struct line *line, char text[NUMBER_SIZE])
{
	double value = line->value.value, size = fabs(value);

	if (isnan(value))
		return line->value.share > 0 ? "no value" : "not counted";
	if (!line->row->metric && !line->spread)
		snprintf(text, NUMBER_SIZE, "%" PRIu64, line->value.count);
	else if (size >= 1e18 || (size > 0 && size < 0.01))
		snprintf(text, NUMBER_SIZE, "%.3g", value);
	else
		snprintf(text, NUMBER_SIZE, "%.*f", size >= 1000 || value == trunc(value) ? 0 : 2, value);
	group_digits(text);
	return text;
}

static int name_length(const struct aperf_row *row)
{
	return (int)(strlen(row->name) + strlen(row->label));
}

static void print_notes(const struct line *line, FILE *file)
{
	char doubts[DOUBTS_SIZE];

	if (line->row->render_node >= 0)
		fprintf(file, "  renderD%d", line->row->render_node);
	if (line->row->estimate)
		fputs("  estimate", file);
	if (line->row->unverified)
		fputs("  unverified formula", file);
	if (line->value.doubts)
		fprintf(file, "  in doubt: %s", spell_doubts(line, doubts));
}

static void print_row(const struct output *output, const struct line *line)
{
	const struct spread *spread = line->spread;
	const struct aperf_row *row = line->row;
	int padding = output->name_width - name_length(row);
	FILE *file = output->file;
	char text[NUMBER_SIZE];

	if (output->intervals && line->total)
		fprintf(file, "%10s ", "total");
	else if (output->intervals)
		fprintf(file, "%10.3f ", seconds(line->time_ns));
	fprintf(file, "%3u  %s%s%*s %*s %-*s %6.2f%%", line->device->gpu->number, row->name,
		row->label, padding > 0 ? padding : 0, "", VALUE_WIDTH, spell_value(line, text),
		output->unit_width, row->unit, percent(line->value.share));
	if (spread && spread->runs > 1)
		fprintf(file, "  +-%6.2f%%",
			spread->mean != 0 ? 100 * spread_stddev(spread) / fabs(spread->mean) :
			spread->squares != 0 ? INFINITY : 0);
	print_notes(line, file);
}

static void introduce(struct output *output, const struct aperf_device *device)
{
	uint64_t bit = 1ULL << device->gpu->number % 64;

	for_each_row(row, &device->plan) {
		if (output->name_width < name_length(row))
			output->name_width = name_length(row);
		if (output->unit_width < (int)strlen(row->unit))
			output->unit_width = (int)strlen(row->unit);
	}
	if (output->introduced & bit)
		return;
	output->introduced |= bit;
	fprintf(output->file, "# GPU %u: %s at %s", device->gpu->number, device->gpu->chip->name,
		device->gpu->pci_address);
	if (device->plan.nr_passes > 1)
		fprintf(output->file, ", in %u passes", device->plan.nr_passes);
	fputc('\n', output->file);
}

static void begin_table(struct output *output, const struct aperf_collector *c)
{
	if (!output->begun) {
		output->name_width = strlen("name");
		output->unit_width = strlen("unit");
	}
	for_each_device(device, c)
		introduce(output, device);
	if (output->begun)
		return;
	fputs("# Counts are device-wide: they include the work of every process.\n", output->file);
	fprintf(output->file, "%sgpu  %-*s %*s %-*s counted%s\n", output->intervals ? "      time " : "",
		output->name_width, "name", VALUE_WIDTH, output->repeats ? "mean" : "value",
		output->unit_width, "unit", output->repeats ? "     stddev" : "");
}

void output_begin(struct output *output, const struct aperf_collector *c)
{
	if (!output->json && !output->csv)
		begin_table(output, c);
	for (size_t i = 0; output->csv && !output->begun && i < ARRAY_SIZE(columns); i++)
		fprintf(output->file, "%s%c", columns[i], i + 1 < ARRAY_SIZE(columns) ? ',' : '\n');
	output->begun = true;
}

void output_line(const struct output *output, const struct line *line)
{
	if (output->json)
		print_json(line_json(line), output->file);
	else if (output->csv)
		print_csv(line, output->file);
	else
		print_row(output, line);
	fputc('\n', output->file);
}
