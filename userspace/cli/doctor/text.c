// SPDX-License-Identifier: MIT
#include "../cli.h"
#include "text.h"

/* "" if there is no such member. */
static const char *text_of(const json_t *object, const char *key)
{
	return json_string_value(json_object_get(object, key)) ?: "";
}

static double number_of(const json_t *object, const char *key)
{
	return json_number_value(json_object_get(object, key));
}

static void print_versions(const json_t *versions)
{
	printf("amdgpu-perf %s doctor, on Linux %s", text_of(versions, "amdgpu_perf"),
	       text_of(versions, "linux"));
	if (json_is_true(json_object_get(versions, "amdgpu_dkms")))
		printf(" with ROCm's amdgpu %s", text_of(versions, "amdgpu"));
	putchar('\n');
}

static void print_check(const json_t *check)
{
	const char *verdict = text_of(check, "verdict");

	printf("%-6s", strcmp(verdict, "fail") ? verdict : "FAIL");
	if (json_object_get(check, "gpu"))
		printf("GPU %.0f: ", number_of(check, "gpu"));
	puts(text_of(check, "text"));
	if (json_object_get(check, "remedy"))
		printf("      remedy: %s\n", text_of(check, "remedy"));
}

static void print_unknowns(const json_t *gpu)
{
	const json_t *unknown;
	const char *name;

	printf("\nUnknowns that this run settled on the %s, GPU %.0f\n", text_of(gpu, "chip"),
	       number_of(gpu, "gpu"));
	json_object_foreach(json_object_get(gpu, "unknowns"), name, unknown) {
		const json_t *answer = json_object_get(unknown, "answer");

		printf("%-6s%s\n", json_is_null(answer) ? "?" : json_is_true(answer) ? "yes" : "no",
		       text_of(unknown, "question"));
	}
}

static void print_failures(const json_t *failures)
{
	if (json_integer_value(failures))
		printf("\n%lld failed.", json_integer_value(failures));
	else
		printf("\nNothing failed.");
	puts(" This report holds nothing personal: please paste it into a bug report.");
}

void text_heading(const char *heading)
{
	printf("\n%s\n", heading);
	fflush(stdout);
}

void text_print(const char *key, const json_t *part)
{
	static const struct {
		const char *key;
		void (*print)(const json_t *part);
	} printers[] = {
		{ "versions", print_versions }, { "check", print_check },
		{ "unknowns", print_unknowns }, { "failures", print_failures },
	};

	for (size_t i = 0; i < ARRAY_SIZE(printers); i++)
		if (!strcmp(key, printers[i].key))
			printers[i].print(part);
	fflush(stdout);
}
