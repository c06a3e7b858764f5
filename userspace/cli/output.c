// SPDX-License-Identifier: MIT
/* A line as JSON, as CSV, which has the same fields, or as a row of a table. */
#include <inttypes.h>
#include <math.h>
#include <string.h>

#include "cli.h"
#include "output.h"

#define VALUE_WIDTH	22
#define NUMBER_SIZE	48
/* Up to here a double holds every whole number. */
#define WHOLE_LIMIT	0x1p53

/* New columns go at the end. */
static const char *const columns[] = {
	"time", "gpu", "name", "value", "unit", "running_percent", "exact", "duration", "total",
	"partition", "xcc", "se", "sh", "instance", "stage", "render_node", "estimate", "unverified",
	"doubts", "runs", "stddev", "min", "max", "chip", "pci_address", "scope",
};

/* Welford's method. */
void spread_add(struct spread *spread, double value)
{
	double step = value - spread->mean;

	if (isnan(value))
		return;
	spread->min = spread->runs ? fmin(spread->min, value) : value;
	spread->max = spread->runs ? fmax(spread->max, value) : value;
	spread->mean += step / ++spread->runs;
	spread->squares += step * (value - spread->mean);
}

static double stddev(const struct spread *spread)
{
	return spread->runs > 1 ? sqrt(spread->squares / (spread->runs - 1)) : NAN;
}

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

/* JSON */

static json_t *number_json(double number)
{
	if (!isfinite(number))
		return json_null();
	if (number == trunc(number) && fabs(number) <= WHOLE_LIMIT)
		return json_integer((json_int_t)number);
	return json_real(number);
}

json_t *value_json(const struct row *row, const struct value *value)
{
	if (!row->metric && value->value > WHOLE_LIMIT && value->count <= INT64_MAX)
		return json_integer((json_int_t)value->count);
	return number_json(value->value);
}

json_t *doubts_json(const struct source *source, uint32_t doubts)
{
	json_t *names = json_array();

	for (; doubts; doubts &= doubts - 1)
		json_array_append_new(names, json_string(doubt_name(source, __builtin_ctz(doubts))));
	return names;
}

void print_json(json_t *json, FILE *file)
{
	json_dumpf(allocated(json), file, JSON_ENCODE_ANY | JSON_REAL_PRECISION(15));
	json_decref(json);
}

static json_t *line_json(const struct line *line)
{
	const struct amdgpu_perf_gpu *gpu = line->source->gpu;
	const struct place *place = &line->row->place;
	const struct spread *spread = line->spread;
	const struct value *value = &line->value;
	struct place_axis axes[NR_PLACE_AXES];
	size_t nr_axes = place_axes(place, axes);
	json_t *object;

	object = allocated(json_pack("{s:f s:i s:s s:o s:s s:f s:b}",
				     "time", seconds(line->time_ns),
				     "gpu", line->source->number,
				     "name", line->row->name,
				     "value", value_json(line->row, value),
				     "unit", line->row->unit,
				     "running_percent", percent(value->share),
				     "exact", value->exact));
	for (size_t i = 0; i < nr_axes; i++)
		json_object_set_new(object, axes[i].name, json_integer(axes[i].number));
	if (place->stage)
		json_object_set_new(object, "stage", json_string(place->stage));
	if (place->render_node >= 0)
		json_object_set_new(object, "render_node", json_sprintf("renderD%d", place->render_node));
	if (spread)
		json_object_update_new(object,
				       json_pack("{s:i s:o s:o s:o}", "runs", spread->runs,
						 "stddev", number_json(stddev(spread)),
						 "min", number_json(spread->runs ? spread->min : NAN),
						 "max", number_json(spread->runs ? spread->max : NAN)));
	json_object_update_new(object,
			       json_pack("{s:f s:b s:b s:b s:o s:s s:s s:s}",
					 "duration", seconds(value->ns),
					 "total", line->total,
					 "estimate", line->row->estimate,
					 "unverified", line->row->unverified,
					 "doubts", doubts_json(line->source, value->doubts),
					 "chip", amdgpu_perf_gpu_chip(gpu),
					 "pci_address", amdgpu_perf_gpu_pci_address(gpu),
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

static void print_words(const json_t *array, FILE *file)
{
	for (size_t i = 0; i < json_array_size(array); i++)
		fprintf(file, "%s%s", i ? " " : "", json_string_value(json_array_get(array, i)));
}

static void print_csv(const struct line *line, FILE *file)
{
	json_t *object = line_json(line);

	for (size_t i = 0; i < ARRAY_SIZE(columns); i++) {
		json_t *field = json_object_get(object, columns[i]);

		fputs(i ? "," : "", file);
		if (json_is_string(field))
			print_text(json_string_value(field), file);
		else if (json_is_array(field))
			print_words(field, file);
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

static int name_length(const struct row *row)
{
	return (int)(strlen(row->name) + (*row->place.label ? 1 + strlen(row->place.label) : 0));
}

static void print_notes(const struct line *line, FILE *file)
{
	json_t *doubts = doubts_json(line->source, line->value.doubts);

	if (line->row->place.render_node >= 0)
		fprintf(file, "  renderD%d", line->row->place.render_node);
	if (line->row->estimate)
		fputs("  estimate", file);
	if (line->row->unverified)
		fputs("  unverified formula", file);
	if (line->value.doubts)
		fputs("  in doubt: ", file);
	print_words(doubts, file);
	json_decref(doubts);
}

static void print_row(const struct output *output, const struct line *line)
{
	const struct spread *spread = line->spread;
	const struct row *row = line->row;
	int padding = output->name_width - name_length(row);
	FILE *file = output->file;
	char text[NUMBER_SIZE];

	if (output->intervals && line->total)
		fprintf(file, "%10s ", "total");
	else if (output->intervals)
		fprintf(file, "%10.3f ", seconds(line->time_ns));
	fprintf(file, "%3u  %s%s%s%*s %*s %-*s %6.2f%%", line->source->number, row->name,
		*row->place.label ? ":" : "", row->place.label, padding > 0 ? padding : 0, "",
		VALUE_WIDTH, spell_value(line, text), output->unit_width, row->unit,
		percent(line->value.share));
	if (spread && spread->runs > 1)
		fprintf(file, "  +-%6.2f%%", spread->mean != 0 ? 100 * stddev(spread) / fabs(spread->mean) :
					   spread->squares != 0 ? INFINITY : 0);
	print_notes(line, file);
}

static void introduce(struct output *output, const struct source *source)
{
	uint64_t bit = 1ULL << source->number % 64;

	for (const struct row *row = source->rows; row < source->rows + source->nr_rows; row++) {
		if (output->name_width < name_length(row))
			output->name_width = name_length(row);
		if (output->unit_width < (int)strlen(row->unit))
			output->unit_width = (int)strlen(row->unit);
	}
	if (output->introduced & bit)
		return;
	output->introduced |= bit;
	fprintf(output->file, "# GPU %u: %s at %s", source->number, amdgpu_perf_gpu_chip(source->gpu),
		amdgpu_perf_gpu_pci_address(source->gpu));
	if (source->nr_passes > 1)
		fprintf(output->file, ", in %u passes", source->nr_passes);
	fputc('\n', output->file);
}

static void begin_table(struct output *output, const struct collector *c)
{
	if (!output->begun) {
		output->name_width = strlen("name");
		output->unit_width = strlen("unit");
	}
	for (size_t i = 0; i < c->nr_sources; i++)
		introduce(output, c->sources[i]);
	if (output->begun)
		return;
	fputs("# Counts are device-wide: they include the work of every process.\n", output->file);
	fprintf(output->file, "%sgpu  %-*s %*s %-*s counted%s\n", output->intervals ? "      time " : "",
		output->name_width, "name", VALUE_WIDTH, output->repeats ? "mean" : "value",
		output->unit_width, "unit", output->repeats ? "     stddev" : "");
}

void output_begin(struct output *output, const struct collector *c)
{
	if (output->format == FORMAT_TABLE)
		begin_table(output, c);
	for (size_t i = 0; output->format == FORMAT_CSV && !output->begun && i < ARRAY_SIZE(columns); i++)
		fprintf(output->file, "%s%c", columns[i], i + 1 < ARRAY_SIZE(columns) ? ',' : '\n');
	output->begun = true;
}

void output_line(const struct output *output, const struct line *line)
{
	if (output->format == FORMAT_JSON)
		print_json(line_json(line), output->file);
	else if (output->format == FORMAT_CSV)
		print_csv(line, output->file);
	else
		print_row(output, line);
	fputc('\n', output->file);
}
