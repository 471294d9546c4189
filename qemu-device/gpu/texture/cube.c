// SPDX-License-Identifier: MIT
/* Cube maps: the choice of a face, and filtering across its edges. */

#include "gpu/texture/sampler.h"

#define SIGN_BIT 0x80000000u

enum face {
	POSITIVE_X,
	NEGATIVE_X,
	POSITIVE_Y,
	NEGATIVE_Y,
	POSITIVE_Z,
	NEGATIVE_Z,
	FACE_COUNT
};

/* An entry of the table below: a face, its edge, and whether that runs the other way. */
#define FACE_BITS 3
#define EDGE_FAR (1 << FACE_BITS)
#define EDGE_HORIZONTAL (2 << FACE_BITS)
#define REVERSED (4 << FACE_BITS)

#define LEFT 0
#define RIGHT EDGE_FAR
#define TOP EDGE_HORIZONTAL
#define BOTTOM (EDGE_HORIZONTAL | EDGE_FAR)

/* What meets each face's left, right, top and bottom edges. */
/* clang-format off */
static const uint8_t neighbours[FACE_COUNT][4] = {
	[POSITIVE_X] = { POSITIVE_Z | RIGHT, NEGATIVE_Z | LEFT,
			 POSITIVE_Y | RIGHT | REVERSED, NEGATIVE_Y | RIGHT },
	[NEGATIVE_X] = { NEGATIVE_Z | RIGHT, POSITIVE_Z | LEFT,
			 POSITIVE_Y | LEFT, NEGATIVE_Y | LEFT | REVERSED },
	[POSITIVE_Y] = { NEGATIVE_X | TOP, POSITIVE_X | TOP | REVERSED,
			 NEGATIVE_Z | TOP | REVERSED, POSITIVE_Z | TOP },
	[NEGATIVE_Y] = { NEGATIVE_X | BOTTOM | REVERSED, POSITIVE_X | BOTTOM,
			 POSITIVE_Z | BOTTOM, NEGATIVE_Z | BOTTOM | REVERSED },
	[POSITIVE_Z] = { NEGATIVE_X | RIGHT, POSITIVE_X | LEFT,
			 POSITIVE_Y | BOTTOM, NEGATIVE_Y | TOP },
	[NEGATIVE_Z] = { POSITIVE_X | RIGHT, NEGATIVE_X | LEFT,
			 POSITIVE_Y | TOP | REVERSED, NEGATIVE_Y | BOTTOM | REVERSED },
};
/* clang-format on */

struct major_axis {
	ir_value is_z, is_y; /* conditions; the first has priority */
	ir_value sign;
};

static ir_value pick(struct ir *ir, const struct major_axis *major, ir_value x, ir_value y,
		     ir_value z)
{
	return ir_select(ir, major->is_z, z, ir_select(ir, major->is_y, y, x));
}

static struct major_axis find_major_axis(struct ir *ir, const ir_value v[3])
{
	ir_value x = ir_fabs(ir, v[0]), y = ir_fabs(ir, v[1]), z = ir_fabs(ir, v[2]);
	struct major_axis major = {
		.is_z = ir_fcmp(ir, LLVMRealOGE, z, ir_fmax(ir, x, y)),
		.is_y = ir_fcmp(ir, LLVMRealOGE, y, x),
	};

	major.sign = ir_and(ir, pick(ir, &major, v[0], v[1], v[2]), ir_int(ir, SIGN_BIT));
	return major;
}

/* Turns @v so that it is measured along the face's s and t, and then away from the centre. */
static void face_frame(struct ir *ir, const struct major_axis *major, const ir_value v[3],
		       ir_value turned[3])
{
	ir_value down = ir_fneg(ir, v[1]);

	turned[0] = pick(ir, major, ir_xor(ir, ir_fneg(ir, v[2]), major->sign), v[0],
			 ir_xor(ir, v[0], major->sign));
	turned[1] = pick(ir, major, down, ir_xor(ir, v[2], major->sign), down);
	turned[2] = ir_xor(ir, pick(ir, major, v[0], v[1], v[2]), major->sign);
}

void cube_project(struct sampler *sampler, ir_value gradients[2][3])
{
	struct ir *ir = sampler->ir;
	struct major_axis major = find_major_axis(ir, sampler->coords);
	ir_value half = ir_float(ir, 0.5f);
	ir_value direction[3], steps[2][3], scale;

	sampler->layer = ir_add(ir,
				pick(ir, &major, ir_int(ir, POSITIVE_X), ir_int(ir, POSITIVE_Y),
				     ir_int(ir, POSITIVE_Z)),
				ir_ushr(ir, major.sign, ir_int(ir, 31)));

	face_frame(ir, &major, sampler->coords, direction);
	for (unsigned int step = 0; step < 2; step++)
		face_frame(ir, &major, gradients[step], steps[step]);

	scale = ir_fdiv(ir, half, direction[2]);
	for (unsigned int axis = 0; axis < 2; axis++) {
		ir_value centred = ir_fmul(ir, direction[axis], scale);
		ir_value slope = ir_fadd(ir, centred, centred);

		sampler->coords[axis] = ir_saturate(ir, ir_fadd(ir, centred, half));
		/* The quotient rule. */
		for (unsigned int step = 0; step < 2; step++)
			gradients[step][axis] = ir_fmul(ir,
							ir_fsub(ir, steps[step][axis],
								ir_fmul(ir, slope, steps[step][2])),
							scale);
	}
}

static ir_value has_flag(struct ir *ir, ir_value entry, uint32_t flag)
{
	return ir_icmp(ir, LLVMIntNE, ir_and(ir, entry, ir_int(ir, flag)), ir_int(ir, 0));
}

/* The two texels beyond whichever edge @patch crosses on @axis: the nth is at x and y's nth. */
static struct patch beyond_edge(const struct sampler *sampler, const struct patch *patch,
				unsigned int axis)
{
	struct ir *ir = sampler->ir;
	const struct span *across = axis ? &patch->y : &patch->x;
	const struct span *along = axis ? &patch->x : &patch->y;
	ir_value last = ir_sub(ir, patch->level->size[0], ir_int(ir, 1));
	ir_value edge = ir_select(ir, across->outside[1], ir_int(ir, 2 * axis + 1),
				  ir_int(ir, 2 * axis));
	ir_value index = ir_add(ir, ir_mul(ir, patch->layer, ir_int(ir, sizeof(neighbours[0]))),
				edge);
	ir_value crosses = ir_or(ir, across->outside[0], across->outside[1]);
	struct patch beyond = { .level = patch->level };
	ir_value entry, depth, horizontal;

	ir_gather(ir, ir_table(ir, "cube_neighbours", neighbours, sizeof(neighbours)),
		  ir_splat(ir, index), 1, &entry);
	beyond.layer = ir_bits(ir, entry, 0, FACE_BITS);
	beyond.lanes = ir_and(ir, patch->lanes, ir_mask(ir, crosses));
	depth = ir_select(ir, has_flag(ir, entry, EDGE_FAR), last, ir_int(ir, 0));
	horizontal = has_flag(ir, entry, EDGE_HORIZONTAL);

	for (unsigned int n = 0; n < 2; n++) {
		ir_value place = ir_select(ir, has_flag(ir, entry, REVERSED),
					   ir_sub(ir, last, along->texel[n]), along->texel[n]);

		beyond.x.texel[n] = ir_select(ir, horizontal, place, depth);
		beyond.y.texel[n] = ir_select(ir, horizontal, depth, place);
	}
	return beyond;
}

/* Columns are moved last, so the texel that a corner lacks comes from beside the face. */
static void move_offsets(const struct sampler *sampler, const struct patch *patch,
			 ir_value variables[2][2])
{
	struct ir *ir = sampler->ir;

	for (int axis = 1; axis >= 0; axis--) {
		struct patch beyond = beyond_edge(sampler, patch, axis);

		footprint_append(sampler, &beyond);
		for (unsigned int tap = 0; tap < 4; tap++) {
			unsigned int row = tap / 2, column = tap % 2, n = axis ? column : row;
			ir_value outside = axis ? patch->y.outside[row] : patch->x.outside[column];
			ir_value moved = texel_offset(sampler, patch->level, beyond.x.texel[n],
						      beyond.y.texel[n], beyond.layer);
			ir_value variable = variables[row][column];

			vector_set(ir, variable,
				   ir_select(ir, outside, moved, vector_get(ir, variable)));
		}
	}
}

void cube_cross_edges(const struct sampler *sampler, struct patch *patch)
{
	struct ir *ir = sampler->ir;
	ir_value crosses = ir_or(ir, ir_or(ir, patch->x.outside[0], patch->x.outside[1]),
				 ir_or(ir, patch->y.outside[0], patch->y.outside[1]));
	ir_value variables[2][2];
	struct ir_if branch;

	for (unsigned int tap = 0; tap < 4; tap++)
		variables[tap / 2][tap % 2] = vector_variable(ir, patch->offsets[tap / 2][tap % 2]);

	branch = ir_if(ir, ir_any(ir, crosses));
	move_offsets(sampler, patch, variables);
	ir_endif(ir, &branch);

	for (unsigned int tap = 0; tap < 4; tap++)
		patch->offsets[tap / 2][tap % 2] = vector_get(ir, variables[tap / 2][tap % 2]);
}
