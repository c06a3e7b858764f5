// SPDX-License-Identifier: MIT
/* Finds which of the kernel's own PMUs serve a GPU, and spells their events from sysfs. */
#include <errno.h>
#include <glob.h>
#include <stdarg.h>
#include <stdlib.h>
#include <string.h>
#include <unistd.h>

#include "../cli.h"
#include "system.h"

#define PMUS		"%s/bus/event_source/devices/"
#define DEVICE		"%s/bus/pci/devices/%s/"
#define TEXT_SIZE	AMDGPU_PERF_NAME_SIZE

/* The PMU is called NAME_N. */
static const struct kind {
	const char *name, *block, *description;
	bool iommu;		/* N is that of the GPU's IOMMU; else of its DRM card */
} kinds[] = {
	{ "amd_iommu", "iommu", "Counted by the IOMMU, for this GPU's device id", true },
	{ "amdgpu_df", "df", "Counted by amdgpu, in the data fabric" },
	{ "amdgpu", "xgmi", "Counted by amdgpu, on a link between GPUs" },
};

static PRINTF(1) const char *fault(const char *format, ...)
{
	static char message[4 * TEXT_SIZE];
	va_list args;

	va_start(args, format);
	vsnprintf(message, sizeof(message), format, args);
	va_end(args);
	return printable(message);
}

static bool read_line(char text[TEXT_SIZE], const char *pmu, const char *directory, const char *name)
{
	return read_small_file(text, TEXT_SIZE, PMUS "%s/%s/%s", sysfs(), pmu, directory, name);
}

static PRINTF(2) size_t find(glob_t *found, const char *format, ...)
{
	char pattern[PATH_MAX];
	va_list args;

	va_start(args, format);
	vsnprintf(pattern, sizeof(pattern), format, args);
	va_end(args);
	return glob(pattern, 0, NULL, found) ? 0 : found->gl_pathc;
}

static const char *last_digits(const char *text)
{
	const char *digits = strchr(text, '\0');

	while (digits > text && strchr(DIGITS, digits[-1]))
		digits--;
	return digits;
}

/* A GPU that names no IOMMU can only be behind the machine's only one. */
static bool find_pmu(const struct amdgpu_perf_gpu *gpu, const struct kind *kind, char pmu[TEXT_SIZE])
{
	const char *address = amdgpu_perf_gpu_pci_address(gpu);
	char path[PATH_MAX], target[PATH_MAX] = "", type[TEXT_SIZE];
	glob_t found = {};

	if (!*address)
		return false;
	snprintf(path, sizeof(path), DEVICE "iommu", sysfs(), address);
	if (!kind->iommu) {
		if (find(&found, DEVICE "drm/card[0-9]*", sysfs(), address))
			snprintf(target, sizeof(target), "%s", found.gl_pathv[0]);
	} else if (readlink(path, target, sizeof(target) - 1) < 0) {
		if (find(&found, PMUS "%s_[0-9]*", sysfs(), kind->name) == 1)
			snprintf(target, sizeof(target), "%s", found.gl_pathv[0]);
	}
	globfree(&found);
	snprintf(pmu, TEXT_SIZE, "%s_%.9s", kind->name, last_digits(target));
	return read_line(type, pmu, ".", "type");
}

/* These PMUs' formats are all one run of bits, as in "config1:0-15". */
static const char *set_term(const char *pmu, const char *term, uint64_t value,
			    struct perf_event_attr *attr)
{
	char format[TEXT_SIZE], *bits = format;
	unsigned long first, last;
	uint64_t most;
	__u64 *word;

	if (!read_line(format, pmu, "format", term))
		return fault("%s has no event or term '%s'; amdgpu-perf list shows its events", pmu, term);
	strsep(&bits, ":");
	word = !strcmp(format, "config") ? &attr->config :
	       !strcmp(format, "config1") ? &attr->config1 : NULL;
	if (!word || !bits)
		return fault("%s: the format of %s is not understood", pmu, term);
	first = strtoul(bits, &bits, 10);
	last = *bits == '-' ? strtoul(bits + 1, &bits, 10) : first;
	if (*bits || first > last || last > 63)
		return fault("%s: the format of %s is not understood", pmu, term);

	most = UINT64_MAX >> (63 - (last - first));
	if (value > most)
		return fault("%s: %s is at most %#llx", pmu, term, (unsigned long long)most);
	*word = (*word & ~(most << first)) | value << first;
	return NULL;
}

/* TERM=VALUE,...; a later term replaces an earlier. */
static const char *set_terms(const char *pmu, char *terms, struct perf_event_attr *attr)
{
	const char *error = NULL;

	while (terms && !error) {
		char *value = strsep(&terms, ","), *term = strsep(&value, "="), *end = NULL;
		uint64_t number = 1;

		errno = 0;
		if (value)
			number = strtoull(value, &end, 0);
		if (value && (end == value || *end || errno))
			return fault("%s: %s takes a number", pmu, term);
		error = set_term(pmu, term, number, attr);
	}
	return error;
}

/*
 * The IOMMU's device id is the PCI bus, device and function. Linux hands id and
 * mask to the hardware as they are (arch/x86/events/amd/iommu.c), and does not
 * say what a mask bit means: we take a set one to be compared.
 */
static const char *filter_device(const struct amdgpu_perf_gpu *gpu, const char *pmu,
				 struct perf_event_attr *attr)
{
	char *rest = strchr(amdgpu_perf_gpu_pci_address(gpu), ':');
	uint64_t id = strtoul(rest + 1, &rest, 16) << 8;

	id |= strtoul(rest + 1, &rest, 16) << 3;
	id |= strtoul(rest + 1, &rest, 16);
	return set_term(pmu, "devid", id, attr) ?: set_term(pmu, "devid_mask", 0xffff, attr);
}

/* @terms may begin with an alias. */
static const char *encode(const struct amdgpu_perf_gpu *gpu, const struct kind *kind,
			  const char *pmu, char *terms, struct system_event *event)
{
	char text[TEXT_SIZE], alias[TEXT_SIZE];
	const char *error = NULL;

	*event = (struct system_event){ .block = kind->block, .description = kind->description };
	snprintf(event->name, sizeof(event->name), "%s/%s/", kind->name, terms);
	if (read_line(text, pmu, ".", "type"))
		event->attr.type = strtoul(text, NULL, 10);
	/* amdgpu's PMUs name no CPU, and count on any. */
	if (read_line(text, pmu, ".", "cpumask"))
		event->cpu = (int)strtol(text, NULL, 10);
	if (kind->iommu)
		error = filter_device(gpu, pmu, &event->attr);

	snprintf(alias, sizeof(alias), "%.*s", (int)strcspn(terms, ","), terms);
	if (!error && read_line(text, pmu, "events", alias)) {
		strsep(&terms, ",");
		error = set_terms(pmu, text, &event->attr);
	}
	error = error ?: set_terms(pmu, terms, &event->attr);
	event->selector = (uint8_t)event->attr.config;
	return error;
}

bool is_system_event(const char *name)
{
	return strchr(name, '/');
}

const char *system_encode(const struct amdgpu_perf_gpu *gpu, const char *name,
			  struct system_event *event)
{
	char text[TEXT_SIZE], pmu[TEXT_SIZE], *rest = text, *prefix, *terms;

	if ((size_t)snprintf(text, sizeof(text), "%s", name) >= sizeof(text))
		return fault("%.24s...: an event's name has at most %d characters", name, TEXT_SIZE - 1);
	for (char *c = text; *c; c++)
		*c = lower_case(*c);
	prefix = strsep(&rest, "/");
	terms = strsep(&rest, "/");
	if (!rest || *rest)
		return fault("%s: another PMU's event is spelled PMU/EVENT/", name);

	for (const struct kind *kind = kinds; kind < kinds + ARRAY_SIZE(kinds); kind++) {
		bool found = find_pmu(gpu, kind, pmu);

		if (found && (!strcmp(prefix, kind->name) || !strcmp(prefix, pmu)))
			return encode(gpu, kind, pmu, terms, event);
		if (!strcmp(prefix, kind->name))
			return fault("%s: the kernel has no PMU %s_N for GPU %u; the GPU's own events take no slashes",
				     name, kind->name, amdgpu_perf_gpu_number(gpu));
	}
	return fault("%s: the PMUs that stat knows are amd_iommu, amdgpu_df and amdgpu; the GPU's own events take no slashes",
		     name);
}

size_t system_list(const struct amdgpu_perf_gpu *gpu, struct system_event **events)
{
	size_t count = 0;

	*events = NULL;
	for (const struct kind *kind = kinds; kind < kinds + ARRAY_SIZE(kinds); kind++) {
		char pmu[TEXT_SIZE];
		glob_t found = {};

		if (find_pmu(gpu, kind, pmu) && find(&found, PMUS "%s/events/*", sysfs(), pmu))
			*events = allocated(reallocarray(*events, count + found.gl_pathc,
							 sizeof(**events)));
		/* What does not encode is an alias's .unit or .scale. */
		for (size_t i = 0; *events && i < found.gl_pathc; i++)
			count += !encode(gpu, kind, pmu, strrchr(found.gl_pathv[i], '/') + 1,
					 *events + count);
		globfree(&found);
	}
	return count;
}
