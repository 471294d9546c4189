// SPDX-License-Identifier: MIT

/* The packets that begin and end the pass. */

#include <string.h>

#include "gpu/commands/decoder.h"
#include "gpu/util.h"

static bool is_tile_side(uint32_t cache_tile, uint32_t tiles)
{
	return cache_tile && cache_tile % (tiles * VT_RASTER_TILE_MIN) == 0 &&
	       cache_tile / tiles <= VT_RASTER_TILE_MAX;
}

static bool set_tile_size(struct vt_decoder *decoder)
{
	struct vt_pass *pass = &decoder->pass;
	uint32_t columns, rows;

	vt_settings_tile_grid(decoder->units->settings, &columns, &rows);
	pass->cache_tile_width = decoder->job->cache_tile_width;
	pass->cache_tile_height = decoder->job->cache_tile_height;
	if (!is_tile_side(pass->cache_tile_width, columns) ||
	    !is_tile_side(pass->cache_tile_height, rows))
		return vt_decoder_fail(decoder, VTILE_FAULT_JOB,
				       "the cache tile is not a grid of valid raster tiles");
	pass->tile_width = pass->cache_tile_width / columns;
	pass->tile_height = pass->cache_tile_height / rows;
	return true;
}

static bool format_kernel(struct vt_decoder *decoder, enum vt_kernel_kind kind, uint16_t format,
			  union vt_kernel *kernel)
{
	struct vt_kernel_key key;

	memset(&key, 0, sizeof(key));
	key.kind = kind;
	key.formats[0] = (uint8_t)format;
	return vt_decoder_kernel(decoder, NULL, &key, kernel);
}

static bool set_clear_value(struct vt_decoder *decoder, unsigned int slot)
{
	const struct vtile_attachment *attachment = &decoder->pass.attachments[slot];
	uint32_t *words = decoder->pass.clear_words[slot];
	union vt_kernel kernel;

	if (slot == VT_STENCIL) {
		words[0] = attachment->clear.u[0] & UINT8_MAX;
	} else if (slot == VT_DEPTH) {
		float depth = CLAMP(attachment->clear.f[0], 0.0f, 1.0f);

		memcpy(words, &depth, sizeof(depth));
	} else {
		if (!format_kernel(decoder, VT_KERNEL_PACK, attachment->surface.format, &kernel))
			return false;
		kernel.pack(&attachment->clear, words);
	}
	return true;
}

static bool set_resolve(struct vt_decoder *decoder, unsigned int slot)
{
	struct vt_pass *pass = &decoder->pass;
	const struct vtile_attachment *attachment = &pass->attachments[slot];

	if (slot >= VTILE_MAX_COLOR_TARGETS || pass->samples == 1 ||
	    attachment->resolve.format != attachment->surface.format)
		return vt_bad_packet(decoder,
				     "a resolve needs a multisampled colour target of its format");
	return vt_decoder_acquire_surface(decoder, &attachment->resolve, pass->width, pass->height,
					  1, true) &&
	       format_kernel(decoder, VT_KERNEL_RESOLVE, attachment->surface.format,
			     &pass->resolve[slot]);
}

/* @use is the VTILE_FORMAT_* flag that the slot needs. */
static bool set_attachment(struct vt_decoder *decoder, unsigned int slot,
			   const struct vtile_attachment *attachment, unsigned int use)
{
	struct vt_pass *pass = &decoder->pass;

	if (attachment->surface.format == VTILE_FORMAT_NONE)
		return true;
	if (!(vtile_format_info(attachment->surface.format)->flags & use))
		return vt_bad_packet(decoder, "a target's format does not suit its slot");
	if (attachment->load >= VTILE_LOAD_COUNT || attachment->store >= VTILE_STORE_COUNT)
		return vt_bad_packet(decoder, "unknown load or store action");

	pass->attachments[slot] = *attachment;
	return vt_decoder_acquire_surface(decoder, &attachment->surface, pass->width, pass->height,
					  pass->samples, true) &&
	       (attachment->load != VTILE_LOAD_CLEAR || set_clear_value(decoder, slot)) &&
	       (!attachment->resolve.format || set_resolve(decoder, slot));
}

static bool set_attachments(struct vt_decoder *decoder,
			    const struct vtile_packet_begin_pass *packet)
{
	for (unsigned int slot = VTILE_MAX_COLOR_TARGETS; slot < VTILE_COLOR_SLOTS; slot++)
		if (packet->color[slot].surface.format)
			return vt_bad_packet(decoder,
					     "a colour target in a slot that the device lacks");
	for (unsigned int slot = 0; slot < VTILE_MAX_COLOR_TARGETS; slot++)
		if (!set_attachment(decoder, slot, &packet->color[slot], VTILE_FORMAT_COLOR))
			return false;
	return set_attachment(decoder, VT_DEPTH, &packet->depth, VTILE_FORMAT_DEPTH) &&
	       set_attachment(decoder, VT_STENCIL, &packet->stencil, VTILE_FORMAT_STENCIL);
}

bool vt_packet_begin_pass(struct vt_decoder *decoder, const struct vtile_packet_begin_pass *packet)
{
	float x = (float)packet->width / 2, y = (float)packet->height / 2;

	if (decoder->phase != VT_BEFORE_PASS)
		return vt_bad_packet(decoder, "a second pass in one job");
	if (!packet->width || packet->width > VTILE_MAX_SIZE || !packet->height ||
	    packet->height > VTILE_MAX_SIZE)
		return vt_bad_packet(decoder, "the pass is empty or too large");
	if (packet->samples != 1 && packet->samples != VTILE_MAX_SAMPLES)
		return vt_bad_packet(decoder, "the sample count is not 1 or 4");

	decoder->phase = VT_IN_PASS;
	decoder->pass = (struct vt_pass){
		.width = packet->width,
		.height = packet->height,
		.samples = packet->samples,
		.draws = (const struct vt_draw *)decoder->units->draws.base,
		.memory = decoder->memory->base,
	};
	decoder->viewport = (struct vtile_packet_viewport){ { x, y, 0.5f }, { x, y, 0.5f } };
	decoder->scissor = (struct vtile_packet_scissor){ 0, 0, UINT16_MAX, UINT16_MAX };
	decoder->dirty = VT_DIRTY_ALL;
	return set_tile_size(decoder) && set_attachments(decoder, packet);
}

bool vt_packet_end_pass(struct vt_decoder *decoder, const struct vtile_packet_end_pass *packet)
{
	if (decoder->phase != VT_IN_PASS || packet->flags)
		return vt_bad_packet(decoder, "no pass to end, or unknown flags");

	decoder->phase = VT_AFTER_PASS;
	decoder->result->counters[VTILE_COUNTER_passes]++;
	vt_renderer_run(decoder->units->renderer, &decoder->pass, decoder->model,
			decoder->result->counters);
	return true;
}
