// SPDX-License-Identifier: MIT
/* The texture instructions: which levels, layers and filters each of them reads. */

#include "gpu/texture/sampler.h"

static void add_patch(const struct sampler *sampler, struct filter *filter, struct patch *patch,
		      ir_value weight)
{
	for (unsigned int row = 0; row < patch->side; row++)
		for (unsigned int column = 0; column < patch->side; column++)
			patch->offsets[row][column] =
				texel_offset(sampler, patch->level, patch->x.texel[column],
					     patch->y.texel[row], patch->layer);

	ir_cut(sampler->ir);
	footprint_append(sampler, patch);
	if (patch->side == 2 && (sampler->key->flags & VTILE_SAMPLER_SEAMLESS_CUBE))
		cube_cross_edges(sampler, patch);
	filter_add(sampler, filter, patch, weight);
}

static void add_level(const struct sampler *sampler, struct filter *filter, enum vtile_filter kind,
		      const struct level *level, ir_value lanes, ir_value weight)
{
	struct patch patch = {
		.side = kind == VTILE_FILTER_LINEAR ? 2 : 1,
		.level = level,
		.x = wrap_span(sampler, level, 0, kind),
		.y = wrap_span(sampler, level, 1, kind),
		.layer = sampler->layer,
		.lanes = lanes,
	};
	ir_value weights[2] = { weight };
	struct span z;

	if (sampler->key->type != VTILE_TEXTURE_3D) {
		add_patch(sampler, filter, &patch, weight);
		return;
	}

	z = wrap_span(sampler, level, 2, kind);
	if (kind == VTILE_FILTER_LINEAR)
		weight_split(sampler->ir, weight, z.fraction, weights);
	for (unsigned int slice = 0; slice < patch.side; slice++) {
		patch.layer = z.texel[slice];
		patch.outside = z.outside[slice];
		add_patch(sampler, filter, &patch, weights[slice]);
	}
}

static void sample_level(const struct sampler *sampler, enum vtile_filter kind, struct level level,
			 ir_value lanes, ir_value rgba[4])
{
	struct filter filter = filter_begin(sampler, kind, false);

	add_level(sampler, &filter, kind, &level, lanes, ir_int(sampler->ir, WEIGHT_ONE));
	filter_end(sampler, &filter, rgba);
}

static void sample_between_levels(const struct sampler *sampler, ir_value lod, ir_value lanes,
				  ir_value rgba[4])
{
	struct ir *ir = sampler->ir;
	enum vtile_filter kind = sampler->key->min_filter;
	struct filter filter = filter_begin(sampler, kind, true);
	ir_value fraction = ir_and(ir, lod, ir_int(ir, VT_FRACTION_ONE - 1));
	ir_value blends = ir_mask(ir, ir_icmp(ir, LLVMIntSGT, fraction, ir_int(ir, 0)));
	struct level level = level_predict(sampler, ir_ushr(ir, lod, ir_int(ir, VT_FRACTION_BITS)));
	struct ir_if second;
	ir_value weights[2];

	weight_split(ir, ir_int(ir, WEIGHT_ONE), fraction, weights);
	add_level(sampler, &filter, kind, &level, lanes, weights[0]);

	/* A lane with no use for the next level, which may not exist, stays where it is. */
	second = ir_if(ir, ir_any(ir, blends));
	level = level_find(sampler, ir_sub(ir, level.number, blends));
	add_level(sampler, &filter, kind, &level, ir_and(ir, lanes, blends), weights[1]);
	ir_endif(ir, &second);

	filter_end(sampler, &filter, rgba);
}

static void minify(const struct sampler *sampler, ir_value lod, ir_value lanes, ir_value rgba[4])
{
	struct ir *ir = sampler->ir;
	enum vtile_filter kind = sampler->key->min_filter;
	ir_value nearest;

	lod = ir_imin(ir, ir_imax(ir, lod, TEXTURE_FIELD(sampler, min_lod)),
		      TEXTURE_FIELD(sampler, max_lod));

	switch (sampler->key->mip_filter) {
	case VTILE_MIP_NONE:
		sample_level(sampler, kind, level_first(sampler), lanes, rgba);
		break;
	case VTILE_MIP_NEAREST:
		nearest = ir_ushr(ir, ir_add(ir, lod, ir_int(ir, VT_FRACTION_ONE / 2 - 1)),
				  ir_int(ir, VT_FRACTION_BITS));
		sample_level(sampler, kind, level_predict(sampler, nearest), lanes, rgba);
		break;
	default:
		sample_between_levels(sampler, lod, lanes, rgba);
	}
}

/* Each filter runs only if some lane needs it. */
static void minify_or_magnify(const struct sampler *sampler, ir_value lod, ir_value rgba[4])
{
	struct ir *ir = sampler->ir;
	ir_value minifies = ir_mask(ir, ir_icmp(ir, LLVMIntSGT, lod, ir_int(ir, 0)));
	ir_value magnifies = ir_not(ir, minifies);
	ir_value variables[4];
	struct ir_if branch;

	for (unsigned int channel = 0; channel < 4; channel++)
		variables[channel] = vector_variable(ir, ir_int(ir, 0));

	branch = ir_if(ir, ir_any(ir, minifies));
	minify(sampler, lod, ir_and(ir, sampler->instr->active, minifies), rgba);
	for (unsigned int channel = 0; channel < 4; channel++)
		vector_set(ir, variables[channel], rgba[channel]);
	ir_endif(ir, &branch);

	branch = ir_if(ir, ir_any(ir, magnifies));
	sample_level(sampler, sampler->key->mag_filter, level_first(sampler),
		     ir_and(ir, sampler->instr->active, magnifies), rgba);
	for (unsigned int channel = 0; channel < 4; channel++)
		vector_set(ir, variables[channel],
			   ir_select(ir, minifies, vector_get(ir, variables[channel]),
				     rgba[channel]));
	ir_endif(ir, &branch);

	for (unsigned int channel = 0; channel < 4; channel++)
		rgba[channel] = vector_get(ir, variables[channel]);
}

static ir_value array_layer(const struct sampler *sampler)
{
	struct ir *ir = sampler->ir;
	ir_value last = ir_i2f(ir, ir_sub(ir, sampler->size[2], ir_int(ir, 1)));

	return ir_round_to_int(ir, ir_fclamp(ir, sampler->coords[2], ir_float(ir, 0), last));
}

/* Whatever the state has no use for, often the whole level of detail, is removed as dead code. */
static void build_sample(struct sampler *sampler, ir_value rgba[4])
{
	const struct texture_instruction *instr = sampler->instr;
	const struct vt_texture_key *key = sampler->key;
	bool given = instr->op == VTILE_OP_SAMPLE_GRAD;
	struct ir *ir = sampler->ir;
	ir_value gradients[2][3], lod;

	for (unsigned int axis = 0; axis < 3; axis++) {
		ir_value coord = ir_as_float(ir, instr->coords[axis]);

		sampler->coords[axis] = coord;
		gradients[0][axis] = given ? instr->gradients[axis] : ir_ddx(ir, coord);
		gradients[1][axis] = given ? instr->gradients[3 + axis] : ir_ddy(ir, coord);
	}
	if (key->type == VTILE_TEXTURE_CUBE)
		cube_project(sampler, gradients);
	else if (key->type == VTILE_TEXTURE_2D_ARRAY)
		sampler->layer = array_layer(sampler);

	lod = lod_compute(sampler, gradients);
	if (key->mip_filter != VTILE_MIP_NONE)
		ir_cut(ir);
	if (key->min_filter == key->mag_filter)
		minify(sampler, lod, instr->active, rgba);
	else
		minify_or_magnify(sampler, lod, rgba);
}

static void apply_swizzle(const struct sampler *sampler, const ir_value rgba[4], ir_value result[4])
{
	for (unsigned int channel = 0; channel < 4; channel++) {
		enum vtile_swizzle swizzle = sampler->key->swizzle[channel];

		if (swizzle == VTILE_SWIZZLE_ZERO)
			result[channel] = ir_int(sampler->ir, 0);
		else if (swizzle == VTILE_SWIZZLE_ONE)
			result[channel] = channel_one(sampler);
		else
			result[channel] = rgba[swizzle - VTILE_SWIZZLE_R];
	}
}

static ir_value below(struct ir *ir, ir_value value, ir_value limit)
{
	return ir_mask(ir, ir_icmp(ir, LLVMIntULT, value, limit));
}

static ir_value level_exists(const struct sampler *sampler)
{
	return below(sampler->ir, sampler->instr->lod, sampler->levels);
}

static unsigned int fetch_axes(enum vtile_texture_type type)
{
	if (type == VTILE_TEXTURE_BUFFER)
		return 1;
	return type == VTILE_TEXTURE_2D ? 2 : 3;
}

static void record_fetch(const struct sampler *sampler, const struct level *level,
			 const ir_value texel[3], ir_value inside)
{
	struct ir *ir = sampler->ir;
	ir_value x = texel[0], y = texel[1];

	if (sampler->key->type == VTILE_TEXTURE_BUFFER) {
		y = ir_ushr(ir, x, ir_int(ir, __builtin_ctz(VT_BUFFER_TEXTURE_ROW)));
		x = ir_and(ir, x, ir_int(ir, VT_BUFFER_TEXTURE_ROW - 1));
	}
	footprint_append(sampler, &(struct patch){
					  .level = level,
					  .x.texel = { x, x },
					  .y.texel = { y, y },
					  .layer = texel[2],
					  .lanes = ir_and(ir, sampler->instr->active, inside),
				  });
}

/* A lane that is outside reads a texel that exists, and then drops it. */
static void build_fetch(const struct sampler *sampler, ir_value result[4])
{
	const struct texture_instruction *instr = sampler->instr;
	struct ir *ir = sampler->ir;
	ir_value inside = level_exists(sampler);
	struct level level = level_predict(sampler, ir_and(ir, instr->lod, inside));
	ir_value texel[3] = { [1] = ir_int(ir, 0) };
	ir_value rgba[4];

	for (unsigned int axis = 0; axis < fetch_axes(sampler->key->type); axis++) {
		int offset = axis < vt_texture_axes(sampler->key) ? instr->offset[axis] : 0;
		ir_value wanted = ir_add(ir, instr->coords[axis], ir_int(ir, offset));
		ir_value within = below(ir, wanted, level.size[axis]);

		texel[axis] = ir_and(ir, wanted, within);
		inside = ir_and(ir, inside, within);
	}
	record_fetch(sampler, &level, texel, inside);

	format_load(ir, sampler->key->format, texture_base(sampler, &level),
		    texel_offset(sampler, &level, texel[0], texel[1], texel[2]), rgba);
	apply_swizzle(sampler, rgba, result);
	for (unsigned int channel = 0; channel < 4; channel++)
		result[channel] = ir_and(ir, result[channel], inside);
}

static void build_size(const struct sampler *sampler, ir_value result[4])
{
	struct ir *ir = sampler->ir;
	ir_value exists = level_exists(sampler);

	for (unsigned int axis = 0; axis < 3; axis++)
		result[axis] = ir_and(ir, level_size(sampler, sampler->instr->lod, axis), exists);
	result[3] = sampler->levels;
}

static struct sampler start(struct ir *ir, const struct texture_instruction *instr)
{
	struct sampler sampler = {
		.ir = ir,
		.instr = instr,
		.key = instr->key,
		.format = vtile_format_info(instr->key->format),
	};
	ir_value levels = IR_FIELD(ir, ir->i16, instr->texture, struct vt_texture, packet.levels);

	sampler.size[0] = TEXTURE_FIELD(&sampler, packet.width);
	sampler.size[1] = TEXTURE_FIELD(&sampler, packet.height);
	sampler.size[2] = TEXTURE_FIELD(&sampler, packet.depth);
	sampler.levels = ir_cast(ir, LLVMZExt, levels, ir->i32);
	return sampler;
}

void texture_build(struct ir *ir, const struct texture_instruction *instr, ir_value result[4])
{
	struct sampler sampler;
	ir_value rgba[4];

	for (unsigned int channel = 0; channel < 4; channel++)
		result[channel] = ir_int(ir, 0);
	if (instr->key->format == VTILE_FORMAT_NONE)
		return;

	ir_cut(ir);
	sampler = start(ir, instr);
	if (instr->op == VTILE_OP_TEXTURE_SIZE) {
		build_size(&sampler, result);
	} else if (instr->op == VTILE_OP_FETCH) {
		build_fetch(&sampler, result);
	} else if (instr->key->type != VTILE_TEXTURE_BUFFER) {
		build_sample(&sampler, rgba);
		ir_cut(ir);
		apply_swizzle(&sampler, rgba, result);
	}
}
