// SPDX-License-Identifier: MIT
/* amdgpu-perf load: insert the module, with the layout of the running amdgpu. */
#include <fcntl.h>
#include <libkmod.h>
#include <sys/utsname.h>
#include <syslog.h>
#include <unistd.h>

#include "common/options.h"
#include "load/layout.h"

#define MODULE		"amdgpu_perf"
#define OWN_BTF		"/sys/kernel/btf/amdgpu"
#define MADE_BTF	"/var/lib/amdgpu-perf"

static const char usage[] =
	"usage: amdgpu-perf load [--btf FILE] [--module FILE] [PARAMETER=VALUE]...\n";

static const struct {
	int error;
	const char *cause;
} causes[] = {
	{ ENOENT,	"it is not installed for this kernel; give DKMS the kernel's headers, or pass --module FILE" },
	{ ENOEXEC,	"it is not a module built for this kernel" },
	{ EPERM,	"that needs root, and under lockdown a signed module" },
	{ EKEYREJECTED,	"this kernel takes only modules signed with a key that it trusts" },
};

/* Pass on what the module logged while loading. Returns whether it complained. */
static bool relay(int log)
{
	static const char prefix[] = ";" MODULE ": ";
	bool complained = false;
	char record[8192];
	ssize_t length;

	while (log >= 0 && (length = read(log, record, sizeof(record) - 1)) > 0) {
		char *text;

		record[length] = '\0';
		text = strstr(record, prefix);
		/* The kernel's remarks on taint carry our name too. */
		if (!text || strstr(text, "taint"))
			continue;
		text += strlen(prefix);
		text[strcspn(text, "\n")] = '\0';
		if (LOG_PRI(strtol(record, NULL, 10)) <= LOG_WARNING) {
			warnx("%s", text);
			complained = true;
		} else {
			puts(text);
		}
	}
	return complained;
}

static int insert(const char *file, const char *parameters)
{
	struct kmod_ctx *kmod = kmod_new(NULL, NULL);
	struct kmod_module *module;
	int error;

	if (!kmod)
		return -ENOMEM;
	kmod_set_log_priority(kmod, LOG_CRIT);
	error = file ? kmod_module_new_from_path(kmod, file, &module) :
		       kmod_module_new_from_name(kmod, MODULE, &module);
	if (!error) {
		/* Ignore modprobe.d's install rule: it is what runs us. */
		error = kmod_module_probe_insert_module(module, KMOD_PROBE_IGNORE_COMMAND |
							KMOD_PROBE_FAIL_ON_LOADED,
							parameters, NULL, NULL, NULL);
		kmod_module_unref(module);
	}
	kmod_unref(kmod);
	return error;
}

static int load(const char *file, const char *parameters)
{
	int log = open("/dev/kmsg", O_RDONLY | O_NONBLOCK | O_CLOEXEC);
	const char *cause;
	bool explained;
	int error;

	if (log >= 0)
		lseek(log, 0, SEEK_END);
	error = -insert(file, parameters);
	explained = relay(log);
	if (error == EEXIST)
		puts(MODULE " is already loaded");
	if (!error || error == EEXIST)
		return EXIT_SUCCESS;

	cause = strerror(error);
	for (size_t i = 0; i < ARRAY_SIZE(causes); i++)
		if (causes[i].error == error)
			cause = causes[i].cause;
	if (!explained)
		warnx("cannot load %s: %s", file ?: MODULE, cause);
	return EXIT_FAILURE;
}

/*
 * The running amdgpu's own BTF, or else the file that amdgpu-perf btf makes. That has the
 * driver's checksum in its name, so that an upgraded driver never gets the old offsets.
 */
static const char *find_btf(void)
{
	static char path[PATH_MAX];
	struct utsname kernel;
	char checksum[64];

	if (access("/sys/module/amdgpu", F_OK))
		errx(EXIT_FAILURE, "amdgpu is not loaded: run modprobe amdgpu first");
	if (!access(OWN_BTF, F_OK))
		return OWN_BTF;
	uname(&kernel);
	aperf_read(checksum, sizeof(checksum), "/sys/module/amdgpu/srcversion");
	snprintf(path, sizeof(path), MADE_BTF "/%s%s%s.btf", kernel.release, *checksum ? "-" : "",
		 checksum);
	if (access(path, F_OK))
		errx(EXIT_FAILURE,
		     "the running amdgpu has no BTF: if DKMS built it, run amdgpu-perf btf to make %s; or pass --btf FILE",
		     path);
	return path;
}

int load_main(int argc, char **argv)
{
	const char *btf = NULL, *file = NULL;
	char **words = parse_options(argc, argv, usage, (struct option_row[]){
		OPT_TEXT("btf", "FILE", &btf,
			 "take amdgpu's layout from FILE, not from the running driver"),
		OPT_TEXT("module", "FILE", &file, "load FILE, not the installed " MODULE ".ko"),
		{}
	});
	char *parameters;
	size_t size;
	int status;
	FILE *out;

	for (char **word = words; *word; word++)
		if (!strchr(*word, '='))
			errx(EXIT_USAGE, "'%s' is not of the form PARAMETER=VALUE", *word);
	if (file && access(file, R_OK))
		err(EXIT_FAILURE, "%s", file);

	out = allocated(open_memstream(&parameters, &size));
	layout_print(btf ?: find_btf(), out);
	while (*words)
		fprintf(out, "%s ", *words++);
	status = load(file, allocated(fclose(out) ? NULL : parameters));
	free(parameters);
	return status;
}
