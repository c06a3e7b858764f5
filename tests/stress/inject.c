// SPDX-License-Identifier: MIT
/* Making a task's Nth allocation from now fail; see the kernel's fault-injection.rst. */
#include "stress.h"

static int fail_nth = -1;

/* In each process that will use it. False if the kernel cannot. */
bool inject_prepare(void)
{
	if (!exists(DEBUGFS "failslab"))
		return false;
	if (fail_nth < 0) {
		put(DEBUGFS "failslab/ignore-gfp-wait", "N");
		put(DEBUGFS "failslab/verbose", "0");
		put(DEBUGFS "fail_page_alloc/ignore-gfp-wait", "N");
		put(DEBUGFS "fail_page_alloc/verbose", "0");
	} else {
		close(fail_nth);
	}
	fail_nth = MUST(open("/proc/thread-self/fail-nth", O_RDWR | O_CLOEXEC));
	return true;
}

/* Passes over sysfs's nodes and their names, of which a load makes thousands. */
void inject_only_large(bool only)
{
	static const char *const sizes[] = {
		"64", "96", "128", "192", "256", "512", "1k", "2k", "4k", "8k"
	};

	for (size_t i = 0; i < ARRAY_SIZE(sizes); i++)
		put_number(path_of("/sys/kernel/slab/kmalloc-%s/failslab", sizes[i]), only);
	put_number(DEBUGFS "failslab/cache-filter", only);
}

void inject_arm(unsigned int nth)
{
	char text[16];

	if (fail_nth >= 0)
		MUST(write(fail_nth, text, sprintf(text, "%u", nth)));
}

/* Returns whether the allocation came, and so failed. Keeps errno. */
bool inject_disarm(void)
{
	int error = errno;
	char left = 0;

	if (fail_nth >= 0)
		MUST(pread(fail_nth, &left, 1, 0));
	inject_arm(0);
	errno = error;
	return left == '0';
}
