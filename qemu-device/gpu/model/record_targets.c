// SPDX-License-Identifier: MIT
/* Turns a finished tile's touches into requests for lines, sized by what was drawn in them. */
#include "gpu/model/work.h"

#define PLANE_SECTORS 2u
#define EQUAL_SAMPLES_SECTORS (VT_LINE_SECTORS / VTILE_MAX_SAMPLES)

#define MAX_TILE_BLOCKS (128 * 128)

/* Where a raster tile lies in one attachment. A strip is a row of blocks, or of pixels. */
struct target {
	uint32_t attachment;
	uint32_t address, stride; /* of the tile's first strip, and to the next */
	uint32_t block_shift; /* log2 of a block's bytes in one strip */
	uint32_t strip_bytes; /* within the tile and the surface */
	uint32_t strips, block_strips; /* in the tile, and in a block */
	bool cleared;
	bool aligned; /* every row of the surface starts a line */
	bool whole_lines; /* no line has parts of two blocks */
};

/* The distinct blocks of a step, row by row. */
struct block_list {
	uint16_t indices[VT_MAX_STEP_SIZE];
	uint32_t count;
	uint64_t use; /* the union of theirs */
};

vt_inline bool all_zero(vint vector)
{
	return vint_bits(vector == 0) == 0xff;
}

/* @block is [samples][words][16 pixels]. */
vt_inline uint32_t content_sectors(const uint32_t *block, uint32_t samples, uint32_t words)
{
	uint32_t sample_words = words * VT_BLOCK_PIXELS;
	vint across_samples = {}, across_pixels = {};

	for (const uint32_t *word = block; word < block + sample_words; word += VT_BLOCK_PIXELS) {
		vint first = vint_splat((int32_t)*word);

		across_pixels |= (vint_load(word) ^ first) | (vint_load(word + 8) ^ first);
	}
	if (samples == 1)
		return all_zero(across_pixels) ? VT_FLAT_SECTORS : VT_LINE_SECTORS;

	for (uint32_t i = sample_words; i < samples * sample_words; i += 8)
		across_samples |= vint_load(block + i) ^ vint_load(block + i - sample_words);
	if (!all_zero(across_samples))
		return VT_LINE_SECTORS;
	return all_zero(across_pixels) ? VT_FLAT_SECTORS : EQUAL_SAMPLES_SECTORS;
}

/* A block that was not written is as the pass found it: cleared, or loaded uncompressed. */
static void size_blocks(struct vt_record *record, uint32_t attachment)
{
	const struct vtile_attachment *described = &record->pass->attachments[attachment];
	uint32_t samples = record->pass->samples,
		 words = vt_format_words(described->surface.format);
	const uint32_t *pixels = record->tile->blocks[attachment];
	struct vt_block_state *block = record->blocks.data, *end = block + record->blocks.count;
	bool compress = record->settings->compression;
	uint32_t unwritten = compress && described->load == VTILE_LOAD_CLEAR ? VT_FLAT_SECTORS :
									       VT_LINE_SECTORS;

	for (; block < end; block++, pixels += samples * words * VT_BLOCK_PIXELS) {
		uint32_t sectors = unwritten;

		if (compress && block->written >> attachment & 1) {
			sectors = content_sectors(pixels, samples, words);
			if (attachment == VT_DEPTH && block->plane)
				sectors = MIN(sectors, PLANE_SECTORS);
		}
		block->sectors[attachment] = sectors;
	}
}

static struct target locate(const struct vt_record *record, uint32_t attachment)
{
	const struct vt_pass *pass = record->pass;
	const struct vt_tile *tile = record->tile;
	const struct vtile_surface *surface = &pass->attachments[attachment].surface;
	uint32_t bytes = vtile_format_info(surface->format)->bytes * pass->samples;
	uint32_t width = MIN(tile->columns * VT_BLOCK_SIZE, pass->width - tile->x);
	uint32_t height = MIN(tile->rows * VT_BLOCK_SIZE, pass->height - tile->y);
	bool tiled = surface->layout == VTILE_LAYOUT_TILED;
	bool aligned = (surface->address | surface->stride) % VT_LINE_SIZE == 0;

	return (struct target){
		.attachment = attachment,
		.address = surface->address + vtile_pixel_offset(surface->layout, surface->stride,
								 bytes, tile->x, tile->y),
		.stride = surface->stride,
		.block_shift = __builtin_ctz(bytes * (tiled ? VT_BLOCK_PIXELS : VT_BLOCK_SIZE)),
		.strip_bytes = vtile_min_stride(surface->layout, bytes, width),
		.strips = tiled ? tile->rows : height,
		.block_strips = tiled ? 1 : VT_BLOCK_SIZE,
		.cleared = pass->attachments[attachment].load == VTILE_LOAD_CLEAR,
		.aligned = aligned,
		.whole_lines = aligned && tiled && bytes * VT_BLOCK_PIXELS >= VT_LINE_SIZE,
	};
}

/* A line is as large as its least compressible block, and whole if it leaves the tile's strip. */
vt_inline uint32_t line_sectors(const struct target *target, const struct vt_block_state *row,
				int32_t offset)
{
	uint32_t sectors = 0;

	if (offset < 0 || offset + VT_LINE_SIZE > target->strip_bytes)
		return VT_LINE_SECTORS;
	for (uint32_t i = offset >> target->block_shift;
	     i <= (offset + VT_LINE_SIZE - 1) >> target->block_shift; i++)
		sectors = MAX(sectors, row[i].sectors[target->attachment]);
	return sectors;
}

/* Requests the lines of the block in @column of @row, within the strip at @address. */
vt_inline struct vt_target_request *request_block(struct vt_target_request *next,
						  const struct vt_target_request *first,
						  const struct target *target, uint32_t address,
						  const struct vt_block_state *row, uint32_t column)
{
	uint8_t use = row[column].use >> 8 * target->attachment;
	uint32_t end = MIN((column + 1) << target->block_shift, target->strip_bytes);
	uint32_t line = (address + (column << target->block_shift)) >> VT_LINE_SHIFT;

	for (; use && line <= (address + end - 1) >> VT_LINE_SHIFT; line++) {
		struct vt_target_request request = { line, 0, use & ~VT_USE_WRITTEN,
						     target->cleared };

		if (use & VT_USE_WRITTEN)
			request.sectors = line_sectors(target, row,
						       (int32_t)(line * VT_LINE_SIZE - address));
		if (next > first && next[-1].line == line) {
			next--;
			request.sectors = MAX(request.sectors, next->sectors);
			request.readers = MAX(request.readers, next->readers);
		}
		*next++ = request;
	}
	return next;
}

/* Repeats the requests of one strip for the next, which lies a whole number of lines further. */
vt_inline struct vt_target_request *repeat_strip(struct vt_target_request *next, uint32_t count,
						 uint32_t stride)
{
	for (const struct vt_target_request *from = next - count; count--; from++, next++) {
		*next = *from;
		next->line += stride / VT_LINE_SIZE;
	}
	return next;
}

/* Requests each line of @list's blocks once, in the order of their addresses. */
static uint32_t request_lines(struct vt_target_request *first, const struct vt_record *record,
			      struct target target, const struct block_list *list)
{
	uint32_t columns = record->tile->columns;
	struct vt_target_request *next = first;

	for (uint32_t begin = 0, end = 0; begin < list->count; begin = end) {
		uint32_t row = list->indices[begin] / columns, row_start = row * columns;
		uint32_t strip = row * target.block_strips;
		uint32_t strips_end = MIN(strip + target.block_strips, target.strips), count;

		while (end < list->count && list->indices[end] < row_start + columns)
			end++;
		do {
			const struct vt_target_request *before = next;

			for (uint32_t i = begin; i < end; i++)
				next = request_block(next, first, &target,
						     target.address + strip * target.stride,
						     &record->blocks.data[row_start],
						     list->indices[i] - row_start);
			count = next - before;
		} while (++strip < strips_end && !target.aligned);
		for (; strip < strips_end; strip++)
			next = repeat_strip(next, count, target.stride);
	}
	return next - first;
}

/* The same, much more quickly, for the usual target. */
static uint32_t request_whole_lines(struct vt_target_request *first, const struct vt_record *record,
				    struct target target, const struct block_list *list)
{
	const struct vt_block_state *blocks = record->blocks.data;
	uint32_t columns = record->tile->columns, shift = target.block_shift - VT_LINE_SHIFT;
	uint32_t row_gap = target.stride / VT_LINE_SIZE - (columns << shift);
	uint64_t per_row = (uint64_t)UINT32_MAX / columns + 1;
	struct vt_target_request *next = first;

	for (uint32_t i = 0, count = list->count; i < count; i++) {
		uint32_t index = list->indices[i], row = index * per_row >> 32;
		uint8_t use = blocks[index].use >> 8 * target.attachment;
		struct vt_target_request request = {
			target.address / VT_LINE_SIZE + (index << shift) + row * row_gap,
			blocks[index].sectors[target.attachment] * (use / VT_USE_WRITTEN),
			use & ~VT_USE_WRITTEN,
			target.cleared,
		};

		for (uint32_t j = 0; j < 1u << shift; j++, request.line++)
			next[j] = request;
		next += !!use << shift;
	}
	return next - first;
}

/* Moves bit n to bit 8n. */
vt_inline uint64_t spread(uint32_t attachments)
{
	return attachments * 0x0810204081ull & 0x010101010101ull;
}

/* @marks has a bit for each block, and is all clear before and after. */
static void list_blocks(struct block_list *list, struct vt_block_state *blocks, uint64_t *marks,
			const struct vt_touch *touches, uint32_t count)
{
	uint32_t lowest = UINT32_MAX, highest = 0, listed = 0;
	uint64_t use = 0;

	for (const struct vt_touch *touch = touches; touch < touches + count; touch++) {
		struct vt_block_state *block = &blocks[touch->block];

		block->use = (block->use + spread(touch->read)) |
			     spread(touch->written) * VT_USE_WRITTEN;
		use |= block->use;
		marks[touch->block / 64] |= 1ull << touch->block % 64;
		lowest = MIN(lowest, touch->block);
		highest = MAX(highest, touch->block);
	}
	for (uint32_t word = lowest / 64; word <= highest / 64; word++) {
		for (uint64_t left = marks[word]; left; left &= left - 1)
			list->indices[listed++] = word * 64 + __builtin_ctzll(left);
		marks[word] = 0;
	}
	list->count = listed;
	list->use = use;
}

static void request_phase(struct vt_record *record, struct vt_phase *phase,
			  const struct target *targets, uint32_t attachments, uint64_t *marks)
{
	const struct vt_touch *touches = phase->touches.data;

	for (uint32_t i = 0; i < phase->steps.count; i++) {
		struct vt_step *step = &phase->steps.data[i];
		struct block_list list;

		list_blocks(&list, record->blocks.data, marks, touches, step->touches);
		touches += step->touches;
		for_each_bit(attachment, attachments) {
			uint32_t count;

			if (!(uint8_t)(list.use >> 8 * attachment))
				continue;
			if (!vt_record_reserve(record, &phase->targets,
					       list.count * VT_MAX_BLOCK_LINES))
				return;
			count = (targets[attachment].whole_lines ?
					 request_whole_lines :
					 request_lines)(&phase->targets.data[phase->targets.count],
							record, targets[attachment], &list);
			phase->targets.count += count;
			step->targets += count;
		}
		for (uint32_t j = 0; j < list.count; j++)
			record->blocks.data[list.indices[j]].use = 0;
	}
}

void VT_SIMD(vt_record_targets)(struct vt_record *record)
{
	struct target targets[VT_ATTACHMENTS];
	uint64_t marks[MAX_TILE_BLOCKS / 64];
	uint32_t attachments = 0;

	memset(marks, 0, DIV_ROUND_UP(record->blocks.count, 64) * sizeof(*marks));
	for (uint32_t attachment = 0; attachment < VT_ATTACHMENTS; attachment++) {
		if (record->pass->attachments[attachment].surface.format == VTILE_FORMAT_NONE)
			continue;
		attachments |= 1u << attachment;
		targets[attachment] = locate(record, attachment);
		size_blocks(record, attachment);
	}
	request_phase(record, &record->phases[VT_PHASE_TEST], targets, attachments, marks);
	request_phase(record, &record->phases[VT_PHASE_COLOR], targets, attachments, marks);
}
