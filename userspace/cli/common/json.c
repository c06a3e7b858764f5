// SPDX-License-Identifier: MIT
#include <math.h>

#include "common/json.h"

/* Up to here a double holds every whole number. */
#define WHOLE_LIMIT	0x1p53

json_t *number_json(double number)
{
	if (!isfinite(number))
		return json_null();
	if (number == trunc(number) && fabs(number) <= WHOLE_LIMIT)
		return json_integer((json_int_t)number);
	return json_real(number);
}

json_t *value_json(const struct aperf_row *row, const struct aperf_value *value)
{
	if (!row->metric && value->value > WHOLE_LIMIT && value->count <= INT64_MAX)
		return json_integer((json_int_t)value->count);
	return number_json(value->value);
}

json_t *doubts_json(const struct aperf_device *device, uint32_t doubts)
{
	json_t *names = json_array();

	for (unsigned int bit = 0; doubts; bit++, doubts >>= 1)
		if (doubts & 1)
			json_array_append_new(names,
					      json_string(aperf_doubt_name(&device->doubts, bit)));
	return names;
}

const char *text_of(const json_t *object, const char *key)
{
	return json_string_value(json_object_get(object, key)) ?: "";
}

void print_json(json_t *json, FILE *file)
{
	json_dumpf(allocated(json), file, JSON_ENCODE_ANY | JSON_REAL_PRECISION(15));
	json_decref(json);
}

/* main() reports a failure to write. */
void print_document(json_t *json, size_t flags)
{
	json_dumpf(allocated(json), stdout, JSON_INDENT(2) | flags);
	putchar('\n');
	json_decref(json);
}
