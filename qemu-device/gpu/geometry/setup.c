// SPDX-License-Identifier: MIT

/* Projection, culling and set-up, eight vertices or triangles at a time. */

#include <math.h>

#include "gpu/geometry/mesh.h"
#include "gpu/util.h"

typedef double vdouble __attribute__((vector_size(64)));

struct triangles {
	vint x[3], y[3];
	vfloat z[3], q[3];
	vint box[4];
	vfloat area; /* twice the area in subpixels, positive if clockwise; its sign is exact */
};

vt_inline vfloat load_position(const struct vt_mesh *mesh, unsigned int axis, uint32_t first)
{
	return (vfloat)vint_load(&mesh->position[axis][first]);
}

bool VT_SIMD(vt_mesh_classify)(struct vt_mesh *mesh)
{
	vint any = { 0 };

	for (uint32_t first = 0; first < mesh->vertices; first += VT_LANES) {
		vfloat w = load_position(mesh, 3, first);
		vint outside = (w == INFINITY) & 1;

#pragma GCC unroll 8
		for (unsigned int i = 0; i < VT_CLIP_PLANES; i++) {
			const struct vt_clip_plane *plane = &mesh->planes[i];
			vfloat distance = plane->factor * load_position(mesh, plane->axis, first) +
					  plane->w_factor * w;

			/* Written so that NaN is outside. */
			outside |= ~(distance >= plane->least) & (1 << i);
		}
		vint_store(&mesh->outside[first], outside);
		any |= outside & (VT_LANE_NUMBERS < (int32_t)(mesh->vertices - first));
	}
	return vint_bits(any != 0);
}

/* Rounding can leave a clipped vertex just outside the guard band. */
vt_inline vint snap(vfloat pixels)
{
	pixels = vfloat_max(pixels, vfloat_splat(VT_GUARD_BAND_MIN - 1));
	pixels = vfloat_min(pixels, vfloat_splat(VT_GUARD_BAND_MAX + 1));
	return vfloat_round(pixels * (float)VT_SUBPIXELS);
}

/* Stores the lanes of @columns as rows of four words, @stride bytes apart. */
vt_inline void store_rows(void *first, size_t stride, vint columns[4])
{
	vint_transpose4(columns);
#pragma GCC unroll 4
	for (size_t i = 0; i < 4; i++)
		vint_store_halves((char *)first + i * stride, (char *)first + (i + 4) * stride,
				  columns[i]);
}

static void project(struct vt_mesh *mesh)
{
	const struct vtile_packet_viewport viewport = mesh->draw->pipeline->viewport;

	for (uint32_t first = 0; first < mesh->vertices; first += VT_LANES) {
		vfloat q = 1.0f / load_position(mesh, 3, first);
		vfloat window[3];

#pragma GCC unroll 3
		for (unsigned int axis = 0; axis < 3; axis++)
			window[axis] = load_position(mesh, axis, first) * q * viewport.scale[axis] +
				       viewport.translate[axis];
		store_rows(&mesh->screen[first], sizeof(mesh->screen[0]),
			   (vint[]){ snap(window[0]), snap(window[1]), (vint)window[2], (vint)q });
	}
}

vt_inline vdouble difference(const vint values[3], unsigned int vertex)
{
	return __builtin_convertvector(values[vertex] - values[0], vdouble);
}

/* The pixels from @low to @high whose samples, at @inset or more from their sides, are in range. */
vt_inline void find_extent(const vint values[3], int inset, int low, int high, vint *begin,
			   vint *end)
{
	vint least = vint_min(vint_min(values[0], values[1]), values[2]);
	vint greatest = vint_max(vint_max(values[0], values[1]), values[2]);

	*begin = vint_max((least + (inset - 1)) >> VT_SUBPIXEL_BITS, vint_splat(low));
	*end = vint_min(((greatest - inset) >> VT_SUBPIXEL_BITS) + 1, vint_splat(high));
}

vt_inline void load_triangles(const struct vt_mesh *mesh, const struct vt_corners *corners,
			      struct triangles *t)
{
	struct vt_box scissor = mesh->draw->pipeline->scissor;
	int inset = mesh->pass->samples == 1 ? VT_SUBPIXELS / 2 : VT_SUBPIXELS / 8;

#pragma GCC unroll 3
	for (unsigned int v = 0; v < 3; v++) {
		vint rows[4];

#pragma GCC unroll 4
		for (unsigned int i = 0; i < 4; i++)
			rows[i] = vint_load_halves(&mesh->screen[corners[i].vertex[v]],
						   &mesh->screen[corners[i + 4].vertex[v]]);
		vint_transpose4(rows);
		t->x[v] = rows[0];
		t->y[v] = rows[1];
		t->z[v] = (vfloat)rows[2];
		t->q[v] = (vfloat)rows[3];
	}
	t->area = __builtin_convertvector(difference(t->x, 1) * difference(t->y, 2) -
						  difference(t->y, 1) * difference(t->x, 2),
					  vfloat);
	find_extent(t->x, inset, scissor.x0, scissor.x1, &t->box[0], &t->box[2]);
	find_extent(t->y, inset, scissor.y0, scissor.y1, &t->box[1], &t->box[3]);
}

/* Fills the last step with triangles of no area. */
vt_inline void pad_corners(struct vt_mesh *mesh)
{
	memset(&mesh->corners[mesh->triangles], 0, VT_LANES * sizeof(mesh->corners[0]));
}

void VT_SIMD(vt_mesh_cull)(struct vt_mesh *mesh)
{
	uint32_t flags = mesh->draw->pipeline->raster.flags;
	bool front_cw = flags & VTILE_RASTER_FRONT_CW;
	int keep_cw = -!(flags & (front_cw ? VTILE_RASTER_CULL_FRONT : VTILE_RASTER_CULL_BACK));
	int keep_ccw = -!(flags & (front_cw ? VTILE_RASTER_CULL_BACK : VTILE_RASTER_CULL_FRONT));
	uint32_t count = mesh->triangles, kept = 0;

	project(mesh);
	pad_corners(mesh);
	for (uint32_t first = 0; first < count; first += VT_LANES) {
		struct triangles t;
		unsigned int keep;

		load_triangles(mesh, &mesh->corners[first], &t);
		keep = vint_bits((((t.area > 0) & keep_cw) | ((t.area < 0) & keep_ccw)) &
				 (t.box[0] < t.box[2]) & (t.box[1] < t.box[3]));
#pragma GCC unroll 8
		for (unsigned int i = 0; i < VT_LANES; i++) {
			mesh->corners[kept] = mesh->corners[first + i];
			kept += keep >> i & 1;
		}
	}
	mesh->triangles = kept;
}

vt_inline vfloat depth_offset(const struct vtile_packet_raster *raster, const struct triangles *t,
			      vfloat dz_dx, vfloat dz_dy)
{
	vfloat greatest = vfloat_max(vfloat_max(vfloat_abs(t->z[0]), vfloat_abs(t->z[1])),
				     vfloat_abs(t->z[2]));
	vfloat step = (vfloat)((vint)greatest & 0x7f800000) * 0x1p-23f;
	vfloat slope = vfloat_max(vfloat_abs(dz_dx), vfloat_abs(dz_dy));
	vfloat offset = step * raster->offset_units + slope * raster->offset_scale;

	if (raster->offset_clamp > 0)
		return vfloat_min(offset, vfloat_splat(raster->offset_clamp));
	if (raster->offset_clamp < 0)
		return vfloat_max(offset, vfloat_splat(raster->offset_clamp));
	return offset;
}

/* The weights and the depth plane. They hold for either winding. */
vt_inline void store_planes(const struct vtile_packet_raster *raster, const struct triangles *t,
			    struct vt_triangle *out)
{
	vfloat scale = (float)VT_SUBPIXELS / t->area;
	vfloat dl1_dx = vfloat_from_int(t->y[2] - t->y[0]) * scale;
	vfloat dl1_dy = vfloat_from_int(t->x[0] - t->x[2]) * scale;
	vfloat dl2_dx = vfloat_from_int(t->y[0] - t->y[1]) * scale;
	vfloat dl2_dy = vfloat_from_int(t->x[1] - t->x[0]) * scale;
	vfloat dz1 = t->z[1] - t->z[0], dz2 = t->z[2] - t->z[0];
	vfloat dz_dx = dz1 * dl1_dx + dz2 * dl2_dx;
	vfloat dz_dy = dz1 * dl1_dy + dz2 * dl2_dy;
	vfloat z = t->z[0];

	if (raster->offset_units != 0 || raster->offset_scale != 0)
		z += depth_offset(raster, t, dz_dx, dz_dy);

	store_rows(&out->origin_x, sizeof(*out),
		   (vint[]){ (vint)(vfloat_from_int(t->x[0]) * (1.0f / VT_SUBPIXELS)),
			     (vint)(vfloat_from_int(t->y[0]) * (1.0f / VT_SUBPIXELS)), (vint)dz_dx,
			     (vint)dz_dy });
	store_rows(&out->dl1_dx, sizeof(*out),
		   (vint[]){ (vint)dl1_dx, (vint)dl1_dy, (vint)dl2_dx, (vint)dl2_dy });
	store_rows(out->q, sizeof(*out),
		   (vint[]){ (vint)t->q[0], (vint)t->q[1], (vint)t->q[2], (vint)z });
}

/* The corners, made clockwise, and the box. */
vt_inline void store_outline(const struct triangles *t, struct vt_triangle *out)
{
	vint swap = t->area < 0;
	vuint low = ((vuint)t->box[0] & 0xffff) | (vuint)t->box[1] << 16;
	vuint high = ((vuint)t->box[2] & 0xffff) | (vuint)t->box[3] << 16;

	store_rows(out->x, sizeof(*out),
		   (vint[]){ t->x[0], vint_select(swap, t->x[2], t->x[1]),
			     vint_select(swap, t->x[1], t->x[2]), t->y[0] });
	store_rows(&out->y[1], sizeof(*out),
		   (vint[]){ vint_select(swap, t->y[2], t->y[1]),
			     vint_select(swap, t->y[1], t->y[2]), (vint)low, (vint)high });
}

void VT_SIMD(vt_mesh_set_up)(struct vt_mesh *mesh, struct vt_triangle *triangles,
			     struct vt_box *boxes)
{
	const struct vtile_packet_raster raster = mesh->draw->pipeline->raster;
	uint32_t draw = (uint32_t)(mesh->draw - mesh->pass->draws);
	unsigned int flip = raster.flags & VTILE_RASTER_FRONT_CW ? 0 : 0xff;

	pad_corners(mesh);
	for (uint32_t first = 0; first < mesh->triangles; first += VT_LANES) {
		const struct vt_corners *corners = &mesh->corners[first];
		struct vt_triangle *out = &triangles[first];
		struct triangles t;
		unsigned int back;

		load_triangles(mesh, corners, &t);
		store_outline(&t, out);
		store_planes(&raster, &t, out);

		back = vint_bits((vint)t.area) ^ flip;
#pragma GCC unroll 8
		for (unsigned int i = 0; i < VT_LANES; i++) {
			out[i].vertex[0] = mesh->varyings[corners[i].vertex[0]];
			out[i].vertex[1] = mesh->varyings[corners[i].vertex[1]];
			out[i].vertex[2] = mesh->varyings[corners[i].vertex[2]];
			out[i].provoking = mesh->varyings[corners[i].provoking];
			out[i].draw = draw | (back >> i & 1) * VT_TRIANGLE_BACK;
			boxes[first + i] = out[i].box;
		}
	}
}
