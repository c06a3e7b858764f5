// SPDX-License-Identifier: MIT
/*
 * Forced collisions: after a chosen register access somebody else moves the
 * index or takes the counters, or the GPU leaves the bus.
 */
#include <err.h>
#include <inttypes.h>
#include <string.h>
#include <strings.h>

#include "command.h"
#include "scheme.h"

/* What the other profiler counts, in every counter. */
#define OTHER_SELECTOR	1

#define INTRUDER_EVERY	100

static void move(struct gpu *gpu, const struct collision *collision)
{
	for (struct xcc *xcc = gpu->xccs; xcc < gpu->xccs + MAX_XCCS; xcc++) {
		xcc->index = collision->index;
		xcc->foreign_index = true;
	}
}

static void set_state(struct gpu *gpu, uint32_t cntl)
{
	for (int xcc = 0; xcc < MAX_XCCS; xcc++) {
		select_set_state(gpu, xcc, cntl);
		gpu->xccs[xcc].foreign_state = true;
	}
}

static void clear(struct gpu *gpu, const struct collision *collision)
{
	set_state(gpu, STATE_RESET);
}

static void stop(struct gpu *gpu, const struct collision *collision)
{
	set_state(gpu, STATE_HOLD | SAMPLE_ENABLE);
}

static void restart(struct gpu *gpu, const struct collision *collision)
{
	set_state(gpu, STATE_RESET);
	set_state(gpu, STATE_COUNT);
	if (collision->sampled)
		set_state(gpu, STATE_COUNT | SAMPLE_ENABLE);
}

static void reprogram(struct gpu *gpu, const struct collision *collision)
{
	for_each_bank(bank, gpu)
		if (bank->block->scheme == BY_CP)
			for_each_unit(unit, bank, EVERYWHERE)
				for (unsigned int n = 0; n < bank->nr_counters; n++)
					unit->counters[n].select = OTHER_SELECTOR;
	restart(gpu, collision);
}

static void vanish(struct gpu *gpu, const struct collision *collision)
{
	gpu->vanished = true;
}

/* The host may be anywhere in a sequence, and cannot know that it must begin again. */
static void come_back(struct gpu *gpu, const struct collision *collision)
{
	gpu->vanished = false;
	counters_reset(gpu);
	gpu_reset(gpu);
	for (struct xcc *xcc = gpu->xccs; xcc < gpu->xccs + MAX_XCCS; xcc++)
		xcc->foreign_index = true;
	gpu->power.safe_mode_lost = true;
}

static void fire(struct gpu *gpu, struct collision *collision)
{
	rates_settle(gpu);
	collision->happen(gpu, collision);
	collision->left = collision->every;
	gpu->collisions.fired++;
}

static void step(struct gpu *gpu, struct collision *collision)
{
	if (collision->left && !--collision->left)
		fire(gpu, collision);
}

void collisions_step(struct gpu *gpu)
{
	step(gpu, &gpu->collisions.intruder);
	for (size_t i = 0; i < MAX_COLLISIONS; i++)
		step(gpu, &gpu->collisions.pending[i]);
}

void collisions_arm_intruder(struct gpu *gpu)
{
	struct collision *intruder = &gpu->collisions.intruder;

	if (intruder->happen && !intruder->left)
		intruder->left = intruder->every;
}

static bool set_action(struct collision *collision, const char *name)
{
	static const struct {
		const char *name;
		void (*happen)(struct gpu *gpu, const struct collision *collision);
	} actions[] = {
		{ "move", move }, { "clear", clear }, { "stop", stop }, { "restart", restart },
		{ "reprogram", reprogram }, { "vanish", vanish }, { "return", come_back },
	};

	collision->index = INDEX_DEFAULT;
	for (size_t i = 0; name && i < ARRAY_SIZE(actions); i++)
		if (!strcasecmp(name, actions[i].name))
			collision->happen = actions[i].happen;
	return collision->happen;
}

bool collisions_option(struct gpu *gpu, const char *name, const char *text)
{
	struct collision *intruder = &gpu->collisions.intruder;

	if (!strcasecmp(name, "intruder_every"))
		intruder->every = option_value(name, text, 32);
	else if (strcasecmp(name, "intruder") != 0)
		return false;
	else if (!set_action(intruder, text))
		errx(2, "%s is one of the actions of gpusim after", name);
	intruder->every = intruder->every ?: INTRUDER_EVERY;
	return true;
}

static bool parse(char **words, struct collision *collision)
{
	uint64_t index = INDEX_DEFAULT;

	if (!parse_number(words[0], UINT64_MAX, &collision->left) || !set_action(collision, words[1]))
		return false;
	for (words += 2; *words; words++) {
		if (!strcmp(*words, "--every") && words[1] &&
		    parse_number(words[1], UINT64_MAX, &collision->every))
			words++;
		else if (!strcmp(*words, "--sampled") &&
			 (collision->happen == restart || collision->happen == reprogram))
			collision->sampled = true;
		else if (collision->happen != move || !parse_number(*words, UINT32_MAX, &index))
			return false;
	}
	collision->index = index;
	return true;
}

int collisions_command(struct gpu *gpu, char **words, FILE *out)
{
	struct collisions *all = &gpu->collisions;
	struct collision wanted = {}, *room = NULL;
	unsigned int pending = 0;

	for (size_t i = MAX_COLLISIONS; i--;) {
		if (all->pending[i].left)
			pending++;
		else
			room = &all->pending[i];
	}
	if (!words[0]) {
		fprintf(out, "pending %u\nfired %" PRIu64 "\n", pending, all->fired);
		return 0;
	}
	if (!strcmp(words[0], "off") && !words[1]) {
		*all = (struct collisions){};
		return 0;
	}
	if (!parse(words, &wanted))
		return SHOW_USAGE;
	if (!room)
		return bad_usage(out, "a GPU takes %d collisions at once", MAX_COLLISIONS);
	*room = wanted;
	if (!room->left)
		fire(gpu, room);
	return 0;
}
