// SPDX-License-Identifier: MIT

/* The depth and stencil tests. */

#include "gpu/raster/raster.h"
#include "gpu/util.h"

/* A comparison as masks, so that one loop serves all eight without a branch. */
struct comparison {
	vint less, greater, equal;
};

/* What a loop over blocks is compiled for. */
struct variant {
	unsigned int samples;
	bool general; /* otherwise there is just LESS or LEQUAL, of the triangle's plane */
	bool record;
};

struct tester {
	const struct vt_raster *raster;
	const uint8_t *arena;
	const struct vtile_packet_depth_stencil *state;
	uint32_t *depth, *stencil; /* the tile's blocks, or NULL for a test that is off */
	const float (*shader_depth)[VT_BLOCK_PIXELS]; /* for each block, or NULL */
	struct comparison depth_compare;
	vint depth_write;
	bool commit;
};

vt_inline struct comparison make_comparison(unsigned int compare)
{
	vint equal = vint_splat(-!!(compare & VTILE_COMPARE_EQUAL));

	return (struct comparison){
		.less = equal ^ -!!(compare & VTILE_COMPARE_LESS),
		.greater = equal ^ -!!(compare & VTILE_COMPARE_GREATER),
		.equal = equal,
	};
}

/* Depths are compared as integers, which orders floats that are not negative. */
vt_inline vint compare(const struct comparison *comparison, vint value, vint stored)
{
	return (((value < stored) & comparison->less) | ((value > stored) & comparison->greater)) ^
	       comparison->equal;
}

vt_inline vint stencil_op(unsigned int op, vint stored, int reference)
{
	switch (op) {
	case VTILE_STENCIL_ZERO:
		return vint_splat(0);
	case VTILE_STENCIL_REPLACE:
		return vint_splat(reference);
	case VTILE_STENCIL_INCREMENT:
		return vint_min(stored + 1, vint_splat(UINT8_MAX));
	case VTILE_STENCIL_DECREMENT:
		return vint_max(stored - 1, vint_splat(0));
	case VTILE_STENCIL_INCREMENT_WRAP:
		return stored + 1;
	case VTILE_STENCIL_DECREMENT_WRAP:
		return stored - 1;
	case VTILE_STENCIL_INVERT:
		return ~stored;
	default:
		return stored;
	}
}

/* Tests and updates eight samples. Returns those that pass, and adds to @flags. */
vt_inline vint test_stencil(const struct tester *tester, const struct vtile_stencil_face *face,
			    uint32_t *samples, vint covered, vint depth_passed, uint16_t *flags)
{
	struct comparison comparison = make_comparison(face->compare);
	vint stored = vint_load(samples);
	vint passed = compare(&comparison, vint_splat(face->reference & face->compare_mask),
			      stored & face->compare_mask);
	vint value = vint_select(passed,
				 vint_select(depth_passed,
					     stencil_op(face->pass, stored, face->reference),
					     stencil_op(face->depth_fail, stored, face->reference)),
				 stencil_op(face->fail, stored, face->reference));
	vint change = (value ^ stored) & covered & face->write_mask;

	if (tester->commit)
		vint_store(samples, stored ^ change);
	*flags |= VT_TEST_STENCIL_READ | (vint_bits(change != 0) ? VT_TEST_STENCIL_WRITTEN : 0);
	return passed;
}

/* The plane's depth at the centres of a block's upper and lower eight pixels. */
vt_inline void plane_depth(const struct vt_raster *raster, const struct vt_triangle *triangle,
			   const struct vt_fragment_block *block, vfloat depth[2])
{
	/* These distances are exact, so the result does not depend on the tile. */
	vfloat dx = raster->column_x[block->column] - triangle->origin_x;
	vfloat dy = raster->row_y[block->row] - triangle->origin_y;
	vfloat across = triangle->z + triangle->dz_dx * dx;

	depth[0] = across + triangle->dz_dy * dy;
	depth[1] = across + triangle->dz_dy * (dy + 2.0f);
}

vt_inline float sample_depth_offset(const struct vt_triangle *triangle, unsigned int sample)
{
	static const int sample_x[] = VT_SAMPLE_X, sample_y[] = VT_SAMPLE_Y;

	return triangle->dz_dx * ((float)(sample_x[sample] - 8) / 16) +
	       triangle->dz_dy * ((float)(sample_y[sample] - 8) / 16);
}

/* Returns the samples of block @n that pass, and what was accessed in @flags. */
vt_inline uint64_t test_block(const struct tester *tester, const struct vt_fragment_block *block,
			      uint32_t n, struct variant variant, uint16_t *flags)
{
	const struct vt_triangle *triangle = vt_triangle_at(tester->arena, block->triangle);
	bool planar = !variant.general || !tester->shader_depth;
	bool has_depth = !variant.general || tester->depth;
	size_t first = (size_t)block->index * variant.samples * VT_BLOCK_PIXELS;
	uint64_t mask = block->mask, passed = 0;
	vfloat centres[2];

	if (planar)
		plane_depth(tester->raster, triangle, block, centres);
	else
		memcpy(centres, tester->shader_depth[n], sizeof(centres));

#pragma GCC unroll 8
	for (unsigned int part = 0; part < 2 * variant.samples; part++) {
		size_t at = first + (size_t)part * VT_LANES;
		/* One broadcast serves four parts. */
		vint lane_bits = (vint)((vuint)VT_LANE_BITS << part % 4 * VT_LANES);
		vint pass = (vint_splat((int32_t)(mask >> part / 4 * 32)) & lane_bits) == lane_bits;
		vint depth_passed = vint_splat(-1), stored = { 0 };
		vfloat depth = centres[part % 2];

		if (planar && variant.samples > 1)
			depth += sample_depth_offset(triangle, part / 2);
		depth = vfloat_min(vfloat_max(depth, vfloat_splat(0)), vfloat_splat(1));
		if (has_depth) {
			stored = vint_load(tester->depth + at);
			depth_passed = variant.general ?
					       compare(&tester->depth_compare, (vint)depth,
						       stored) :
					       (vint)depth + tester->depth_compare.equal < stored;
		}
		if (variant.general && tester->stencil)
			pass &= test_stencil(tester, &tester->state->stencil[triangle->draw >> 31],
					     tester->stencil + at, pass, depth_passed, flags);
		pass &= depth_passed;
		if (has_depth)
			vint_store(tester->depth + at,
				   vint_select(pass & tester->depth_write, (vint)depth, stored));
		passed |= (uint64_t)vint_bits(pass) << part * VT_LANES;
	}

	if (has_depth) {
		uint64_t written = passed & (int64_t)tester->depth_write[0];

		*flags |= VT_TEST_DEPTH_READ | (written != 0) * VT_TEST_DEPTH_WRITTEN |
			  (planar && written == tester->raster->all_samples) * VT_TEST_DEPTH_PLANE;
	}
	return passed;
}

vt_inline struct tester make_tester(const struct vt_raster *raster, bool commit)
{
	const struct vtile_packet_depth_stencil *state = &raster->draw->pipeline->depth_stencil;

	return (struct tester){
		.raster = raster,
		.arena = raster->pass->arena,
		.state = state,
		.depth = state->flags & VTILE_DEPTH_TEST ? raster->tile.blocks[VT_DEPTH] : NULL,
		.stencil = state->flags & VTILE_STENCIL_TEST ? raster->tile.blocks[VT_STENCIL] :
							       NULL,
		.depth_compare = make_comparison(state->depth_compare),
		.depth_write = vint_splat(-(commit && state->flags & VTILE_DEPTH_WRITE)),
		.commit = commit,
	};
}

/* Appends the blocks with samples that pass to the fragments, and returns their new end. */
vt_inline struct vt_fragment_block *test_blocks(struct vt_raster *raster,
						const struct tester *tester,
						const struct vt_fragment_block *blocks,
						uint32_t count, struct variant variant)
{
	struct vt_fragment_block *out = raster->fragments + raster->fragment_count;
	struct vt_block_test *tests = raster->tests;
	bool tested = !variant.general || tester->depth || tester->stencil;
	uint64_t samples = 0;

	for (uint32_t n = 0; n < count; n++) {
		uint16_t flags = 0;
		uint64_t mask = tested ? test_block(tester, &blocks[n], n, variant, &flags) :
					 blocks[n].mask;

		if (variant.record)
			tests[n] = (struct vt_block_test){ blocks[n].index, flags };
		*out = blocks[n];
		out->mask = mask;
		out += mask != 0;
		samples += __builtin_popcountll(mask);
	}
	raster->worker->counters[VTILE_COUNTER_samples_passed] += samples;
	return out;
}

static void keep_fragments(struct vt_raster *raster, uint32_t end)
{
	if (!raster->draw->pipeline->color.code || end == raster->fragment_count)
		return;

	if (!raster->run_count || raster->runs[raster->run_count - 1].draw != raster->draw)
		raster->runs[raster->run_count++] = (struct vt_fragment_run){
			.draw = raster->draw,
			.first = raster->fragment_count,
		};
	raster->runs[raster->run_count - 1].end = end;
	raster->fragment_count = end;
}

static void commit_blocks(struct vt_raster *raster, const struct vt_fragment_block *blocks,
			  uint32_t count, const float (*shader_depth)[VT_BLOCK_PIXELS])
{
	struct tester tester = make_tester(raster, true);
	struct vt_record *record = raster->worker->record;
	bool general = !tester.depth || tester.stencil || shader_depth ||
		       (tester.state->depth_compare | VTILE_COMPARE_EQUAL) != VTILE_COMPARE_LEQUAL;
	bool single = raster->pass->samples == 1;
	struct vt_fragment_block *end;

	tester.shader_depth = shader_depth;
	if (general && single)
		end = test_blocks(raster, &tester, blocks, count,
				  (struct variant){ 1, true, true });
	else if (general)
		end = test_blocks(raster, &tester, blocks, count,
				  (struct variant){ 4, true, true });
	else if (!single)
		end = test_blocks(raster, &tester, blocks, count,
				  (struct variant){ 4, false, true });
	else if (record)
		end = test_blocks(raster, &tester, blocks, count,
				  (struct variant){ 1, false, true });
	else
		end = test_blocks(raster, &tester, blocks, count,
				  (struct variant){ 1, false, false });

	keep_fragments(raster, (uint32_t)(end - raster->fragments));
	if (record)
		vt_record_tests(record, raster->tests, count);
}

/* Whether a sample that fails a test changes nothing, whatever the shader does. */
static bool can_reject_early(const struct vt_pipeline *pipeline)
{
	const struct vtile_stencil_face *faces = pipeline->depth_stencil.stencil;

	return !pipeline->shaders[VTILE_STAGE_FRAGMENT]->writes_depth &&
	       !(pipeline->writes_stencil &&
		 (faces[0].fail || faces[0].depth_fail || faces[1].fail || faces[1].depth_fail));
}

static void reject_early(struct vt_raster *raster, struct vt_fragment_block *blocks, uint32_t count)
{
	struct tester tester = make_tester(raster, false);
	uint16_t flags = 0;

	for (uint32_t n = 0; n < count; n++) {
		if (raster->pass->samples == 1)
			blocks[n].mask = test_block(&tester, &blocks[n], n,
						    (struct variant){ 1, true, false }, &flags);
		else
			blocks[n].mask = test_block(&tester, &blocks[n], n,
						    (struct variant){ 4, true, false }, &flags);
	}
}

/* How many of @blocks share no pixel, so that testing them together equals one by one. */
static uint32_t count_disjoint(struct vt_raster *raster, const struct vt_fragment_block *blocks,
			       uint32_t count)
{
	/* Through its helpers, a shader that reads the target sees pixels that it does not cover. */
	uint32_t seen = raster->draw->pipeline->shaders[VTILE_STAGE_FRAGMENT]->targets_read ?
				UINT16_MAX :
				0;
	uint32_t n;

	count = MIN(count, VT_PROBE_BLOCKS);
	for (n = 0; n < count; n++)
		raster->claimed[blocks[n].index] = 0;
	for (n = 0; n < count; n++) {
		uint32_t pixels = vt_any_sample(blocks[n].mask) | seen;

		if (raster->claimed[blocks[n].index] & pixels)
			break;
		raster->claimed[blocks[n].index] |= pixels;
	}
	return n;
}

/* For a shader that must run before the tests can write. */
static void probe_and_commit(struct vt_raster *raster)
{
	const struct vt_pipeline *pipeline = raster->draw->pipeline;
	const struct vtile_shader_info *shader = pipeline->shaders[VTILE_STAGE_FRAGMENT];
	struct vt_fragment_block *blocks = raster->pending;
	struct vt_fragment_block *end = blocks + raster->pending_count;
	float depth[VT_PROBE_BLOCKS][VT_BLOCK_PIXELS];

	if (shader->targets_read) {
		VT_SIMD(vt_shade_fragments)(raster);
		VT_SIMD(vt_load_tile)(raster, VT_COLOR_ATTACHMENTS);
	}
	while (blocks < end && !vt_control_failed(raster->worker->control)) {
		uint32_t count = count_disjoint(raster, blocks, (uint32_t)(end - blocks));

		if (can_reject_early(pipeline))
			reject_early(raster, blocks, count);
		VT_SIMD(vt_probe_blocks)(raster, blocks, count, depth);
		commit_blocks(raster, blocks, count, shader->writes_depth ? depth : NULL);
		if (shader->targets_read)
			VT_SIMD(vt_shade_fragments)(raster);
		blocks += count;
	}
}

void VT_SIMD(vt_test_pending)(struct vt_raster *raster)
{
	const struct vt_pipeline *pipeline;
	uint32_t flags;

	if (!raster->pending_count)
		return;

	pipeline = raster->draw->pipeline;
	flags = pipeline->depth_stencil.flags;
	VT_SIMD(vt_load_tile)(raster, (flags & VTILE_DEPTH_TEST ? 1 << VT_DEPTH : 0) |
					      (flags & VTILE_STENCIL_TEST ? 1 << VT_STENCIL : 0));
	if (pipeline->probe.code)
		probe_and_commit(raster);
	else
		commit_blocks(raster, raster->pending, raster->pending_count, NULL);
	raster->pending_count = 0;
}
