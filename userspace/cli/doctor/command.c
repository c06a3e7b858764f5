// SPDX-License-Identifier: MIT
#include <errno.h>
#include <poll.h>

#include "../child.h"
#include "command.h"
#include "facts.h"
#include "life.h"
#include "report.h"
#include "survey.h"

struct watch {
	struct survey survey;
	int error;
	char *why;	/* of the error */
};

static void keep_error(struct watch *watch, int error)
{
	watch->error = error;
	if (error)
		watch->why = allocated(strdup(last_error(watch->survey.blocks.gpu)));
}

static void run(struct child *child)
{
	struct pollfd signals = { signals_open(), POLLIN };

	child_release(child);
	while (!child_ended(child, signals.fd))
		poll(&signals, 1, -1);
}

static void list_blocks(const struct probes *probes, bool advanced, const char *heading)
{
	char list[BLOCK_LIST_SIZE] = "";

	for (unsigned int block = 0; block < NR_BLOCK_IDS; block++)
		if (block_probed(probes, block) && block_advanced(probes, block) == advanced)
			list_block(list, block);
	if (*list)
		note(probes->gpu, "%s:%s", heading, list);
}

static void judge(const struct watch *watch, struct answers *answers)
{
	const struct probes *blocks = &watch->survey.blocks;

	if (watch->error && watch->error != -ESTALE) {
		fail(blocks->gpu, NULL, "it could not count: %s", watch->why);
		return;
	}
	if (watch->error)
		note(blocks->gpu, "%s", watch->why);
	report_set(blocks->gpu, "under_load", survey_json(&watch->survey));
	list_blocks(blocks, true, "blocks that counted");
	list_blocks(blocks, false, "silent blocks, which this load may not use");
	if (check_life(blocks, answers))
		check_laws(&watch->survey);
	survey_settle(&watch->survey, false, answers);
}

/* The command's output comes between the set-up and the verdicts. */
void check_command(const struct gpus *gpus, char **argv, struct answers *answers)
{
	struct watch *watches = allocated(calloc(gpus->count, sizeof(*watches)));
	struct child child;

	child_prepare(&child, argv);
	for (size_t i = 0; i < gpus->count; i++)
		keep_error(&watches[i], survey_start(&watches[i].survey, gpus->gpu[i]));
	run(&child);
	for (size_t i = 0; i < gpus->count; i++)
		if (!watches[i].error)
			keep_error(&watches[i], survey_read(&watches[i].survey));

	report_section("Under load");
	if (child.status && !child.interrupted)
		fail(NULL, NULL, "the load ended with status %d, so it may have done no work",
		     child.status);
	for (size_t i = 0; i < gpus->count; i++) {
		judge(&watches[i], &answers[i]);
		survey_free(&watches[i].survey);
		free(watches[i].why);
	}
	free(watches);
}
