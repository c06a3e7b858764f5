/* SPDX-License-Identifier: MIT */
/* The measured command, and the signals that end a measurement. */
#ifndef APERF_CLI_CHILD_H
#define APERF_CLI_CHILD_H

#include <stdbool.h>
#include <sys/types.h>

struct child {
	const char *name;	/* NULL if there is no command */
	pid_t pid;
	int socket;		/* releases it, and brings back a failure to start */
	int status;		/* to exit with: its own, or 128 plus its signal */
	bool interrupted;	/* we were asked to stop */
};

/*
 * From here SIGINT, SIGTERM, SIGHUP and SIGCHLD only make the returned
 * descriptor readable, and a closed pipe or a file size limit is a write error.
 */
int signals_open(void);
/* Every event takes a descriptor. A command still gets the limit that we were given. */
void raise_file_limit(void);

/* Forks, so that little is left to do once counting has begun. @argv may be empty. */
void child_prepare(struct child *child, char **argv);
/* Runs the command, or exits as a shell would. If we exit before it, it gets SIGTERM. */
void child_release(struct child *child);
/*
 * Takes what has come from signals_open(). Returns whether to stop: because the
 * command has ended, or if there is none, because of a signal.
 */
bool child_ended(struct child *child);
/* The same where there is no command. */
bool interrupted(void);

#endif
