// SPDX-License-Identifier: MIT
/* amdgpu-perf encode: from our names to the argument of perf stat -e. */
#include <err.h>
#include <errno.h>
#include <linux/perf_event.h>
#include <stdbool.h>
#include <stdlib.h>
#include <string.h>

#include "cli.h"
#include "options.h"

static const char usage[] =
	"usage: amdgpu-perf encode [--chip CHIP] EVENT...\n"
	"\n"
	"  EVENT        a name with modifiers, such as sq_waves:se=1:stage=cs or\n"
	"               tcc_hit:gpu=0; a list A,B; or a group '{A,B}'\n"
	"  --chip CHIP  encode for CHIP, which needs no GPU\n";

/* One event, or the members of a group. */
struct item {
	bool braces;
	size_t count;
	const char *names[AMDGPU_PERF_MAX_GROUP];
};

static void print_term(FILE *out, const char *name, __u64 value)
{
	if (value)
		fprintf(out, ",%s=%#llx", name, value);
}

static void print_event(FILE *out, const struct amdgpu_perf_gpu *gpu, const char *name)
{
	unsigned int number = amdgpu_perf_gpu_number(gpu);
	char label[AMDGPU_PERF_NAME_SIZE];
	struct perf_event_attr attr;

	must(amdgpu_perf_encode(gpu, name, &attr));
	fprintf(out, "amdgpu%u/block=0x%02llx,selector=0x%02llx", number,
		FIELD_OF(AMDGPU_PERF_BLOCK, attr.config), FIELD_OF(AMDGPU_PERF_SELECTOR, attr.config));
	print_term(out, "xcc_mask", FIELD_OF(AMDGPU_PERF_XCC_MASK, attr.config));
	print_term(out, "se_mask", FIELD_OF(AMDGPU_PERF_SE_MASK, attr.config));
	print_term(out, "sh_mask", FIELD_OF(AMDGPU_PERF_SH_MASK, attr.config));
	print_term(out, "instance_mask", attr.config1);
	for (unsigned int i = 0; i < NR_STAGES; i++)
		if (attr.config & AMDGPU_PERF_STAGE_PS << i)
			fprintf(out, ",stage_%s=1", stage_name(i));

	/* perf adds up events with equal labels. It takes '=' only in quotes, which shells eat. */
	must(amdgpu_perf_decode(gpu, &attr, label, sizeof(label)));
	for (char *c = label; (c = strpbrk(c, "=+"));)
		*c = '-';
	fprintf(out, ",name=amdgpu%u.%s/", number, label);
}

static void print_item(FILE *out, const struct amdgpu_perf_gpu *gpu, const struct item *item,
		       bool several_gpus)
{
	int error = amdgpu_perf_check_group(gpu, item->names, item->count);

	if (error == -ENOENT && several_gpus)
		errx(EXIT_FAILURE, "GPU %u: %s (:gpu=N chooses one GPU)",
		     amdgpu_perf_gpu_number(gpu), amdgpu_perf_error());
	must(error);

	fprintf(out, "%s%s", ftell(out) ? "," : "", item->braces ? "{" : "");
	for (size_t i = 0; i < item->count; i++) {
		fputs(i ? "," : "", out);
		print_event(out, gpu, item->names[i]);
	}
	fputs(item->braces ? "}" : "", out);
}

/* On the GPU that any of its events names, or else once for each GPU. */
static void encode_item(FILE *out, const struct gpus *gpus, const struct item *item)
{
	unsigned int number = 0, other;
	bool named = false;

	for (size_t i = 0; i < item->count; i++) {
		if (!must(amdgpu_perf_named_gpu(item->names[i], &other)))
			continue;
		if (named && other != number)
			errx(EXIT_FAILURE, "a group must stay within one GPU, and this names %u and %u",
			     number, other);
		number = other;
		named = true;
	}
	if (named) {
		struct amdgpu_perf_gpu *gpu = gpus_named(gpus, number);

		print_item(out, gpu, item, false);
		amdgpu_perf_gpu_close(gpu);
	}
	for (size_t i = 0; !named && i < gpus->count; i++)
		print_item(out, gpus->gpu[i], item, gpus->count > 1);
}

static void encode_list(FILE *out, const struct gpus *gpus, char *list)
{
	struct item item = {};
	struct name *names;
	size_t count = split_names(list, &names);

	for (size_t i = 0; i < count; i++) {
		if (item.count == ARRAY_SIZE(item.names))
			errx(EXIT_FAILURE, "a group has at most %zu events", item.count);
		item.names[item.count++] = names[i].text;
		item.braces = names[i].group;
		if (item.braces && i + 1 < count && names[i + 1].group == names[i].group)
			continue;
		encode_item(out, gpus, &item);
		item.count = 0;
	}
	free(names);
}

/* Prints nothing unless all is well, since the output goes straight to perf. */
static void encode(const char *chip, char **lists)
{
	struct gpus gpus;
	size_t size;
	char *text;
	FILE *out = allocated(open_memstream(&text, &size));

	gpus_open(&gpus, chip);
	for (; *lists; lists++)
		encode_list(out, &gpus, *lists);
	gpus_close(&gpus);
	if (fclose(out))
		err(EXIT_FAILURE, NULL);
	puts(text);
	free(text);
}

int encode_main(int argc, char **argv)
{
	static const struct option options[] = {
		{ "chip", required_argument, NULL, 'c' },
		HELP_OPTION,
		{}
	};
	const char *chip = NULL;

	while (next_option(argc, argv, "h", options, usage))
		chip = optarg;
	if (optind == argc)
		errx(EXIT_USAGE, "encode needs an event; amdgpu-perf list shows them");
	encode(chip, argv + optind);
	return EXIT_SUCCESS;
}
