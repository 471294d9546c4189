// SPDX-License-Identifier: MIT
/* Where levels and texels lie in memory. */

#include <assert.h>

#include "gpu/texture/sampler.h"

#define LEVEL_TABLE offsetof(struct vt_texture, packet.level)
#define LEVEL_WORDS (sizeof(struct vtile_texture_level) / sizeof(uint32_t))

static_assert(LEVEL_TABLE + VTILE_MAX_LEVELS * sizeof(struct vtile_texture_level) + 4 <=
		      sizeof(struct vt_texture),
	      "a level is read as four words");

ir_value level_size(const struct sampler *sampler, ir_value number, unsigned int axis)
{
	struct ir *ir = sampler->ir;

	if (axis >= vt_texture_axes(sampler->key))
		return sampler->size[axis];
	return ir_umax(ir, ir_ushr(ir, sampler->size[axis], number), ir_int(ir, 1));
}

struct level level_first(const struct sampler *sampler)
{
	return (struct level){
		.number = ir_int(sampler->ir, 0),
		.size = { sampler->size[0], sampler->size[1], sampler->size[2] },
		.offset = TEXTURE_FIELD(sampler, packet.level[0].offset),
		.stride = TEXTURE_FIELD(sampler, packet.level[0].stride),
		.layer_stride = TEXTURE_FIELD(sampler, packet.level[0].layer_stride),
	};
}

static ir_value level_entry(struct ir *ir, ir_value number)
{
	return ir_mul(ir, number, ir_int(ir, sizeof(struct vtile_texture_level)));
}

static void load_shared_level(struct ir *ir, ir_value table, ir_value number, ir_value *words)
{
	ir_value entry = ir_offset(ir, table, level_entry(ir, number));

	for (unsigned int n = 0; n < LEVEL_WORDS; n++)
		words[n] = ir_load_fixed(ir, ir->i32, ir_at(ir, entry, n * sizeof(uint32_t)));
}

static void load_quad_levels(struct ir *ir, ir_value table, ir_value number, ir_value *words)
{
	ir_value halves[2], both;

	for (unsigned int quad = 0; quad < 2; quad++) {
		ir_value entry = level_entry(ir, ir_lane(ir, number, 4 * quad));

		halves[quad] = ir_load(ir, LLVMVectorType(ir->i32, 4), ir_offset(ir, table, entry));
	}
	both = ir_join(ir, halves[0], halves[1]);
	for (unsigned int n = 0; n < LEVEL_WORDS; n++)
		words[n] = IR_SHUFFLE(ir, both, NULL, n, n, n, n, n + 4, n + 4, n + 4, n + 4);
}

static bool level_is_per_quad(const struct texture_instruction *instr)
{
	return instr->op == VTILE_OP_SAMPLE ||
	       (instr->op == VTILE_OP_SAMPLE_BIAS && !ir_is_vector(instr->lod));
}

struct level level_find(const struct sampler *sampler, ir_value number)
{
	struct ir *ir = sampler->ir;
	ir_value table = ir_at(ir, sampler->instr->texture, LEVEL_TABLE);
	struct level level = { .number = number };
	ir_value words[LEVEL_WORDS];

	for (unsigned int axis = 0; axis < ARRAY_SIZE(level.size); axis++)
		level.size[axis] = level_size(sampler, number, axis);

	if (!ir_is_vector(number))
		load_shared_level(ir, table, number, words);
	else if (level_is_per_quad(sampler->instr))
		load_quad_levels(ir, table, number, words);
	else
		ir_gather(ir, table, level_entry(ir, number), sizeof(struct vtile_texture_level),
			  words);
	level.offset = words[0];
	level.stride = words[1];
	level.layer_stride = words[2];
	return level;
}

/* The branch saves few instructions, but lets the texel loads start before @number is known. */
struct level level_predict(const struct sampler *sampler, ir_value number)
{
	struct ir *ir = sampler->ir;
	struct level level = level_first(sampler);
	ir_value *fields[] = { &level.size[0], &level.size[1], &level.size[2],
			       &level.offset,  &level.stride,  &level.layer_stride };
	ir_value variables[ARRAY_SIZE(fields)];
	struct ir_if other;

	if (!ir_is_vector(number))
		return level_find(sampler, number);

	for (unsigned int n = 0; n < ARRAY_SIZE(fields); n++)
		variables[n] = vector_variable(ir, *fields[n]);
	other = ir_if(ir, ir_any(ir, ir_icmp(ir, LLVMIntSGT, number, ir_int(ir, 0))));
	level = level_find(sampler, number);
	for (unsigned int n = 0; n < ARRAY_SIZE(fields); n++)
		vector_set(ir, variables[n], *fields[n]);
	ir_endif(ir, &other);

	for (unsigned int n = 0; n < ARRAY_SIZE(fields); n++)
		*fields[n] = vector_get(ir, variables[n]);
	return level;
}

/* A level's offset goes into the base if all lanes share it, and otherwise into their offsets. */
ir_value texture_base(const struct sampler *sampler, const struct level *level)
{
	struct ir *ir = sampler->ir;
	ir_value memory = IR_FIELD(ir, ir->ptr, sampler->instr->env, struct vt_kernel_env, memory);
	ir_value base = ir_offset(ir, memory, TEXTURE_FIELD(sampler, packet.address));

	return ir_is_vector(level->offset) ? base : ir_offset(ir, base, level->offset);
}

static ir_value column_offset(const struct sampler *sampler, ir_value x)
{
	struct ir *ir = sampler->ir;
	uint32_t bytes = sampler->format->bytes;
	ir_value offset = ir_mul(ir, x, ir_int(ir, bytes));

	if (sampler->key->layout == VTILE_LAYOUT_LINEAR)
		return offset;
	/* Each whole block to the left also has three more rows. */
	return ir_add(ir, offset,
		      ir_mul(ir, ir_and(ir, x, ir_int(ir, ~3u)), ir_int(ir, 3 * bytes)));
}

static ir_value row_offset(const struct sampler *sampler, const struct level *level, ir_value y)
{
	struct ir *ir = sampler->ir;
	uint32_t row_bytes = 4 * sampler->format->bytes;
	ir_value gap;

	if (sampler->key->layout == VTILE_LAYOUT_LINEAR)
		return ir_mul(ir, y, level->stride);
	/* The rows of a column of blocks follow each other, but for a gap after every fourth. */
	gap = ir_sub(ir, level->stride, ir_int(ir, 4 * row_bytes));
	return ir_add(ir, ir_mul(ir, y, ir_int(ir, row_bytes)),
		      ir_mul(ir, ir_ushr(ir, y, ir_int(ir, 2)), gap));
}

/* Texels that share a row or a column share its instructions, once common ones are merged. */
ir_value texel_offset(const struct sampler *sampler, const struct level *level, ir_value x,
		      ir_value y, ir_value layer)
{
	struct ir *ir = sampler->ir;
	ir_value image = ir_is_vector(level->offset) ? level->offset : ir_int(ir, 0);

	if (layer)
		image = ir_add(ir, image, ir_mul(ir, layer, level->layer_stride));
	return ir_splat(ir, ir_add(ir, ir_add(ir, row_offset(sampler, level, y), image),
				   column_offset(sampler, x)));
}
