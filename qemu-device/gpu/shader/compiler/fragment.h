/* SPDX-License-Identifier: MIT */
#ifndef VT_COMPILER_FRAGMENT_H
#define VT_COMPILER_FRAGMENT_H

/* A step of a fragment kernel. The low half of a vector is one quad, the high half the other. */

#include "gpu/shader/compiler/step.h"

#define STEP_QUADS 2

#define FRAGMENT_CALL(f, type, member) \
	IR_FIELD((f)->step.ir, (f)->step.ir->type, (f)->call, struct vt_fragment_call, member)

/* How much vertices 1 and 2 weigh at a point, on the screen and with perspective. */
struct weights {
	ir_value dx, dy;
	ir_value linear[2], perspective[2];
	ir_value inverse_w;
};

struct fragment {
	struct step step;
	ir_value call;
	ir_value quads[STEP_QUADS]; /* pointers */
	ir_value triangles[STEP_QUADS]; /* pointers */
	ir_value position; /* x | y << 16 of the lane's quad */
	ir_value coverage; /* its mask, in the low 16 bits */
	struct weights centre, centroid; /* built when first needed */
};

/* A mask of the lanes whose pixel has the scalar @sample covered. */
ir_value fragment_covered(struct fragment *f, ir_value sample);

/* interpolate.c */
void fragment_read_input(struct step *step, unsigned int input, bool seen);

/* target.c */
void fragment_read_target(struct step *step, unsigned int target, ir_value rgba[4]);
void fragment_write_target(struct fragment *f, unsigned int target);

/* blend.c: replaces @color with its blend with @stored. */
void fragment_blend(struct fragment *f, unsigned int target, ir_value color[4],
		    const ir_value stored[4]);

#endif /* VT_COMPILER_FRAGMENT_H */
