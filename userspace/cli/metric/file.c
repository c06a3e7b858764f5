// SPDX-License-Identifier: MIT
/* Reads files of metrics. Only their syntax is checked here, since names depend on the chip. */
#include <stdlib.h>
#include <string.h>

#include "internal.h"

#define MAX_FILE_SIZE	(1 << 20)
#define MAX_SECTIONS	1000
#define MAX_NAME	64
#define MAX_TEXT	500

#define SEPARATORS	BLANKS ","
#define BYTE_ORDER_MARK	"\xef\xbb\xbf"

struct reader {
	struct metrics *metrics;
	const struct metric_file *file;
	unsigned int line, nr_sections;
	struct definition *section;
	unsigned int keys_seen;		/* in the section */
};

uint64_t metric_chip(const char *name)
{
	for (unsigned int i = 0; i < 64 && amdgpu_perf_chip_name(i); i++)
		if (same_word(name, amdgpu_perf_chip_name(i)))
			return 1ULL << i;
	return 0;
}

static char *uncomment(char *text)
{
	*strchrnul(text, '#') = '\0';
	return trimmed(text);
}

/* Names are this plain so that they are text in every format that we write. */
static int check_name(const char *name)
{
	if (!*name || name[formula_name_length(name)])
		return metric_fail(EINVAL,
				   "'%.64s' is no name: use ASCII letters, digits and _, with no digit first",
				   name);
	if (strlen(name) > MAX_NAME)
		return metric_fail(EINVAL, "a name has at most %d characters", MAX_NAME);
	return 0;
}

static int read_text(char *text, const char **result)
{
	json_t *utf8 = json_string(text);

	if (!utf8)
		return metric_fail(EINVAL, "the text is not UTF-8: save the file in that encoding");
	json_decref(utf8);
	if (strlen(text) > MAX_TEXT)
		return metric_fail(EINVAL, "a unit or description has at most %d bytes", MAX_TEXT);
	for (unsigned char *c = (unsigned char *)text; *c; c++) {
		if (*c == '\t')
			*c = ' ';
		if (*c < ' ' || *c == 0x7f || (*c == 0xc2 && c[1] < 0xa0))
			return metric_fail(EINVAL, "the text holds a control character");
	}
	*result = text;
	return 0;
}

static uint64_t chips_named(const struct metrics *metrics, const char *name)
{
	uint64_t chips = metric_chip(name);

	for (const struct definition *d = metrics->definitions; d; d = d->next)
		if (d->kind == IS_CHIPS && d->chips && same_word(d->name, name))
			chips = d->chips;
	return chips;
}

static int read_chips(const struct reader *r, char *words, uint64_t *result)
{
	uint64_t with = 0, without = 0;

	for (char *word; (word = strtok_r(NULL, SEPARATORS, &words));) {
		bool minus = *word == '-';
		uint64_t chips = chips_named(r->metrics, word + minus);

		if (!chips)
			return metric_fail(EINVAL, "there is no chip or family '%.64s'", word + minus);
		*(minus ? &without : &with) |= chips;
	}
	*result = with & ~without;
	return *result ? 0 : metric_fail(EINVAL, "the list of chips is empty");
}

static int read_formula(struct reader *r, char *chips, char *value)
{
	struct variant *variant = allocated(calloc(1, sizeof(*variant)));
	const char *cause;

	*variant = (struct variant){ r->section->variants, r->line, .text = uncomment(value) };
	r->section->variants = variant;
	if (*chips && read_chips(r, chips, &variant->chips))
		return -EINVAL;
	r->section->chips |= variant->chips ?: ALL_CHIPS;

	for (const struct variant *old = variant->next; old; old = old->next) {
		uint64_t both = old->chips & variant->chips;

		if (both || old->chips == variant->chips)
			return metric_fail(EINVAL, "line %u already gives the formula for %s", old->line,
					   both ? amdgpu_perf_chip_name(__builtin_ctzll(both)) :
						  "every chip");
	}
	cause = formula_parse(&variant->formula, variant->text);
	return cause ? metric_fail(EINVAL, "%s", cause) : 0;
}

static int read_unit(struct reader *r, char *chips, char *value)
{
	return read_text(uncomment(value), &r->section->unit);
}

static int read_description(struct reader *r, char *chips, char *value)
{
	return read_text(trimmed(value), &r->section->description);
}

static int read_unverified(struct reader *r, char *chips, char *value)
{
	return read_chips(r, uncomment(value), &r->section->unverified);
}

static int read_family(struct reader *r, char *chips, char *value)
{
	uint64_t members;
	int error = read_chips(r, uncomment(value), &members);

	if (!error)
		r->section->chips = members;
	return error;
}

static int read_members(struct reader *r, char *chips, char *value)
{
	struct definition *set = r->section;

	set->chips = ALL_CHIPS;
	set->members_line = r->line;
	set->members = allocated(calloc(MAX_SECTIONS, sizeof(*set->members)));
	value = uncomment(value);
	for (char *word; (word = strtok_r(NULL, SEPARATORS, &value));) {
		if (set->nr_members == MAX_SECTIONS)
			return metric_fail(EINVAL, "a set has at most %d metrics", MAX_SECTIONS);
		if (check_name(word))
			return -EINVAL;
		set->members[set->nr_members++] = word;
	}
	return set->nr_members ? 0 : metric_fail(EINVAL, "the set is empty");
}

static const struct key {
	const char *name;
	int (*read)(struct reader *r, char *chips, char *value);
	enum definition_kind kind;	/* IS_EMPTY if it suits all */
	bool per_chip;
} keys[] = {
	{ "formula", read_formula, IS_METRIC, true },
	{ "unit", read_unit, IS_METRIC },
	{ "unverified", read_unverified, IS_METRIC },
	{ "description", read_description },
	{ "metrics", read_members, IS_SET },
	{ "chips", read_family, IS_CHIPS },
};

static int use_key(struct reader *r, const struct key *key, char *chips, char *value)
{
	static const char *const kinds[] = {
		[IS_METRIC] = "a metric", [IS_SET] = "a set", [IS_CHIPS] = "a family of chips",
	};
	struct definition *section = r->section;
	unsigned int bit = 1U << (key - keys);

	if (key->kind && section->kind && key->kind != section->kind)
		return metric_fail(EINVAL, "%s is %s, which has no '%s'", section->name,
				   kinds[section->kind], key->name);
	if (!key->per_chip && *chips)
		return metric_fail(EINVAL, "expected '=' after '%s'", key->name);
	if (!key->per_chip && (r->keys_seen & bit))
		return metric_fail(EINVAL, "%s has '%s' twice", section->name, key->name);
	r->keys_seen |= bit;
	section->kind = key->kind ?: section->kind;
	return key->read(r, chips, value);
}

static int read_key(struct reader *r, char *line)
{
	char *chips = trimmed(strsep(&line, "=")), *name = strsep(&chips, BLANKS);

	if (!line)
		return metric_fail(EINVAL, "expected [NAME], KEY = VALUE or a # comment");
	if (!r->section)
		return metric_fail(EINVAL, "expected [NAME] first, and then formula = ...");
	for (size_t i = 0; i < ARRAY_SIZE(keys); i++)
		if (same_word(name, keys[i].name))
			return use_key(r, &keys[i], chips ?: strchr(name, '\0'), line);
	return metric_fail(EINVAL,
			   "there is no key '%.64s': use formula, unit, description, unverified, metrics or chips",
			   name);
}

static int end_section(struct reader *r)
{
	if (!r->section || r->section->chips)
		return 0;
	r->line = r->section->line;
	return metric_fail(EINVAL, "%s has no formula", r->section->name);
}

static int begin_section(struct reader *r, char *line)
{
	char *end = strchr(line, '\0') - 1, *name;

	if (*end != ']')
		return metric_fail(EINVAL, "expected [NAME] on a line of its own");
	*end = '\0';
	name = trimmed(line + 1);
	if (check_name(name))
		return -EINVAL;
	if (++r->nr_sections > MAX_SECTIONS)
		return metric_fail(EINVAL, "a file has at most %d sections", MAX_SECTIONS);
	for (const struct definition *d = r->metrics->definitions; d; d = d->next)
		if (d->file == r->file && !strcmp(d->name, name))
			return metric_fail(EINVAL, "line %u already defines %s", d->line, name);

	r->keys_seen = 0;
	r->section = allocated(malloc(sizeof(*r->section)));
	*r->section = (struct definition){ NULL, r->file, r->line, IS_EMPTY, name, "", "" };
	*r->metrics->end = r->section;
	r->metrics->end = &r->section->next;
	return 0;
}

static int read_lines(struct reader *r, char *text, const char *end)
{
	if (!strncmp(text, BYTE_ORDER_MARK, strlen(BYTE_ORDER_MARK)))
		text += strlen(BYTE_ORDER_MARK);
	for (r->line = 1; text < end; r->line++) {
		char *line = text, *stop = line + strcspn(line, "\r\n");
		int error = 0;

		if (!*stop && stop < end)
			return metric_fail(EINVAL,
					   "the line holds a NUL, as UTF-16 does: save the file as UTF-8");
		text = stop + (stop[0] == '\r' && stop[1] == '\n') + (stop < end);
		*stop = '\0';
		line = trimmed(line);
		if (*line == '[')
			error = end_section(r) ?: begin_section(r, uncomment(line));
		else if (*line && *line != '#' && *line != ';')
			error = read_key(r, line);
		if (error)
			return error;
	}
	return end_section(r);
}

static void free_from(struct metrics *metrics, struct definition **first)
{
	while (*first) {
		struct definition *definition = *first;

		*first = definition->next;
		while (definition->variants) {
			struct variant *variant = definition->variants;

			definition->variants = variant->next;
			formula_free(&variant->formula);
			free(variant);
		}
		free(definition->members);
		free(definition);
	}
	metrics->end = first;
}

int metrics_read(struct metrics *metrics, const char *path, char *text, size_t size,
		 unsigned int rank)
{
	struct metric_file *file = allocated(malloc(sizeof(*file)));
	struct definition **first = metrics->end;
	struct reader reader = { metrics, file };

	*file = (struct metric_file){ metrics->files, allocated(strdup(path)), text, rank };
	metrics->files = file;
	text[size] = '\0';
	if (!read_lines(&reader, text, text + size))
		return 0;
	free_from(metrics, first);
	return metric_blame(file, reader.line);
}

int metrics_load(struct metrics *metrics, const char *path)
{
	FILE *file = fopen(path, "re");
	size_t size;
	char *text;
	int error;

	if (!file)
		return metric_fail(EIO, "%s: %s", path, strerror(errno));
	text = allocated(malloc(MAX_FILE_SIZE + 1));
	size = fread(text, 1, MAX_FILE_SIZE + 1, file);
	error = ferror(file) ? metric_fail(EIO, "%s: %s", path, strerror(errno)) : 0;
	fclose(file);
	if (size > MAX_FILE_SIZE)
		error = metric_fail(EFBIG, "%s: a file of metrics has at most 1 MiB", path);
	if (error) {
		free(text);
		return error;
	}
	return metrics_read(metrics, path, allocated(realloc(text, size + 1)), size, ++metrics->rank);
}

void metrics_free(struct metrics *metrics)
{
	if (!metrics)
		return;
	free_from(metrics, &metrics->definitions);
	while (metrics->files) {
		struct metric_file *file = metrics->files;

		metrics->files = file->next;
		free(file->path);
		free(file->text);
		free(file);
	}
	free(metrics);
}
