// SPDX-License-Identifier: MIT
/*
 * A fragment shader's inputs, by the formulas in triangle.h. Four words of each quad's triangle
 * or vertex are loaded into its half of a vector, where one cheap shuffle spreads any of them.
 */

#include "gpu/shader/compiler/fragment.h"
#include "gpu/shader/compiler/maths.h"
#include "gpu/util.h"

#define GROUP_SIZE (4 * sizeof(float))
#define TRIANGLE(f, member) triangle_word(f, offsetof(struct vt_triangle, member))

/* Loads the aligned group of four words that holds byte @offset, from each of @bases. */
static ir_value load_group(struct ir *ir, const ir_value bases[STEP_QUADS], size_t offset)
{
	LLVMTypeRef type = LLVMVectorType(ir->f32, 4);

	offset -= offset % GROUP_SIZE;
	return ir_join(ir, ir_load_fixed(ir, type, ir_at(ir, bases[0], offset)),
		       ir_load_fixed(ir, type, ir_at(ir, bases[1], offset)));
}

static ir_value spread(struct ir *ir, ir_value group, size_t offset)
{
	uint32_t n = offset % GROUP_SIZE / sizeof(float);

	return IR_SHUFFLE(ir, group, NULL, n, n, n, n, n + 4, n + 4, n + 4, n + 4);
}

static ir_value triangle_word(struct fragment *f, size_t offset)
{
	return spread(f->step.ir, load_group(f->step.ir, f->triangles, offset), offset);
}

static ir_value pixel_centres(struct fragment *f, unsigned int axis)
{
	struct ir *ir = f->step.ir;
	ir_value in_quad = axis ? IR_INTS(ir, 0, 0, 1, 1, 0, 0, 1, 1) :
				  IR_INTS(ir, 0, 1, 0, 1, 0, 1, 0, 1);

	return ir_fadd(ir, ir_i2f(ir, ir_bits(ir, f->position, 16 * axis, 16)),
		       ir_fadd(ir, ir_i2f(ir, in_quad), ir_float(ir, 0.5f)));
}

/* The centre of a pixel that is covered wholly or not at all, or else its first covered sample. */
static ir_value pixel_centroids(struct fragment *f, unsigned int axis)
{
	static const int sixteenths[2][VTILE_MAX_SAMPLES] = { VT_SAMPLE_X, VT_SAMPLE_Y };
	struct ir *ir = f->step.ir;
	ir_value shift = ir_float(ir, 0), whole = ir_int(ir, ~0u);

	for (unsigned int sample = VTILE_MAX_SAMPLES; sample--;) {
		ir_value covered = fragment_covered(f, ir_int(ir, sample));
		float from_centre = (float)(sixteenths[axis][sample] - 8) / 16;

		shift = ir_select(ir, covered, ir_float(ir, from_centre), shift);
		whole = ir_and(ir, whole, covered);
	}
	return ir_fadd(ir, pixel_centres(f, axis), ir_and(ir, shift, ir_not(ir, whole)));
}

static void find_weights(struct fragment *f, struct weights *w, ir_value x, ir_value y)
{
	struct ir *ir = f->step.ir;
	ir_value q[] = { TRIANGLE(f, q[0]), TRIANGLE(f, q[1]), TRIANGLE(f, q[2]) };
	ir_value clip_w;

	w->dx = ir_fsub(ir, x, TRIANGLE(f, origin_x));
	w->dy = ir_fsub(ir, y, TRIANGLE(f, origin_y));
	w->linear[0] = ir_fma(ir, TRIANGLE(f, dl1_dx), w->dx,
			      ir_fmul(ir, TRIANGLE(f, dl1_dy), w->dy));
	w->linear[1] = ir_fma(ir, TRIANGLE(f, dl2_dx), w->dx,
			      ir_fmul(ir, TRIANGLE(f, dl2_dy), w->dy));

	w->inverse_w = q[0];
	for (unsigned int i = 0; i < 2; i++)
		w->inverse_w = ir_fma(ir, w->linear[i], ir_fsub(ir, q[i + 1], q[0]), w->inverse_w);
	clip_w = ir_fdiv(ir, ir_float(ir, 1), w->inverse_w);
	for (unsigned int i = 0; i < 2; i++)
		w->perspective[i] = ir_fmul(ir, ir_fmul(ir, w->linear[i], q[i + 1]), clip_w);
}

static const struct weights *weights_at(struct fragment *f, bool centroid)
{
	if (centroid && f->step.key->samples > 1) {
		if (!f->centroid.dx)
			find_weights(f, &f->centroid, pixel_centroids(f, 0), pixel_centroids(f, 1));
		return &f->centroid;
	}
	if (!f->centre.dx)
		find_weights(f, &f->centre, pixel_centres(f, 0), pixel_centres(f, 1));
	return &f->centre;
}

/* @vertex is where struct vt_triangle holds the vertex's place in the arena. */
static ir_value load_varying(struct fragment *f, size_t vertex, unsigned int varying)
{
	unsigned int place = __builtin_popcount(f->step.key->varyings & ((1u << varying) - 1));
	struct ir *ir = f->step.ir;
	ir_value arena = IR_FIELD(ir, ir->ptr, f->step.env, struct vt_kernel_env, arena);
	ir_value vertices[STEP_QUADS];

	for (unsigned int i = 0; i < STEP_QUADS; i++) {
		ir_value offset = ir_load_fixed(ir, ir->i32, ir_at(ir, f->triangles[i], vertex));

		vertices[i] = ir_offset(ir, arena, offset);
	}
	return load_group(ir, vertices, place * GROUP_SIZE);
}

static ir_value interpolate(struct fragment *f, unsigned int varying, size_t component)
{
	const struct vtile_shader_header *shader = f->step.shader;
	size_t vertices = offsetof(struct vt_triangle, vertex);
	struct ir *ir = f->step.ir;
	const struct weights *at;
	ir_value first, value;

	if (shader->flat >> varying & 1) {
		value = load_varying(f, offsetof(struct vt_triangle, provoking), varying);
		return spread(ir, value, component);
	}

	at = weights_at(f, shader->centroid >> varying & 1);
	first = load_varying(f, vertices, varying);
	value = spread(ir, first, component);
	for (unsigned int i = 0; i < 2; i++) {
		ir_value other = load_varying(f, vertices + (i + 1) * sizeof(uint32_t), varying);
		ir_value weight = shader->linear >> varying & 1 ? at->linear[i] :
								  at->perspective[i];

		value = ir_fma(ir, weight, spread(ir, ir_fsub(ir, other, first), component), value);
	}
	return value;
}

static ir_value depth(struct fragment *f)
{
	const struct weights *at = weights_at(f, false);
	struct ir *ir = f->step.ir;
	ir_value z = ir_fadd(ir, TRIANGLE(f, z), ir_fmul(ir, TRIANGLE(f, dz_dx), at->dx));

	return ir_fadd(ir, z, ir_fmul(ir, TRIANGLE(f, dz_dy), at->dy));
}

static ir_value input_value(struct fragment *f, unsigned int input)
{
	struct ir *ir = f->step.ir;
	ir_value back;

	switch (input) {
	case VTILE_IN_FRAG_X:
	case VTILE_IN_FRAG_Y:
		return pixel_centres(f, input - VTILE_IN_FRAG_X);
	case VTILE_IN_FRAG_Z:
		return depth(f);
	case VTILE_IN_FRAG_W:
		return weights_at(f, false)->inverse_w;
	case VTILE_IN_FRONT_FACING:
		back = ir_and(ir, TRIANGLE(f, draw), ir_int(ir, VT_TRIANGLE_BACK));
		return ir_mask(ir, ir_icmp(ir, LLVMIntEQ, back, ir_int(ir, 0)));
	default:
		return interpolate(f, input / 4, input % 4 * sizeof(float));
	}
}

void fragment_read_input(struct step *step, unsigned int input, bool seen)
{
	ir_value value = input_value(container_of(step, struct fragment, step), input);
	bool computed = input != VTILE_IN_FRONT_FACING && !(step->shader->flat >> input / 4 & 1);

	step->inputs[input] = seen && computed ? ir_plain_nan(step->ir, value) : value;
}
