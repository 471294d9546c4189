/* SPDX-License-Identifier: MIT */
#ifndef VT_GEOMETRY_TRIANGLE_H
#define VT_GEOMETRY_TRIANGLE_H

#include <stdint.h>

/* Pixels x0 <= x < x1 and y0 <= y < y1. */
struct vt_box {
	int16_t x0, y0, x1, y1;
};

#define VT_TRIANGLE_BACK (1u << 31)

/*
 * A triangle that is ready to rasterise, in groups of four words for vector loads.
 *
 * With dx and dy a point's distance from the origin, which is vertex 0:
 *   depth     = z + dz_dx * dx + dz_dy * dy
 *   l1, l2    = dl_dx * dx + dl_dy * dy, the screen-space weights of vertices 1 and 2
 *   1/w       = q[0] + l1 * (q[1] - q[0]) + l2 * (q[2] - q[0])
 *   b1, b2    = l * q / (1/w), their weights with perspective
 *   a varying = v0 + b1 * (v1 - v0) + b2 * (v2 - v0)
 */
struct vt_triangle {
	int32_t x[3], y[3]; /* in subpixels, clockwise as the picture is seen */
	struct vt_box box; /* holds every sample that it may cover, within the scissor */

	float origin_x, origin_y, dz_dx, dz_dy;
	float dl1_dx, dl1_dy, dl2_dx, dl2_dy;

	float q[3], z;
	uint32_t vertex[3]; /* arena offsets of their varyings, 16-byte aligned */
	uint32_t provoking; /* the same, for flat varyings */

	uint32_t draw; /* its number in the pass, and VT_TRIANGLE_BACK */
	uint32_t pad[3];
};

#endif /* VT_GEOMETRY_TRIANGLE_H */
