// SPDX-License-Identifier: MIT

/* A worker's memory for the tiles of a pass. */

#include "gpu/raster/raster.h"

#include "gpu/util.h"

/* Part of the modelled machine: how many covered blocks an SM takes before it shades. */
#define FRAGMENTS_PER_BLOCK 32
#define MIN_FRAGMENT_LIMIT 4096

/* The largest tile with the widest targets takes 72 MiB, and its lists 18. */
#define MEMORY_SIZE ((size_t)128 << 20)
#define MEMORY_KEPT ((size_t)4 << 20)

bool vt_raster_init(struct vt_raster *raster, struct vt_worker *worker)
{
	raster->worker = worker;
	return vt_arena_init(&raster->memory, MEMORY_SIZE);
}

void vt_raster_finish(struct vt_raster *raster)
{
	vt_arena_finish(&raster->memory);
}

static void *carve(struct vt_raster *raster, size_t count, size_t size)
{
	return vt_arena_alloc(&raster->memory, ALIGN_UP(count * size, 64));
}

void vt_raster_begin_pass(struct vt_raster *raster, const struct vt_pass *pass)
{
	const size_t plane = VT_BLOCK_PIXELS * sizeof(uint32_t);
	uint32_t blocks = pass->tile_width * pass->tile_height / VT_BLOCK_PIXELS;
	/* Limits are checked between triangles, and each stage writes one entry ahead. */
	uint32_t overrun = blocks + 1;

	raster->pass = pass;
	raster->fragment_limit = MAX(FRAGMENTS_PER_BLOCK * blocks, MIN_FRAGMENT_LIMIT);
	raster->all_samples = pass->samples == 1 ? UINT16_MAX : UINT64_MAX;
	raster->attachments = 0;

	vt_arena_reset(&raster->memory, MEMORY_KEPT);
	for (unsigned int i = 0; i < VT_ATTACHMENTS; i++) {
		size_t words = vt_format_words(pass->attachments[i].surface.format);

		raster->tile.blocks[i] =
			words ? carve(raster, blocks, pass->samples * words * plane) : NULL;
		raster->attachments |= (words != 0) << i;
	}
	raster->claimed = carve(raster, blocks, sizeof(*raster->claimed));
	raster->pending = carve(raster, VT_TEST_BATCH + overrun, sizeof(*raster->pending));
	raster->tests = carve(raster, VT_TEST_BATCH + overrun, sizeof(*raster->tests));
	raster->resolved = carve(raster, blocks, 4 * plane);
	raster->fragments = carve(raster, raster->fragment_limit + overrun,
				  sizeof(*raster->fragments));
	raster->runs = carve(raster, raster->fragment_limit + overrun, sizeof(*raster->runs));
}
