// SPDX-License-Identifier: MIT
#include "gpu/geometry/geometry.h"

#include "gpu/util.h"

static bool shade_vertices(struct vt_geometry *geometry, struct vt_worker *worker)
{
	struct vt_mesh *mesh = &geometry->mesh;
	const struct vt_draw *draw = mesh->draw;
	uint32_t size = draw->pipeline->vertex_size;
	struct vt_vertex_call call = {
		.bindings = draw->bindings[VTILE_STAGE_VERTEX],
		.attributes = draw->attributes,
		.ids = mesh->ids,
		.instances = mesh->instances,
		.count = mesh->vertices,
		.base_instance = draw->packet.base_instance,
		.position = { mesh->position[0], mesh->position[1], mesh->position[2],
			      mesh->position[3] },
		.varyings = vt_slab_alloc(&geometry->slab,
					  (size_t)ALIGN_UP(mesh->vertices, VT_LANES) * size),
		.instructions = mesh->instructions,
	};
	uint32_t offset;

	if (!call.varyings)
		return false;
	offset = vt_slab_offset(&geometry->slab, call.varyings);
	for (uint32_t vertex = 0; vertex < call.count; vertex++)
		mesh->varyings[vertex] = offset + vertex * size;
	if (call.count)
		draw->pipeline->vertex.vertex(&worker->env, &call);
	return true;
}

static bool clip_and_cull(struct vt_geometry *geometry, struct vt_worker *worker)
{
	struct vt_mesh *mesh = &geometry->mesh;

	vt_mesh_set_planes(mesh);
	if (VT_SIMD_PICK(geometry->avx2, vt_mesh_classify)(mesh)) {
		int clipped = vt_mesh_clip(mesh, &geometry->slab);

		if (clipped < 0)
			return false;
		worker->counters[VTILE_COUNTER_primitives_clipped] += clipped;
	}
	VT_SIMD_PICK(geometry->avx2, vt_mesh_cull)(mesh);
	return true;
}

static bool set_up(struct vt_geometry *geometry)
{
	struct vt_mesh *mesh = &geometry->mesh;
	struct vt_triangle *triangles = vt_slab_alloc(
		&geometry->slab, ALIGN_UP(mesh->triangles, VT_LANES) * sizeof(*triangles));

	if (!triangles)
		return false;
	VT_SIMD_PICK(geometry->avx2, vt_mesh_set_up)(mesh, triangles,
						     &geometry->boxes[geometry->triangles]);
	for (uint32_t i = 0; i < mesh->triangles; i++)
		geometry->offsets[geometry->triangles + i] = vt_slab_offset(&geometry->slab,
									    &triangles[i]);
	geometry->triangles += mesh->triangles;
	return true;
}

static void record_batch(struct vt_geometry *geometry, struct vt_worker *worker,
			 struct vt_batch_log log)
{
	const struct vt_mesh *mesh = &geometry->mesh;
	uint16_t corners[VT_MESH_TRIANGLES][3];

	for (uint32_t i = 0; i < mesh->triangles; i++)
		memcpy(corners[i], mesh->corners[i].vertex, sizeof(corners[i]));
	log.clip_vertices = mesh->vertices - log.vertices;
	log.kernel = vt_worker_take_log(worker, mesh->instructions);
	log.boxes = &geometry->boxes[geometry->triangles - mesh->triangles];
	log.corners = corners;
	log.triangles = mesh->triangles;
	vt_record_batch(worker->record, &log);
}

/* Returns false if the arena is full or the job has failed. */
static bool run_batch(struct vt_geometry *geometry, struct vt_worker *worker,
		      const struct vt_batch *batch)
{
	struct vt_mesh *mesh = &geometry->mesh;
	struct vt_batch_log log;

	mesh->pass = worker->pass;
	mesh->draw = &worker->pass->draws[batch->draw];
	vt_mesh_assemble(mesh, batch);
	log = (struct vt_batch_log){
		.draw = mesh->draw,
		.first_index = batch->position,
		.index_count = batch->length,
		.primitives = mesh->triangles,
		.ids = mesh->ids,
		.instances = mesh->instances,
		.vertices = mesh->vertices,
	};

	if (!shade_vertices(geometry, worker) || !vt_control_checkpoint(worker->control) ||
	    !clip_and_cull(geometry, worker) || !set_up(geometry))
		return false;

	worker->counters[VTILE_COUNTER_vertices] += log.vertices;
	worker->counters[VTILE_COUNTER_primitives] += log.primitives;
	worker->counters[VTILE_COUNTER_primitives_binned] += mesh->triangles;
	if (worker->record)
		record_batch(geometry, worker, log);
	return true;
}

void vt_geometry_run(struct vt_geometry *geometry, struct vt_worker *worker,
		     const struct vt_chunk *chunk, struct vt_bin_grid grid, struct vt_bins *bins)
{
	bool ok = true;

	if (worker->record)
		vt_record_begin_geometry(worker->record, worker->pass);
	geometry->triangles = 0;
	for (uint32_t i = 0; ok && i < chunk->count; i++)
		ok = run_batch(geometry, worker, &chunk->batches[i]);

	if (!ok || !vt_bins_build(bins, grid, &geometry->slab, geometry->boxes, geometry->offsets,
				  geometry->triangles))
		vt_control_fail(worker->control, VTILE_FAULT_MEMORY);
}
