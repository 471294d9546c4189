// SPDX-License-Identifier: MIT

/* Drops hidden fragments, and feeds the rest to the kernels as quads. */

#include "gpu/raster/raster.h"
#include "gpu/util.h"

#define FIRST_QUAD 0x000f000f000f000full

/* From a block's mask to that of its quad @number, and back. */
vt_inline uint16_t quad_mask(uint64_t mask, unsigned int number, unsigned int samples)
{
	if (samples == 1)
		return mask >> 4 * number & 15;
	mask = mask >> 4 * number & FIRST_QUAD;
	mask |= mask >> 12;
	return (uint16_t)((mask & 0xff) | (mask >> 24 & 0xff00));
}

vt_inline uint64_t block_mask(uint64_t mask, unsigned int number)
{
	return ((mask | mask << 12 | mask << 24 | mask << 36) & FIRST_QUAD) << 4 * number;
}

/* Appends the quads of @block that have samples, and returns the new end. It writes ahead. */
vt_inline struct vt_quad *add_quads(struct vt_quad *out, const struct vt_tile *tile,
				    const struct vt_fragment_block *block, unsigned int samples)
{
	/* A quad is written as two words, to which each quad of the block adds a constant. */
	uint64_t mask = block->mask;
	uint64_t head = block->triangle | (uint64_t)block->index << 34;
	uint64_t tail = (tile->x + VT_BLOCK_SIZE * block->column) |
			(tile->y + VT_BLOCK_SIZE * block->row) << 16;

	_Static_assert(sizeof(*out) == 16 && offsetof(struct vt_quad, offset) == 4 &&
		       offsetof(struct vt_quad, x) == 8 && offsetof(struct vt_quad, mask) == 12);
#pragma GCC unroll 4
	for (uint64_t number = 0; number < 4; number++) {
		uint64_t bits = quad_mask(mask, number, samples);
		uint64_t first = head + (number << 32);
		uint64_t second = tail + (number % 2 * 2 | number / 2 * 2 << 16) + (bits << 32);

		memcpy(out, &first, 8);
		memcpy(&out->x, &second, 8);
		out += bits != 0;
	}
	return out;
}

vt_inline struct vt_quad *pad_step(struct vt_quad *first, struct vt_quad *end)
{
	if ((end - first) % 2 == 0)
		return end;
	*end = end[-1];
	end->mask = 0;
	end->padding = 1;
	return end + 1;
}

/* Runs a kernel on the quads up to @end. Returns whether the job goes on. */
static bool run_kernel(struct vt_raster *raster, const struct vt_draw *draw,
		       enum vt_kernel_kind kind, struct vt_quad *end)
{
	const struct vt_pipeline *pipeline = draw->pipeline;
	struct vt_worker *worker = raster->worker;
	struct vt_fragment_call call = {
		.bindings = draw->bindings[VTILE_STAGE_FRAGMENT],
		.quads = raster->quads,
		.count = (uint32_t)(pad_step(raster->quads, end) - raster->quads),
		.depth = raster->quad_depth[0],
		.instructions = raster->instructions,
	};

	if (!call.count)
		return true;
	memcpy(call.blocks, raster->tile.blocks, sizeof(call.blocks));
	memcpy(call.blend_constant, pipeline->blend_constant, sizeof(call.blend_constant));
	(kind == VT_KERNEL_PROBE ? pipeline->probe : pipeline->color).fragment(&worker->env, &call);
	if (!vt_control_checkpoint(worker->control))
		return false;

	if (worker->record) {
		struct vt_kernel_log log = vt_worker_take_log(worker, raster->instructions);

		vt_record_quads(worker->record, draw, kind, call.quads, call.count, &log);
	}
	return true;
}

void VT_SIMD(vt_probe_blocks)(struct vt_raster *raster, struct vt_fragment_block *blocks,
			      uint32_t count, float (*depth)[VT_BLOCK_PIXELS])
{
	bool writes_depth = raster->draw->pipeline->shaders[VTILE_STAGE_FRAGMENT]->writes_depth;
	struct vt_quad *ends[VT_PROBE_BLOCKS];
	struct vt_quad *quad = raster->quads;

	for (uint32_t n = 0; n < count; n++) {
		quad = add_quads(quad, &raster->tile, &blocks[n], VTILE_MAX_SAMPLES);
		ends[n] = quad;
	}
	run_kernel(raster, raster->draw, VT_KERNEL_PROBE, quad);

	quad = raster->quads;
	if (writes_depth)
		memset(depth, 0, count * sizeof(*depth));
	for (uint32_t n = 0; n < count; n++) {
		uint64_t mask = 0;

		for (; quad < ends[n]; quad++) {
			size_t number = quad->offset % 4;

			mask |= block_mask(quad->mask, number);
			if (writes_depth)
				memcpy(&depth[n][4 * number],
				       raster->quad_depth[quad - raster->quads],
				       sizeof(raster->quad_depth[0]));
		}
		blocks[n].mask = mask;
	}
}

/*
 * Walks back from the last fragment, clearing the samples that a later opaque one replaces,
 * and moves those that are left to the end of their run.
 */
static void drop_hidden(struct vt_raster *raster, struct vt_fragment_run *run)
{
	const struct vt_pipeline *pipeline = run->draw->pipeline;
	uint64_t hides = pipeline->opaque ? UINT64_MAX : 0;
	/* A shader that reads the target may see any sample of the block. */
	uint64_t keeps = pipeline->shaders[VTILE_STAGE_FRAGMENT]->targets_read ? 0 : UINT64_MAX;
	/* What is hidden by now depends on the tile's size, so it must not move a centroid. */
	bool whole = pipeline->sees_coverage;
	struct vt_fragment_block *first = raster->fragments + run->first;
	struct vt_fragment_block *kept = raster->fragments + run->end;
	uint64_t *claimed = raster->claimed;

	for (struct vt_fragment_block *next = kept; next-- > first;) {
		struct vt_fragment_block block = *next;
		uint64_t hidden = claimed[block.index];

		claimed[block.index] = (hidden | (block.mask & hides)) & keeps;
		if (likely(!whole) || !(block.mask & ~hidden))
			block.mask &= ~hidden;
		kept[-1] = block;
		kept -= block.mask != 0;
	}
	run->first = (uint32_t)(kept - raster->fragments);
}

vt_inline bool shade_run(struct vt_raster *raster, const struct vt_fragment_run *run,
			 unsigned int samples)
{
	const struct vt_fragment_block *end = raster->fragments + run->end;
	const struct vt_tile tile = raster->tile;
	bool reads = run->draw->pipeline->targets_read;
	struct vt_quad *quads = raster->quads, *out = quads;
	uint32_t pixels = 0;

	for (const struct vt_fragment_block *block = raster->fragments + run->first; block < end;
	     block++) {
		uint32_t covered = samples == 1 ? block->mask : vt_any_sample(block->mask);

		/* A quad that reads what the last one writes has to wait for the next step. */
		if (reads && out > quads &&
		    out[-1].offset == 4u * block->index + __builtin_ctz(covered) / 4)
			out = pad_step(quads, out);
		out = add_quads(out, &tile, block, samples);
		pixels += __builtin_popcount(covered);

		if (out >= quads + VT_QUAD_BATCH) {
			if (!run_kernel(raster, run->draw, VT_KERNEL_COLOR, out))
				return false;
			out = quads;
		}
	}
	raster->pixels_shaded += pixels;
	return run_kernel(raster, run->draw, VT_KERNEL_COLOR, out);
}

void VT_SIMD(vt_shade_fragments)(struct vt_raster *raster)
{
	uint32_t blocks = raster->tile.columns * raster->tile.rows;
	uint32_t runs = raster->run_count;
	uint64_t replaced = raster->all_samples;

	if (!runs)
		return;
	raster->run_count = 0;
	raster->fragment_count = 0;

	memset(raster->claimed, 0, blocks * sizeof(*raster->claimed));
	for (uint32_t i = runs; i-- > 0;)
		drop_hidden(raster, &raster->runs[i]);

	for (uint32_t i = 0; i < blocks; i++)
		replaced &= raster->claimed[i];
	if (replaced == raster->all_samples)
		raster->loaded |= VT_COLOR_ATTACHMENTS;
	VT_SIMD(vt_load_tile)(raster, VT_COLOR_ATTACHMENTS);

	for (uint32_t i = 0; i < runs; i++)
		if (!(raster->pass->samples == 1 ? shade_run(raster, &raster->runs[i], 1) :
						   shade_run(raster, &raster->runs[i], 4)))
			return;
}
