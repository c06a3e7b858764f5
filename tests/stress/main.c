// SPDX-License-Identifier: MIT
/* The command line, the rounds, and the watchdog. */
#include <signal.h>

#include "stress.h"

#define PATIENCE_MS	200000	/* more than the kernel's own for a hung task */

static const char usage[] =
	"usage: stress storm SEED OPERATIONS ROUNDS SECONDS\n"
	"       stress opens\n"
	"       stress load STRIDE\n"
	"A storm has OPERATIONS in each round, and lasts for both ROUNDS and SECONDS.";

static uint64_t number_of(const char *text)
{
	char *end;
	uint64_t number = strtoull(text, &end, 0);

	if (!*text || *end)
		errx(2, "'%s' is not a number", text);
	return number;
}

static void reload(void)
{
	bool injected;

	module_unload();
	if (inject_prepare() && !below(4) &&
	    !module_load("", 1 + below(500 * shared->nr_gpus), &injected))
		module_unload();
	/* The first CPU cannot go offline. */
	module_load("cpu=1", 0, &injected);
	gpus_find_types();
}

static void storm(char **words)
{
	uint64_t seed = number_of(words[0]), operations = number_of(words[1]);
	uint64_t rounds = number_of(words[2]), end = now_ms() + 1000 * number_of(words[3]);

	faults_prepare();
	for (uint64_t round = 0; round < rounds || now_ms() < end; round++) {
		/* So that a round can be played again by itself. */
		printf("round with seed %" PRIu64 "\n", seed + round);
		seed_random(seed + round);
		reload();
		faults_round(operations);
		count_one("rounds");
	}
}

static void conduct(int argc, char **argv)
{
	become(0);
	doing("starting");
	gpus_find();
	module_remember();

	if (argc == 6 && !strcmp(argv[1], "storm"))
		storm(argv + 2);
	else if (argc > 1 && !inject_prepare())
		errx(1, "this kernel cannot fail allocations");
	else if (argc == 2 && !strcmp(argv[1], "opens"))
		walk_opens();
	else if (argc == 3 && !strcmp(argv[1], "load") && number_of(argv[2]))
		walk_load(number_of(argv[2]));
	else
		errx(2, "%s", usage);
}

static void note_failure(int status, void *unused)
{
	if (status)
		shared->failed = true;
}

static void watch(void)
{
	for (size_t i = 0; i < ARRAY_SIZE(shared->actors); i++) {
		const char *what = shared->actors[i].doing;
		uint64_t since = shared->actors[i].since_ms;

		if (what && now_ms() - since > PATIENCE_MS) {
			warnx("hung in '%s'", what);
			shared->failed = true;
		}
	}
}

int main(int argc, char **argv)
{
	pid_t conductor;
	int status = 1;

	if (argc == 2 && !strcmp(argv[1], "nothing"))
		return 0;
	shared = mmap(NULL, sizeof(*shared), PROT_READ | PROT_WRITE, MAP_SHARED | MAP_ANONYMOUS,
		      -1, 0);
	if (shared == MAP_FAILED)
		err(1, "mmap");
	setlinebuf(stdout);
	/* A task that cannot be killed would keep the guest from ending. */
	try_put("/proc/sys/kernel/hung_task_panic", "1");

	conductor = MUST(fork());
	if (!conductor) {
		setpgid(0, 0);
		on_exit(note_failure, NULL);
		conduct(argc, argv);
		return 0;
	}
	while (!shared->failed && !waitpid(conductor, &status, WNOHANG)) {
		usleep(250000);
		watch();
	}
	kill(-conductor, SIGKILL);

	printf("operations %lu\n", shared->operations);
	for (size_t i = 0; i < MAX_TOTALS && shared->totals[i].name; i++)
		printf("%s %lu\n", shared->totals[i].name, shared->totals[i].count);
	return shared->failed || status;
}
