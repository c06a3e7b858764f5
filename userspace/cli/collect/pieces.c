// SPDX-License-Identifier: MIT
/* Cuts a GPU into the pieces of a breakdown. */
#include <linux/perf_event.h>

#include "../cli.h"
#include "pieces.h"

size_t place_axes(const struct place *place, struct place_axis axes[NR_PLACE_AXES])
{
	const struct place_axis all[NR_PLACE_AXES] = {
		{ "partition", place->partition }, { "xcc", place->xcc }, { "se", place->se },
		{ "sh", place->sh }, { "instance", place->instance },
	};
	size_t count = 0;

	for (size_t i = 0; i < NR_PLACE_AXES; i++)
		if (all[i].number >= 0)
			axes[count++] = all[i];
	return count;
}

static void label(struct place *place)
{
	struct place_axis axes[NR_PLACE_AXES];
	size_t count = place_axes(place, axes);
	int length = place->stage ? sprintf(place->label, "stage=%s", place->stage) : 0;

	for (size_t i = 0; i < count; i++)
		length += snprintf(place->label + length, sizeof(place->label) - length, "%s%s=%d",
				   length ? ":" : "", axes[i].name, axes[i].number);
}

static int number_of(uint64_t mask)
{
	return mask ? __builtin_ctzll(mask) : -1;
}

struct place place_of(const struct metric_part *part)
{
	struct place place = {
		number_of(part->xccs), number_of(part->ses), number_of(part->shs),
		number_of(part->instances), .partition = -1, .render_node = -1,
		.stage = part->stages ? stage_name(number_of(part->stages)) : NULL,
	};

	label(&place);
	return place;
}

static struct piece *add_piece(struct pieces *pieces, const struct metric_part *part)
{
	struct piece *piece = APPEND(pieces->at, pieces->count);

	*piece = (struct piece){ *part, place_of(part) };
	return piece;
}

static bool is_by_unit(enum per per)
{
	return per == PER_XCC || per == PER_SE || per == PER_INSTANCE;
}

void pieces_of_block(struct pieces *pieces, const struct amdgpu_perf_gpu *gpu, enum per per,
		     unsigned int block)
{
	struct amdgpu_perf_unit *units;
	size_t count;

	if (!is_by_unit(per))
		return;
	count = must(amdgpu_perf_block_units(gpu, block, NULL, 0));
	units = allocated(calloc(count + 1, sizeof(*units)));
	must(amdgpu_perf_block_units(gpu, block, units, count));
	for (const struct amdgpu_perf_unit *unit = units; unit < units + count; unit++) {
		struct metric_part part = {
			unit_mask(unit->xcc), per == PER_XCC ? 0 : unit_mask(unit->se),
			per == PER_INSTANCE ? unit_mask(unit->sh) : 0,
			per == PER_INSTANCE ? unit_mask(unit->instance) : 0,
		};

		if (per == PER_SE && !part.ses)
			break;
		/* The units come sorted. */
		if (!pieces->count || memcmp(&pieces->at[pieces->count - 1].part, &part, sizeof(part)) != 0)
			add_piece(pieces, &part);
	}
	free(units);
}

void pieces_of_metric(struct pieces *pieces, const struct amdgpu_perf_gpu *gpu, enum per per,
		      struct metrics *metrics, const char *name)
{
	static const enum metric_split splits[] = {
		[PER_XCC] = METRIC_PER_XCC, [PER_SE] = METRIC_PER_SE,
		[PER_INSTANCE] = METRIC_PER_INSTANCE,
	};
	struct metric_part *parts = NULL;
	int count = is_by_unit(per) ? metric_parts(metrics, gpu, name, splits[per], &parts) : 0;

	for (int i = 0; i < count; i++)
		add_piece(pieces, &parts[i]);
	free(parts);
}

static bool has_stage(const struct amdgpu_perf_gpu *gpu, unsigned int stage)
{
	struct perf_event_attr attr;
	char name[AMDGPU_PERF_NAME_SIZE];

	snprintf(name, sizeof(name), "sq_waves:stage=%s", stage_name(stage));
	return !amdgpu_perf_encode(gpu, name, &attr);
}

void pieces_of_gpu(struct pieces *pieces, const struct amdgpu_perf_gpu *gpu, enum per per,
		   const struct plan *plan)
{
	for (unsigned int i = 0; per == PER_STAGE && i < NR_STAGES; i++)
		if (has_stage(gpu, i))
			add_piece(pieces, &(struct metric_part){ .stages = 1U << i });

	for (size_t i = 0; per == PER_PARTITION && i < plan->nr_partitions; i++) {
		struct piece *piece = add_piece(pieces, &(struct metric_part){});

		/* A chip of one die takes no mask. */
		piece->part.xccs = plan->nr_partitions > 1 ? plan->partitions[i].xcc_mask : 0;
		piece->place.partition = (int)i;
		piece->place.render_node = plan->partitions[i].render_node;
		label(&piece->place);
	}
}

/* Returns whether anything is left of the event's own choice on this axis. */
static bool narrow(__u64 *word, uint64_t field, uint64_t mask)
{
	uint64_t chosen = *word & field ?: field;

	if (!mask)
		return true;
	chosen &= AMDGPU_PERF_FIELD(field, mask);
	*word = (*word & ~field) | chosen;
	return chosen;
}

bool piece_confine(const struct piece *piece, const struct amdgpu_perf_gpu *gpu,
		   struct perf_event_attr *attr)
{
	const struct metric_part *part = &piece->part;
	char name[AMDGPU_PERF_NAME_SIZE];

	return narrow(&attr->config, AMDGPU_PERF_XCC_MASK, part->xccs) &&
	       narrow(&attr->config, AMDGPU_PERF_SE_MASK, part->ses) &&
	       narrow(&attr->config, AMDGPU_PERF_SH_MASK, part->shs) &&
	       narrow(&attr->config, AMDGPU_PERF_STAGES, part->stages) &&
	       narrow(&attr->config1, AMDGPU_PERF_INSTANCE_MASK, part->instances) &&
	       !amdgpu_perf_decode(gpu, attr, name, sizeof(name));
}
