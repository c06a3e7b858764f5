// SPDX-License-Identifier: MIT
/* amdgpu-perf encode: from our names to the argument of perf stat -e. */
#include "common/options.h"
#include "names/names.h"

static const char usage[] =
	"usage: amdgpu-perf encode [--chip CHIP] EVENT...\n"
	"\n"
	"An EVENT is a name with modifiers, such as sq_waves:se=1:stage=cs or\n"
	"tcc_hit:gpu=0; a list A,B; or a group '{A,B}'.\n";

struct encoder {
	FILE *out;
	const char *chip;
	struct aperf_gpus gpus;

	/* One event, or the members of a group */
	bool braces;
	size_t count;
	const char *names[AMDGPU_PERF_MAX_GROUP];
};

static void print_event(FILE *out, const struct amdgpu_perf_gpu *gpu, const struct aperf_spec *spec)
{
	char label[AMDGPU_PERF_NAME_SIZE];

	fprintf(out, "amdgpu%u/block=0x%02x,selector=0x%02x", gpu->number, spec->block, spec->selector);
	for (int axis = 0; axis < GPMU_NR_AXES; axis++)
		if (spec->filter.units.masks[axis])
			fprintf(out, ",%s_mask=%#llx", aperf_axis_name(axis),
				spec->filter.units.masks[axis]);
	for (int stage = 0; stage < NR_STAGES; stage++)
		if (spec->filter.stages & BIT(stage))
			fprintf(out, ",stage_%s=1", aperf_stage_name(stage));

	/* perf adds up events with equal labels. It takes '=' only in quotes, which shells eat. */
	for (char *c = aperf_spell(gpu, spec, label); (c = strpbrk(c, "=+"));)
		*c = '-';
	fprintf(out, ",name=amdgpu%u.%s/", gpu->number, label);
}

static void print_group(const struct encoder *e, const struct amdgpu_perf_gpu *gpu, bool several_gpus)
{
	struct aperf_spec *specs;
	int error = aperf_parse_group(gpu, e->names, e->count, &specs);

	if (error == -ENOENT && several_gpus)
		aperf_say("GPU %u: %s (:gpu=N chooses one GPU)", gpu->number, amdgpu_perf_error());
	must(error);

	fprintf(e->out, "%s%s", ftell(e->out) ? "," : "", e->braces ? "{" : "");
	for (size_t i = 0; i < e->count; i++) {
		fputs(i ? "," : "", e->out);
		print_event(e->out, gpu, &specs[i]);
	}
	fputs(e->braces ? "}" : "", e->out);
	free(specs);
}

/* On the GPU that any of its events names, or else once for each GPU. */
static void encode_group(const struct encoder *e)
{
	unsigned int number = 0, other;
	struct amdgpu_perf_gpu gpu;
	bool named = false;

	for_each(name, e->names, e->count) {
		if (!must(amdgpu_perf_named_gpu(*name, &other)))
			continue;
		if (named && other != number)
			errx(EXIT_FAILURE, "a group must stay within one GPU, and this names %u and %u",
			     number, other);
		number = other;
		named = true;
	}
	if (!named) {
		for_each(each, e->gpus.gpu, e->gpus.count)
			print_group(e, each, e->gpus.count > 1);
		return;
	}
	must(is_assumed(e->gpus.gpu) ? aperf_gpu_assume(&gpu, number, e->chip) :
				       aperf_gpu_find(&gpu, number));
	if (e->chip && !aperf_same_word(gpu.chip->name, e->chip))
		errx(EXIT_FAILURE, "GPU %u is a %s, not a %s", number, gpu.chip->name, e->chip);
	print_group(e, &gpu, false);
}

static void encode_list(struct encoder *e, struct aperf_list list)
{
	while (must_or(EXIT_USAGE, aperf_list_next(&list))) {
		if (e->count == ARRAY_SIZE(e->names))
			errx(EXIT_FAILURE, "a group has at most %zu events", e->count);
		e->names[e->count++] = list.name;
		e->braces = list.group;
		if (!list.inside) {
			encode_group(e);
			e->count = 0;
		}
	}
}

/* Prints nothing unless all is well, since the output goes straight to perf. */
int encode_main(int argc, char **argv)
{
	struct encoder e = {};
	char **lists = parse_options(argc, argv, usage, (struct option_row[]){ OPT_CHIP(&e.chip), {} });
	size_t size;
	char *text;

	if (!*lists)
		errx(EXIT_USAGE, "encode needs an event; amdgpu-perf list shows them");
	e.out = allocated(open_memstream(&text, &size));
	e.gpus = gpus_of_chip(e.chip);
	while (*lists)
		encode_list(&e, (struct aperf_list){ *lists++ });
	puts(allocated(fclose(e.out) ? NULL : text));
	free(text);
	free(e.gpus.gpu);
	return EXIT_SUCCESS;
}
