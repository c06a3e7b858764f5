// SPDX-License-Identifier: MIT
/* The measured command starts with the signals and limits that we were given. */
#include <err.h>
#include <errno.h>
#include <signal.h>
#include <stdlib.h>
#include <sys/resource.h>
#include <sys/signalfd.h>
#include <sys/socket.h>
#include <sys/wait.h>
#include <unistd.h>

#include "common/cli.h"

#define EXIT_CANNOT_RUN	126
#define EXIT_NOT_FOUND	127
#define EXIT_SIGNALLED	128

static sigset_t given_mask;
static struct rlimit given_limit;
static pid_t running;

static void terminate_running(void)
{
	if (running)
		kill(running, SIGTERM);
}

int signals_open(void)
{
	static int fd = -1;
	struct sigaction hangup;
	sigset_t set;

	if (fd >= 0)
		return fd;
	sigemptyset(&set);
	sigaddset(&set, SIGINT);
	sigaddset(&set, SIGQUIT);
	sigaddset(&set, SIGTERM);
	sigaddset(&set, SIGCHLD);
	/* A blocked signal would arrive in spite of nohup. */
	if (!sigaction(SIGHUP, NULL, &hangup) && hangup.sa_handler != SIG_IGN)
		sigaddset(&set, SIGHUP);
	fd = signalfd(-1, &set, SFD_CLOEXEC | SFD_NONBLOCK);
	if (fd < 0)
		err(EXIT_FAILURE, "cannot wait for signals");

	sigaddset(&set, SIGPIPE);
	sigaddset(&set, SIGXFSZ);
	sigprocmask(SIG_BLOCK, &set, &given_mask);
	/* If it came ignored, there would be no status to wait for. */
	signal(SIGCHLD, SIG_DFL);
	atexit(terminate_running);
	return fd;
}

void raise_file_limit(void)
{
	if (!given_limit.rlim_max && !getrlimit(RLIMIT_NOFILE, &given_limit))
		setrlimit(RLIMIT_NOFILE,
			  &(struct rlimit){ given_limit.rlim_max, given_limit.rlim_max });
}

static _Noreturn void await_release(int socket, char **argv)
{
	int error;
	char go;

	if (given_limit.rlim_max)
		setrlimit(RLIMIT_NOFILE, &given_limit);
	if (read(socket, &go, 1) == 1) {
		sigprocmask(SIG_SETMASK, &given_mask, NULL);
		execvp(argv[0], argv);
		error = errno;
		send(socket, &error, sizeof(error), MSG_NOSIGNAL);
	}
	_exit(EXIT_NOT_FOUND);
}

void child_prepare(struct child *child, char **argv)
{
	int sockets[2];

	signals_open();
	*child = (struct child){};
	if (!argv || !argv[0])
		return;
	child->name = argv[0];
	if (socketpair(AF_UNIX, SOCK_STREAM | SOCK_CLOEXEC, 0, sockets))
		err(EXIT_FAILURE, "cannot run %s", child->name);
	child->pid = fork();
	if (child->pid < 0)
		err(EXIT_FAILURE, "cannot run %s", child->name);
	close(sockets[!child->pid]);
	child->socket = sockets[!!child->pid];
	if (!child->pid)
		await_release(child->socket, argv);
}

void child_release(struct child *child)
{
	int error;

	if (!child->name)
		return;
	running = child->pid;
	if (send(child->socket, "", 1, MSG_NOSIGNAL) == 1 &&
	    read(child->socket, &error, sizeof(error)) == sizeof(error)) {
		errno = error;
		err(error == ENOENT ? EXIT_NOT_FOUND : EXIT_CANNOT_RUN, "cannot run %s", child->name);
	}
	close(child->socket);
}

bool child_ended(struct child *child)
{
	struct signalfd_siginfo info;
	int status;
	bool typed;

	while (read(signals_open(), &info, sizeof(info)) == sizeof(info)) {
		if (info.ssi_signo == SIGCHLD)
			continue;
		child->interrupted = true;
		/* What is typed at the terminal has reached the command too. */
		typed = info.ssi_code == SI_KERNEL &&
			(info.ssi_signo == SIGINT || info.ssi_signo == SIGQUIT);
		if (running && !typed)
			kill(running, (int)info.ssi_signo);
	}
	if (!child->name)
		return child->interrupted;
	if (running && waitpid(running, &status, WNOHANG) == running) {
		child->status = WIFSIGNALED(status) ? EXIT_SIGNALLED + WTERMSIG(status) :
						      WEXITSTATUS(status);
		running = 0;
	}
	return !running;
}

bool interrupted(void)
{
	static struct child nobody;

	return child_ended(&nobody);
}
