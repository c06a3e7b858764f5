// SPDX-License-Identifier: MIT
#include <bpf/btf.h>
#include <bpf/libbpf.h>
#include <unistd.h>

#include <amdgpu_layout.h>

#include "load/layout.h"

#define KERNEL_BTF	"/sys/kernel/btf/vmlinux"

#define REQUIRED(name, owner, path, type)	{ #name, #owner, path, type, false },
#define OPTIONAL(name, owner, path, type)	{ #name, #owner, path, type, true },
static const struct field {
	const char *name, *owner, *path, *type;
	bool optional;
} fields[] = { AMDGPU_LAYOUT(REQUIRED) AMDGPU_OPTIONAL_LAYOUT(OPTIONAL) };

/* A place within a structure. */
struct cursor {
	const struct btf *btf;
	const struct btf_type *type;
	size_t offset;
};

/* Typedefs and qualifiers are looked through. */
static bool enter(struct cursor *at, int id, size_t offset)
{
	at->type = btf__type_by_id(at->btf, btf__resolve_type(at->btf, id));
	at->offset += offset;
	return at->type;
}

static bool named(const struct btf *btf, __u32 name_offset, const char *name)
{
	const char *text = btf__name_by_offset(btf, name_offset);

	return text && !strcmp(text, name);
}

static long enumerator(const struct btf *btf, const char *name)
{
	for (__u32 id = 1; id < btf__type_cnt(btf); id++) {
		const struct btf_type *type = btf__type_by_id(btf, id);

		for (int i = 0; btf_is_enum(type) && i < btf_vlen(type); i++)
			if (named(btf, btf_enum(type)[i].name_off, name))
				return btf_enum(type)[i].val;
	}
	return -1;
}

static bool enter_element(struct cursor *at, long index)
{
	const struct btf_array *array = btf_array(at->type);

	return index < array->nelems &&
	       enter(at, (int)array->type, index * btf__resolve_size(at->btf, array->type));
}

static bool enter_row(struct cursor *at, char *names)
{
	long row = enumerator(at->btf, strsep(&names, "/"));
	long rows = names ? enumerator(at->btf, names) : -1;
	long elements = btf_array(at->type)->nelems;

	return row >= 0 && rows > 0 && !(elements % rows) &&
	       enter_element(at, elements / rows * row);
}

static bool step(struct cursor *at, char *name)
{
	const struct btf_type *type = at->type;

	if (btf_is_array(type))
		return enter_row(at, name);
	for (int i = 0; btf_is_composite(type) && i < btf_vlen(type); i++)
		if (named(at->btf, btf_members(type)[i].name_off, name))
			return !btf_member_bitfield_size(type, i) &&
			       enter(at, (int)btf_members(type)[i].type,
				     btf_member_bit_offset(type, i) / 8);
	return false;
}

static bool has_type(struct cursor *at, const char *name)
{
	/* Bounded, because a damaged file can hold an array of itself. */
	for (int depth = 0; depth < 8 && btf_is_array(at->type); depth++)
		if (!enter_element(at, 0))
			return false;
	if (btf_is_ptr(at->type))
		return !strcmp(name, "pointer");
	if (btf_is_int(at->type))
		return !strncmp(name, "int", 3) && strtoul(name + 3, NULL, 10) == 8UL * at->type->size;
	if (btf_is_enum(at->type))
		return at->type->size == 4 && !strcmp(name, "enum");
	return btf_is_struct(at->type) && named(at->btf, at->type->name_off, name);
}

/* Takes the first of the paths that leads anywhere. */
static bool follow(struct cursor *at, const char *paths)
{
	const struct cursor start = *at;
	char text[128], *others = text, *path;

	snprintf(text, sizeof(text), "%s", paths);
	while ((path = strsep(&others, "|"))) {
		for (*at = start; step(at, strsep(&path, "."));)
			if (!path)
				return true;
	}
	return false;
}

static void print_field(const struct btf *btf, const char *source, const struct field *field,
			FILE *out)
{
	int id = btf__find_by_name_kind(btf, field->owner, BTF_KIND_STRUCT);
	struct cursor at = { btf };

	if (id < 0 && field->optional)
		return;
	if (id < 0 || !enter(&at, id, 0))
		errx(EXIT_FAILURE, "%s has no struct %s: it is not amdgpu's BTF", source,
		     field->owner);
	if (!*field->path) {
		at.offset = at.type->size;
	} else if (!follow(&at, field->path)) {
		if (field->optional)
			return;
		errx(EXIT_FAILURE, "%s: unsupported amdgpu: %s has no %s", source, field->owner,
		     field->path);
	}
	if (!has_type(&at, field->type))
		errx(EXIT_FAILURE, "%s: unsupported amdgpu: %s.%s is not of type %s", source,
		     field->owner, field->path, field->type);
	fprintf(out, "at_%s=%zu ", field->name, at.offset);
}

static const struct function {
	const char *name, *parameters;
	int least;		/* parameters; the second is the last */
	long second_size;
} functions[] = {
	{ AMDGPU_GFX_OFF_CTRL, "adev, bool", 2, sizeof(bool) },
	{ AMDGPU_ENTER_SAFE_MODE, "adev[, int]", 1, sizeof(int) },
	{ AMDGPU_EXIT_SAFE_MODE, "adev[, int]", 1, sizeof(int) },
};

/* The module makes direct calls, so nothing else would notice a new signature. */
static void check_function(const struct btf *btf, const char *source, const struct function *f)
{
	const struct btf_type *type =
		btf__type_by_id(btf, btf__find_by_name_kind(btf, f->name, BTF_KIND_FUNC));

	type = type ? btf__type_by_id(btf, type->type) : NULL;
	if (!type || !btf_is_func_proto(type) || btf_vlen(type) < f->least || btf_vlen(type) > 2 ||
	    (btf_vlen(type) == 2 &&
	     btf__resolve_size(btf, btf_params(type)[1].type) != f->second_size))
		errx(EXIT_FAILURE, "%s: unsupported amdgpu: it has no %s(%s)", source, f->name,
		     f->parameters);
}

void layout_print(const char *btf_path, FILE *out)
{
	struct btf *kernel = NULL, *btf;

	if (access(btf_path, R_OK))
		err(EXIT_FAILURE, "%s", btf_path);

	/* A module's own BTF continues the kernel's; one made by hand stands alone. */
	libbpf_set_print(NULL);
	btf = btf__parse(btf_path, NULL);
	if (!btf) {
		kernel = btf__parse(KERNEL_BTF, NULL);
		btf = kernel ? btf__parse_split(btf_path, kernel) : NULL;
	}
	if (!btf)
		errx(EXIT_FAILURE, "%s holds no BTF that libbpf can read", btf_path);

	for (size_t i = 0; i < ARRAY_SIZE(fields); i++)
		print_field(btf, btf_path, &fields[i], out);
	for (size_t i = 0; i < ARRAY_SIZE(functions); i++)
		check_function(btf, btf_path, &functions[i]);
	btf__free(btf);
	btf__free(kernel);
}
