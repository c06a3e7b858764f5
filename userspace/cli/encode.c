// SPDX-License-Identifier: MIT
/* amdgpu-perf encode: from our names to the argument of perf stat -e. */
#include <err.h>
#include <errno.h>
#include <getopt.h>
#include <linux/perf_event.h>
#include <stdbool.h>
#include <stdlib.h>
#include <string.h>

#include "cli.h"

#define BLANKS	" \t\r\n"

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

#define FIELD(field, word)	(((word) & (field)) >> __builtin_ctzll(field))

static void print_term(FILE *out, const char *name, __u64 value)
{
	if (value)
		fprintf(out, ",%s=%#llx", name, value);
}

static void print_event(FILE *out, const struct amdgpu_perf_gpu *gpu, const char *name)
{
	static const char stages[][3] = { "ps", "vs", "gs", "es", "hs", "ls", "cs" };
	unsigned int number = amdgpu_perf_gpu_number(gpu);
	char label[AMDGPU_PERF_NAME_SIZE];
	struct perf_event_attr attr;

	must(amdgpu_perf_encode(gpu, name, &attr));
	fprintf(out, "amdgpu%u/block=0x%02llx,selector=0x%02llx", number,
		FIELD(AMDGPU_PERF_BLOCK, attr.config), FIELD(AMDGPU_PERF_SELECTOR, attr.config));
	print_term(out, "xcc_mask", FIELD(AMDGPU_PERF_XCC_MASK, attr.config));
	print_term(out, "se_mask", FIELD(AMDGPU_PERF_SE_MASK, attr.config));
	print_term(out, "sh_mask", FIELD(AMDGPU_PERF_SH_MASK, attr.config));
	print_term(out, "instance_mask", attr.config1);
	for (size_t i = 0; i < ARRAY_SIZE(stages); i++)
		if (attr.config & AMDGPU_PERF_STAGE_PS << i)
			fprintf(out, ",stage_%s=1", stages[i]);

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

/* Cuts the first item off a list. Returns the rest, or NULL after the last. */
static char *take_item(char *text, struct item *item)
{
	char *members;

	text += strspn(text, BLANKS);
	item->braces = *text == '{';
	text += item->braces;
	members = strsep(&text, item->braces ? "}" : ",");
	if (item->braces && !text)
		errx(EXIT_USAGE, "a group lacks its '}'; give it as one argument, in quotes");
	if (strpbrk(members, "{}"))
		errx(EXIT_USAGE, "a brace is out of place; a group is '{A,B}', and holds no other");

	for (item->count = 0; members; item->count++) {
		if (item->count == ARRAY_SIZE(item->names))
			errx(EXIT_FAILURE, "a group has at most %zu events", item->count);
		item->names[item->count] = strsep(&members, ",");
	}
	if (item->braces) {
		const char *after = strsep(&text, ",");

		if (after[strspn(after, BLANKS)])
			errx(EXIT_USAGE, "only a comma may follow a group; give modifiers to its events");
	}
	return text;
}

/* Prints nothing unless all is well, since the output goes straight to perf. */
static void encode(const char *chip, char **lists)
{
	struct gpus gpus;
	struct item item;
	size_t size;
	char *text;
	FILE *out = allocated(open_memstream(&text, &size));

	gpus_open(&gpus, chip);
	for (; *lists; lists++) {
		for (char *rest = *lists; rest;) {
			rest = take_item(rest, &item);
			encode_item(out, &gpus, &item);
		}
	}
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
		{ "help", no_argument, NULL, 'h' },
		{}
	};
	const char *chip = NULL;
	int option;

	while ((option = getopt_long(argc, argv, "h", options, NULL)) != -1) {
		switch (option) {
		case 'c':
			chip = optarg;
			break;
		case 'h':
			fputs(usage, stdout);
			return EXIT_SUCCESS;
		default:
			return EXIT_USAGE;
		}
	}
	if (optind == argc)
		errx(EXIT_USAGE, "encode needs an event; amdgpu-perf list shows them");
	encode(chip, argv + optind);
	return EXIT_SUCCESS;
}
