// SPDX-License-Identifier: MIT

/* The packets that work on memory outside the pass. */

#include <string.h>

#include "gpu/commands/decoder.h"
#include "gpu/util.h"

/* Bytes that a worker takes at a time. */
#define PIECE_SIZE (256u << 10)

struct copy {
	const struct vtile_packet_copy *packet;
	uint8_t *memory;
	uint32_t pixel; /* bytes */
	uint32_t piece_width, piece_height, pieces_across;
};

struct fill {
	const struct vtile_packet_fill *packet;
	uint8_t *memory;
};

static uint8_t *pixel_at(const struct copy *copy, const struct vtile_copy_side *side, uint32_t x,
			 uint32_t y)
{
	return copy->memory + side->surface.address +
	       vtile_pixel_offset(side->surface.layout, side->surface.stride, copy->pixel,
				  side->x + x, side->y + y);
}

/* How many of @count pixels from column @x on lie side by side in memory. */
static uint32_t run_length(const struct vtile_copy_side *side, uint32_t x, uint32_t count)
{
	if (side->surface.layout == VTILE_LAYOUT_LINEAR)
		return count;
	return MIN(count, VT_BLOCK_SIZE - (side->x + x) % VT_BLOCK_SIZE);
}

/* The bytes from a pixel to the one a block further right. */
static size_t block_step(const struct copy *copy, const struct vtile_copy_side *side)
{
	return vtile_pixel_offset(side->surface.layout, 0, copy->pixel, VT_BLOCK_SIZE, 0);
}

/* Copies @size bytes from each of @count blocks. */
static void copy_runs(const struct copy *copy, uint32_t x, uint32_t y, size_t size, uint32_t count)
{
	const struct vtile_copy_side *src = &copy->packet->src, *dst = &copy->packet->dst;
	size_t from_step = block_step(copy, src), to_step = block_step(copy, dst);
	const uint8_t *from = pixel_at(copy, src, x, y);
	uint8_t *to = pixel_at(copy, dst, x, y);

	for (; count; count--, from += from_step, to += to_step) {
		/* The usual size is worth an inlined copy. */
		if (size == 16)
			memmove(to, from, 16);
		else
			memmove(to, from, size);
	}
}

static void copy_row(const struct copy *copy, uint32_t x, uint32_t y, uint32_t width)
{
	const struct vtile_copy_side *src = &copy->packet->src, *dst = &copy->packet->dst;

	while (width) {
		uint32_t run = run_length(src, x, run_length(dst, x, width));
		uint32_t count = run == VT_BLOCK_SIZE ? width / VT_BLOCK_SIZE : 1;

		copy_runs(copy, x, y, (size_t)run * copy->pixel, count);
		x += run * count;
		width -= run * count;
	}
}

static void copy_piece(void *data, unsigned int worker, uint32_t item)
{
	const struct copy *copy = data;
	uint32_t x = item % copy->pieces_across * copy->piece_width;
	uint32_t y = item / copy->pieces_across * copy->piece_height;
	uint32_t width = MIN(copy->piece_width, copy->packet->width - x);
	uint32_t height = MIN(copy->piece_height, copy->packet->height - y);

	for (uint32_t row = y; row < y + height; row++)
		copy_row(copy, x, row, width);
}

static bool outside_pass(struct vt_decoder *decoder)
{
	return decoder->phase != VT_IN_PASS ||
	       vt_bad_packet(decoder, "a copy, fill or invalidation inside the pass");
}

static bool acquire_side(struct vt_decoder *decoder, const struct vtile_packet_copy *packet,
			 const struct vtile_copy_side *side, bool write)
{
	return vt_decoder_acquire_surface(decoder, &side->surface,
					  (uint64_t)side->x + packet->width,
					  (uint64_t)side->y + packet->height, packet->samples,
					  write);
}

static bool tells_model(const struct vt_decoder *decoder)
{
	return decoder->model && !vt_control_failed(decoder->units->control);
}

bool vt_packet_copy(struct vt_decoder *decoder, const struct vtile_packet_copy *packet)
{
	uint32_t bytes = vtile_format_info(packet->src.surface.format)->bytes;
	struct copy copy = { packet, decoder->memory->base, .pixel = bytes * packet->samples };

	if (!outside_pass(decoder))
		return false;
	if (!packet->width || !packet->height ||
	    (packet->samples != 1 && packet->samples != VTILE_MAX_SAMPLES))
		return vt_bad_packet(decoder, "a copy is empty, or its sample count is not 1 or 4");
	if (!bytes || bytes != vtile_format_info(packet->dst.surface.format)->bytes)
		return vt_bad_packet(decoder, "a copy needs two formats of the same size");
	if (!acquire_side(decoder, packet, &packet->src, false) ||
	    !acquire_side(decoder, packet, &packet->dst, true))
		return false;

	copy.piece_width = MIN(packet->width, PIECE_SIZE / copy.pixel);
	copy.piece_height = ALIGN_UP(PIECE_SIZE / copy.pixel / copy.piece_width, VT_BLOCK_SIZE);
	copy.pieces_across = (packet->width - 1) / copy.piece_width + 1;
	vt_workers_run(decoder->units->workers, copy_piece, &copy,
		       copy.pieces_across * ((packet->height - 1) / copy.piece_height + 1));
	if (tells_model(decoder))
		vt_model_copy(decoder->model, packet);
	return true;
}

static void fill_piece(void *data, unsigned int worker, uint32_t item)
{
	const struct fill *fill = data;
	const struct vtile_packet_fill packet = *fill->packet;
	uint8_t *to = fill->memory + packet.address + (size_t)item * PIECE_SIZE;
	size_t left = MIN(PIECE_SIZE, packet.size - item * PIECE_SIZE);

	for (; left >= sizeof(packet.pattern); left -= sizeof(packet.pattern))
		to = mempcpy(to, packet.pattern, sizeof(packet.pattern));
	memcpy(to, packet.pattern, left);
}

bool vt_packet_fill(struct vt_decoder *decoder, const struct vtile_packet_fill *packet)
{
	struct fill fill = { packet, decoder->memory->base };

	if (!outside_pass(decoder) ||
	    !vt_decoder_acquire(decoder, packet->address, packet->size, true))
		return false;

	vt_workers_run(decoder->units->workers, fill_piece, &fill,
		       (uint32_t)DIV_ROUND_UP((uint64_t)packet->size, PIECE_SIZE));
	if (packet->size && tells_model(decoder))
		vt_model_fill(decoder->model, packet);
	return true;
}

bool vt_packet_invalidate(struct vt_decoder *decoder, const struct vtile_packet_invalidate *packet)
{
	if (!outside_pass(decoder))
		return false;
	if (packet->size > VT_WINDOW_SIZE - packet->address)
		return vt_bad_packet(decoder, "the range runs past the end of the address space");

	if (packet->size && tells_model(decoder))
		vt_model_invalidate(decoder->model, packet);
	return true;
}
