// SPDX-License-Identifier: MIT
/* Turns a batch of primitives into a step: its reads, and the primitive blocks that it writes. */
#include "gpu/geometry/batch.h"
#include "gpu/model/work.h"

#define BLOCK_TRIANGLES 16
#define TRIANGLE_BYTES 4
#define POSITION_BYTES 16

#define FETCH_BUFFER_BITS 7

void vt_record_begin_geometry(struct vt_record *record, const struct vt_pass *pass)
{
	vt_record_reset(record, pass);
}

void vt_record_request(struct vt_record *record, uint32_t line, enum vt_purpose purpose,
		       enum vt_direction direction)
{
	struct vt_phase *phase = &record->phases[VT_PHASE_GEOMETRY];
	struct vt_step *step = &phase->steps.data[phase->steps.count - 1];
	struct vt_shared_request *request;

	if (!vt_record_reserve(record, &phase->requests, 1))
		return;
	request = &phase->requests.data[phase->requests.count];
	if (step->requests && request[-1].line == line && request[-1].purpose == purpose)
		return;
	*request = (struct vt_shared_request){ line, purpose, direction };
	phase->requests.count++;
	step->requests++;
}

static void read_index_run(struct vt_record *record, const struct vtile_packet_draw *draw,
			   uint32_t first, uint32_t count)
{
	uint32_t address = draw->indices + first * draw->index_size;
	uint32_t last = address + count * draw->index_size - 1;

	for (uint32_t line = address >> VT_LINE_SHIFT; count && line <= last >> VT_LINE_SHIFT;
	     line++)
		vt_record_request(record, line, VT_PURPOSE_INDEX, VT_READ);
}

/* A batch that runs on into further instances reads each index once. */
static void read_indices(struct vt_record *record, const struct vt_batch_log *batch)
{
	const struct vtile_packet_draw *draw = &batch->draw->packet;
	uint32_t positions = vt_draw_positions(draw), count = MIN(batch->index_count, positions);
	uint32_t before_end = MIN(count, positions - batch->first_index);

	read_index_run(record, draw, batch->first_index, before_end);
	read_index_run(record, draw, 0, count - before_end);
}

static void fetch_line(struct vt_record *record, uint32_t *buffer, uint32_t line)
{
	uint32_t *entry = &buffer[vt_line_hash(line) >> (32 - FETCH_BUFFER_BITS)];

	if (*entry != line) {
		*entry = line;
		vt_record_request(record, line, VT_PURPOSE_VERTEX, VT_READ);
	}
}

/* Attributes pass through a small direct-mapped buffer, which each batch finds empty. */
static void read_attribute(struct vt_record *record, const struct vt_batch_log *batch,
			   unsigned int slot, uint32_t *buffer)
{
	const struct vt_attribute attribute = batch->draw->attributes[slot];

	for (uint32_t i = 0; i < batch->vertices; i++) {
		uint32_t element = batch->ids[i], address;

		if (attribute.divisor)
			element = batch->instances[i] / attribute.divisor +
				  batch->draw->packet.base_instance;
		if (element >= attribute.elements)
			continue;
		address = attribute.address + element * attribute.stride;
		fetch_line(record, buffer, address >> VT_LINE_SHIFT);
		if (address % VT_LINE_SIZE + attribute.bytes > VT_LINE_SIZE)
			fetch_line(record, buffer, (address >> VT_LINE_SHIFT) + 1);
	}
}

static void read_attributes(struct vt_record *record, const struct vt_batch_log *batch)
{
	uint32_t buffer[1 << FETCH_BUFFER_BITS];

	memset(buffer, 0xff, sizeof(buffer));
	for_each_bit(slot, batch->draw->pipeline->shaders[VTILE_STAGE_VERTEX]->inputs)
		read_attribute(record, batch, slot, buffer);
}

/* Four vertices run together, for as long as the longest of them. */
static void shade_vertices(struct vt_record *record, struct vt_step *step,
			   const struct vt_batch_log *batch)
{
	struct vt_quad_run run = {
		.phase = &record->phases[VT_PHASE_GEOMETRY],
		.bindings = &batch->draw->bindings[VTILE_STAGE_VERTEX],
		.textures = batch->draw->pipeline->shaders[VTILE_STAGE_VERTEX]->textures,
		.stores = batch->draw->pipeline->shaders[VTILE_STAGE_VERTEX]->buffers_stored,
		.end = DIV_ROUND_UP(batch->vertices, 4),
		.footprint = batch->kernel.footprints,
		.footprints_end = batch->kernel.footprints + batch->kernel.footprint_count,
	};

	step->size = run.end;
	for (uint32_t first = 0; first < batch->vertices; first += 4) {
		uint32_t longest = 0;

		for (uint32_t i = first; i < MIN(first + 4, batch->vertices); i++)
			longest = MAX(longest, batch->kernel.instructions[i]);
		step->instructions += longest;
	}
	if (batch->kernel.footprint_count)
		VT_SIMD_PICK(record->avx2, vt_record_texels)(record, &run);
}

static uint32_t distinct_corners(const uint16_t (*corners)[3], uint32_t triangles, uint16_t *stamps,
				 uint16_t stamp)
{
	uint32_t count = 0;

	for (uint32_t i = 0; i < triangles; i++) {
		for (unsigned int corner = 0; corner < 3; corner++) {
			count += stamps[corners[i][corner]] != stamp;
			stamps[corners[i][corner]] = stamp;
		}
	}
	return count;
}

/* Appends the tiles under each box, but not again for the next box if they are the same. */
static uint32_t add_ranges(struct vt_record *record, const struct vt_box *boxes, uint32_t triangles)
{
	/* Exact for every coordinate, and far quicker than four divisions. */
	uint64_t per_x = UINT32_MAX / record->pass->tile_width + 1;
	uint64_t per_y = UINT32_MAX / record->pass->tile_height + 1;
	struct vt_tile_range *ranges = &record->ranges.data[record->ranges.count];
	uint64_t last = UINT64_MAX;
	uint32_t count = 0;

	for (const struct vt_box *box = boxes; box < boxes + triangles; box++) {
		uint64_t range = box->x0 * per_x >> 32 | box->y0 * per_y >> 32 << 16 |
				 (box->x1 - 1) * per_x >> 32 << 32 |
				 (box->y1 - 1) * per_y >> 32 << 48;

		memcpy(&ranges[count], &range, sizeof(range));
		count += range != last;
		last = range;
	}
	record->ranges.count += count;
	return count;
}

static void make_primitive_blocks(struct vt_record *record, struct vt_step *step,
				  const struct vt_batch_log *batch)
{
	uint32_t vertex_bytes = POSITION_BYTES + batch->draw->pipeline->vertex_size;
	uint32_t vertices = batch->vertices + batch->clip_vertices;
	uint32_t blocks = DIV_ROUND_UP(batch->triangles, BLOCK_TRIANGLES);

	if (!vt_record_reserve(record, &record->primitive_blocks, blocks) ||
	    !vt_record_reserve(record, &record->ranges, batch->triangles) ||
	    !vt_record_reserve(record, &record->stamps, vertices))
		return;

	memset(record->stamps.data, 0xff, vertices * sizeof(*record->stamps.data));
	for (uint32_t i = 0; i < blocks; i++) {
		uint32_t first = i * BLOCK_TRIANGLES;
		uint32_t triangles = MIN(BLOCK_TRIANGLES, batch->triangles - first);
		uint32_t corners = distinct_corners(&batch->corners[first], triangles,
						    record->stamps.data, i);

		record->primitive_blocks.data[record->primitive_blocks.count++] =
			(struct vt_primitive_block){
				DIV_ROUND_UP(corners * vertex_bytes + triangles * TRIANGLE_BYTES,
					     VT_LINE_SIZE),
				add_ranges(record, &batch->boxes[first], triangles),
			};
	}
	step->primitive_blocks = blocks;
}

void vt_record_batch(struct vt_record *record, const struct vt_batch_log *batch)
{
	struct vt_step *step = vt_record_add_step(record, &record->phases[VT_PHASE_GEOMETRY]);

	if (!step)
		return;
	step->triangles = batch->primitives;
	if (batch->draw->packet.index_size)
		read_indices(record, batch);
	read_attributes(record, batch);
	shade_vertices(record, step, batch);
	if (batch->triangles)
		make_primitive_blocks(record, step, batch);
}
