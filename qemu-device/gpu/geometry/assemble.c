// SPDX-License-Identifier: MIT
#include "gpu/geometry/mesh.h"
#include "gpu/util.h"

/* The part of a batch that lies in one instance. Its counts are copies, to stay in registers. */
struct span {
	struct vt_mesh *mesh;
	const uint8_t *indices;
	uint32_t base_vertex;
	uint32_t first_serial; /* the mesh's */
	uint32_t own_serial; /* the first that belongs to this instance */
	uint32_t vertices, triangles;
};

/* The number of the vertex with @id, which is added if it is new. */
vt_inline uint16_t find_vertex(struct span *span, uint32_t id)
{
	struct vt_mesh *mesh = span->mesh;
	uint32_t slot = id % VT_VERTEX_TABLE_SIZE;
	struct vt_vertex_entry entry = mesh->table[slot];
	uint32_t known, serial;

	while (unlikely((entry.serial >= span->own_serial) & (entry.id != id))) {
		slot = (slot + (id * 2654435761u >> 20 | 1)) % VT_VERTEX_TABLE_SIZE;
		entry = mesh->table[slot];
	}

	/* Whether a vertex is new cannot be predicted, so nothing branches on it. */
	known = -(uint32_t)(entry.serial >= span->own_serial);
	serial = (entry.serial & known) | ((span->first_serial + span->vertices) & ~known);
	mesh->table[slot] = (struct vt_vertex_entry){ id, serial };
	mesh->ids[span->vertices] = id;
	span->vertices += 1 + known;
	return (uint16_t)(serial - span->first_serial);
}

vt_inline uint16_t vertex_at(struct span *span, unsigned int index_size, uint32_t position)
{
	return find_vertex(span,
			   span->base_vertex + vt_read_index(span->indices, index_size, position));
}

vt_inline void add_triangle(struct span *span, bool provoking_first, uint16_t a, uint16_t b,
			    uint16_t c)
{
	span->mesh->corners[span->triangles++] = (struct vt_corners){ { a, b, c },
								      provoking_first ? a : c };
}

vt_inline void assemble_indexed_list(struct span *span, unsigned int index_size, bool first,
				     uint32_t begin, uint32_t end)
{
	for (uint32_t position = begin; position < end; position += 3) {
		uint16_t a = vertex_at(span, index_size, position);
		uint16_t b = vertex_at(span, index_size, position + 1);
		uint16_t c = vertex_at(span, index_size, position + 2);

		add_triangle(span, first, a, b, c);
	}
}

vt_inline void assemble_plain_list(struct span *span, bool first, uint32_t begin, uint32_t end)
{
	for (uint32_t position = begin; position < end; position += 3) {
		uint16_t a = (uint16_t)span->vertices;

		for (unsigned int i = 0; i < 3; i++)
			span->mesh->ids[span->vertices++] = span->base_vertex + position + i;
		add_triangle(span, first, a, a + 1, a + 2);
	}
}

/*
 * Any topology, with restarts. The indices may change under it, so a triangle only ever
 * uses the two vertices before it and the fan's centre, and reads each position once.
 */
vt_inline void assemble_runs(struct span *span, const struct vtile_packet_draw *draw, bool first,
			     uint32_t begin, uint32_t end, uint32_t run_start)
{
	bool fan = draw->topology == VTILE_TOPOLOGY_TRIANGLE_FAN;
	bool list = draw->topology == VTILE_TOPOLOGY_TRIANGLES;
	uint32_t earlier = list ? (begin - run_start) % 3 : MIN(begin - run_start, 2);
	uint32_t a = 0, b = 0;

	if (earlier == 2)
		a = vt_read_index(span->indices, draw->index_size, fan ? run_start : begin - 2);
	if (earlier)
		b = vt_read_index(span->indices, draw->index_size, begin - 1);

	for (uint32_t position = begin; position < end; position++) {
		uint32_t c = vt_read_index(span->indices, draw->index_size, position);
		uint32_t place = position - run_start;

		if (draw->flags & VTILE_DRAW_RESTART && c == draw->restart_index) {
			run_start = position + 1;
			continue;
		}
		if (list ? place % 3 == 2 : place >= 2) {
			uint16_t va = find_vertex(span, span->base_vertex + a);
			uint16_t vb = find_vertex(span, span->base_vertex + b);
			uint16_t vc = find_vertex(span, span->base_vertex + c);

			/* Each order keeps the winding, with the provoking vertex at its end. */
			if (fan && first)
				add_triangle(span, first, vb, vc, va);
			else if (fan || list || place % 2 == 0)
				add_triangle(span, first, va, vb, vc);
			else if (first)
				add_triangle(span, first, va, vc, vb);
			else
				add_triangle(span, first, vb, va, vc);
		}
		if (!fan || place < 2)
			a = b;
		b = c;
	}
}

static void assemble_span(struct vt_mesh *mesh, uint32_t instance, uint32_t begin, uint32_t end,
			  uint32_t run_start)
{
	const struct vtile_packet_draw *draw = &mesh->draw->packet;
	bool first = mesh->draw->pipeline->raster.flags & VTILE_RASTER_PROVOKING_FIRST;
	struct span span = {
		.mesh = mesh,
		.indices = mesh->pass->memory + draw->indices,
		.base_vertex = draw->base_vertex,
		.first_serial = mesh->first_serial,
		.own_serial = mesh->first_serial + mesh->vertices,
		.vertices = mesh->vertices,
		.triangles = mesh->triangles,
	};

	if (draw->topology != VTILE_TOPOLOGY_TRIANGLES || draw->flags & VTILE_DRAW_RESTART)
		assemble_runs(&span, draw, first, begin, end, run_start);
	else if (draw->index_size == 4)
		assemble_indexed_list(&span, 4, first, begin, end);
	else if (draw->index_size == 2)
		assemble_indexed_list(&span, 2, first, begin, end);
	else if (draw->index_size == 1)
		assemble_indexed_list(&span, 1, first, begin, end);
	else
		assemble_plain_list(&span, first, begin, end);

	for (uint32_t vertex = mesh->vertices; vertex < span.vertices; vertex += VT_LANES)
		vint_store(&mesh->instances[vertex], vint_splat((int32_t)instance));
	mesh->vertices = span.vertices;
	mesh->triangles = span.triangles;
}

void vt_mesh_assemble(struct vt_mesh *mesh, const struct vt_batch *batch)
{
	uint32_t positions = vt_draw_positions(&mesh->draw->packet);
	struct vt_batch left = *batch;

	if (mesh->first_serial > INT32_MAX) {
		memset(mesh->table, 0, sizeof(mesh->table));
		mesh->first_serial = 0;
	}
	mesh->first_serial += VT_MESH_SHADED;
	mesh->vertices = 0;
	mesh->triangles = 0;

	while (left.length) {
		uint32_t length = MIN(left.length, positions - left.position);

		assemble_span(mesh, left.instance, left.position, left.position + length,
			      left.run_start);
		left = (struct vt_batch){ .instance = left.instance + 1,
					  .length = left.length - length };
	}
	if (!mesh->vertices)
		return;

	/* The rest of the last step repeats a real vertex, so it can do nothing new. */
	vint_store(&mesh->ids[mesh->vertices], vint_splat((int32_t)mesh->ids[mesh->vertices - 1]));
	vint_store(&mesh->instances[mesh->vertices],
		   vint_splat((int32_t)mesh->instances[mesh->vertices - 1]));
}
