// SPDX-License-Identifier: MIT
/* Random numbers, bookkeeping, files and processes. */
#include <signal.h>

#include "stress.h"

struct shared *shared;

static __thread uint64_t state;
static struct actor *self;

void seed_random(uint64_t seed)
{
	state = seed;
}

/* Steele, Lea and Flood's SplitMix64, for which any seed will do. */
uint64_t random_bits(void)
{
	uint64_t bits = state += 0x9e3779b97f4a7c15;

	bits = (bits ^ bits >> 30) * 0xbf58476d1ce4e5b9;
	bits = (bits ^ bits >> 27) * 0x94d049bb133111eb;
	return bits ^ bits >> 31;
}

unsigned int below(unsigned int limit)
{
	return random_bits() % limit;
}

/* @name is a literal, and so at the same address in every process. */
void count_one(const char *name)
{
	for (struct total *total = shared->totals; total < shared->totals + MAX_TOTALS; total++) {
		const char *found = NULL;

		if (atomic_compare_exchange_strong(&total->name, &found, name) || found == name) {
			total->count++;
			return;
		}
	}
	errx(1, "too many totals");
}

void become(unsigned int actor)
{
	self = &shared->actors[actor];
}

/* Tells the watchdog. */
void doing(const char *what)
{
	self->since_ms = now_ms();
	self->doing = what;
}

/* The result lasts until the next call. */
const char *path_of(const char *format, ...)
{
	static char path[256];
	va_list args;

	va_start(args, format);
	vsnprintf(path, sizeof(path), format, args);
	va_end(args);
	return path;
}

bool exists(const char *path)
{
	return !access(path, F_OK);
}

/* Returns an errno. */
int try_put(const char *path, const char *text)
{
	int fd = open(path, O_WRONLY), error;

	if (fd < 0)
		return errno;
	error = error_of((int)write(fd, text, strlen(text)));
	close(fd);
	return error;
}

void put(const char *path, const char *text)
{
	errno = try_put(path, text);
	if (errno)
		err(1, "writing %s to %s", text, path);
}

/* As waitpid(), for a child that has succeeded or that we have killed. */
pid_t reap(pid_t pid, int flags)
{
	int status;

	pid = waitpid(pid, &status, flags);
	if (pid > 0 && status && !(WIFSIGNALED(status) && WTERMSIG(status) == SIGKILL))
		errx(1, "a process ended with status %#x", status);
	return pid;
}
