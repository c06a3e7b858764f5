// SPDX-License-Identifier: MIT
/*
 * Programs for perf to measure. WORK is a command of gpusim's.
 *
 *   asleep | spinning	leaves a process of four such threads behind, and prints its
 *			number; its first thread exits at SIGUSR1
 *   family WORK	four threads and a child of each do the work, while all of them run
 *   linger		lets 50 ms pass, and the timers of every CPU fire many times
 *   computing WORK	does the work now and then, and spins in between
 *   switching WORK	the same, but bounces a byte off "echo", through descriptors 3 and 4
 *   echo		is no child of that, as the core would just swap their events
 *
 * "computing" and "switching" print the nanoseconds that they took, and the register reads
 * of GPU 0 and their own context switches in that time.
 */
#include <pthread.h>
#include <signal.h>
#include <sys/resource.h>

#include "open.h"

#define THREADS		4
#define TO_ECHO		3
#define FROM_ECHO	4

static pthread_barrier_t all_here;
static const char *work;

static uint64_t nanoseconds(void)
{
	struct timespec time;

	MUST(clock_gettime(CLOCK_MONOTONIC, &time));
	return time.tv_sec * 1000 * MS + time.tv_nsec;
}

static void start_threads(pthread_t *threads, int count, void *(*body)(void *), void *argument)
{
	for (int i = 0; i < count; i++)
		CHECK(pthread_create(&threads[i], NULL, body, argument), ==, 0);
}

/* At this instruction QEMU goes on to its next CPU, which would otherwise wait 100 ms. */
static void spin(void)
{
	__builtin_ia32_pause();
}

static void *stay(void *spinning)
{
	for (;;) {
		if (*(bool *)spinning)
			spin();
		else
			pause();
	}
	return NULL;
}

static void exit_thread(int number)
{
	syscall(SYS_exit, 0);
}

static void leave_behind(bool spinning)
{
	pthread_t threads[THREADS - 1];
	static bool spins;
	sigset_t usr1;

	if (MUST(fork()))
		return;

	/* Or they would starve perf. */
	MUST(setpriority(PRIO_PROCESS, 0, 19));
	spins = spinning;
	MUST(sigaction(SIGUSR1, &(struct sigaction){ .sa_handler = exit_thread }, NULL));
	sigemptyset(&usr1);
	sigaddset(&usr1, SIGUSR1);
	pthread_sigmask(SIG_BLOCK, &usr1, NULL);
	start_threads(threads, THREADS - 1, stay, &spins);
	pthread_sigmask(SIG_UNBLOCK, &usr1, NULL);
	printf("%d\n", getpid());
	fclose(stdout);
	stay(&spins);
}

static void *relative(void *unused)
{
	static pthread_mutex_t turn = PTHREAD_MUTEX_INITIALIZER;
	uint64_t end;

	pthread_barrier_wait(&all_here);
	end = nanoseconds() + 50 * MS;
	pthread_mutex_lock(&turn);
	gpusim("%s", work);
	IN_CHILD(gpusim("%s", work));
	pthread_mutex_unlock(&turn);
	while (nanoseconds() < end)
		spin();
	return NULL;
}

static void family(void)
{
	pthread_t threads[THREADS];

	pthread_barrier_init(&all_here, NULL, THREADS);
	start_threads(threads, THREADS, relative, NULL);
	for (int i = 0; i < THREADS; i++)
		pthread_join(threads[i], NULL);
}

/* One long sleep could pass while the host runs none of the guest. */
static void linger(void)
{
	long cpus = sysconf(_SC_NPROCESSORS_ONLN);

	for (int i = 0; i < 25; i++) {
		move_to(i % (int)cpus);
		usleep(2000);
	}
}

/* Sends each byte back, until its input ends. */
static void echo(void)
{
	char byte;

	while (MUST(read(STDIN_FILENO, &byte, 1)))
		MUST(write(STDOUT_FILENO, &byte, 1));
}

static void bounce(void)
{
	char byte = 0;

	MUST(write(TO_ECHO, &byte, 1));
	CHECK(read(FROM_ECHO, &byte, 1), ==, 1);
}

static void keep_busy(bool switching)
{
	uint64_t start, reads;
	struct rusage usage;

	start = nanoseconds();
	reads = accesses("reads");
	for (int round = 1; round <= 10; round++) {
		/* The last rounds leave time for a sample of all the work. */
		if (round <= 7)
			gpusim("%s", work);
		while (nanoseconds() < start + 20 * MS * round)
			if (switching)
				bounce();
	}
	reads = accesses("reads") - reads;
	MUST(getrusage(RUSAGE_SELF, &usage));
	printf("%" PRIu64 " %" PRIu64 " %ld\n", nanoseconds() - start, reads,
	       usage.ru_nvcsw + usage.ru_nivcsw);
}

int main(int argc, char **argv)
{
	const char *name = argc > 1 ? argv[1] : "";

	work = argc > 2 ? argv[2] : NULL;
	if (!strcmp(name, "asleep") || !strcmp(name, "spinning"))
		leave_behind(!strcmp(name, "spinning"));
	else if (!strcmp(name, "linger"))
		linger();
	else if (!strcmp(name, "echo"))
		echo();
	else if (work && !strcmp(name, "family"))
		family();
	else if (work && (!strcmp(name, "computing") || !strcmp(name, "switching")))
		keep_busy(!strcmp(name, "switching"));
	else
		errx(2, "no such workload");
	return 0;
}
