// SPDX-License-Identifier: MIT
/* Events by name: WORD[:MODIFIER=VALUE]..., in any letter case. */
#include <inttypes.h>

#include "names/internal.h"

#define NO_GPU	(-1)

struct parsed {
	char name[AMDGPU_PERF_NAME_SIZE];	/* for messages */
	char word[AMDGPU_PERF_NAME_SIZE];
	struct aperf_filter modifiers;
	int gpu;
};

/* Trims and lower-cases. */
static int normalise(const char *text, char name[AMDGPU_PERF_NAME_SIZE])
{
	size_t length;

	if (strnlen(text, AMDGPU_PERF_NAME_SIZE) == AMDGPU_PERF_NAME_SIZE)
		return aperf_fail(ENAMETOOLONG, "%.24s...: an event's name has at most %d characters",
				  text, AMDGPU_PERF_NAME_SIZE - 1);
	text += strspn(text, BLANKS);
	length = trimmed_length(text);
	name[length] = '\0';

	for (size_t i = 0; i < length; i++) {
		unsigned char c = text[i];

		name[i] = lower_case(text[i]);
		if ((name[i] >= 'a' && name[i] <= 'z') || strchr(DIGITS "_:=+", c))
			continue;
		if (c >= ' ' && c <= '~')
			return aperf_fail(EINVAL, "%s: an event's name cannot hold '%c'", text, c);
		return aperf_fail(EINVAL, "%s: an event's name cannot hold the byte %#04x", text, c);
	}
	if (!length || *name == ':')
		return aperf_fail(EINVAL, "an event's name is empty");
	return 0;
}

/* Decimal, or hexadecimal after 0x. */
static bool number(const char *text, uint64_t max, uint64_t *value)
{
	bool hex = !strncmp(text, "0x", 2);
	const char *digits = hex ? text + 2 : text;

	if (!*digits || digits[strspn(digits, hex ? DIGITS "abcdef" : DIGITS)])
		return false;
	errno = 0;
	*value = strtoull(digits, NULL, hex ? 16 : 10);
	return !errno && *value <= max;
}

static int twice(const struct parsed *p, const char *what)
{
	return aperf_fail(EINVAL, "%s: %s is given twice, with different values", p->name, what);
}

static int merge_mask(struct parsed *p, int axis, uint64_t mask)
{
	u64 *old = &p->modifiers.units.masks[axis];

	if (*old && mask && *old != mask)
		return twice(p, gpmu_axes[axis].name);
	*old |= mask;
	return 0;
}

static int merge_stages(struct parsed *p, unsigned int stages)
{
	if (p->modifiers.stages && stages && p->modifiers.stages != stages)
		return twice(p, "stage");
	p->modifiers.stages |= stages;
	return 0;
}

static int parse_axis(struct parsed *p, int axis, bool is_mask, const char *value)
{
	const char *name = gpmu_axes[axis].name;
	uint64_t n, all = FIELD_OF(gpmu_axes[axis].field, UINT64_MAX);
	int last = __builtin_popcountll(all) - 1;

	if (is_mask && !number(value, all, &n))
		return aperf_fail(EINVAL, "%s: %s_mask takes a number from 0 to %#" PRIx64, p->name,
				  name, all);
	if (!is_mask && !number(value, last, &n))
		return aperf_fail(EINVAL, "%s: %s takes a number from 0 to %d", p->name, name, last);
	return merge_mask(p, axis, is_mask ? n : 1ULL << n);
}

static int parse_stages(struct parsed *p, char *value)
{
	unsigned int stages = 0;

	while (value) {
		const char *stage = strsep(&value, "+");
		int i = 0;

		while (i < NR_STAGES && strcmp(stage, aperf_stage_name(i)) != 0)
			i++;
		if (i == NR_STAGES)
			return aperf_fail(EINVAL,
					  "%s: stage takes ps, vs, gs, es, hs, ls or cs, or several joined by +",
					  p->name);
		stages |= 1U << i;
	}
	return merge_stages(p, stages);
}

static int parse_gpu(struct parsed *p, const char *value)
{
	uint64_t n;

	if (!number(value, INT_MAX, &n))
		return aperf_fail(EINVAL, "%s: gpu takes a GPU's number", p->name);
	if (p->gpu != NO_GPU && p->gpu != (int)n)
		return twice(p, "gpu");
	p->gpu = (int)n;
	return 0;
}

static int parse_modifier(struct parsed *p, char *text)
{
	char *key = strsep(&text, "="), *value = text ?: strchr(key, '\0');

	if (!strcmp(key, "stage"))
		return parse_stages(p, value);
	if (!strcmp(key, "gpu"))
		return parse_gpu(p, value);
	for (int i = 0; i < GPMU_NR_AXES; i++) {
		size_t length = strlen(gpmu_axes[i].name);

		if (!strncmp(key, gpmu_axes[i].name, length) &&
		    (!key[length] || !strcmp(key + length, "_mask")))
			return parse_axis(p, i, key[length], value);
	}
	return aperf_fail(EINVAL,
			  "%s: there is no modifier '%s'; use xcc, se, sh, instance, their _mask forms, stage or gpu",
			  p->name, key);
}

/* All that needs no chip. */
static int parse_syntax(const char *text, struct parsed *p)
{
	char *rest = p->word;
	int error;

	*p = (struct parsed){ .gpu = NO_GPU };
	error = normalise(text, p->name);
	memcpy(p->word, p->name, sizeof(p->word));
	strsep(&rest, ":");
	while (!error && rest)
		error = parse_modifier(p, strsep(&rest, ":"));
	return error;
}

static int parse_word(const struct amdgpu_perf_gpu *gpu, const char *word, struct aperf_spec *spec)
{
	const struct amdgpu_perf_event *event = aperf_find(gpu->variant, word);
	int numbered;

	if (event) {
		*spec = (struct aperf_spec){ event->block, event->selector };
		return 0;
	}
	numbered = aperf_parse_numbered(gpu->chip, word, spec);
	if (!numbered)
		return aperf_unknown(gpu, word);
	return numbered < 0 ? numbered : 0;
}

int aperf_parse(const struct amdgpu_perf_gpu *gpu, const char *name, struct aperf_spec *spec)
{
	struct parsed p;
	int error = parse_syntax(name, &p);

	if (error)
		return error;
	if (p.gpu != NO_GPU && (unsigned int)p.gpu != gpu->number)
		return aperf_fail(EXDEV, "%s is not an event of GPU %u", p.name, gpu->number);

	/* A numbered name brings modifiers of its own. */
	error = parse_word(gpu, p.word, spec) ?: merge_stages(&p, spec->filter.stages);
	for (int i = 0; !error && i < GPMU_NR_AXES; i++)
		error = merge_mask(&p, i, spec->filter.units.masks[i]);
	if (error)
		return error;
	spec->filter = p.modifiers;
	return aperf_check(gpu, p.name, spec);
}

int amdgpu_perf_encode(const struct amdgpu_perf_gpu *gpu, const char *name,
		       struct perf_event_attr *attr)
{
	struct aperf_spec spec;
	int error = aperf_parse(gpu, name, &spec);

	if (error)
		return error;
	attr->type = gpu->type;
	aperf_pack(&spec, attr);
	return 0;
}

int amdgpu_perf_named_gpu(const char *name, unsigned int *number)
{
	struct parsed p;
	int error = parse_syntax(name, &p);

	if (error || p.gpu == NO_GPU)
		return error;
	*number = p.gpu;
	return 1;
}
