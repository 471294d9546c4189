// SPDX-License-Identifier: MIT
#include "gpu/geometry/batch.h"

#include "gpu/util.h"

/* Where the run that holds position @end began, given that of position @begin. */
static uint32_t find_run_start(const struct vt_pass *pass, const struct vtile_packet_draw *draw,
			       uint32_t begin, uint32_t end, uint32_t run_start)
{
	const uint8_t *indices = pass->memory + draw->indices;

	if (!(draw->flags & VTILE_DRAW_RESTART))
		return run_start;
	for (; end > begin; end--)
		if (vt_read_index(indices, draw->index_size, end - 1) == draw->restart_index)
			return end;
	return run_start;
}

/* Returns the most primitives that the batch can have. */
static uint32_t cut_batch(const struct vt_pass *pass, struct vt_batch *next, struct vt_batch *batch)
{
	const struct vtile_packet_draw *draw = &pass->draws[next->draw].packet;
	uint32_t per_primitive = draw->topology == VTILE_TOPOLOGY_TRIANGLES ? 3 : 1;
	uint32_t positions = vt_draw_positions(draw);
	uint64_t left = (uint64_t)(draw->instances - next->instance) * positions - next->position;
	uint64_t end;

	*batch = *next;
	batch->length = (uint32_t)MIN(left, (uint64_t)VT_BATCH_PRIMITIVES * per_primitive);
	end = (uint64_t)batch->position + batch->length;

	if (batch->length == left) {
		*next = (struct vt_batch){ .draw = batch->draw + 1 };
	} else if (end < positions) {
		next->position = (uint32_t)end;
		next->run_start = find_run_start(pass, draw, batch->position, next->position,
						 next->run_start);
	} else {
		next->instance += (uint32_t)(end / positions);
		next->position = (uint32_t)(end % positions);
		next->run_start = find_run_start(pass, draw, 0, next->position, 0);
	}
	return DIV_ROUND_UP(batch->length, per_primitive);
}

bool vt_cut_chunk(const struct vt_pass *pass, struct vt_batch *next, struct vt_chunk *chunk)
{
	uint32_t primitives = 0;

	chunk->count = 0;
	while (next->draw < pass->draw_count && chunk->count < VT_CHUNK_BATCHES &&
	       primitives + VT_BATCH_PRIMITIVES <= VT_CHUNK_PRIMITIVES)
		primitives += cut_batch(pass, next, &chunk->batches[chunk->count++]);
	return chunk->count;
}
