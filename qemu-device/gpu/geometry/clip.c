// SPDX-License-Identifier: MIT
#include <math.h>

#include "gpu/geometry/mesh.h"
#include "gpu/util.h"

/* Keeps 1/w, and products of it, finite. */
#define LEAST_W 0x1p-60f

#define NEW_VERTEX UINT16_MAX

/* Doubles, because a triangle may be many times larger than the guard band. */
struct corner {
	double position[4];
	double weight[3]; /* of the original triangle's vertices */
	uint16_t vertex; /* or NEW_VERTEX */
};

struct polygon {
	struct corner corners[VT_CLIPPED_CORNERS];
	unsigned int count;
};

void vt_mesh_set_planes(struct vt_mesh *mesh)
{
	const struct vt_pipeline *pipeline = mesh->draw->pipeline;
	const struct vtile_packet_viewport *viewport = &pipeline->viewport;
	struct vt_clip_plane *plane = mesh->planes;

	*plane++ = (struct vt_clip_plane){ 2, 1, !(pipeline->raster.flags & VTILE_RASTER_HALF_Z),
					   0 };
	*plane++ = (struct vt_clip_plane){ 2, -1, 1, 0 };
	for (unsigned int axis = 0; axis < 2; axis++) {
		float scale = viewport->scale[axis], centre = viewport->translate[axis];

		*plane++ = (struct vt_clip_plane){ axis, scale, centre - VT_GUARD_BAND_MIN, 0 };
		*plane++ = (struct vt_clip_plane){ axis, -scale, VT_GUARD_BAND_MAX - centre, 0 };
	}
	*plane = (struct vt_clip_plane){ 0, 0, 1, LEAST_W };
}

static double distance(const struct vt_clip_plane *plane, const struct corner *corner)
{
	return plane->factor * corner->position[plane->axis] +
	       plane->w_factor * corner->position[3] - plane->least;
}

/* Always from the inside outwards, so that two triangles cut a shared edge at the same point. */
static struct corner cut_edge(const struct corner *inside, double inside_distance,
			      const struct corner *outside, double outside_distance)
{
	double t = inside_distance / (inside_distance - outside_distance);
	struct corner cut = { .vertex = NEW_VERTEX };

	for (unsigned int i = 0; i < 4; i++)
		cut.position[i] = inside->position[i] +
				  t * (outside->position[i] - inside->position[i]);
	for (unsigned int i = 0; i < 3; i++)
		cut.weight[i] = inside->weight[i] + t * (outside->weight[i] - inside->weight[i]);
	return cut;
}

static void add_corner(struct polygon *polygon, struct corner corner)
{
	/* Only rounding in a polygon of no area can make more. */
	if (polygon->count < VT_CLIPPED_CORNERS)
		polygon->corners[polygon->count++] = corner;
}

static void clip_polygon(const struct polygon *from, const struct vt_clip_plane *plane,
			 struct polygon *to)
{
	to->count = 0;
	for (unsigned int i = 0; i < from->count; i++) {
		const struct corner *a = &from->corners[i];
		const struct corner *b = &from->corners[i + 1 < from->count ? i + 1 : 0];
		double da = distance(plane, a), db = distance(plane, b);

		if (da >= 0)
			add_corner(to, *a);
		if (da > 0 && db < 0)
			add_corner(to, cut_edge(a, da, b, db));
		else if (da < 0 && db > 0)
			add_corner(to, cut_edge(b, db, a, da));
	}
}

/* Returns false if a coordinate is not finite. */
static bool load_polygon(const struct vt_mesh *mesh, struct vt_corners triangle,
			 struct polygon *polygon)
{
	polygon->count = 3;
	for (unsigned int i = 0; i < 3; i++) {
		struct corner *corner = &polygon->corners[i];

		*corner = (struct corner){ .vertex = triangle.vertex[i] };
		corner->weight[i] = 1;
		for (unsigned int axis = 0; axis < 4; axis++) {
			corner->position[axis] = mesh->position[axis][corner->vertex];
			if (!isfinite(corner->position[axis]))
				return false;
		}
	}
	return true;
}

/* Makes @corner of @triangle a vertex of the mesh. */
static bool add_vertex(struct vt_mesh *mesh, struct vt_slab *slab, struct vt_corners triangle,
		       struct corner *corner)
{
	const struct vt_pipeline *pipeline = mesh->draw->pipeline;
	float *varyings = vt_slab_alloc(slab, pipeline->vertex_size);
	const float *from[3];
	double weights[2][3]; /* with perspective, and without */

	if (!varyings)
		return false;
	for (unsigned int i = 0; i < 3; i++) {
		from[i] = (const float *)(mesh->pass->arena + mesh->varyings[triangle.vertex[i]]);
		weights[0][i] = corner->weight[i];
		weights[1][i] = corner->weight[i] * mesh->position[3][triangle.vertex[i]] /
				corner->position[3];
	}
	for (unsigned int n = 0; n < pipeline->vertex_size / sizeof(float); n++) {
		const double *weight = weights[pipeline->linear_varyings >> n / 4 & 1];

		varyings[n] = (float)(from[0][n] + weight[1] * ((double)from[1][n] - from[0][n]) +
				      weight[2] * ((double)from[2][n] - from[0][n]));
	}

	corner->vertex = (uint16_t)mesh->vertices++;
	mesh->varyings[corner->vertex] = vt_slab_offset(slab, varyings);
	for (unsigned int axis = 0; axis < 4; axis++)
		mesh->position[axis][corner->vertex] = (float)corner->position[axis];
	return true;
}

static bool clip_triangle(struct vt_mesh *mesh, struct vt_slab *slab, struct vt_corners triangle)
{
	struct polygon polygons[2];
	struct polygon *polygon = &polygons[0];

	if (!load_polygon(mesh, triangle, polygon))
		return true;
	for (unsigned int plane = 0; plane < VT_CLIP_PLANES; plane++) {
		polygon = &polygons[(plane + 1) % 2];
		clip_polygon(&polygons[plane % 2], &mesh->planes[plane], polygon);
		if (polygon->count < 3)
			return true;
	}

	for (unsigned int i = 0; i < polygon->count; i++) {
		struct corner *corners = polygon->corners;

		if (corners[i].vertex == NEW_VERTEX &&
		    !add_vertex(mesh, slab, triangle, &corners[i]))
			return false;
		if (i >= 2)
			mesh->corners[mesh->triangles++] = (struct vt_corners){
				{ corners[0].vertex, corners[i - 1].vertex, corners[i].vertex },
				triangle.provoking,
			};
	}
	return true;
}

int vt_mesh_clip(struct vt_mesh *mesh, struct vt_slab *slab)
{
	struct vt_corners triangles[VT_BATCH_PRIMITIVES];
	uint32_t count = mesh->triangles;
	int clipped = 0;

	memcpy(triangles, mesh->corners, count * sizeof(triangles[0]));
	mesh->triangles = 0;
	for (uint32_t i = 0; i < count; i++) {
		uint32_t a = mesh->outside[triangles[i].vertex[0]];
		uint32_t b = mesh->outside[triangles[i].vertex[1]];
		uint32_t c = mesh->outside[triangles[i].vertex[2]];

		if (!(a | b | c)) {
			mesh->corners[mesh->triangles++] = triangles[i];
		} else if (!(a & b & c)) {
			if (!clip_triangle(mesh, slab, triangles[i]))
				return -1;
			clipped++;
		}
	}
	return clipped;
}
